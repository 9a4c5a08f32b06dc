"""The state of thread control, and what follows from it. `machine` holds the events.

A thread either owns its frames or is *checked in*: at a safepoint or in a wait, having promised to
leave them alone until it reclaims them. It may reclaim when its wait is over, no reader is left
and the debugger does not *hold* it. `holds` is the one place that says who is held; the barrier,
freezing, releasing and the modes are all terms in it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from operator import attrgetter
from typing import Protocol

from scriptdbg.core.errors import BadRequest, NotStopped
from scriptdbg.core.reasons import Reason
from scriptdbg.core.stepping import Step

MAIN = 1
"""Main's thread number."""


class Mode(StrEnum):
    """What the other threads do."""

    BARRIER = "barrier"  # They park at a stop, and run during a step.
    RUN = "run"  # They park only for a reason of their own.
    LOCKSTEP = "lockstep"  # They run one statement for each step.
    HOLD = "hold"  # They stay parked during a step.


class Status(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    ALERT = "alert"
    FOCUSED = "focused"
    BLOCKED = "blocked"
    NATIVE = "native"


class Errand(Enum):
    """Script that a checked-in thread runs for a client, on a stack of its own."""

    WATCH = auto()
    TYPED = auto()  # The user waits for this one, so other threads may be let run to help it.
    CAPTURE = auto()


class Waiting(Protocol):
    """A wait, as the program moves it along. Its methods read the present, with no lock."""

    @property
    def is_join(self) -> bool: ...

    @property
    def is_timed(self) -> bool: ...

    def is_over(self) -> bool: ...

    def holders(self) -> tuple[int, ...]:
        """The threads that must move for it to end, where they are known."""


@dataclass(slots=True)
class ThreadState:
    checked_in: bool = False
    wait: Waiting | None = None
    readers: int = 0
    frozen: bool = False
    ticket: bool = False
    """In lockstep: it may run one statement, even if the next stop comes first."""
    leaving: bool = False
    """The program ends when it goes on, so it stays while anyone else is stopped."""
    errand: Errand | None = None
    announced: Status = Status.RUNNING
    """What clients last heard: running, paused, alert or focused."""

    def is_blocked(self) -> bool:
        return self.wait is not None and not self.wait.is_over()


@dataclass(frozen=True, slots=True)
class Focus:
    thread: int
    reason: Reason


@dataclass(frozen=True, slots=True)
class Mark:
    """A thread that gets the focus as soon as it checks in."""

    thread: int
    reason: Reason
    others_run: bool = False
    """It is in host code, which may be waiting for them."""


def _no_wait(number: int) -> None:
    return None


class State:
    def __init__(self, in_host: Callable[[int], bool]) -> None:
        self.in_host = in_host
        self.wait_in_host: Callable[[int], Waiting | None] = _no_wait
        self.threads: dict[int, ThreadState] = {}
        self.attached = False
        self.mode = Mode.BARRIER
        self.focus: Focus | None = None
        self.stop = 0
        self.alerts: dict[int, Reason] = {}  # Oldest first.
        # Reasons that others found for threads that still run. Each is an alert once that rests.
        self.owed: dict[int, Reason] = {}
        self.mark: Mark | None = None
        self.step: Step | None = None
        # Whom the step lets move in `hold` and `lockstep`: the live threads that it has been on.
        # With none, as after `continue`, it restrains nobody.
        self.movers: frozenset[int] = frozenset()
        # Those that run on although the stop lasts. There are none without a focus.
        self.released: frozenset[int] = frozenset()
        # Whether alerts still make way for the step.
        self.patient = False
        # Whether the barrier is lowered for a typed evaluation.
        self.yielding = False
        # Whether the language runs one thread at a time, in an order that no client may change.
        self.is_scheduled = False
        # Whether such a run is on its way to another moment, and so must pass every stop.
        self.is_travelling = False
        # Those of its threads that have a reader or an errand. What they see must stand still.
        self.visited: frozenset[int] = frozenset()

    def focused(self) -> int:
        if self.focus is None:
            raise NotStopped
        return self.focus.thread

    def is_past(self, stop: int) -> bool:
        """Whether the stop with this number has been and gone."""
        if stop > self.stop:
            raise BadRequest(f"there has been no stop {stop} yet")
        return stop < self.stop or self.focus is None

    def steppable(self) -> int:
        number = self.focused()
        if self.threads[number].frozen:
            raise BadRequest(f"thread {number} is frozen; thaw it before stepping it")
        return number

    def is_focused(self, number: int) -> bool:
        return self.focus is not None and self.focus.thread == number

    def is_stopping(self) -> bool:
        return bool(self.focus or self.alerts or self.mark or self.owed)

    def is_holding(self) -> bool:
        """Whether any thread may be held. It needs no lock."""
        if self.is_stopping() or self.step_restrains():
            return True
        return any(map(attrgetter("frozen"), self.threads.copy().values()))

    def barrier_up(self) -> bool:
        if self.mode is Mode.RUN or self.yielding:
            return False
        if self.mark is not None:
            return self.mode is not Mode.BARRIER or not self.mark.others_run
        return self.focus is not None

    def step_restrains(self) -> bool:
        return self.mode in (Mode.HOLD, Mode.LOCKSTEP) and bool(self.movers) and not self.yielding

    def is_pinned(self, number: int) -> bool:
        """Whether it stays parked for a reason of its own, whatever the others do."""
        return self.is_focused(number) or number in self.alerts or self.threads[number].frozen

    def holds(self, number: int) -> bool:
        """Whether the debugger wants this thread checked in, and to stay so."""
        thread = self.threads[number]
        if self.is_pinned(number) or thread.errand in (Errand.WATCH, Errand.TYPED):
            return True
        if number in self.owed or (self.mark is not None and self.mark.thread == number):
            return True
        if thread.leaving and self.is_stopping():
            return True
        if thread.ticket or number in self.released:
            return False
        return self.barrier_up() or (self.step_restrains() and number not in self.movers)

    def is_parked(self, number: int, was_parked: bool) -> bool:
        """Whether its time is the debugger's or a schedule's, even if it is blocked or native.

        One that has been let go stays so until it has woken."""
        thread = self.threads[number]
        if self.is_travelling or thread.errand or self.holds(number):
            return True
        return thread.checked_in and thread.wait is None and (was_parked or self.is_scheduled)

    def may_reclaim(self, number: int) -> bool:
        thread = self.threads[number]
        is_busy = thread.readers or thread.errand or self.visited
        return not (is_busy or thread.is_blocked() or self.holds(number))

    def is_readable(self, number: int) -> bool:
        thread = self.threads[number]
        return thread.checked_in and (not thread.ticket or self.holds(number))

    def server(self) -> int | None:
        """Who serves reads during a stop: the focused thread, or None for the stand-in."""
        if self.focus is None:
            return None
        thread = self.threads[self.focus.thread]
        return self.focus.thread if thread.checked_in and not thread.errand else None

    def status(self, number: int) -> Status:
        thread = self.threads[number]
        if not thread.checked_in and (thread.errand or self.in_host(number)):
            return Status.NATIVE
        if self.is_focused(number):
            return Status.FOCUSED
        if number in self.alerts:
            return Status.ALERT
        if not self.is_readable(number):
            return Status.RUNNING
        if thread.wait is not None:
            return Status.BLOCKED
        return Status.PAUSED if self.holds(number) else Status.RUNNING

    def awaited_by(self, number: int) -> Iterator[int]:
        """The threads that this one waits on, directly or through others, nearest first."""
        chain = [number]
        for waiter in chain:
            thread = self.threads[waiter]
            if thread.wait is not None and thread.is_blocked():
                for holder in thread.wait.holders():
                    if holder in self.threads and holder not in chain:
                        chain.append(holder)
                        yield holder

    def awaited_by_step(self) -> list[int]:
        return list(self.awaited_by(self.step.thread)) if self.step and self.step.thread else []

    def alert_awaited_by_step(self) -> int | None:
        return next((each for each in self.awaited_by_step() if each in self.alerts), None)

    def obstacle_to_step(self) -> str | None:
        """Who the armed step waits for, in words, if only the user can set them going."""
        held_by_mode = f"{self.mode} mode keeps parked"
        for number in self.awaited_by_step():
            thread = self.threads[number]
            if thread.checked_in and thread.frozen:
                return f"thread {number}, which is frozen"
            if thread.checked_in and self.step_restrains() and self.holds(number):
                return f"thread {number}, which {held_by_mode}"
        # Nobody owns a semaphore or a signal, but then it is enough that no thread can move.
        if self.alerts or not self.step_restrains() or self.movers >= self.threads.keys():
            return None
        if all(self._cannot_move(number) for number in self.threads):
            return f"the other threads, which {held_by_mode}"
        return None

    def _cannot_move(self, number: int) -> bool:
        thread = self.threads[number]
        if thread.wait is not None and thread.is_blocked() and not thread.wait.is_timed:
            return True
        return thread.checked_in and number not in self.movers and self.holds(number)

    def joiner_of(self, number: int) -> int | None:
        for joiner, thread in self.threads.items():
            wait = thread.wait if thread.checked_in else self.wait_in_host(joiner)
            if wait is not None and wait.is_join and number in wait.holders():
                return joiner
        return None
