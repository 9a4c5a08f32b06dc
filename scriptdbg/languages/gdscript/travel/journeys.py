"""The ways to another moment of a seeded run.

Nothing runs backwards. A journey is a generator of legs, each of which puts a checkpoint back and
runs forwards from it. A search runs over ever earlier stretches until one has what it seeks.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from scriptdbg.core.reasons import Reason
from scriptdbg.core.stepping import StepKind
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.seeded.checkpoints import Checkpoint, Checkpoints
from scriptdbg_vm.seeded.runner import NEVER, NOWHERE, Runner

FIRST_POINT = 1
START = Reason("start", "the start of the run")


@dataclass(frozen=True)
class Leg:
    checkpoint: Checkpoint | None
    """None goes on from where the run is."""
    point: int = NEVER
    frames: int = NEVER
    """It ends at the point, or once this many frames have ended."""
    reason: Reason | None = None
    """For the stop that ends the journey. None means that another leg follows."""
    on_stop: Callable[[int], bool] | None = None
    """Hears of the point of each stop that there would have been. True makes it a real one."""


Journey = Iterator[Leg]


class Sighting:
    """The last point before `now` at which something was seen."""

    def __init__(self, now: int) -> None:
        self.now = now
        self.point = NOWHERE

    def note(self, point: int) -> bool:
        if point < self.now:
            self.point = max(self.point, point)
        return False


def leg_to(checkpoints: Checkpoints, point: int, reason: Reason) -> Leg:
    if point < FIRST_POINT:
        point, reason = FIRST_POINT, START
    return Leg(checkpoints.before(point), point, reason=reason)


def search(
    checkpoints: Checkpoints, sighting: Sighting, *, hears_stops: bool = False
) -> Generator[Leg, None, None]:
    """Run over the past, latest stretch first, until there is a sighting or no more past."""
    end = sighting.now
    while sighting.point == NOWHERE and end > FIRST_POINT:
        checkpoint = checkpoints.before(end - 1)
        yield Leg(checkpoint, end, on_stop=sighting.note if hears_stops else None)
        end = checkpoint.point


def to_last_stop(checkpoints: Checkpoints, now: int) -> Journey:
    sighting = Sighting(now)
    yield from search(checkpoints, sighting, hears_stops=True)
    if (found := sighting.point) == NOWHERE:
        yield leg_to(checkpoints, NOWHERE, START)
    else:
        missed = Reason("pause", "the stop that was here did not come again")
        yield Leg(checkpoints.before(found), found + 1, reason=missed, on_stop=found.__eq__)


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
