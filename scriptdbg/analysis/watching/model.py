"""What a watchpoint is, and what a language must do to carry one out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from scriptdbg.analysis.watching.targets import ClassMember
from scriptdbg.core.language import Context, Frame, Location, Source
from scriptdbg.core.leash import Leash
from scriptdbg.core.triggers import Trigger


class On(StrEnum):
    WRITE = "write"
    CHANGE = "change"
    READ = "read"
    ACCESS = "access"

    @property
    def reads(self) -> bool:
        return self in (On.READ, On.ACCESS)

    @property
    def writes(self) -> bool:
        return self is not On.READ


@dataclass(frozen=True, slots=True)
class Options:
    """Immutable, so that a thread can test them with no lock while a client replaces them."""

    on: On = On.WRITE
    trigger: Trigger = field(default_factory=Trigger)
    logs: bool = False
    """It never stops."""


class Standing(NamedTuple):
    state: str
    """`pending`, `enabled`, `disabled` or `gone`."""
    message: str | None = None
    is_hopeless: bool = False
    """What it names is there, and cannot be watched."""


class Place(ABC):
    """One variable, of something that it does not keep alive."""

    @abstractmethod
    def standing(self) -> Standing:
        """The debugger's lock is held."""

    def check(self, on: On) -> None:  # noqa: B027
        """Raise `BadRequest` if such a watchpoint could never hit."""


Subject = ClassMember | Place


@dataclass(eq=False, slots=True, weakref_slot=True)
class Watchpoint:
    id: int
    target: str
    subject: Subject
    options: Options
    is_lasting: bool = False
    """It came from the command line, so it outlives the clients and its hits are written out."""
    hits: int = 0
    standing: Standing = Standing("pending")  # noqa: RUF009
    is_live: bool = False
    """It is neither removed nor disabled."""
    has_matched: bool = False


class Access(ABC):
    """A read or a write that the calling thread has just made. Only `test` runs script."""

    is_write: bool
    has_old: bool
    """There was a value before, and it was not null."""

    @abstractmethod
    def has_changed(self) -> bool: ...

    @abstractmethod
    def previews(self) -> tuple[str | None, str | None]:
        """Of the old value and the new, where there is one."""

    @abstractmethod
    def holder_name(self) -> str | None:
        """Which instance it was, if it was one."""

    @abstractmethod
    def stack(self) -> Sequence[Location]:
        """The innermost two calls."""

    @abstractmethod
    def test(self, condition: str, leash: Leash) -> bool:
        """Evaluate it where the access was made, with `old` and `new`. Raises `DebugError`."""

    def blocking(self) -> AbstractContextManager[object]:
        """Surrounds a write to a file, so that no stop waits for it."""
        return nullcontext()


class Watcher(ABC):
    """One language's side. All but the two `find`s are called with the debugger's lock held."""

    @abstractmethod
    def find_in(
        self, context: Context, frame: Frame | None, text: str, leash: Leash
    ) -> Subject | None:
        """What an expression names there, or None for another language's context. It is called
        where `Context.evaluate` would be, and raises `DebugError` for what cannot be watched."""

    @abstractmethod
    def find_on(self, node: object, member: str) -> tuple[str, Subject] | None:
        """The same for a member of a scene's node, with a name for it. It runs no script."""

    @abstractmethod
    def apply(self, watchpoints: Sequence[Watchpoint]) -> None:
        """Watch just these, of those that are its own or a class's. It is called again from time
        to time."""

    def rewound(self, watchpoints: Iterable[Watchpoint], copies: Sequence[object]) -> None:  # noqa: B027
        """As `Feature.rewound`. These are all the watchpoints, applied or not."""

    def surveying(self) -> AbstractContextManager[object]:
        """Surrounds questions about many watchpoints, so that one look can answer them all."""
        return nullcontext()

    def source_added(self, source: Source) -> bool:
        """Whether that calls for `apply`."""
        return False

    @abstractmethod
    def examine(self, target: ClassMember) -> Standing | None:
        """None if no such class is loaded."""

    def explain_absence(self, target: ClassMember) -> Standing | None:
        """No language has such a class. The name may be that of something else."""
        return None

    @abstractmethod
    def names(self, owner: str) -> Iterable[str]:
        """Those of the loaded classes, to suggest in place of a wrong one."""

    def doubt(self, watchpoint: Watchpoint) -> str | None:
        """At the end: why the log of one on a class may lack what the user was after."""
        return None
