"""The ways to another moment of a seeded run.

Nothing runs backwards. A journey is a generator of legs, each of which puts a checkpoint back and
runs forwards from it. A search runs over ever earlier stretches until one has what it seeks.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from scriptdbg.core.reasons import Reason
from scriptdbg.core.stepping import StepKind
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg.languages.gdscript.travel.routes import Route
from scriptdbg.languages.gdscript.travel.writes import WriteFinder
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.seeded.checkpoints import Checkpoint, Checkpoints
from scriptdbg_vm.seeded.runner import NEVER, NOWHERE, Runner
from scriptdbg_vm.seeded.scheduler import Scheduler

FIRST_POINT = 1
START = Reason("start", "the start of the run")


class Phase(IntEnum):
    """A thread can stop several times between one point and the next, in this order."""

    ARRIVED = 0  # For a step or a breakpoint.
    CHECKED = 1  # For a race, with the access still to come.
    ACCESSED = 2  # For a watchpoint.
    LATER = 3

    @classmethod
    def of(cls, reason: Reason) -> Phase:
        if reason.breakpoint_ids:
            return cls.ARRIVED
        return {"race": cls.CHECKED, "watch": cls.ACCESSED}.get(reason.name, cls.LATER)


class Position(NamedTuple):
    point: int
    phase: Phase = Phase.ARRIVED

    @property
    def next_point(self) -> int:
        """The first that a run reaches only when all before this position has happened."""
        return self.point + (self.phase is not Phase.ARRIVED)


@dataclass(frozen=True)
class Leg:
    checkpoint: Checkpoint | None
    """None goes on from where the run is."""
    point: int = NEVER
    frames: int = NEVER
    """It ends at the point, or once this many frames have ended."""
    reason: Reason | None = None
    """For the stop that ends the journey. None means that another leg follows."""
    on_stop: Callable[[Position], bool] | None = None
    """Hears of each stop that there would have been. True ends the journey there."""
    returns_to: int | None = None
    """The thread that had the focus, if the journey ends where it began. Its `reason` then stands,
    whatever else the run stops for."""


Journey = Generator[Leg, None, None]


class Sighting:
    """The last position before `now` at which something was seen."""

    def __init__(self, now: Position) -> None:
        self.now = now
        self.last: Position | None = None

    def note(self, position: Position) -> bool:
        if position < self.now:
            self.last = max(self.last or position, position)
        return False


def search(checkpoints: Checkpoints, sighting: Sighting, *, hears_stops: bool = False) -> Journey:
    """Run over the past, latest stretch first, until there is a sighting or no more past."""
    end = sighting.now.next_point
    while sighting.last is None and end > FIRST_POINT:
        checkpoint = checkpoints.before(end - 1)
        yield Leg(checkpoint, end, on_stop=sighting.note if hears_stops else None)
        end = checkpoint.point


def to_point(checkpoints: Checkpoints, point: int, reason: Reason) -> Journey:
    if point < FIRST_POINT:
        point, reason = FIRST_POINT, START
    yield Leg(checkpoints.before(point), point, reason=reason)


def to_frame(checkpoint: Checkpoint | None, frames: int) -> Journey:
    yield Leg(checkpoint, frames=frames, reason=Reason("seek", f"frame {frames}"))


def to_last_stop(checkpoints: Checkpoints, now: Position) -> Journey:
    sighting = Sighting(now)
    yield from search(checkpoints, sighting, hears_stops=True)
    if (found := sighting.last) is None:
        yield from to_point(checkpoints, NOWHERE, START)
    else:
        missed = Reason("pause", "the stop that was here did not come again")
        checkpoint = checkpoints.before(found.point)
        yield Leg(checkpoint, found.point + 1, reason=missed, on_stop=found.__eq__)


def to_last_write(
    checkpoints: Checkpoints,
    scheduler: Scheduler,
    probes: Probes,
    route: Route,
    now: Position,
    focus: int,
) -> Journey:
    sighting = Sighting(now)
    finder = WriteFinder(scheduler, route, lambda it: sighting.note(Position(it, Phase.CHECKED)))
    probes.attach(finder)
    try:
        yield from search(checkpoints, sighting)
    finally:
        probes.detach(finder)
    if sighting.last is not None:
        reason = Reason("write", f"about to write {route}")
        yield from to_point(checkpoints, sighting.last.point, reason)
        return
    reason = Reason("pause", f"nothing has written {route} before this moment")
    on_stop = None if now.phase is Phase.ARRIVED else now.__eq__
    checkpoint = checkpoints.before(now.point)
    yield Leg(checkpoint, now.next_point, reason=reason, on_stop=on_stop, returns_to=focus)


def previous_statement(runner: Runner, frames: list[Frame], kind: StepKind, now: int) -> int:
    """The point of the latest before `now`, on a stack whose innermost frame is last."""
    if kind is StepKind.OUT and len(frames) == 1 and getattr(frames[0], "born", now) < now:
        return frames[0].born  # It has no caller, so go to where it began.
    skipped = {StepKind.INTO: len(frames), StepKind.OVER: 0, StepKind.OUT: 1}[kind]
    for each in (*frames[::-1][skipped:], runner):
        # A frame has neither before its first statement.
        for point in getattr(each, "at", NOWHERE), getattr(each, "before", NOWHERE):
            if NOWHERE < point < now:
                return point
    return NOWHERE
