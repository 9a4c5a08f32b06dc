"""One thread's calls and sections, as they happen.

Each event gives the time since the last one to the node on top. That is all there is to do while
the recorder is fresh. Any thread may make it stale, and then the next event first catches up with
the thread's `Pace`. It stays stale while time does not simply count, as in a wait.

Sections and calls share the tree but need not nest: one function may begin a section and another
end it. What is left above something that ends moves down, to its nodes under the new parent.
"""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from scriptdbg.instruments.profiler.lane import MAX_SPOTS, Spot
from scriptdbg.instruments.profiler.pace import Pace, Reading
from scriptdbg.instruments.profiler.paths import Path
from scriptdbg.instruments.profiler.tree import Node, Subject, Tree

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler

Opened: TypeAlias = "tuple[Path, float | None, Hashable, object]"
"""An open section: its path; its start on the thread's running clock, if that is known; the
coroutine that owns it, if any; and the context manager that opened it, if any."""
Level: TypeAlias = tuple[Any, Node, Any]
"""A call's `Subject` or an `Opened`, its node, and the level below. Plain tuples are fastest."""

_MOMENT = 0.01
_NOWHERE = Tree().root
"""For the figures of sections that are not in the profile. Nobody reads them."""
_NOBODY = object()
"""The opener of what nothing may close."""
_NO_LANE = Spot(Path("", 0), _NOWHERE, None, opener=_NOBODY)


class Recorder:
    """Only its thread calls its methods, except for those that say otherwise."""

    __slots__ = (
        "_bases",
        "_built_for",
        "_excused",
        "_profiler",
        "_round",
        "_spots",
        "away",
        "clock",
        "forgiven",
        "has_ended",
        "has_seen_asyncio",
        "in_lane",
        "is_claimed",
        "is_deaf",
        "is_fresh",
        "is_heard",
        "is_timing",
        "is_withheld",
        "lane",
        "lost",
        "name",
        "number",
        "opened",
        "pace",
        "seen",
        "shows_sections",
        "since",
        "takes_calls",
        "task",
        "top",
        "tree",
        "wait",
    )

    def __init__(self, profiler: Profiler, *, is_deaf: bool = False) -> None:
        self._profiler = profiler
        self.clock = profiler.clock
        self.is_deaf = is_deaf
        """It only pairs `begin` with `end`, for script that the debugger runs."""
        self.is_claimed = False
        # The debugger writes these four.
        self.number = 0
        self.name = ""
        self.has_ended = False
        self.pace: Pace | None = None

        self.is_fresh = False
        self.takes_calls = False
        """It is fresh, and functions are timed."""
        self.in_lane = False
        """It is fresh, and sections may go on in `lane`."""
        self.is_timing = False
        self.is_heard = False
        self.shows_sections = False
        self.is_withheld = False
        """The debugger is running script on the thread."""
        self.tree = Tree()
        self.top: Level = (None, self.tree.root, None)
        self.since = self.clock()
        """When the last event was."""
        self.lost = 0.0
        """The clock less this is the thread's running clock."""
        self.wait: object = None
        self.seen = profiler.pace
        """The pace at the last event."""
        self._round = self.seen.round
        """The tree's."""
        self._built_for: object = None
        self._excused = 0.0

        self.opened: list[Opened] = [(profiler.paths.root, None, None, _NOBODY)]
        self.lane = _NO_LANE
        """The innermost section that is open above those."""
        self._bases: dict[tuple[Node, Path], Spot] = {}
        self._spots = 0
        self.forgiven: set[str] = set()
        """Sections that were closed for the program, whose `end` may yet come."""
        self.has_seen_asyncio = False
        """The lane is told late, by the first section that a task nests in another's."""
        self.task: weakref.ref[object] | None = None
        self.away: Any = None
        """The sections of the asyncio tasks that are not running."""

    # Functions

    def enter(self, function: Subject, calls: int = 1) -> None:
        """It is on the thread's stack already. `calls` is 0 if it resumes."""
        now = self.clock()
        if not self.takes_calls and not self.catch_up(now, entering=function):
            return
        if function in self._profiler.untimed:  # Another thread has just found that out.
            return
        top = self.top
        node = top[1]
        node.own += now - self.since
        self.since = now
        try:
            node = node.callees[function]
        except KeyError:
            node = self.tree.callee(node, function)
        node.calls += calls
        self.top = (function, node, top)

    def leave(self, function: Subject) -> None:
        """It is still on the thread's stack, and is about to return, fail or be suspended.

        It is harmless if it never entered. Calls above it whose ends were missed end too."""
        now = self.clock()
        if not self.takes_calls and not self.catch_up(now):
            return
        top, node, below = self.top
        node.own += now - self.since
        self.since = now
        if top is function:
            self.top = below
        else:
            self.remove(function)

    def begin_wait(self, key: object) -> None:
        """For a lock, a semaphore or a join. A wait within a wait is part of it."""
        self.catch_up(self.clock())
        if self.wait is None:
            self.wait = key
            self.make_stale()

    def end_wait(self, key: object) -> None:
        self.catch_up(self.clock())
        if self.wait is key:
            self.wait = None

    # The fast lane

    def open_in_lane(self, path: Path, opener: object) -> bool:
        """Open a section there if that can be, and so make its spot. The recorder has caught up."""
        if self.takes_calls or self.task or path.event is None:
            return False
        outer = self.lane if self.lane is not _NO_LANE else self._base()
        node = self.tree.callee(outer.node, path.subject) if self.shows_sections else _NOWHERE
        if self._spots >= MAX_SPOTS:
            self._bases, self._spots = {}, 0
            return False
        if self.shows_sections and node.parent is not outer.node:
            return False
        spots = outer.begun if opener is None else outer.blocks
        if (spot := spots.get(path.name)) is None or spot.opener is not opener:
            spot = spots[path.name] = Spot(path, node, outer, opener)
            self._spots += 1
        spot.start = self.clock()
        self.lane, self.in_lane = spot, True
        if not self.is_fresh:  # Only now, so that no change is missed.
            self.in_lane = False
        return True

    def _base(self) -> Spot:
        node, path = key = (self.top[1] if self.shows_sections else _NOWHERE), self.opened[-1][0]
        if key not in self._bases:
            self._bases[key] = Spot(path, node, None, opener=_NOBODY)
            self._spots += 1
        return self._bases[key]

    def spill(self) -> None:
        """Leave the lane. Call it before any look at the stacks."""
        lane, self.lane, self.in_lane = self.lane, _NO_LANE, False
        for spot in lane.open_spots() if lane.outer else ():
            start = max(spot.start, self.since)
            self.open((spot.path, self.running_at(start), None, spot.opener), start)

    # The stacks

    def running_at(self, now: float) -> float | None:
        """The thread's running clock, if sections are timed."""
        return now - self.lost if self.is_timing else None

    def advance(self, now: float) -> None:
        """For a section's event, after `spill`."""
        if not self.is_fresh:
            self.catch_up(now)
        elif self.shows_sections:
            self.top[1].own += now - self.since
            self.since = now

    def open(self, opened: Opened, now: float) -> None:
        """The recorder was fresh until `now`."""
        self.opened.append(opened)
        if self.shows_sections:
            self.top[1].own += now - self.since
            self.since = now
            self.push(opened).calls += 1

    def discard(self, opened: Opened) -> float:
        """Take it out, wherever it is in the stacks, and give the time."""
        self.advance(now := self.clock())
        if self.shows_sections:  # First, so that after an interrupt it can be found again.
            self.remove(opened)
        stack = self.opened
        for index in range(len(stack) - 1, 0, -1):
            if stack[index] is opened:
                del stack[index]
                break
        return now

    def push(self, item: Subject | Opened) -> Node:
        """It counts no call."""
        called = item if isinstance(item, Subject) else item[0].subject
        node = self.tree.callee(self.top[1], called)
        self.top = (item, node, self.top)
        return node

    def remove(self, item: Subject | Opened) -> None:
        above, level = [], self.top
        while level[0] is not item:
            if level[2] is None:
                return
            above.append(level[0])
            level = level[2]
        self.top = level[2]
        for each in reversed(above):
            if not (isinstance(item, Subject) and isinstance(each, Subject)):
                self.push(each)

    def levels(self) -> Iterator[Level]:
        """Innermost first."""
        level = self.top
        while level[2] is not None:
            yield level
            level = level[2]

    def _take_out(self, functions: set[Subject]) -> None:
        """Their ends will not be told."""
        items = [level[0] for level in self.levels()]
        kept = [each for each in items if type(each) is tuple or each not in functions]
        if len(kept) < len(items):
            self.top = (None, self.tree.root, None)
            for item in reversed(kept):
                self.push(item)

    def _restack(self, items: list[Subject | Opened]) -> None:
        """What is under way counts as a call, unless it may have been counted."""
        self.top = (None, self.tree.root, None)
        for item in items:
            node = self.push(item)
            node.calls = node.calls or 1

    # Catching up

    def set_pace(self, pace: Pace) -> None:
        """For the debugger."""
        self.pace = pace
        self.make_stale()

    def make_stale(self) -> None:
        """Any thread may."""
        self.is_fresh = self.takes_calls = self.in_lane = False

    def lose_track(self) -> None:
        """Some calls or ends were missed, so the next event reads the thread's stack afresh."""
        self._built_for = None
        self.make_stale()

    def catch_up(self, now: float, entering: Subject | None = None) -> bool:
        """Account for the time up to now, and say whether functions are timed."""
        if self.is_deaf:
            return False
        try:
            return self._catch_up(now, entering)
        except BaseException:  # An interrupt must not leave it fresh but behind.
            self.lose_track()
            raise

    def _catch_up(self, now: float, entering: Subject | None) -> bool:
        profiler = self._profiler
        if not self.name and profiler.pace.setting.is_on:
            self.name = "thread"
            profiler.introduce(self)
        self.is_fresh = self.takes_calls = True  # First, so that no change is missed.
        pace = self.account(now)
        setting = pace.setting
        self.is_heard = profiler.is_heard and not setting.is_muted
        self.is_timing = setting.sections or self.is_heard
        self.shows_sections = setting.sections
        if self._built_for != (setting, pace.round):
            self._built_for, self.wait = (setting, pace.round), None
            self._bases, self._spots = {}, 0
            calls = profiler.calls_of(self) if setting.functions else []
            if calls and calls[-1] is entering:
                calls.pop()
            self._restack([*calls, *(self.opened[1:] if setting.sections else ())])
        if pace.is_parked or self.wait is not None:
            self.make_stale()
        elif not setting.functions:
            self.takes_calls = False
        return setting.functions

    def account(self, now: float) -> Pace:
        """Give the time since the last event to the stack as it was."""
        self.spill()
        if untimed := self._profiler.untimed:
            self._take_out(untimed)
        was, pace = self.seen, self.pace or self._profiler.pace
        last, reading = was.read(self.since), pace.read(now)
        self.since, self.seen = now, pace
        if self.is_withheld:
            self._excused += reading.running - last.running
        self.lost = now - reading.running + self._excused
        stances = pace.stances_after(was)
        if pace.round != self._round:
            items = [level[0] for level in self.levels()][::-1]
            self.tree, self._round, last = Tree(), pace.round, max(last, pace.at_reset)
            has_lasted = (stances[0].at if stances else reading).counted > last.counted
            self._restack(items if has_lasted else [])
        for place, stance in enumerate(stances, 1):
            self._charge(last, stance.at)
            last, end = max(last, stance.at), stances[place].at if place < len(stances) else reading
            items = [*stance.calls, *(self.opened[1:] if stance.shows_sections else ())]
            self._restack(items if end.counted > last.counted else [])
            self.wait = stance if stance.is_waiting else None
        self._charge(last, reading)
        return pace

    def _charge(self, start: Reading, end: Reading) -> None:
        if self.is_withheld or end.counted <= start.counted:
            return
        if self.wait is None:
            self.top[1].own += end.counted - start.counted
        else:
            self.top[1].waiting += end.waited - start.waited

    def _twin(self) -> Recorder:
        """Not `copy.copy`, which imports, and so may wait for a lock."""
        twin = object.__new__(Recorder)
        for field in Recorder.__slots__:
            setattr(twin, field, getattr(self, field))
        return twin

    def copy_tree(self) -> Tree:
        """As it would be if the thread caught up now. Any thread may call this."""
        for _ in range(3):
            began, since, source, tree = self.clock(), self.since, self.tree, Tree()
            lane = self.lane
            since, start = max(since, lane.start), lane.start
            tree.absorb(source)
            twin = self._twin()
            has_moved = twin.since > since or twin.lane is not lane or lane.start != start
            # Time is short by what the thread accounted for meanwhile, which may be a long wait.
            if twin.tree is source and (not has_moved or began - since < _MOMENT):
                break
        items = [level[0] for level in twin.levels()]
        twin.tree, twin.top, twin.opened = tree, (None, tree.root, None), twin.opened.copy()
        for item in reversed(items):
            twin.push(item)
        twin.account(self.clock())
        return twin.tree
