"""A run that is on tape, and may be able to go back. A language that can do so subclasses this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal, NamedTuple, NoReturn, Protocol

from scriptdbg.core.actions import Announcement
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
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


class Moment(NamedTuple):
    era: int
    """It counts up whenever the run goes back."""
    point: int
    """The same each time that the run comes to it."""


class Counted(Protocol):
    hits: int


class Count(NamedTuple):
    number: int | None
    """Which hit it is. None for one that a journey passes, and that was never counted."""
    is_new: bool


class Timeline:
    """This one is for Python's own threads. Its state, its input and its journeys need the lock."""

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

    def moment(self) -> Moment | None:
        """Where the run is, if it can go back."""
        return None

    def count(self, counted: Counted, *, is_after: bool = False, always: bool = False) -> Count:
        """Add a hit, which may come after the point's access. The caller guards `counted`.

        A journey adds only those that are `always` counted."""
        counted.hits += 1
        return Count(counted.hits, is_new=True)

    def looking(self, expression: str) -> AbstractContextManager[object]:
        """Surround an evaluation that is not meant to change anything."""
        return nullcontext()

    def changing(self, how: str) -> AbstractContextManager[object]:
        """Surround script that a client runs, and that may change the program's state."""
        return nullcontext()

    def step_back(self, number: int, kind: StepKind) -> None:
        self.refuse()

    def reverse_continue(self) -> None:
        self.refuse()

    def seek(self, frames: int) -> None:
        self.refuse()

    def find_place(self, context: Context, frame: Frame | None, text: str, leash: Leash) -> object:
        """For `go_to_write`. It is called where `Context.evaluate` would be, without the lock."""
        self.refuse()

    def go_to_write(self, place: object) -> None:
        self.refuse()

    def stops_for(self, reason: Reason) -> Reason | None:
        """A thread has a reason to stop. On a journey, give it back only if that ends here."""
        return reason

    def end_journey(self) -> None:
        """Stop wherever it has got to. With no client left, run on from there."""
