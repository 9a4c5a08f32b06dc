"""Reading what the editor sent, with errors that name the field."""

from __future__ import annotations

import sys
from typing import Any, TypeVar

from scriptdbg_editor.errors import ClientError

T = TypeVar("T")

_MAX_INTEGER = (1 << 53) - 1
"""The protocol's own limit. Sums of such numbers still fit the target's wire."""
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a fraction",
    str: "a string",
    list: "a list",
    dict: "an object",
}


class Refusal(ClientError):
    """A request cannot be served. Its message is for the user."""


class NotStopped(Refusal):
    def __init__(self) -> None:
        super().__init__("the program is running; pause it first")


class Arguments:
    """A JSON object. A field that is null counts as missing, and unknown ones are ignored."""

    def __init__(self, fields: object, place: str = "") -> None:
        self.fields: dict[str, Any] = _expect(dict, fields, place or "arguments")
        self._prefix = f"{place}." if place else ""

    def optional(self, name: str, kind: type[T]) -> T | None:
        value = self.fields.get(name)
        return None if value is None else _expect(kind, value, self._prefix + name)

    def get(self, name: str, default: T) -> T:
        value = self.optional(name, type(default))
        return default if value is None else value

    def need(self, name: str, kind: type[T]) -> T:
        if (value := self.optional(name, kind)) is None:
            raise Refusal(f'"{self._prefix}{name}" is missing')
        return value

    def count(self, name: str) -> int:
        if (value := self.get(name, 0)) < 0:
            raise Refusal(f'"{self._prefix}{name}" cannot be negative')
        return value

    def seconds(self, name: str) -> float | None:
        if (value := self.fields.get(name)) is None:
            return None
        if type(value) not in (int, float) or not 0 < value <= sys.float_info.max:
            raise Refusal(f'"{self._prefix}{name}" must be a number of seconds above 0')
        return float(value)

    def text(self, name: str) -> str | None:
        """A string, or a number as one. An editor's unset variable gives an empty string."""
        value = self.fields.get(name)
        return str(value) if type(value) is int else self.get(name, "") or None

    def child(self, name: str) -> Arguments:
        return Arguments(self.get(name, {}), self._prefix + name)

    def children(self, name: str) -> list[Arguments]:
        return [Arguments(each, place) for place, each in self._items(name)]

    def words(self, name: str) -> list[str]:
        return [
            str(each) if type(each) in (int, float) else _expect(str, each, place)
            for place, each in self._items(name)
        ]

    def _items(self, name: str) -> list[tuple[str, object]]:
        items: list[object] = self.get(name, [])
        return [(f"{self._prefix}{name}[{index}]", each) for index, each in enumerate(items)]


def _expect(kind: type[T], value: Any, place: str) -> T:
    if kind is dict and value == []:  # That is how Lua writes an empty table.
        value = {}
    if type(value) is not kind:
        raise Refusal(f'"{place}" must be {_KINDS[kind]}, not {_KINDS.get(type(value), "null")}')
    if isinstance(value, int) and abs(value) > _MAX_INTEGER:
        raise Refusal(f'"{place}" is out of range: a whole number has at most 53 bits')
    return value
