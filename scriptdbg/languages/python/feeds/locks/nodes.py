"""A tracked lock as the graph sees it, and a thread's wait for one."""

from __future__ import annotations

import os
import weakref
from collections.abc import Hashable, Iterator
from itertools import repeat
from time import monotonic
from types import CodeType
from typing import Any, NamedTuple

from scriptdbg.analysis.locks import Hold, Lock, Waiting, WaitKind
from scriptdbg.core.language import Location
from scriptdbg.languages.python import statements
from scriptdbg.languages.python.feeds.locks import names
from scriptdbg.languages.python.stack import location

Place = tuple[CodeType, int]
"""With the offset of an instruction."""

_HANDED_ON = "the context manager that took the Lock may have been handed to another thread"


class Origin(NamedTuple):
    place: Place
    is_generated: bool = False
    """It was made within that call, by an `__init__` that has no file, such as a dataclass's."""


class Node(Lock):
    """Only the thread that has the real lock changes `depth`."""

    __slots__ = ("attempts", "born", "depth", "is_signal", "made", "ownership", "real", "stand_in")

    def __init__(self, stand_in: object, real: Any, made: Origin) -> None:
        super().__init__()
        self.stand_in = weakref.ref(stand_in)
        self.real = real
        self.made = made
        self.born = monotonic()
        self.depth = 0
        self.is_signal = False
        """One thread has released what another took, so having it says little."""
        # Python may run a signal handler after any call, but not after a step of an iterator.
        self.attempts: Iterator[bool] = map(real.acquire, repeat(False))
        self.ownership = iter(real._is_owned, None) if hasattr(real, "_is_owned") else None
        """An RLock's. Each step says whether the calling thread has it."""

    def is_taken(self) -> bool:
        return bool(self.depth if self.ownership else self.real.locked())

    def find_name(self) -> str | None:
        place, is_generated = self.made
        found = None if self.is_gone() else names.of(self, self.born)
        if found and found.is_home:
            return found.name
        stored = None if is_generated else names.stored_as(*place)
        return stored or (found.name if found else None)

    def name_at(self, place: Hashable) -> str:
        made = _locate(self.made.place)
        return f"made at {os.path.basename(made.path)}:{made.line}"

    def name(self, place: Hashable = None) -> str:
        return super().name(self.made.place)

    def locate(self, place: Any) -> Location | None:
        return place and _locate(place)

    def is_gone(self) -> bool:
        return self.stand_in() is None


class WrappedHold(Hold):
    """A Lock's, through a context manager such as an ExitStack, which can outlive the thread."""

    __slots__ = ("_doubt",)

    @property
    def doubt(self) -> str | None:
        is_handed_on = self.actor.has_ended and self.mishap is None
        return self._doubt or (_HANDED_ON if is_handed_on else None)

    @doubt.setter
    def doubt(self, doubt: str | None) -> None:
        self._doubt = doubt


class LockWait(Waiting):
    __slots__ = ("doubt", "has_ended", "node")

    def __init__(
        self, node: Node, is_timed: bool, is_for_signal: bool, doubt: str | None = None
    ) -> None:
        if is_for_signal:
            super().__init__(WaitKind.SIGNAL, None, is_timed)
        else:
            super().__init__(WaitKind.LOCK, node, is_timed)
        self.node = node
        self.doubt = doubt
        self.has_ended = False

    def describe(self) -> str:
        return self.node.title() + ("" if self.lock else " to be released by another thread")

    def is_over(self) -> bool:
        return self.has_ended or not self.node.is_taken()


def _locate(place: Place) -> Location:
    code, offset = place
    return location(code, statements.line_at(code, offset))
