"""The nestings of sections that have been seen, and the debug event of each."""

from __future__ import annotations

from contextlib import suppress

from scriptdbg.instruments.events import MAX_NAME, Event, Events, checked_name
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.profiler.tree import Subject, subject

ROOT_EVENT = "sections"
MAX_PATHS = 1000
MAX_OF_MODS = MAX_PATHS // 2
MAX_NESTING = 16
NAMELESS = "(bad name)"


class Path:
    __slots__ = ("depth", "event", "inner", "name", "subject")

    def __init__(self, name: str, depth: int) -> None:
        self.name = name
        self.depth = depth
        self.subject: Subject = subject("section", name)
        self.inner: dict[object, Path] = {}
        self.event: Event | None = None
        """None beyond the bounds. It is still in the profile."""


class Paths:
    """Any thread may use it."""

    def __init__(self, events: Events) -> None:
        self.root = Path("", 0)
        self._events = events
        self._count = self._count_of_mods = 0

    def within(self, outer: Path, given: object, by_mod: bool = False) -> Path:
        """Raises `Misuse` for a bad name."""
        if type(given) is str and (path := outer.inner.get(given)) is not None:
            return path
        name = checked_name(given, "a section's name")
        if name in outer.inner:
            return outer.inner[name]
        if outer.depth > MAX_NESTING and outer.name == name:
            return outer
        path = Path(name, outer.depth + 1)
        is_full = self._count >= MAX_PATHS or (by_mod and self._count_of_mods >= MAX_OF_MODS)
        if is_full or outer.depth > MAX_NESTING:
            return path
        self._count += 1
        self._count_of_mods += by_mod
        above = ROOT_EVENT if outer is self.root else outer.event and outer.event.name
        if above and path.depth <= MAX_NESTING and len(above) + len(name) < MAX_NAME:
            with suppress(Misuse):  # There are too many events, which is no fault of this line's.
                path.event = self._events.named(f"{above}/{name}", "ms", by_mod=by_mod)
        return outer.inner.setdefault(name, path)

    def nameless(self, outer: Path) -> Path:
        """For a `begin` that was refused, so that its `end` closes no other. It has no event."""
        return Path(NAMELESS, max(outer.depth, MAX_NESTING) + 1)

    def announce(self) -> None:
        """The program has sections, so a user can find their event before any is timed."""
        with suppress(Misuse):
            self._events.named(ROOT_EVENT)
