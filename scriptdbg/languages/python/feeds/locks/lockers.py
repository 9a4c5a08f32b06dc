"""The books that each thread keeps of its own locks, and who made and took them where.

An audit hook hears of each look at a frame, and may itself make or take a lock. So a thread says
when it is looking, and what it does meanwhile goes unrecorded.
"""

from __future__ import annotations

import _thread
import inspect
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from scriptdbg.analysis.locks import Actor, Hold, LockGraph
from scriptdbg.analysis.locks.model import MAX_HELD
from scriptdbg.languages.python import files
from scriptdbg.languages.python.feeds.locks.nodes import LockWait, Node, Origin, Place, WrappedHold
from scriptdbg.languages.python.shelter import Shelter

BY_HAND = "another thread may release a Lock that was taken with acquire()"
_AS_SIGNAL = "this Lock has been released by another thread before"
_ASKED_AGAIN = "a thread may acquire() its own Lock to wait for another to release it"
_IN_GENERATOR = "another thread may resume the generator that took the Lock"

_NEW_CONDITION = threading.Condition.__init__.__code__
_RETAKING = threading.Condition._acquire_restore.__code__  # type: ignore[attr-defined]
_GENERATOR = inspect.CO_GENERATOR
_MAX_LIBRARY_CALLS = 4
"""Between the program's code and a lock, as through a Condition or an ExitStack."""

_get_frame = sys._getframe
_is_own: dict[str, bool] = {}
"""By a code's file name."""

Reach = tuple[Hold | None, tuple[Hold, ...]]
"""The hold that a thread is about to have, if it is worth recording, and those that it has."""


class Locker:
    """One thread. Only it changes the fields."""

    __slots__ = ("actor", "given_up", "graph", "is_looking", "shelter", "wait")

    def __init__(self, graph: LockGraph, actor: Actor, shelter: Shelter) -> None:
        self.graph = graph
        self.actor = actor
        self.shelter = shelter
        self.is_looking = False
        self.given_up: Hold | None = None
        """That of the RLock which it last gave up, to wait on a Condition."""
        self.wait: LockWait | None = None
        """The innermost. A signal handler may wait in the middle of another wait."""

    def reach_for(self, node: Node, doubt: str | None) -> Reach:
        """Called by the method that the program called, before it takes the real lock."""
        actor, present = self.actor, node.hold
        actor.waiting = None  # Or else a signal handler is running, or the watcher is behind.
        if node.depth and present is not None and present.actor is actor:
            return None, ()
        place: Place | None
        kind = Hold
        try:
            self.is_looking = True
            frame = _get_frame(2)
            code = frame.f_code
            is_direct = not code.co_flags & _GENERATOR and code.co_name != "__enter__"
            if is_direct and _is_own.get(code.co_filename):
                place = code, frame.f_lasti
            else:
                kind = Hold if is_direct and files.of(code).is_own else WrappedHold
                place, doubt = _taken_from(frame, doubt)
        except ValueError as error:
            _raise_unless_frameless(error)
            place = None
        finally:
            self.is_looking = False
        if node.ownership:
            kind, doubt = Hold, None
        elif node.is_signal:
            if doubt is BY_HAND:
                return None, ()
            doubt = _AS_SIGNAL
        held = actor.holds
        if held:
            is_stale = len(held) == 1 and held[0].lock.hold is not held[0]
            held = () if is_stale else actor.held()[-MAX_HELD:]
        return kind(node, actor, place, doubt), held

    def reach_again(self, node: Node) -> Reach:
        """For the RLock of a Condition, after a wait."""
        self.actor.waiting, before = None, self.given_up
        place = before.place if before is not None and before.lock is node else None
        return Hold(node, self.actor, place, None), self.actor.held()

    def wait_for(self, node: Node, is_timed: bool, is_by_hand: bool = False) -> LockWait:
        """A thread that asks again for what it took by hand expects another to release it."""
        if (hold := node.hold) is None:
            return LockWait(node, is_timed, is_for_signal=node.is_signal)
        if hold.actor is not self.actor:
            return LockWait(node, is_timed, is_for_signal=False)
        return LockWait(node, is_timed, hold.doubt is BY_HAND, _ASKED_AGAIN if is_by_hand else None)


class _PerThread(_thread._local):
    locker: Locker | None = None
    is_looking = False


class Books:
    """There is one, since the locks outlive a debugger, as in the child of a fork."""

    def __init__(self) -> None:
        self.is_open = False
        self.here = _PerThread()
        self._new_locker: Callable[[], Locker | None] = type(None)

    def open(self, new_locker: Callable[[], Locker | None]) -> None:
        """`new_locker` makes the calling thread's, if it can have one just now."""
        self.here, self._new_locker, self.is_open = _PerThread(), new_locker, True

    def close(self) -> None:
        self.is_open = False

    def enrol(self) -> Locker | None:
        here = self.here
        if not here.is_looking:
            try:
                here.is_looking = True
                here.locker = self._new_locker()
            finally:
                here.is_looking = False
        return here.locker

    def origin(self) -> Origin | None:
        """Where the program's own code is making a lock, if that is who called our caller."""
        here = self.here
        if here.is_looking:
            return None
        try:
            here.is_looking = True
            frame: Any = _get_frame(2)
            while (code := frame.f_code) is _NEW_CONDITION and frame.f_back:
                frame = frame.f_back
            if (is_own := _is_own.get(code.co_filename)) is None:
                return _first_origin(frame, code)
            return Origin((code, frame.f_lasti)) if is_own else None
        except ValueError as error:
            _raise_unless_frameless(error)
            return None
        finally:
            here.is_looking = False


BOOKS = Books()


def _raise_unless_frameless(error: ValueError) -> None:
    """C code may call us with no frame below. Any other error is a signal handler's or a hook's."""
    if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
        raise error


def _first_origin(frame: FrameType, code: CodeType) -> Origin | None:
    """Code with no file, such as a dataclass's `__init__`, belongs to the module that has it."""
    place, name = (code, frame.f_lasti), code.co_filename
    if not name.startswith("<") or name.startswith("<frozen "):
        _is_own[name] = files.of(code).is_own
        return Origin(place) if _is_own[name] else None
    module, path = (dict.get(frame.f_globals, each) for each in ("__name__", "__file__"))
    if not (files.named(path).is_own if type(path) is str else module == "__main__"):
        return None
    if code.co_name == "__init__" and (caller := frame.f_back):
        return Origin((caller.f_code, caller.f_lasti), is_generated=True)
    return Origin(place)


def _taken_from(asker: FrameType, doubt: str | None) -> tuple[Place, str | None]:
    """The program's nearest call, from the frame that asks for a lock."""
    if asker.f_code is _RETAKING:  # A Condition's lock is never a signal.
        doubt = None
    nearest, frame = asker, asker
    for _ in range(_MAX_LIBRARY_CALLS):
        if files.of(frame.f_code).is_own:
            nearest, _is_own[frame.f_code.co_filename] = frame, True
            break
        frame = frame.f_back or frame
    code, caller = nearest.f_code, nearest.f_back
    is_context_manager = caller is not None and caller.f_code.co_name == "__enter__"
    if code.co_flags & _GENERATOR and not is_context_manager:
        doubt = doubt or _IN_GENERATOR
    return (code, nearest.f_lasti), doubt
