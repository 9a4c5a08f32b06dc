"""Snapshot files. One is JSON, and nothing in it is ever run."""

from __future__ import annotations

import hashlib
import json
import math
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scriptdbg_editor import files
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.snapshots.model import Snapshot
from scriptdbg_editor.text import safe
from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.snapshots import SnapshotValue

FORMAT = "scriptdbg-snapshot"
VERSION = 1
MAX_BYTES = 64 << 20
MAX_DEPTH = 100
MAX_NODES = 30_000
"""The target sends no more of either, and a diff makes a path of each node's ancestors."""

_OPENING = f'{{"format":"{FORMAT}"'
_OPENING_CHARACTERS = 200
_TOO_LARGE = f"it is too large: a snapshot has at most {MAX_BYTES >> 20} MiB"
_NOT_A_SNAPSHOT = "it is not a snapshot"
_OTHER_FILES = {
    '"scriptdbg-tape"': "it is a tape, not a snapshot. See `scriptdbg tape --help`",
    "speedscope.app/file-format-schema": "it is a profile, not a snapshot. Open it in speedscope",
}


class SnapshotError(RequestError):
    """A file cannot be opened or written. Fronts show it as they show any refusal."""

    def __init__(self, message: str) -> None:
        super().__init__("bad_request", safe(message))


class _Invalid(Exception):
    pass


def document(snapshot: Snapshot) -> dict[str, Any]:
    """As plain data, which is what its file holds."""
    fields = {"format": FORMAT, "version": VERSION, **snapshot.to_wire()}
    return fields | {"checksum": _checksum(fields)}


def encode(snapshot: Snapshot) -> bytes:
    """What `save` would write. Raises `SnapshotError`."""
    with _refusing("cannot save the snapshot"):
        text = json.dumps(document(snapshot), indent=2, ensure_ascii=False)
        data = f"{text}\n".encode(errors="backslashreplace")  # Which is JSON's escape too.
        _decode(data)  # What is saved must open.
    return data


def decode(data: bytes, name: str) -> Snapshot:
    """As `load`, for the contents of the file `name`."""
    with _refusing(f"cannot open the snapshot {name}"):
        return _decode(data)


def save(snapshot: Snapshot, name: str | os.PathLike[str]) -> str:
    """Write it whole or not at all, and give the full path. Raises `SnapshotError`."""
    check_destination(name)
    try:
        return files.save(os.fspath(name), encode(snapshot))
    except RequestError as error:
        raise SnapshotError(str(error)) from None


def check_destination(name: str | os.PathLike[str]) -> None:
    """Only an empty file or a snapshot may be replaced. Raises `SnapshotError`."""
    with _refusing(f"cannot write {name}"):
        path = os.path.realpath(os.path.expanduser(name))
        folder = os.path.dirname(path)
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            raise _Invalid(f"no file can be made in {folder}")
        if os.path.lexists(path) and not _may_replace(path):
            raise _Invalid("it exists, and is not a snapshot. Choose another name, or remove it")


def load(name: str | os.PathLike[str]) -> Snapshot:
    """Raises `SnapshotError`, with the cause."""
    with _refusing(f"cannot open the snapshot {name}"):
        return _decode(_contents(os.path.expanduser(name)))


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (_Invalid, OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise SnapshotError(f"{what}: {why}") from None


def _may_replace(path: str) -> bool:
    try:
        data = _contents(path)
        text = data.decode(json.detect_encoding(data), "replace")
        return not data or _squeezed(text).startswith(_OPENING) or bool(_parse(text))
    except _Invalid:
        return False


def _contents(path: str) -> bytes:
    status = os.stat(path)  # Opening a pipe could wait for ever.
    if stat.S_ISDIR(status.st_mode):
        raise _Invalid("it is a folder")
    if not stat.S_ISREG(status.st_mode):
        raise _Invalid("it is a pipe or a device. Save the snapshot to a file first")
    with open(path, "rb") as file:
        return file.read(min(status.st_size, MAX_BYTES + 1))


def _decode(data: bytes) -> Snapshot:
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "replace")
    if len(data) > MAX_BYTES:
        raise _Invalid(_other_kind(text) or _TOO_LARGE)
    fields = _parse(text)
    _check_version(fields.get("version"))  # First, since a later one may differ in all the rest.
    try:
        snapshot = Snapshot.from_wire(fields, "snapshot")
    except BadMessage as error:
        raise _Invalid(str(error).removeprefix("snapshot.").replace("snapshot", "it", 1)) from None
    _check_values(snapshot)
    _check_scene(snapshot)
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _Invalid(f"it is garbled: byte {error.start} is not {error.encoding}") from None
    if "checksum" in fields and fields.pop("checksum") != _checksum(fields):
        raise _Invalid(
            "it is garbled: its checksum does not match. "
            'If you edited it on purpose, remove its "checksum" field'
        )
    return snapshot


def _parse(text: str) -> dict[str, Any]:
    """Of any version."""
    try:
        fields = json.loads(text, parse_float=_finite, parse_constant=_finite, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise _Invalid(_why_not_json(text.strip(), error)) from None
    except RecursionError:
        raise _Invalid("it is nested too deeply") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise _Invalid(_other_kind(text) or _NOT_A_SNAPSHOT)
    return fields


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise _Invalid(f"it has a number that is out of range: {digits[:20]}")
    return number


def _integer(digits: str) -> int:
    _finite(digits)
    return int(digits)


def _squeezed(text: str) -> str:
    return re.sub(r"\s", "", text[:_OPENING_CHARACTERS])


def _other_kind(text: str) -> str | None:
    if _squeezed(text).startswith(_OPENING):
        return None
    return next((why for mark, why in _OTHER_FILES.items() if mark in text), None)


def _why_not_json(text: str, error: json.JSONDecodeError) -> str:
    if not text:
        return "it is empty"
    if not (_OPENING.startswith(_squeezed(text)) or f'"{FORMAT}"' in text):
        return _other_kind(text) or _NOT_A_SNAPSHOT
    is_open = error.pos >= len(text) or error.msg.startswith("Unterminated") or text[-1] != "}"
    if text[0] == "{" and is_open and error.msg != "Extra data":
        return f"it is cut short, at line {error.lineno}"
    return f"it is garbled at line {error.lineno}, column {error.colno}"


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise _Invalid("its version must be an integer, from 1 up")
    if version > VERSION:
        raise _Invalid(
            f"it has format version {version}, and is newer than this scriptdbg, "
            f"which reads up to version {VERSION}. Upgrade scriptdbg"
        )


def _check_values(snapshot: Snapshot) -> None:
    paths = set()
    for index, each in enumerate(snapshot.values or ()):
        if shape := _wanted_shape(each):
            raise _Invalid(f"values[{index}].value must be {shape}")
        if each.path in paths:
            raise _Invalid(f"values[{index}] repeats the path {each.path[:80]!r}")
        paths.add(each.path)
    for index, event in enumerate(snapshot.events):
        if event.count < 1:
            raise _Invalid(f"events[{index}].count must be at least 1")


def _wanted_shape(written: SnapshotValue) -> str | None:
    """If it has another."""

    def is_sample(value: object) -> bool:
        return type(value) in (int, float, str)

    def is_tally(pair: Any) -> bool:
        return type(pair) is list and len(pair) == 2 and is_sample(pair[0]) and type(pair[1]) is int

    value = written.value
    match written.aggregate:
        case "list":
            fits, shape = type(value) is list and all(map(is_sample, value)), "numbers and strings"
        case "group":
            fits, shape = type(value) is list and all(map(is_tally, value)), "[value, count]"
        case "min" | "max" | "average" | "total" | "count":
            return None if type(value) in (int, float) else "a number"
        case _:
            return None if is_sample(value) else "a number or a string"
    return None if fits else f"a list of {shape}"


def _check_scene(snapshot: Snapshot) -> None:
    if len(snapshot.scene or ()) > MAX_NODES:
        raise _Invalid(f"its scene has more than {MAX_NODES:,} nodes")
    deepest = 0
    for index, node in enumerate(snapshot.scene or ()):
        if not 0 <= node.depth <= deepest:
            raise _Invalid(f"scene[{index}].depth must be from 0 to {deepest}, not {node.depth}")
        deepest = min(node.depth + 1, MAX_DEPTH)


def _checksum(fields: dict[str, Any]) -> str:
    """Of the data, so that reformatting does no harm, even by a tool that writes 1.0 as 1."""
    try:
        plain = json.loads(json.dumps(fields), parse_int=float)
        text = json.dumps(plain, separators=(",", ":"), sort_keys=True)
    except RecursionError:
        raise _Invalid("it is nested too deeply") from None
    return hashlib.sha256(text.encode()).hexdigest()
