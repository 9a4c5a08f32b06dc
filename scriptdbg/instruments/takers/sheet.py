"""What the takers write for one snapshot. Main alone writes, and any thread may read."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from scriptdbg.instruments.problems import Misuse, checked_number, checked_text

MAX_PATHS = 10_000
MAX_ITEMS = 1000
"""Of one list, or one group."""
MAX_TEXT = 1000
MAX_BYTES = 3 << 20
"""Of all paths and values, which keeps them within a frame of the wire."""
MAX_NOTES = 50
_BYTES_A_PATH = 64
_BYTES_AN_ITEM = 20

Sample = float | str

_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "min": min,
    "max": max,
    "average": operator.add,
    "total": operator.add,
    "first": lambda old, new: old,
    "last": lambda old, new: new,
}
_NUMERIC = ("min", "max", "average", "total")
AGGREGATES = (*_FOLDS, "list", "count", "group")


class Written(NamedTuple):
    path: str
    aggregate: str
    value: Any
    samples: int


class Sheet:
    def __init__(self) -> None:
        self._entries: dict[str, Written] = {}
        self._notes: dict[Hashable, str] = {}
        self._room = MAX_BYTES

    def write(self, path: str, value: object, aggregate: object) -> None:
        """Raises `Misuse`, and then nothing has changed. What does not fit is only noted."""
        aggregate = checked_text(aggregate, "an aggregate")
        if aggregate not in AGGREGATES:
            choices = ", ".join(AGGREGATES)
            raise Misuse(f"an aggregate must be one of {choices}, not {aggregate[:40]!r}")
        entry = self._entries.get(path)
        if entry is not None and entry.aggregate != aggregate:
            both = f"{entry.aggregate!r}, so it cannot have {aggregate!r}"
            raise Misuse(f"{path!r} has the aggregate {both}")
        sample = self._checked(path, value, aggregate)
        if entry is None:
            if len(self._entries) >= MAX_PATHS:
                self.note(f"Only the first {MAX_PATHS:,} paths are kept.")
                return
            if not self._claim(_BYTES_A_PATH + _size(path) + _size(sample)):
                return
            first = {"list": [sample], "group": {sample: 1}, "count": None}.get(aggregate, sample)
            self._entries[path] = Written(path, aggregate, first, 1)
        else:
            folded = self._folded(entry, sample)
            self._entries[path] = Written(path, aggregate, folded, entry.samples + 1)

    def note(self, text: str, about: Hashable = None) -> None:
        """One note is kept of each thing that it is `about`."""
        key = about or text
        if len(self._notes) < MAX_NOTES:
            self._notes.setdefault(key, text if len(text) <= MAX_TEXT else _elided(text))
        elif key not in self._notes:
            self._notes[None] = "There were more notes than these."

    def notes(self) -> list[str]:
        return [*self._notes.copy().values()]

    def values(self) -> list[Written]:
        entries = sorted(self._entries.copy().items())
        return [entry._replace(value=_result(entry)) for _, entry in entries]

    def _checked(self, path: str, value: object, aggregate: str) -> Sample:
        if aggregate in _NUMERIC:
            return checked_number(value, f"a value for the {aggregate} of {path!r}")
        if isinstance(value, int | float):
            return checked_number(value, f"the value of {path!r}")
        if not isinstance(value, str):
            kind = type(value).__name__
            raise Misuse(f"the value of {path!r} must be a number or a string, not a {kind}")
        if len(text := checked_text(value, "a value")) <= MAX_TEXT:
            return text
        self.note(f"A string at {path!r} is cut to {MAX_TEXT:,} characters.")
        return f"{text[: MAX_TEXT - 1]}…"

    def _folded(self, entry: Written, sample: Sample) -> Any:
        path, aggregate, kept, _ = entry
        if aggregate in _FOLDS:
            folded = _FOLDS[aggregate](kept, sample)
            if type(folded) is float and not math.isfinite(folded):
                raise Misuse(f"the sum of {path!r} is too large for a float")
            return folded if self._claim(_size(folded) - _size(kept)) else kept
        if aggregate == "count":
            return None
        if aggregate == "group" and sample in kept:
            kept[sample] += 1
        elif len(kept) >= MAX_ITEMS:
            self.note(f"The {aggregate} at {path!r} has only its first {MAX_ITEMS:,} values.")
        elif self._claim(_size(sample)):
            if aggregate == "group":
                kept[sample] = 1
            else:
                kept.append(sample)
        return kept

    def _claim(self, size: int) -> bool:
        if size > self._room:
            self.note(f"Some values are left out: a snapshot keeps {MAX_BYTES >> 20} MiB of them.")
            return False
        self._room -= size
        return True


def _size(sample: Sample) -> int:
    return _BYTES_AN_ITEM + (len(sample.encode()) if isinstance(sample, str) else 0)


def _elided(note: str) -> str:
    """In the middle, since it ends with its place."""
    return f"{note[: MAX_TEXT // 2]}…{note[-MAX_TEXT // 2 :]}"


def _result(entry: Written) -> Any:
    match entry.aggregate:
        case "average":
            return entry.value / entry.samples
        case "count":
            return entry.samples
        case "list":
            return entry.value.copy()
        case "group":
            tallies = sorted(entry.value.copy().items(), key=lambda tally: -tally[1])
            return [[*tally] for tally in tallies]
    return entry.value
