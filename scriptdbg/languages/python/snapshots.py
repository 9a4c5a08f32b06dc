"""Looking at the frames of threads that have not checked in."""

from __future__ import annotations

import _thread
import functools
import gc
import inspect
import operator
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import accumulate, chain, islice, repeat, takewhile
from types import CodeType, FrameType
from typing import Any, TypeVar, cast

from scriptdbg.core.gil import HAS_GIL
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


def top_frame(ident: int) -> FrameType | None:
    """As `top_frames` has it, but with no moment at which we hold any other thread's."""
    return top_frames_of([ident])[0]


def top_frames_of(idents: list[int]) -> list[FrameType | None]:
    """Likewise, with one look for all of these."""
    if _thread.get_ident() in idents or _must_keep_to_ourselves():
        return [*map(top_frames().get, idents)]
    getters = map(operator.attrgetter("get"), map(operator.call, [sys._current_frames]))
    return without_collection(map(list, map(map, getters, [idents])).__next__)


def copy_stacks(copy: Callable[[FrameType], T], only: int | None = None) -> dict[int, list[T]]:
    """What `copy`, which must be C, makes of each frame of each thread, or of `only` one.

    Whoever holds a frame when its call returns inherits its variables, and runs their finalizers.
    So under the GIL this is one chain of C calls, from taking the frames to dropping them.
    """
    is_one_step = HAS_GIL and not _must_keep_to_ourselves()
    looks = map(operator.call, [sys._current_frames]) if is_one_step else [top_frames()]
    idents_and_tops: Iterator[Any] = (
        chain.from_iterable(chain.from_iterable(map(dict.items, looks)))
        if only is None
        else chain([only], map(operator.methodcaller("get", only), looks))
    )
    # No `zip` may see a frame, since it keeps a tuple that it has given.
    steps = map(chain, map(islice, repeat(idents_and_tops), repeat(1)), repeat(repeat("f_back")))
    walks: Any = map(takewhile, repeat(bool), map(accumulate, steps, repeat(getattr)))
    copies = zip(idents_and_tops, map(list, map(map, repeat(copy), walks)), strict=False)
    return without_collection(functools.partial(dict, thread_states.alone(copies)))


def copy_stack_at(copy: Callable[[FrameType], T], holder: object, *path: str) -> list[T]:
    """Likewise, from the frame at the end of some attributes. Its thread may clear any of them."""
    steps: Iterator[Any] = chain([holder, *path], repeat("f_back"))
    walk = islice(takewhile(bool, accumulate(steps, getattr)), len(path), None)
    return without_collection(functools.partial(list, thread_states.alone(map(copy, walk))))


def first_outside(frame: FrameType | None) -> FrameType | None:
    """The nearest frame that is not the debugger's."""
    while frame is not None and files.of(frame.f_code).is_hidden:
        frame = frame.f_back
    return frame


def live_threads() -> set[int]:
    """With those that have no frame just now."""
    if _must_keep_to_ourselves():
        return set(_own_threads())
    return set(without_collection(sys._current_exceptions))


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    """For the calling thread's frames. With no GIL, another's could be popped as we step.

    It is all C, which `stacks_from` needs. A generator that is dropped midway would also swallow
    an interrupt that lands then.
    """
    steps: Iterator[Any] = chain([frame], repeat("f_back"))
    return takewhile(bool, accumulate(steps, getattr))


def stack_from(top: FrameType | None) -> list[FrameType]:
    """As `outwards`, for any thread's."""
    return stacks_from([top])[0]


def running_code(idents: Container[int] | None = None) -> list[CodeType]:
    """Each thread's, or that of these, outermost first. With no GIL, a generator that yields as we
    pass loses its callers, so we look again."""
    for _ in range(_ATTEMPTS):
        stacks = copy_stacks(operator.attrgetter("f_code"))
        found = [stack for ident, stack in stacks.items() if idents is None or ident in idents]
        if not any(stack[-1].co_flags & SUSPENDABLE for stack in found):
            break
    return [code for stack in found for code in reversed(stack)]


def running_frames() -> list[FrameType]:
    """Each thread's, outermost first. A call may end meanwhile, and leave us its variables."""
    for _ in range(_ATTEMPTS):
        found = stacks_from(top_frames().values())
        if not any(stack[-1].f_code.co_flags & SUSPENDABLE for stack in found):
            break
    return [frame for stack in found for frame in reversed(stack)]


def stacks_from(tops: Iterable[FrameType | None]) -> list[list[FrameType]]:
    """All in C, so that no other thread moves meanwhile."""
    walks = [*map(outwards, tops)]
    return list(thread_states.alone(map(list, walks)))


def _must_keep_to_ourselves() -> bool:
    """`sys` lists the threads of every interpreter. It makes frame objects for them without their
    GIL and from our heap, and they crash when they free those."""
    return thread_states.can_be_alone() and thread_states.has_other_interpreters()


def _own_threads() -> dict[int, FrameType | None]:
    found: list[tuple[int, int | None]] = []
    without_collection(functools.partial(found.extend, thread_states.idents_and_frames()))
    return {ident: thread_states.adopt(frame) if frame else None for ident, frame in found}
