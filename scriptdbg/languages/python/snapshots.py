"""Looking at the frames of threads that have not checked in."""

from __future__ import annotations

import _thread
import functools
import gc
import inspect
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, repeat, takewhile
from types import FrameType
from typing import TypeVar, cast

from scriptdbg.languages.python import files, thread_states

T = TypeVar("T")

SUSPENDABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_ATTEMPTS = 5


def without_collection(work: Callable[[], T]) -> T:
    """Before 3.12 any allocation may run finalizers. `work` must be all C, so that no other thread
    runs while the collector is off."""
    if sys.version_info >= (3, 12) or not gc.isenabled():
        return work()
    try:
        return cast(T, list(map(operator.call, (gc.disable, work, gc.enable)))[1])
    except BaseException:
        gc.enable()
        raise


def top_frames() -> dict[int, FrameType]:
    """The calling thread's is its last before the debugger's own. One of those would hold this
    result and be held by it, and that cycle would keep every thread's variables alive."""
    if _must_keep_to_ourselves():
        tops = {ident: frame for ident, frame in _own_threads().items() if frame}
    else:  # A finalizer that ran in there could deadlock on the interpreter's list of threads.
        tops = without_collection(sys._current_frames)
    if outside := first_outside(tops.pop(_thread.get_ident(), None)):
        tops[_thread.get_ident()] = outside
    return tops


class Glance:
    """One look at all threads, which answers for any of them. Each look costs time in proportion to
    their number. It must not outlive the question, as it holds their frames."""

    def __init__(self) -> None:
        self._tops: dict[int, FrameType] | None = None
        self._still: set[int] | None = None

    def top(self, ident: int) -> FrameType | None:
        return self._look().get(ident)

    def is_still(self, ident: int) -> bool:
        """Whether a second look finds the thread at the very same place."""
        if self._still is None:
            before = [(each, frame, frame.f_lasti) for each, frame in self._look().items()]
            now = top_frames()
            self._still = {it for it, top, at in before if now.get(it) is top and top.f_lasti == at}
        return ident in self._still

    def _look(self) -> dict[int, FrameType]:
        if self._tops is None:
            self._tops = top_frames()
        return self._tops


class _Shared(_thread._local):
    glance: Glance | None = None


_shared = _Shared()


def glance() -> Glance:
    return _shared.glance or Glance()


@contextmanager
def sharing_one_glance() -> Iterator[None]:
    _shared.glance = Glance()
    try:
        yield
    finally:
        _shared.glance = None


def first_outside(frame: FrameType | None) -> FrameType | None:
    """The nearest frame that is not the debugger's."""
    return next((each for each in outwards(frame) if not files.of(each.f_code).is_hidden), None)


def live_threads() -> set[int]:
    """With those that have no frame just now."""
    if _must_keep_to_ourselves():
        return set(_own_threads())
    return set(without_collection(sys._current_exceptions))


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    """For the calling thread's frames. With no GIL, another's could be popped as we step."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def stack_from(top: FrameType | None) -> list[FrameType]:
    """As `outwards`, for any thread's."""
    return _walk([top])[0]


def stacks() -> dict[int, list[FrameType]]:
    """Innermost first. A generator that yields as we pass loses its callers, so we look again."""
    found: dict[int, list[FrameType]] = {}
    for _ in range(_ATTEMPTS):
        tops = top_frames()
        found = dict(zip(tops, _walk(tops.values()), strict=True))
        if not any(stack[-1].f_code.co_flags & SUSPENDABLE for stack in found.values()):
            break
    return found


def _walk(tops: Iterable[FrameType | None]) -> list[list[FrameType]]:
    """All in C, so that no other thread moves meanwhile."""
    steps = (chain([top], repeat("f_back")) for top in tops)
    walks = [takewhile(bool, accumulate(each, getattr)) for each in steps]  # type: ignore[arg-type]
    return list(thread_states.alone(map(list, walks)))


def _must_keep_to_ourselves() -> bool:
    """`sys` lists the threads of every interpreter. It makes frame objects for them without their
    GIL and from our heap, and they crash when they free those."""
    return thread_states.can_be_alone() and thread_states.has_other_interpreters()


def _own_threads() -> dict[int, FrameType | None]:
    found: list[tuple[int, int | None]] = []
    without_collection(functools.partial(found.extend, thread_states.idents_and_frames()))
    return {ident: thread_states.adopt(frame) if frame else None for ident, frame in found}
