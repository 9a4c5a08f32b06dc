"""What a thread that is blocked in C waits for, where the standard library's frames tell."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import CodeType

from scriptdbg.core.wait import Wait
from scriptdbg.languages.python import files, glance, snapshots
from scriptdbg.languages.python.frame_locals import read_slot
from scriptdbg.languages.python.glance import Place

_JOIN = ("threading", "Thread.join")
_WORDS = {
    ("threading", "Condition.wait"): "a condition",
    ("threading", "Condition.__enter__"): "a condition's lock",
    ("threading", "Event.wait"): "an event",
    ("threading", "Semaphore.acquire"): "a semaphore",
    ("threading", "Barrier.wait"): "a barrier",
    ("threading", "Timer.run"): "its timer",
    ("threading", "_shutdown"): "the other threads to end",
    ("queue", "Queue.get"): "an item from a queue",
    ("queue", "Queue.put"): "room in a queue",
    ("queue", "Queue.join"): "a queue's tasks to be done",
    ("concurrent.futures._base", "Future.result"): "a future",
    ("concurrent.futures._base", "Future.exception"): "a future",
    ("concurrent.futures._base", "wait"): "futures",
    ("concurrent.futures._base", "as_completed"): "futures",
    ("asyncio.base_events", "BaseEventLoop._run_once"): "its event loop's next event",
    ("subprocess", "Popen.wait"): "a child process",
    ("subprocess", "Popen.communicate"): "a child process",
    ("multiprocessing.process", "BaseProcess.join"): "a child process",
}
_POOL_WORKER = ("concurrent.futures.thread", "_worker")
_RUNS_OTHER_WORK = {("asyncio.events", "Handle._run")}


NumberOf = Callable[[object], int | None]
"""Takes a `Thread`."""


def find(stack: Iterable[Place]) -> Callable[[int, NumberOf], Wait] | None:
    """What gives the wait of a thread that has this stack, by its ident. The outermost call that
    the program made says most."""
    words = None
    for depth, frame in enumerate(stack):
        place = frame.f_globals.get("__name__"), frame.f_code.co_qualname
        if files.of(frame.f_code).is_own or place in _RUNS_OTHER_WORK:
            break
        if place == _JOIN:
            return functools.partial(_join, frame.f_code)
        if place == _POOL_WORKER and depth == 0:
            words = "a pool task to run"
        words = _WORDS.get(place, words)  # type: ignore[arg-type]
    if words is None:
        return None
    wait = Wait(lambda: words)
    return lambda ident, number_of: wait


def _self_in(ident: int, code: CodeType) -> object:
    """A look takes time in proportion to the threads, so a survey takes one for all who join."""
    known = glance.once(_selves_in_survey, (), code)
    return known[ident] if ident in known else _selves([ident], code)[ident]


def _selves_in_survey(_: glance.Stack, code: CodeType) -> dict[int, object]:
    idents = glance.threads_in(code)
    return _selves(idents, code) if idents else {}


def _selves(idents: list[int], code: CodeType) -> dict[int, object]:
    found: dict[int, object] = dict.fromkeys(idents)
    stacks = snapshots.stacks_from(snapshots.top_frames_of(idents))
    for ident, stack in zip(idents, stacks, strict=True):
        with suppress(KeyError, StopIteration):
            found[ident] = read_slot(next(it for it in stack if it.f_code is code), "self")
    return found


def _join(code: CodeType, ident: int, number_of: NumberOf) -> Wait:
    number = number_of(_self_in(ident, code))
    if number is None:
        return Wait(lambda: "join of a thread")
    return Wait(lambda: f"join of thread {number}", lambda: (number,), is_join=True)
