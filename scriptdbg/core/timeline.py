"""A run that is on tape, and may be able to go back. A language that can do so subclasses this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal, NamedTuple, NoReturn

from scriptdbg.core.actions import Announcement
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.reasons import Reason
from scriptdbg.core.stepping import StepKind


@dataclass(frozen=True, slots=True)
class TapeState(Announcement):
    kind: Literal["free", "seeded", "tape"]
    frame: int
    frames: int
    indexed: int = 0
    seed: int | None = None
    is_travelling: bool = False
    inexact: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class TapeInput(NamedTuple):
    actions: Sequence[str]
    runs: Sequence[tuple[int, int]]
    """A count of frames and their mask, from the first frame on."""


class TapeFile(NamedTuple):
    data: bytes
    frames: int
    inexact: tuple[str, ...]


class Timeline:
    """This one is for Python's own threads. All but `dump` and `changing` need the lock."""

    wants_stops = True
    """Whether breakpoints need checking, as on most legs of a journey they do not. Any thread may
    read it."""
    on_landing: Callable[[], None] = staticmethod(lambda: None)

    def refuse(self) -> NoReturn:
        raise BadRequest(
            "Python's own threads cannot be recorded or run backwards; tapes are for GDScript"
        )

    def story(self) -> Sequence[Announcement]:
        """What a client that joins now must be told."""
        return ()

    def state(self) -> TapeState:
        self.refuse()

    def input(self) -> TapeInput:
        self.refuse()

    def dump(self) -> TapeFile:
        """Any thread may call it, and it may be slow."""
        self.refuse()

    def changing(self, how: str) -> AbstractContextManager[object]:
        """Surround script that a client runs, and that may change the program's state."""
        return nullcontext()

    def step_back(self, number: int, kind: StepKind) -> None:
        self.refuse()

    def reverse_continue(self) -> None:
        self.refuse()

    def seek(self, frames: int) -> None:
        self.refuse()

    def stops_for(self, reason: Reason) -> Reason | None:
        """A thread has a reason to stop during a journey. Give it back only if that ends here."""
        return reason

    def end_journey(self) -> None:
        """Stop wherever it has got to. With no client left, run on from there."""
