"""The first write that differs between two watch logs.

Writes are compared in order, by what was written where. Lines, frames, threads and ids may all
shift with a harmless change, so they are only shown.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from scriptdbg.tapes.lines import numbered_lines
from scriptdbg_vm.tapes.fields import Field, Invalid
from scriptdbg_vm.tapes.tape import TapeError, printable

ROW_VERSION = 1

_ID = re.compile(r"(?<=\w#)-?\d+(?=>)")
_NOISE = re.compile(r"(?<= at 0x)[0-9a-fA-F]+(?=>)|(?<=\w@)\d+(?=:<)")
"""Python's addresses, which it uses again, and the numbers of nodes that have no name."""


class _Write(NamedTuple):
    key: tuple[str | None, ...]
    frame: int
    what: str
    where: str


class Comparison(NamedTuple):
    differs: bool
    lines: list[str]


def looks_like_log(path: Path) -> bool:
    with closing(numbered_lines(path)) as lines:
        return '"watchpoint"' in next((line for _, line in lines if line.strip()), "")


def compare_logs(first: Path, second: Path) -> Comparison:
    """Raises `TapeError`."""
    count = 0
    notes: list[str] = []
    for count, (one, other) in enumerate(zip_longest(_writes(first), _writes(second)), 1):
        if one is None or other is None or one.key != other.key:
            sides = [*_side(first, one), *_side(second, other)]
            return Comparison(True, [f"Write {count} is the first that differs.", *sides, *notes])
        if one.frame != other.frame and not notes:
            notes.append(
                f"Write {count} is the first that comes in another frame: "
                f"{one.frame} in {first}, and {other.frame} in {second}."
            )
    return Comparison(False, [f"No write differs, of {count:,}.", *notes])


def _side(path: Path, write: _Write | None) -> list[str]:
    if write is None:
        return [f"  {path}: it has no more writes"]
    return [f"  {write.what}", f"    {write.where}"]


def _writes(path: Path) -> Iterator[_Write]:
    ids: dict[str, str] = {}

    def without_ids(text: str | None) -> str | None:
        """Objects are numbered as they first appear, so a write to another one still differs."""
        return text and _ID.sub(
            lambda it: ids.setdefault(it[0], str(len(ids))), _NOISE.sub("", text)
        )

    for number, line in numbered_lines(path):
        if not line.strip():
            continue
        try:
            row = _row(line)
            if row["access"].text() != "write":
                continue
            target, frame = row["target"].text(), row["frame"].number()
            owner, old, new = (row[key].optional(Field.text) for key in ("object", "old", "new"))
            where = f"frame {frame}, thread {row['thread'].number()} ({row['thread_name'].text()})"
            for word, key in ("in", "where"), ("called from", "caller"):
                if place := row[key].optional(_place):
                    where += f", {word} {place}"
        except Invalid as error:
            raise TapeError(printable(f"{path}:{number} is no watch log's row: {error}.")) from None
        change = " -> ".join("<unset>" if each is None else each for each in (old, new))
        what = f"{path}:{number}: {target}{f' of {owner}' if owner else ''}: {change}"
        yield _Write((target, *map(without_ids, (owner, old, new))), frame, what, where)


def _row(line: str) -> Field:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise Invalid("it is cut short, or is not a JSON object")
    if (version := Field(row)["version"].number()) > ROW_VERSION:
        raise Invalid(f"it has version {version}, which is newer than this scriptdbg")
    return Field(row)


def _place(place: Field) -> str:
    anchor = place["anchor"].optional(Field.text) if "anchor" in place.mapping() else None
    mark = f"#{anchor}" if anchor else f":{place['line'].number()}"
    return f"{place['function'].text()} at {place['path'].text()}{mark}"
