"""A step in progress. It belongs to a frame, and goes wherever that frame goes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

from scriptdbg.core.language import Frame, Site
from scriptdbg.core.reasons import STEP, Reason


class StepKind(Enum):
    INTO = auto()
    OVER = auto()
    OUT = auto()
    TO_LINE = auto()


@dataclass(frozen=True, slots=True)
class Step:
    """Immutable, so that a running thread can look at the armed step with no lock."""

    kind: StepKind
    thread: int | None
    """Where the frame runs now; None while it is suspended at an `await`."""
    frame: Frame | None = None
    goal: frozenset[Site] = frozenset()
    """Where a step to a line ends."""
    reason: Reason = STEP
    is_orphan: bool = False
    """It ran out of callers, and takes the next statement of a thread that may never have one."""

    def ends_at(self, frame: Frame, sites: tuple[Site, ...]) -> bool:
        """Whether a statement that its thread is about to run is the one to stop at."""
        match self.kind:
            case StepKind.INTO:
                return True
            case StepKind.OVER:
                return frame == self.frame
            case StepKind.OUT:
                return False
            case StepKind.TO_LINE:
                return not self.goal.isdisjoint(sites)

    def after_return(self, successor: Frame | None) -> Step | None:
        """What is left when its frame ends, or None if it has no script caller to go to."""
        if self.kind is StepKind.TO_LINE:
            return replace(self, frame=successor)
        if successor is None:
            return None
        kind = StepKind.INTO if self.kind is StepKind.INTO else StepKind.OVER
        return replace(self, kind=kind, frame=successor)
