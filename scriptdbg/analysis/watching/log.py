"""The latest hits, in a ring."""

from __future__ import annotations

from _thread import allocate_lock
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from scriptdbg.analysis.findings import place
from scriptdbg.core.language import Location
from scriptdbg.core.stderr import say

CAPACITY = 10_000


class Entry(NamedTuple):
    """It is all text and numbers, and so keeps nothing of the program's alive."""

    watchpoint_id: int
    target: str
    holder: str | None
    is_write: bool
    old: str | None
    new: str | None
    frame: int
    thread: int
    thread_name: str
    where: Location | None
    caller: Location | None
    label: str | None

    def summary(self) -> str:
        old, new = ("unset" if each is None else each for each in (self.old, self.new))
        name = f"{self.target} of {self.holder}" if self.holder else self.target
        return f"{name}: {old} -> {new}" if self.is_write else f"{name}: read {new}"

    def line(self) -> str:
        parts = [f"frame {self.frame}", f"thread {self.thread} ({self.thread_name})"]
        for word, where in ("in", self.where), ("called from", self.caller):
            if where is not None:
                parts.append(f"{word} {where.function} at {place(where)}")
        label = f" [{self.label}]" if self.label is not None else ""
        return f"{self.summary()}{label}; {', '.join(parts)}".replace("\n", "\\n")


class Page(NamedTuple):
    entries: list[tuple[int, Entry]]
    """Each with its index."""
    first: int
    end: int


class Log:
    """It has locks of its own, so that a hit that only logs leaves the debugger's alone."""

    def __init__(self) -> None:
        self.write_out: Callable[[int, Entry], None] = lambda index, entry: say(entry.line())
        self._entries: deque[Entry] = deque(maxlen=CAPACITY)
        self._end = 0
        self._lock = allocate_lock()
        self._writing = allocate_lock()  # Keeps the order. No reader waits for a slow file.

    def add(self, entry: Entry) -> int:
        with self._lock:
            self._entries.append(entry)
            self._end += 1
            return self._end - 1

    def add_and_write_out(self, entry: Entry) -> None:
        with self._writing:
            self.write_out(self.add(entry), entry)

    def read(
        self,
        start: int | None = None,
        count: int = CAPACITY,
        wanted: Callable[[Entry], bool] = lambda entry: True,
    ) -> Page:
        """From `start` on, or else the last ones."""
        with self._lock:
            entries, end = list(self._entries), self._end
        first = end - len(entries)
        order = reversed(range(first, end)) if start is None else range(max(start, first), end)
        found = islice((index for index in order if wanted(entries[index - first])), count)
        return Page([(index, entries[index - first]) for index in sorted(found)], first, end)
