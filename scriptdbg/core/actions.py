"""What the state machine asks its driver to do. Threads are given by number."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from scriptdbg.core.reasons import Reason


class Timeout(Enum):
    """The things that the machine will not wait for indefinitely."""

    VACANCY = auto()  # Nobody has had the focus: alerts stop making way for the step.
    GRACE = auto()  # If the marked thread is still in host code, it is not just passing through.
    MARK = auto()  # The marked thread has not checked in.
    ORPHAN = auto()  # A step with no caller left has found no statement.
    SUSPENSION = auto()  # A step that holds the other threads is still at its `await`.
    ARRIVAL = auto()  # A running thread that is owed a stop may have gone into host code.
    EVALUATION = auto()  # A typed evaluation may be waiting for a parked thread.


@dataclass(frozen=True, slots=True)
class StartTimer:
    """Call `Machine.timed_out` in a while. This replaces an earlier timer of the same kind."""

    timeout: Timeout


@dataclass(frozen=True, slots=True)
class Trap:
    """Make the thread check in at its next safepoint."""

    thread: int


@dataclass(frozen=True, slots=True)
class Wake:
    """Post the thread's semaphore."""

    thread: int


class Announcement:
    """An action that only tells the clients something."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Born(Announcement):
    thread: int


@dataclass(frozen=True, slots=True)
class Introduced(Announcement):
    """The thread runs another language for the first time, or has another name."""

    thread: int
    language: int
    """An index into `DebugThread.languages`."""


@dataclass(frozen=True, slots=True)
class Ended(Announcement):
    thread: int


@dataclass(frozen=True, slots=True)
class Paused(Announcement):
    thread: int


@dataclass(frozen=True, slots=True)
class Continued(Announcement):
    thread: int


@dataclass(frozen=True, slots=True)
class Alerted(Announcement):
    thread: int
    reason: Reason


@dataclass(frozen=True, slots=True)
class Entered(Announcement):
    thread: int
    reason: Reason
    stop: int


@dataclass(frozen=True, slots=True)
class Left(Announcement):
    thread: int


@dataclass(frozen=True, slots=True)
class Notice(Announcement):
    text: str


@dataclass(frozen=True, slots=True)
class SettingsChanged(Announcement):
    pass


@dataclass(frozen=True, slots=True)
class Started(Announcement):
    pass


Action = StartTimer | Trap | Wake | Announcement
