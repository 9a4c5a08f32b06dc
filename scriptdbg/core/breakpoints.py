"""The breakpoints that clients asked for, and the sites in compiled code where they landed."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scriptdbg.core.actions import Announcement
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language, Placement, Site, Source
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.sources import FilePattern, Sources
from scriptdbg.core.triggers import Trigger

MAX_BREAKPOINTS = 10_000


class Spot(NamedTuple):
    file: FilePattern
    position: int | str
    """A line, or an anchor."""

    def __str__(self) -> str:
        return f"{self.file.path}{'#' if isinstance(self.position, str) else ':'}{self.position}"


Place = Spot | str
"""A position in a file, or the name of a function."""


@dataclass(eq=False, slots=True, weakref_slot=True)
class Breakpoint:
    id: int
    place: Place
    trigger: Trigger
    hits: int = 0
    placements: list[tuple[Language, Placement]] = field(default_factory=list)
    loaded: Source | None = None
    """A source that its place names."""

    def state(self) -> tuple[str, str | None]:
        """Its state, and why it is nowhere if that is so."""
        if not self.trigger.enabled:
            return "disabled", None
        if self.placements:
            return "enabled", None
        if isinstance(self.place, str):
            return "pending", f"no loaded script has a function named {self.place}"
        if self.loaded is not None:
            return "unmatched", self.loaded.why_unmatched(self.place.position)
        return "pending", f"{self.place.file.path} is not loaded"


@dataclass(frozen=True, slots=True)
class BreakpointChanged(Announcement):
    breakpoint: Breakpoint


@dataclass(frozen=True, slots=True)
class BreakpointRemoved(Announcement):
    id: int


class Breakpoints:
    """Guarded by the debugger's lock, except for `at` and `is_live`."""

    def __init__(self, sources: Sources, announce: Callable[[Announcement], None]) -> None:
        self.skipping = False
        self._sources = sources
        self._announce = announce
        self._ids = itertools.count(1)
        self._by_id: dict[int, Breakpoint] = {}
        self._goal: list[tuple[Language, Placement]] = []
        self._armed: dict[Site, Language] = {}
        self._by_site: dict[Site, tuple[Breakpoint, ...]] = {}  # Replaced whole, never changed.
        self._stale = False
        self.version = 0
        """Counts up whenever `at` may answer otherwise."""

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(self._by_id.values())

    def at(self, site: Site) -> tuple[Breakpoint, ...]:
        """The enabled breakpoints on a site. It takes no lock."""
        return self._by_site.get(site, ())

    def get(self, breakpoint_id: int) -> Breakpoint:
        if breakpoint_id not in self._by_id:
            raise BadRequest(f"there is no breakpoint {breakpoint_id}")
        return self._by_id[breakpoint_id]

    def new_id(self) -> int:
        """Watchpoints take theirs from here too, so that a number names one thing."""
        return next(self._ids)

    def add(self, place: Place, trigger: Trigger) -> Breakpoint:
        self._check_room(1)
        added = Breakpoint(self.new_id(), place, trigger)
        self._by_id[added.id] = added
        self._locate(added)
        self._changed(BreakpointChanged(added))
        return added

    def change(self, breakpoint: Breakpoint, trigger: Trigger) -> None:
        if trigger != breakpoint.trigger:
            breakpoint.trigger = trigger
            self._changed(BreakpointChanged(breakpoint))

    def remove(self, breakpoint: Breakpoint) -> None:
        del self._by_id[breakpoint.id]
        self._changed(BreakpointRemoved(breakpoint.id))

    def replace_file(
        self, file: FilePattern, wanted: list[tuple[int | str, Trigger]]
    ) -> list[Breakpoint]:
        """A breakpoint that stays where it is keeps its id, and with it its hits and alerts."""
        old = [each for each in self if isinstance(each.place, Spot) and each.place.file == file]
        self._check_room(len(wanted) - len(old))
        by_position = {position: each for each in old for position in _positions_of(each)}
        kept: dict[Breakpoint, int] = {}
        for index, (position, _) in enumerate(wanted):
            if position in by_position:
                kept.setdefault(by_position[position], index)
        for each in old:
            if each in kept:
                self.change(each, wanted[kept[each]][1])
            else:
                self.remove(each)
        by_index = {index: each for each, index in kept.items()}
        return [
            by_index.get(index) or self.add(Spot(file, position), trigger)
            for index, (position, trigger) in enumerate(wanted)
        ]

    def set_skipping(self, skipping: bool) -> None:
        self.skipping, self._stale = skipping, True

    def clear(self) -> None:
        self._by_id.clear()
        self.set_skipping(False)

    def source_added(self, source: Source, replaced: Source | None) -> None:
        """A program may load thousands, so only this one is searched."""
        path = source.real_path()
        for each in self:
            place, before = each.place, (each.placements, each.state())
            if isinstance(place, Spot) and not place.file.matches(path):
                continue
            kept = [it for it in each.placements if not replaced or it[1].path != replaced.path]
            each.placements = [*kept, *_placements_in(source, place)]
            each.loaded = source if isinstance(place, Spot) else None
            if (each.placements, each.state()) != before:
                self._changed(BreakpointChanged(each))

    def aim_at(self, spot: Spot) -> frozenset[Site]:
        """Arm a spot for a step that runs to it, until `drop_goal`."""
        goal = list(self._placements(spot))
        if not goal:
            reach = "at" if isinstance(spot.position, str) else "at or after"
            raise BadRequest(f"no loaded code is {reach} {spot}")
        self._goal, self._stale = goal, True
        return frozenset(site for _, placement in goal for site in placement.sites)

    def drop_goal(self) -> None:
        if self._goal:
            self._goal, self._stale = [], True

    def still_stops(self, reason: Reason) -> Reason | None:
        """What is left of a reason, now that breakpoints may have gone."""
        if reason.severity is not Severity.BREAKPOINT or reason.watchpoint_id is not None:
            return reason
        live = tuple(each for each in reason.breakpoint_ids if self.is_live(each))
        return replace(reason, breakpoint_ids=live) if live else None

    def is_live(self, breakpoint_id: int) -> bool:
        found = self._by_id.get(breakpoint_id)
        return found is not None and found.trigger.enabled and not self.skipping

    def retire_temporary(self, reason: Reason) -> None:
        for breakpoint_id in reason.breakpoint_ids:
            if (found := self._by_id.get(breakpoint_id)) and found.trigger.temporary:
                self.remove(found)

    def synchronize(self) -> bool:
        """Bring the code into line with the changes since the last call, if there were any."""
        if not self._stale:
            return False
        self._stale = False
        by_site: dict[Site, tuple[Breakpoint, ...]] = {}
        wanted = dict(_sites_of(self._goal))
        for each in self:
            if self.is_live(each.id):
                for site, language in _sites_of(each.placements):
                    by_site[site] = (*by_site.get(site, ()), each)
                    wanted[site] = language
        self._by_site = by_site
        self.version += 1
        for site in wanted.keys() - self._armed.keys():
            wanted[site].arm(site)
        for site in self._armed.keys() - wanted.keys():
            self._armed[site].disarm(site)
        self._armed = wanted
        return True

    def _check_room(self, more: int) -> None:
        if len(self._by_id) + more > MAX_BREAKPOINTS:
            raise BadRequest(f"a target holds at most {MAX_BREAKPOINTS} breakpoints")

    def _changed(self, news: Announcement) -> None:
        self._stale = True
        self._announce(news)

    def _locate(self, breakpoint: Breakpoint) -> None:
        place = breakpoint.place
        breakpoint.placements = list(self._placements(place))
        if isinstance(place, Spot):
            breakpoint.loaded = next(iter(self._sources.matching(place.file)), None)

    def _placements(self, place: Place) -> Iterator[tuple[Language, Placement]]:
        sources = self._sources
        for source in sources.all() if isinstance(place, str) else sources.matching(place.file):
            yield from _placements_in(source, place)


def _placements_in(source: Source, place: Place) -> Iterator[tuple[Language, Placement]]:
    if isinstance(place, str):
        yield from ((source.language, each) for each in source.place_function(place))
        return
    at = place.position
    if placement := source.place_anchor(at) if isinstance(at, str) else source.place_line(at):
        yield source.language, placement


def _sites_of(placements: Iterable[tuple[Language, Placement]]) -> Iterator[tuple[Site, Language]]:
    return ((site, language) for language, each in placements for site in each.sites)


def _positions_of(breakpoint: Breakpoint) -> list[int | str]:
    """The position asked for and the line it moved to: an editor may send back either."""
    asked = [breakpoint.place.position] if isinstance(breakpoint.place, Spot) else []
    if any(isinstance(each, str) for each in asked):  # It follows its anchor, and no line.
        return asked
    return [*asked, *(placement.line for _, placement in breakpoint.placements)]
