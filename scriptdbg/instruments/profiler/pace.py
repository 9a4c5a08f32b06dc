"""Which of a thread's time counts, as the debugger tells it.

A thread that is blocked or native sees nothing of a stop, or of the profiler being switched. So the
debugger keeps its clocks for it, in a `Pace` that it replaces whole, and the thread catches up at
its next event. Its stack can have changed in between only while functions were not timed, so each
switch takes a `Stance`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from scriptdbg.instruments.profiler.tree import Subject

_MAX_STANCES = 64


@dataclass(frozen=True, slots=True, eq=False)
class Setting:
    """Each switch makes another."""

    sections: bool = False
    functions: bool = False
    is_muted: bool = False
    """The run is on its way to another moment, so not even a listener has sections timed."""

    @property
    def is_on(self) -> bool:
        return self.sections or self.functions


class Reading(NamedTuple):
    """Three clocks, in seconds. Each stands still whenever the one before it does."""

    running: float = 0.0
    """It stands while the thread is parked."""
    counted: float = 0.0
    """It stands while the profiler is off."""
    waited: float = 0.0
    """It stands while any thread is held, since a wait may be for that one."""


class Stance(NamedTuple):
    """What a thread was doing when the profiler was switched on."""

    calls: tuple[Subject, ...] = ()
    is_waiting: bool = False
    shows_sections: bool = False
    at: Reading = Reading()
    """`Pace.switched` sets this."""


class Pace(NamedTuple):
    at: float
    reading: Reading = Reading()
    setting: Setting = Setting()
    is_parked: bool = False
    is_anyone_held: bool = False
    stances: tuple[Stance, ...] = ()
    """Oldest first. They go back at least to the thread's last event."""
    round: int = 0
    """It goes up with each reset."""
    at_reset: Reading = Reading()

    def read(self, now: float) -> Reading:
        if self.is_parked:
            return self.reading
        running, counted, waited = self.reading
        passed = max(now - self.at, 0.0)
        if not self.setting.is_on:
            return Reading(running + passed, counted, waited)
        waited += 0.0 if self.is_anyone_held else passed
        return Reading(running + passed, counted + passed, waited)

    def moved_to(self, now: float) -> Pace:
        """Do this before changing what its clocks depend on."""
        return self._replace(at=now, reading=self.read(now))

    def switched(self, now: float, setting: Setting, stance: Stance, *, seen: Pace) -> Pace:
        """`seen` is the pace at the thread's last event, or any before that."""
        pace = self.moved_to(now)._replace(setting=setting)
        if not setting.is_on:
            return pace
        unseen = self.stances_after(seen)
        if len(unseen) >= _MAX_STANCES:  # The oldest takes over the time of the next.
            unseen = unseen[:1] + unseen[2:]
        return pace._replace(stances=(*unseen, stance._replace(at=pace.reading)))

    def stances_after(self, earlier: Pace) -> tuple[Stance, ...]:
        if self.stances is earlier.stances:
            return ()
        known = set(map(id, earlier.stances))
        return tuple(each for each in self.stances if id(each) not in known)

    def reset(self, now: float) -> Pace:
        pace = self.moved_to(now)
        return pace._replace(round=self.round + 1, at_reset=pace.reading)
