"""How one thread comes to run several languages.

The *host* is the language that the interpreters are written in. It owns the OS threads, and each
crossing puts a segment on the calling thread's stack: a guest's when the host calls script, and
the host's own when that script calls back.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar

from scriptdbg.core.language import Context
from scriptdbg.core.leash import Leash

if TYPE_CHECKING:
    from scriptdbg.core.thread import DebugThread

T = TypeVar("T")


class Host(ABC):
    """Call these on the thread that crosses. They are cheap, and need no client."""

    @abstractmethod
    def enter(self, guest: Context) -> DebugThread | None:
        """Script is about to run on the calling thread, until `leave`.

        None means that the debugger itself is behind the call, as in an evaluation or a capture.
        Then run the script undebugged.
        """

    @abstractmethod
    def leave(self, guest: Context) -> None:
        """The script has returned, failed or suspended. It is harmless if that is not in, so call
        it again if a signal handler may have cut it or `enter` short."""

    @abstractmethod
    def inside(self) -> AbstractContextManager[object]:
        """The debugger itself is at work on the calling thread, so nothing stops."""

    @abstractmethod
    def surveying(self) -> AbstractContextManager[object]:
        """Surround questions about every thread with this, so that one look answers them all."""

    @abstractmethod
    def find_threads(self) -> None:
        """Catch up with those that have begun or ended unseen. It needs the debugger's lock."""

    @abstractmethod
    def run_leashed(self, work: Callable[[], T], leash: Leash) -> T:
        """Run the program's code for the debugger. Raises what it or the leash does."""

    @abstractmethod
    def calling_back(self) -> AbstractContextManager[None]:
        """Surround each call from script to a function of the program's. It is harmless where the
        script runs undebugged."""
