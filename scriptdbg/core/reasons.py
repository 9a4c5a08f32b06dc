"""Why a thread stops."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    NONE = 0
    BREAKPOINT = 1
    BREAKPOINT_STATEMENT = 2
    ERROR = 3
    FATAL = 4


@dataclass(frozen=True, slots=True)
class Reason:
    name: str
    text: str = ""
    severity: Severity = Severity.NONE
    breakpoint_ids: tuple[int, ...] = ()
    ends_step: bool = False
    """It took the place of a step, so the thread owes a stop even if the breakpoints go."""
    finding_id: int | None = None
    watchpoint_id: int | None = None


STEP = Reason("step")
ENTRY = Reason("entry")
FOCUS = Reason("focus")
PAUSE = Reason("pause")
