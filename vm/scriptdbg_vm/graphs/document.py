"""JSON whose objects and lists remember where they were written."""

from __future__ import annotations

import json
import json.scanner
from collections import Counter
from collections.abc import Callable as Function
from functools import partial
from typing import Any, Final

from scriptdbg_vm.graphs.source import GraphSource

MAX_DEPTH: Final = 64
_MAX_DIGITS = 30


class Placed:
    start = end = 1
    """The positions of its brackets."""


class JsonObject(Placed, dict[str, Any]):
    repeated: tuple[str, ...] = ()
    """The keys that it had more than once."""


class JsonList(Placed, list[Any]):
    pass


def parse(source: GraphSource) -> object:
    """Raises `CompileError` at the first problem."""
    text = source.text
    if not text.strip():
        raise source.error('The file is empty. The least graph is {"format": 1, "nodes": []}.', 1)
    if "\0" in text:
        message = (
            "The file holds a NUL, as UTF-16 without a byte order mark does. Save it as UTF-8."
        )
        raise source.error(message, text.index("\0") + 1)
    try:
        return _Decoder(source).decode(text)
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {_reason(error)}."
        raise source.error(message, error.pos + 1) from None


def _reason(error: json.JSONDecodeError) -> str:
    """Name the slips of hand-written JSON, in the same words on every Python."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return 'it has no comments, so use a "comment" key'
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("]", "}"))):
        return "no comma may come before a closing bracket"
    if not rest:
        return "the file ends too soon"
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return reason[0].lower() + reason[1:]


class _Decoder(json.JSONDecoder):
    """The scanner that is written in Python lets us come between it and each container."""

    parse_object: Function[..., Any]
    parse_array: Function[..., Any]

    def __init__(self, source: GraphSource) -> None:
        super().__init__(object_pairs_hook=_object, parse_int=_integer)
        self._source = source
        self._depth = 0
        self.parse_object = partial(self._container, self.parse_object)
        self.parse_array = partial(self._container, self.parse_array)
        self.scan_once = json.scanner.py_make_scanner(self)  # type: ignore[attr-defined]

    def _container(
        self, read: Function[..., Any], place: tuple[str, int], *arguments: Any
    ) -> tuple[Placed, int]:
        start = place[1]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._source.error(f"This is nested more than {MAX_DEPTH} levels deep.", start)
        value, end = read(place, *arguments)
        self._depth -= 1
        placed = value if isinstance(value, JsonObject) else JsonList(value)
        placed.start, placed.end = start, end
        return placed, end


def _object(pairs: list[tuple[str, Any]]) -> JsonObject:
    result = JsonObject(pairs)
    if len(result) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        result.repeated = tuple(key for key, count in counts.items() if count > 1)
    return result


def _integer(digits: str) -> int:
    """Python refuses to read a very long one. Its start is as far out of range."""
    return int(digits[:_MAX_DIGITS])
