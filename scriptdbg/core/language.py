"""What the core needs from a language. An adapter implements these, and calls `DebugThread` from
its interpreter's hooks. Values are the language's own; the core only passes them back."""

from __future__ import annotations

import locale
import os
from _thread import get_ident
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from scriptdbg.core.diagram import Diagram
from scriptdbg.core.leash import Leash
from scriptdbg.core.wait import Wait

Site = Hashable
"""One statement in compiled code, where a breakpoint can go."""


class Location(NamedTuple):
    function: str
    path: str
    line: int
    language: str
    library: bool = False
    """It is not the program's own code."""
    anchor: str | None = None
    """The position, in a source that names its positions, as a graph does its nodes."""

    def mark(self) -> str:
        """What follows the file's name in a text."""
        return f"#{self.anchor}" if self.anchor else f":{self.line}"

    def position(self) -> tuple[str, int, str]:
        """It tells places apart, and puts them in order."""
        return self.path, self.line, self.anchor or ""


class StackCopy(NamedTuple):
    """Where some calls were, innermost first. It keeps none of their variables alive."""

    running: tuple[Location, ...] = ()
    awaiting: tuple[Location, ...] = ()

    def size(self) -> int:
        return len(self.running) + len(self.awaiting)


class Placement(NamedTuple):
    """Where a breakpoint lands."""

    path: str
    line: int
    sites: tuple[Site, ...]
    anchor: str | None = None


class Scope(StrEnum):
    LOCAL = "local"
    MEMBER = "member"
    GLOBAL = "global"


class Variable(NamedTuple):
    name: str
    value: object
    access: str | None = None
    """What reaches it in an expression: for a child, what follows its parent, as `.hp` or `[2]`.
    None is its name for a frame's variable, and nothing for a child. Empty is always nothing."""


class Preview(NamedTuple):
    type: str
    text: str
    size: int
    has_children: bool
    items: int = 0
    """How many of the children are a container's. They come last."""


class Source(ABC):
    """A loaded file."""

    language: Language
    path: str
    text: str
    is_library = False
    """It is not the program's own code."""

    def real_path(self) -> Path:
        return Path(os.path.realpath(self.path))

    def matches_file(self, data: bytes) -> bool:
        """Whether its file, which now holds these bytes, is still what was loaded."""
        loaded = self.text.removeprefix("\ufeff").splitlines()
        encodings = "utf-8-sig", locale.getencoding()
        return any(data.decode(each, "replace").splitlines() == loaded for each in encodings)

    @abstractmethod
    def place_line(self, line: int) -> Placement | None:
        """The first line with code, from this one on, or the anchor whose text has this line."""

    def place_anchor(self, anchor: str) -> Placement | None:
        """The position of that name, if it has code."""
        return None

    def why_unmatched(self, position: int | str) -> str:
        """A line or an anchor has no placement."""
        if isinstance(position, str):
            return f"there is no code at #{position}"
        return f"there is no code at or after line {position}"

    @abstractmethod
    def place_function(self, name: str) -> list[Placement]:
        """The first statement of each function so named."""


class Frame(ABC):
    """One call. Two of these are equal if they stand for the same call."""

    context: Context
    awaiting: bool = False
    """It is suspended until the frame before it finishes."""

    @abstractmethod
    def location(self) -> Location: ...

    @abstractmethod
    def variables(self, scope: Scope) -> Sequence[Variable]:
        """Runs no script."""

    def self_value(self) -> object:
        """The object whose method this is a call of, or None. Runs no script."""
        return None

    @abstractmethod
    def follow(self) -> None:
        """From now on, tell the `DebugThread` when this frame returns, suspends or resumes."""


class Context(ABC):
    """A run of one language's frames on one thread: a segment of that thread's stack."""

    language: Language
    evaluates_on_any_thread = False
    """Whether a stand-in may evaluate and use variables, even with no GIL, while this thread is
    native."""
    copies_while_running = False
    """Whether any thread may call `copy_stack`, and so by default `frames`, while this runs."""

    def thread_ident(self) -> int:
        """Its OS thread's. Override it if another thread may be the one to tell the debugger."""
        return get_ident()

    @abstractmethod
    def trap(self) -> None:
        """Have the next statement call `DebugThread.safepoint`. Any thread may call this."""

    @abstractmethod
    def in_host(self) -> bool:
        """Whether it is in code that has no safepoints. Any thread may call this."""

    def wait_in_host(self) -> Wait | None:
        """What it seems to be waiting for there, if its frames tell. Any thread may call this."""
        return None

    @abstractmethod
    def top(self) -> Frame | None: ...

    def heir(self) -> Frame | None:
        """The frame that a step goes on in, when the segment above this one returns."""
        return self.top()

    def whereabouts(self) -> Location | None:
        """The place to show in a list of threads, unless that is the top frame's."""
        heir = self.heir()
        return None if heir is None else heir.location()

    @abstractmethod
    def frames(self) -> list[Frame]:
        """Innermost first. While it is in host code, any thread may call this and get a copy."""

    def copy_stack(self) -> StackCopy:
        """Where `frames` are. The debugger's lock is held, so a thread at rest stays so."""
        frames = self.frames()
        return StackCopy(
            tuple(each.location() for each in frames if not each.awaiting),
            tuple(each.location() for each in frames if each.awaiting),
        )

    @abstractmethod
    def evaluate(self, frame: Frame | None, expression: str, leash: Leash) -> object:
        """Run on the calling thread, on a stack of its own that hits no breakpoint.

        Raises `ScriptFailed`, or what the leash raises.
        """

    def is_plainly_false(self, condition: str) -> bool:
        """Whether it is false in the top frame, if that can be told at once and with no effect."""
        return False

    def evaluate_as_capture(self, self_value: object, expression: str, leash: Leash) -> object:
        """As `evaluate`, in no frame and owning none of the thread's mutexes. Only a language that
        has a scene is given a `self_value` other than None."""
        return self.evaluate(None, expression, leash)

    @abstractmethod
    def assign(self, frame: Frame | None, target: str, expression: str, leash: Leash) -> object:
        """As `evaluate`, giving what the target then holds, or null if reading it makes a call."""


class Language(ABC):
    """Nothing here runs script, and the work on a value is bounded whatever its size."""

    name: str
    dialects: tuple[str, ...] = ()
    """Other languages that compile to its code, and that its locations may name."""
    script_suffixes: tuple[str, ...] = ()

    @abstractmethod
    def locate(self, spelling: str) -> Path | None:
        """The file that a path means in the project, such as a relative one. It need not exist."""

    @abstractmethod
    def project_text(self, path: Path) -> str | None:
        """The text of a real path that is one of the project's scripts, else None."""

    def unloaded_source(self, path: Path) -> Source | None:
        """One of the project's scripts as it would be, if that can be told without loading it."""
        return None

    def project_folders(self) -> Sequence[Path]:
        """Real paths. `project_text` takes each file under them that has a `script_suffixes`."""
        return ()

    def diagram(self, path: str, text: str) -> Diagram | None:
        """How a source of this language's is drawn, if it is. Raises `BadRequest` for a faulty
        one. No lock is held."""
        return None

    def script_defining(self, value: object) -> str | None:
        """The path of the program's own script that defines a value's class, if one does."""
        return None

    @abstractmethod
    def arm(self, site: Site) -> None:
        """Have this statement call `DebugThread.safepoint` on any thread that reaches it."""

    @abstractmethod
    def disarm(self, site: Site) -> None: ...

    def settled(self) -> None:  # noqa: B027
        """The debugger's state may have changed. The lock is held, so no thread has been let go
        yet. This is for a language whose hooks are not each thread's own."""

    @abstractmethod
    def preview(self, value: object) -> Preview: ...

    @abstractmethod
    def children(self, value: object, start: int, count: int) -> Sequence[Variable]: ...

    @abstractmethod
    def is_true(self, value: object) -> bool: ...

    @abstractmethod
    def to_text(self, value: object) -> str:
        """As a log message shows it."""
