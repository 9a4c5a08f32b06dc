"""One thread of a seeded run, and whoever follows the run from outside."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg_vm.hooks import Wait
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.waiting import Waiters

NEVER = 1 << 62
"""A point or a count that no run reaches."""
NOWHERE = -1
"""The point of a statement that there has not been."""


class Rest(Enum):
    """Where a thread is while it does not have the turn."""

    UNSTARTED = auto()
    STATEMENT = auto()  # It is about to begin one.
    ACCESS = auto()  # It is in the middle of one, about to read or write.
    WAIT = auto()
    ENDED = auto()


class Ending(Enum):
    """Why all the threads are being unwound."""

    CUT = auto()
    STUCK = auto()
    REWIND = auto()


@dataclass(eq=False, slots=True)
class Runner:
    number: int
    """The thread's id, as scripts see it. Main's is 1."""
    name: str
    context: Context | None
    """The innermost that it had when it last gave up the turn. None once it has ended."""
    rest: Rest = Rest.UNSTARTED
    statements: int = 0
    """How many it has come to."""
    offset: int = 0
    """The accesses and waits that it has come to since. With `statements`, this is its position."""
    at: int = NOWHERE
    """The point at which it last began a statement."""
    before: int = NOWHERE
    """And the one before that."""
    wait: Wait | None = None
    waiters: Waiters | None = None
    is_restored: bool = False
    """A checkpoint put it back, and it has yet to take up what it was doing."""


class Audience:
    """Does nothing. Its methods are called on the thread that has the turn, and may take long."""

    def is_watching(self) -> bool:
        """Whether to keep pace with the wall clock."""
        return False

    def arrived(self, context: Context, *, at_statement: bool) -> None:
        """The run has reached `Scheduler.goal`, which is then cleared."""

    def switching(self, runner: Runner, chosen: Runner, default: Runner) -> None:
        """The turn is about to pass. `runner.rest` says where it is left."""

    def blocking(self, runner: Runner) -> None:
        """It has to wait, for `runner.wait`."""

    def stuck(self) -> bool:
        """No thread can ever go on. Return true to leave them waiting, and false to unwind them."""
        return False

    def frame_ended(self, frames: int) -> None:
        """Main is between frames, with this many ended. It is called with 0 before the first."""

    def ending(self, context: Context) -> None:
        """The program is over, or has reached its cut. Its scene still stands."""

    def restored(self, copies: Sequence[object]) -> None:
        """Main has put a checkpoint back, and no other thread has been started yet.

        `copies` has all of its objects. Holding one would put off its death."""

    def left_tape(self, text: str) -> None:
        """A replay has done what its tape did not. Only the first time is told."""
