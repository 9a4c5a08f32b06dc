"""A schedule in words: one entry for each stretch in which a thread had the turn."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from scriptdbg.explore.failures import Kind
from scriptdbg.explore.strategies import Retracing, ticks_until
from scriptdbg.explore.whereabouts import Spot, coming_access, site_of, unit_at, waits_for, who
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.engine.roster import MAIN_THREAD_ID
from scriptdbg_vm.seeded.clock import TICKS_PER_SECOND
from scriptdbg_vm.seeded.runner import Rest, Runner
from scriptdbg_vm.seeded.scheduler import Scheduler
from scriptdbg_vm.tapes.tape import Switch

_FIRST, _LAST = 4, 8
_FORCED = 10
"""Of the stretches in between, up to this many that end in a departure are kept too."""
_LAST_ACTS = {
    Kind.ASSERT: "fails an assert",
    Kind.ERROR: "makes a script error",
    Kind.RACE: "makes the second access of a race",
    Kind.CLASH: "makes a claim that clashes",
    Kind.ENDLESS: "is cut off",
}


class Stretch(NamedTuple):
    number: int
    text: str
    spot: Spot | None
    is_forced: bool = False
    """It ends in a departure from the default."""


class Narrator(Retracing):
    """Follows a schedule. If `is_close` it is asked at every point, which is slow, but lets it know
    the last line of a thread or a task that has ended."""

    def __init__(self, switches: Iterable[Switch], *, is_close: bool) -> None:
        super().__init__(switches)
        self._is_close = is_close
        self._count = 0
        self._first: list[Stretch] = []
        self._forced: deque[Stretch] = deque(maxlen=_FORCED)
        self._last: deque[Stretch] = deque(maxlen=_LAST)
        self._sites: dict[int, Site | None] = {}
        self._running: Runner | None = None
        self._is_over = False

    def stretches(self) -> list[Stretch]:
        """Their numbers skip those that are left out."""
        return sorted({*self._first, *self._forced, *self._last}, key=lambda each: each.number)

    def conclude(self, scheduler: Scheduler, kind: Kind) -> None:
        """The run has failed, and what follows is no part of the story."""
        runner = self._running or scheduler.runners[MAIN_THREAD_ID]
        if kind in _LAST_ACTS:
            has_line = kind in (Kind.RACE, Kind.CLASH)  # The others quote theirs below.
            self._add(runner, _LAST_ACTS[kind], self._site(runner) if has_line else None)
        elif scheduler.is_stuck or runner is scheduler.current:  # Or else it has been told.
            self._add(runner, _why_it_stops(scheduler, runner), self._site(runner))
        self._is_over = True

    def patience(self, scheduler: Scheduler, runner: Runner) -> int:
        return 1 if self._is_close else super().patience(scheduler, runner)

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        chosen, site = super().choose(scheduler, runner, default, slice_is_over), self._site(runner)
        if self._is_over or (chosen is runner and chosen is default):
            return chosen
        can_stay = runner.rest in (Rest.STATEMENT, Rest.ACCESS)
        if not can_stay:
            does = _why_it_stops(scheduler, runner)
        elif runner.rest is Rest.ACCESS:
            does = f"is preempted before it {coming_access(site)}"
        elif slice_is_over:
            does = "runs on past its time slice" if chosen is runner else "uses up its time slice"
        else:
            does = f"is preempted before this {unit_at(site)}"
        if late := ticks_until(scheduler, chosen):
            whose = "" if can_stay else f"{who(default)} "
            does += f", and {whose}gets no turn for {late * 1000 / TICKS_PER_SECOND:.3g} ms"
        self._add(runner, does, site, is_forced=chosen is not default)
        self._running = chosen
        return chosen

    def _site(self, runner: Runner) -> Site | None:
        if runner.rest is Rest.ENDED or (runner.wait is not None and runner.wait.kind == "idle"):
            return self._sites.pop(runner.number, None) if self._is_close else None
        site = self._sites[runner.number] = site_of(runner.context)
        return site

    def _add(self, runner: Runner, does: str, site: Site | None, is_forced: bool = False) -> None:
        self._count += 1
        spot = Spot.of(site) if site else None
        stretch = Stretch(self._count, f"{who(runner)} {does}", spot, is_forced)
        (self._first if self._count <= _FIRST else self._last).append(stretch)
        if is_forced:
            self._forced.append(stretch)


def _why_it_stops(scheduler: Scheduler, runner: Runner) -> str:
    if runner.wait is None:
        return "runs to its end"
    is_idle = runner.wait.kind == "idle"
    return "runs out of tasks" if is_idle else f"waits for {waits_for(scheduler, runner)}"
