"""The process's threads, as Python has them and as the core knows them.

A thread joins at its first event, or when a scan finds it blocked in C. It leaves when Python drops
its thread-local data, which is before any `join` returns, or else when a scan misses it.
"""

from __future__ import annotations

import _thread
import os
import threading
import weakref
from collections.abc import Callable
from operator import attrgetter
from types import CodeType

from scriptdbg.core import own_threads
from scriptdbg.core.actions import Introduced
from scriptdbg.core.collector import COLLECTOR
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.wait import Wait
from scriptdbg.languages.python import files, snapshots
from scriptdbg.languages.python.frame_locals import read_locals
from scriptdbg.languages.python.language import PythonLanguage
from scriptdbg.languages.python.shelter import MainShelter, Shelter
from scriptdbg.languages.python.stack import PythonContext
from scriptdbg.languages.python.streams import Streams

BOOTSTRAP = threading.Thread._bootstrap_inner.__code__  # type: ignore[attr-defined]
"""It calls a thread's `run`, and reports what that raises."""

_get_ident, _get_pid = _thread.get_ident, os.getpid


class PythonThread:
    def __init__(self, roster: Roster, ident: int, handle: object, is_main: bool = False) -> None:
        self.roster = roster
        self.ident = ident
        self._handle = None if handle is None else weakref.ref(handle)
        self.is_claimed = False
        """The thread itself has taken it up, and will say when it ends."""
        self.entering = 0
        """The id of a frame whose first statement is to fire its function's breakpoint."""
        self.uncaught = 0
        """The id of the last exception that was seen to leave its outermost frame."""
        context = PythonContext(roster, ident)
        self.thread = roster.debugger.add_thread(self.name(), context)
        context.number = self.thread.number
        hides = not roster.is_traced
        self.shelter = MainShelter(hides, self.thread.wake) if is_main else Shelter(hides)
        self.thread.shelter = self.shelter

    @property
    def handle(self) -> object:
        """Its `threading.Thread`, if it has one. We must not keep that alive."""
        return self._handle and self._handle()

    def adopt(self, find_handle: Callable[[int], object]) -> None:
        if self._handle is None and (handle := find_handle(self.ident)) is not None:
            self._handle = weakref.ref(handle)

    def is_other_than(self, handle: object) -> bool:
        """The system gives an ended thread's ident to the next."""
        return handle is not None and self._handle is not None and self._handle() is not handle

    def name(self) -> str:
        name = getattr(self.handle, "_name", None)
        return name if type(name) is str else f"thread-{self.ident:x}"


class _Claim:
    """It lives in a thread's local data."""

    def __init__(self, member: PythonThread) -> None:
        self.member = member

    def __del__(self) -> None:
        if self.member.roster.is_open:
            with self.member.shelter:
                self.member.roster.remove(self.member)


class _Local(_thread._local):
    claim: _Claim | None = None


class Roster:
    def __init__(self, debugger: Debugger, language: PythonLanguage, is_traced: bool) -> None:
        self.debugger = debugger
        self.language = language
        self.is_traced = is_traced
        COLLECTOR.expect_finalizers()
        self.streams = Streams(self.speaker, self.is_in_guest)
        self.refine_wait: Callable[[int, Wait | None], Wait | None] = lambda number, plain: plain
        """Adds what lock tracking knows to what a thread's frames say that it waits for."""
        self._pid: int | None = _get_pid()
        self._local = _Local()
        main = threading.main_thread()
        self.main = PythonThread(self, main.ident or _get_ident(), main, is_main=True)
        self._by_ident = {self.main.ident: self.main}  # Guarded by the debugger's lock.

    @property
    def is_open(self) -> bool:
        """Never in the child of a fork, where code runs before our own hook can, and any lock may
        be held for ever."""
        return self._pid == _get_pid()

    def close(self) -> None:
        self._pid = None

    def available(self) -> PythonThread | None:
        """The calling thread, unless it is one of ours or the debugger is at work on it."""
        # `is_open` and `current` are spelt out, since the trace asks at every line.
        if self._pid != _get_pid() or self.debugger.lock.is_held():
            return None
        member = claim.member if (claim := self._local.claim) else self.current()
        return None if member is None or member.shelter.depth else member

    def current(self) -> PythonThread | None:
        claim = self._local.claim
        if claim is not None:
            return claim.member
        ident = _get_ident()
        if own_threads.is_own(ident) or not self.is_open:
            return None
        if ident != self.main.ident:
            return self._join(ident)
        self._local.claim = _Claim(self.main)
        return self.main

    def remove(self, member: PythonThread) -> None:
        with self.debugger.lock:
            if member is not self.main and self._by_ident.get(member.ident) is member:
                del self._by_ident[member.ident]
                self.debugger.remove_thread(member.thread)

    def scan(self) -> None:
        """Catch up with threads that have had no event. Call it with the debugger's lock held."""
        live = snapshots.live_threads()
        for member in list(self._by_ident.values()):
            if member.ident not in live or (not member.is_claimed and self._is_reused(member)):
                self.remove(member)
            else:
                self._refresh_name(member)
        unknown = [each for each in live if each not in self._by_ident]
        if self.is_traced and not all(map(own_threads.is_own, unknown)):
            stacks = snapshots.copy_stacks(attrgetter("f_code"))
            for ident in reversed(stacks):  # Oldest first.
                if ident in unknown and not _is_ours(ident, stacks[ident][-1]):
                    self._by_ident[ident] = PythonThread(self, ident, _handle_of(ident))

    def idents_of(self, numbers: set[int]) -> frozenset[int]:
        members = self._by_ident.values() if numbers else ()
        return frozenset(each.ident for each in members if each.thread.number in numbers)

    def idents(self) -> set[int]:
        """It needs no lock, and nor does `number_at`."""
        return set(self._by_ident.copy())

    def number_at(self, ident: int) -> int | None:
        member = self._by_ident.get(ident)
        if member is None or (member is not self.main and member.is_other_than(_active(ident))):
            return None
        return member.thread.number

    def number_of(self, handle: object) -> int | None:
        member = self._by_ident.get(getattr(handle, "_ident", 0))
        return member.thread.number if member and member.handle is handle else None

    def _join(self, ident: int) -> PythonThread:
        with Shelter(hides=not self.is_traced), self.debugger.lock:
            if claim := self._local.claim:  # A finalizer has just joined for it.
                return claim.member
            member = self._by_ident.get(ident)
            if member is not None and (member.is_claimed or self._is_reused(member)):
                self.remove(member)
                member = None
            if member is None:
                handle = _handle_of(ident)
                if self.is_traced:
                    self._add_elders(handle)
                member = self._by_ident[ident] = PythonThread(self, ident, handle)
            # Under the lock, since a collection that it has put off runs as it is released.
            member.is_claimed, self._local.claim = True, _Claim(member)
            return member

    def _is_reused(self, member: PythonThread) -> bool:
        return member.is_other_than(_handle_of(member.ident))

    def _add_elders(self, handle: object) -> None:
        """So that numbers follow the order of the starts, and not that of the first events."""
        active, starting = threading._active.copy(), threading._limbo.copy()  # type: ignore[attr-defined]
        unknown = [*map(active.get, active.keys() - self._by_ident.keys()), *starting]
        born = _system_id(handle)
        for each in sorted(unknown, key=_system_id):
            if 0 < _system_id(each) < born and each._ident not in self._by_ident:
                self._by_ident[each._ident] = PythonThread(self, each._ident, each)

    def _refresh_name(self, member: PythonThread) -> None:
        member.adopt(_handle_of)
        if (name := member.name()) != member.thread.name:
            member.thread.name = name
            self.debugger.announce(Introduced(member.thread.number, 0))

    def is_in_guest(self) -> bool:
        claim = self._local.claim
        return claim is not None and not isinstance(claim.member.thread.segments[-1], PythonContext)

    def speaker(self) -> DebugThread | None:
        member = self.available()
        return None if member is None else member.thread


def _active(ident: int) -> object:
    """Not `current_thread`, which would make one, or `enumerate`, which takes a lock."""
    return threading._active.get(ident)  # type: ignore[attr-defined]


def _system_id(handle: object) -> int:
    """These rise. It is 0 for a dummy, which may have outlived its thread."""
    return 0 if _is_dummy(handle) else getattr(handle, "_native_id", None) or 0


def _is_dummy(handle: object) -> bool:
    return type(handle).__name__ == "_DummyThread"


def _handle_of(ident: int) -> object:
    handle = _active(ident)
    if handle is None or _is_dummy(handle):
        for frame in snapshots.stack_from(snapshots.top_frame(ident)):
            if frame.f_code is BOOTSTRAP:  # It is about to register itself.
                return read_locals(frame).get("self")
    return handle


def _is_ours(ident: int, outermost: CodeType) -> bool:
    return own_threads.is_own(ident) or files.of(outermost).is_hidden
