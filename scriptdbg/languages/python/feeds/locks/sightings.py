"""Waits that no thread told us of, which the watcher found in its frames.

Each holds the program's objects only weakly, and is over once its thread has run at all.
"""

from __future__ import annotations

import _thread
import re
import weakref
from collections.abc import Callable, Hashable, Iterable
from time import monotonic
from types import CodeType
from typing import TYPE_CHECKING, Any

from scriptdbg.analysis.locks import Waiting, WaitKind
from scriptdbg.analysis.locks.wording import listed
from scriptdbg.languages.python.feeds.locks import motion, names
from scriptdbg.languages.python.values import static

if TYPE_CHECKING:
    from scriptdbg.languages.python.feeds.locks.watcher import Still

_OWNER = re.compile(r"owner=(\d+) count=[1-9]")
_INFERRED = "a library made this Lock, or it is older than the tracking, so its holder is inferred"


class Sighting(Waiting):
    is_sighted = True
    token: Hashable = None
    """It is the same only for the same wait, as after a signal handler has run."""

    def __init__(self, still: Still, kind: WaitKind, is_timed: bool) -> None:
        super().__init__(kind, None, is_timed)
        self.still = still
        self.since = still.since

    def is_over(self) -> bool:
        return self.has_come() or self.still.has_moved()

    def threads(self) -> Iterable[int]:
        # In this order, so that the thread was waiting all the while that we found its edges.
        numbers = [*map(self.still.watcher.roster.number_at, self.idents())]
        if not numbers or self.is_over() or (None in numbers and not self.needs_all):
            return ()
        return [*filter(None, numbers)]

    def has_come(self) -> bool:
        return False

    def idents(self) -> Iterable[int]:
        return ()

    def refresh(self) -> None:
        """The watcher calls this at each look."""


class Subject:
    """Something that is waited on, and the place that does so."""

    def __init__(self, value: object, code: CodeType, offset: int) -> None:
        self.get: Callable[[], Any] = weakref.ref(value)
        self._place = code, offset
        self._known_since = monotonic()
        self._name: str | None = None

    def name(self) -> str | None:
        if self._name is None and (value := self.get()) is not None:
            found = names.of(value, self._known_since)
            self._name = found.name if found else names.used_as(*self._place)
        return self._name

    def title(self, noun: str) -> str:
        if name := self.name():
            return f"{noun} {name}"
        return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


class Notification:
    """What a thread in `Condition.wait` waits for."""

    def __init__(self, condition: object, waiter: object) -> None:
        self.token: Callable[[], Any] = weakref.ref(waiter)
        self._condition = weakref.ref(condition)

    def has_come(self) -> bool:
        waiters = static.attribute(self._condition(), "_waiters", ())
        try:
            return self.token() not in waiters
        except RuntimeError:  # It changed as we searched.
            return True


class SignalWait(Sighting):
    """For whoever comes. `phrase` has a `{}` for the subject's title."""

    def __init__(
        self,
        still: Still,
        is_timed: bool,
        subject: Subject,
        words: tuple[str, str],
        notification: Notification | None = None,
    ) -> None:
        super().__init__(still, WaitKind.SIGNAL, is_timed)
        self.noun, self._phrase = words
        self.token = notification and notification.token
        self._subject = subject
        self._notification = notification

    def describe(self) -> str:
        return self._phrase.format(self._subject.title(self.noun))

    def has_come(self) -> bool:
        return self._notification is not None and self._notification.has_come()


class IdleWait(Sighting):
    def __init__(self, still: Still) -> None:
        super().__init__(still, WaitKind.IDLE, is_timed=False)

    def describe(self) -> str:
        return "a pool task to run"


class JoinWait(Sighting):
    """With no target, it is the interpreter's own, of every thread that is no daemon."""

    def __init__(self, still: Still, is_timed: bool, target: object = None) -> None:
        super().__init__(still, WaitKind.JOIN, is_timed)
        self._target = None if target is None else weakref.ref(target)
        self.token = "join", id(target)

    def describe(self) -> str:
        numbers = sorted(filter(None, map(self.still.watcher.roster.number_at, self.idents())))
        whom = f"thread{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else "a thread"
        return f"{whom} to end{'' if self._target else ', so that the program can exit'}"

    def idents(self) -> list[int]:
        if self._target is not None:
            ident = static.attribute(target := self._target(), "_ident", None)
            return [ident] if target is not None and motion.handles().get(ident) is target else []
        return [
            ident
            for ident, handle in motion.handles().copy().items()
            if ident != self.still.ident and not static.attribute(handle, "_daemonic", True)
        ]

    def has_come(self) -> bool:
        return not self.idents()


class UntrackedLockWait(Sighting):
    """An RLock knows its owner. A Lock's is whoever stands still inside a `with` of it."""

    def __init__(self, still: Still, is_timed: bool, subject: Subject) -> None:
        super().__init__(still, WaitKind.LOCK, is_timed)
        self._subject = subject
        self._is_reentrant = issubclass(type(subject.get()), _thread.RLock)
        self._holder: Still | None = None
        self.doubt = None if self._is_reentrant else _INFERRED

    def describe(self) -> str:
        holder = "".join(f", held by thread {each}" for each in self.threads())
        return self._subject.title("lock") + holder

    def idents(self) -> list[int]:
        lock, holder = self._subject.get(), self._holder
        if self._is_reentrant and lock is not None:
            return [*map(int, _OWNER.findall(_thread.RLock.__repr__(lock))[-1:])]
        return [] if holder is None or holder.has_moved() else [holder.ident]

    def has_come(self) -> bool:
        if self._is_reentrant:
            return self.idents() in ([], [self.still.ident])
        lock = self._subject.get()
        return lock is None or not lock.locked()

    def refresh(self) -> None:
        if not self._is_reentrant and not self.idents():
            self._holder = self.still.watcher.inside_with(id(self._subject.get()))
