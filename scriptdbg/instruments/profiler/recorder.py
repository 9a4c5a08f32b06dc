"""One thread's calls and sections, as they happen.

Each event gives the time since the last one to the node on top. That is all there is to do while
the recorder is fresh. Any thread may make it stale, and then the next event first catches up with
the thread's `Pace`. It stays stale while time does not simply count, as in a wait.

Sections and calls share the tree but need not nest: one function may begin a section and another
end it. What is left above something that ends moves down, to its nodes under the new parent.
"""

from __future__ import annotations

import copy
import weakref
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from scriptdbg.instruments.profiler.pace import Pace, Reading, Stance
from scriptdbg.instruments.profiler.tree import Node, Subject, Tree

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler
    from scriptdbg.instruments.profiler.paths import Path

Opened: TypeAlias = "tuple[Path, float | None, Hashable, object]"
"""An open section: its path; its start on the thread's running clock, if that is known; the
coroutine that owns it, if any; and the context manager that opened it, if any."""
Level: TypeAlias = tuple[Any, Node, Any]
"""A call's `Subject` or an `Opened`, its node, and the level below. Plain tuples are fastest."""

_MOMENT = 0.01


class Recorder:
    """Only its thread calls its methods, except for those that say otherwise."""

    __slots__ = (
        "_built_for",
        "_excused",
        "_profiler",
        "_seen",
        "away",
        "clock",
        "forgiven",
        "has_ended",
        "is_claimed",
        "is_deaf",
        "is_fresh",
        "is_timing",
        "is_withheld",
        "lost",
        "name",
        "number",
        "opened",
        "pace",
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
        self.is_timing = False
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
        self._seen = profiler.pace
        """The pace at the last event."""
        self._built_for: object = None
        self._excused = 0.0

        self.opened: list[Opened] = [(profiler.paths.root, None, None, self)]
        self.forgiven: set[str] = set()
        """Sections that were closed for the program, whose `end` may yet come."""
        self.task: weakref.ref[object] | None = None
        self.away: Any = None
        """The sections of the asyncio tasks that are not running."""

    # Functions

    def enter(self, function: Subject, calls: int = 1) -> None:
        """It is on the thread's stack already. `calls` is 0 if it resumes."""
        now = self.clock()
        if not self.takes_calls and not self.catch_up(now, entering=function):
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

    # The stack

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

    def has_seen(self, stance: Stance) -> bool:
        """For the debugger."""
        return self._seen.stance is stance

    def make_stale(self) -> None:
        """Any thread may."""
        self.is_fresh = self.takes_calls = False

    def lose_track(self) -> None:
        """Some calls or ends were missed, so the next event reads the thread's stack afresh."""
        self._built_for = None
        self.make_stale()

    def catch_up(self, now: float, entering: Subject | None = None) -> bool:
        """Account for the time up to now, and say whether functions are timed."""
        if self.is_deaf:
            self.is_fresh = True
            return False
        profiler = self._profiler
        if not self.name and profiler.pace.setting.is_on:
            self.name = "thread"
            profiler.introduce(self)
        self.is_fresh = self.takes_calls = True  # First, so that no change is missed.
        pace = self.account(now)
        setting = pace.setting
        self.is_timing = setting.sections or (profiler.is_heard and not setting.is_muted)
        self.shows_sections = setting.sections
        if self._built_for != (setting, pace.round):
            self._built_for, self.wait = (setting, pace.round), None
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
        was, pace = self._seen, self.pace or self._profiler.pace
        last, reading = was.read(self.since), pace.read(now)
        self.since, self._seen = now, pace
        if self.is_withheld:
            self._excused += reading.running - last.running
        self.lost = now - reading.running + self._excused
        stance = None if pace.stance is was.stance else pace.stance
        if pace.round != was.round:
            items = [level[0] for level in self.levels()][::-1]
            self.tree, last = Tree(), max(last, pace.at_reset)
            has_lasted = (pace.at_stance if stance else reading).counted > last.counted
            self._restack(items if has_lasted else [])
        if stance is not None:
            self._charge(last, pace.at_stance)
            last = max(last, pace.at_stance)
            items = [*stance.calls, *(self.opened[1:] if stance.shows_sections else ())]
            self._restack(items if reading.counted > last.counted else [])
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

    def copy_tree(self) -> Tree:
        """As it would be if the thread caught up now. Any thread may call this."""
        for _ in range(3):
            began, since, source, tree = self.clock(), self.since, self.tree, Tree()
            tree.absorb(source)
            twin = copy.copy(self)
            # Time is short by what the thread accounted for meanwhile, which may be a long wait.
            if twin.tree is source and (twin.since == since or began - since < _MOMENT):
                break
        items = [level[0] for level in twin.levels()]
        twin.tree, twin.top = tree, (None, tree.root, None)
        for item in reversed(items):
            twin.push(item)
        twin.account(self.clock())
        return twin.tree
