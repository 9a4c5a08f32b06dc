"""Telling from a still thread's frames what it waits for."""

from __future__ import annotations

import _thread
import functools
from collections.abc import Callable, Sequence
from itertools import takewhile
from types import FrameType
from typing import TYPE_CHECKING, Any

from scriptdbg.languages.python import files, glance
from scriptdbg.languages.python.feeds.locks import operands, pools
from scriptdbg.languages.python.feeds.locks.operands import Attribute, Call, variable
from scriptdbg.languages.python.feeds.locks.sightings import (
    IdleWait,
    JoinWait,
    Notification,
    Sighting,
    SignalWait,
    Subject,
    UntrackedLockWait,
)
from scriptdbg.languages.python.values import static

if TYPE_CHECKING:
    from scriptdbg.languages.python.feeds.locks.watcher import Still

EVENT = "event"

_FUTURES = "concurrent.futures._base"
_CONDITION_WAIT = ("threading", "Condition.wait")
_JOIN = ("threading", "Thread.join")
_EXIT = ("threading", "_shutdown")
_START = ("threading", "Thread.start")
_QUEUE_ITEM = ("queue", "an item from {}")
_SIGNALS = {
    _CONDITION_WAIT: ("condition", "{} to be notified"),
    ("threading", "Condition.wait_for"): ("condition", "{} to be notified"),
    ("threading", "Event.wait"): (EVENT, "{} to be set"),
    ("threading", "Semaphore.acquire"): ("semaphore", "{}"),
    ("threading", "Barrier.wait"): ("barrier", "the others to reach {}"),
    ("queue", "Queue.get"): _QUEUE_ITEM,
    ("queue", "Queue.put"): ("queue", "room in {}"),
    ("queue", "Queue.join"): ("queue", "the tasks of {} to be done"),
}
"""A noun, and a phrase that has it."""
_ONE_FUTURE = {(_FUTURES, "Future.result"), (_FUTURES, "Future.exception")}
_BLOCKING_METHODS = {"acquire", "acquire_lock", "__enter__", "_acquire_restore", "get", "join"}
_LOCKS = _thread.LockType, _thread.RLock


def _place(frame: FrameType | glance.Place) -> tuple[Any, str]:
    module = dict.get(frame.f_globals, "__name__")
    return module if type(module) is str else None, frame.f_code.co_qualname


def may_be_waiting(stack: glance.Stack) -> bool:
    """A first look, which takes no frame. Our own waits and a guest's are told, not found."""
    for each in stack:
        file = files.of(each.f_code)
        if file.is_hidden:
            return False
        if file.is_own:
            break
    call = operands.call_at(stack[0].f_code, stack[0].f_lasti) if stack else None
    if call is None or call.callee is None:
        return False
    if type(call.callee) is not Attribute or call.callee.name in _BLOCKING_METHODS:
        return True
    return call.callee.name.strip("_").endswith(("acquire", "get"))  # A method that was kept.


def recognise(still: Still, frames: Sequence[FrameType]) -> Sighting | None:
    """The frames are innermost first. None if it is no wait that we know."""
    top = frames[0]
    call = operands.call_at(top.f_code, top.f_lasti)
    if call is None:
        return None
    name = call.callee.name if type(call.callee) is Attribute else None
    if _place(top) == _CONDITION_WAIT:
        return _in_condition(still, frames) if name == "acquire" else None
    if _place(top) == _EXIT:
        is_joining = name == "acquire" or call.callee == ("_thread_shutdown",)
        return JoinWait(still, is_timed=False) if is_joining else None
    for frame in frames[:2]:
        if _place(frame) == _JOIN and _place(top)[0] == "threading" and name in ("acquire", "join"):
            is_timed = variable(frame, "timeout") is not None
            return JoinWait(still, is_timed, variable(frame, "self"))
    return _in_method(still, frames, call)


def task_in(frames: Sequence[FrameType]) -> pools.Task | None:
    """What the thread runs, if it is a pool's worker."""
    worker = next((each for each in reversed(frames) if _place(each) == pools.WORKER), None)
    return worker and pools.Task.of(variable(worker, "work_item"))


def locks_entered_in(frames: Sequence[FrameType]) -> frozenset[int]:
    """The ids of the plain Locks that the thread is inside a `with` of."""
    entered, given_up = set(), set()
    for frame in frames:
        if _place(frame) == _CONDITION_WAIT:
            given_up.add(id(_lock_of(variable(frame, "self"))))
        for call in operands.open_withs(frame.f_code, frame.f_lasti):
            if type(call.callee) is Attribute:
                lock = _lock_of(operands.value_of(call.callee.owner, frame))
                entered |= {id(lock)} if type(lock) is _thread.LockType else set()
    return frozenset(entered - given_up)


def _lock_of(value: object) -> object:
    is_condition = static.full_name(type(value)) == "threading.Condition"
    return static.attribute(value, "_lock", None) if is_condition else value


def _in_condition(still: Still, frames: Sequence[FrameType]) -> Sighting | None:
    """The outermost call that the library's own classes make says most."""
    top = frames[0]
    is_timed = variable(top, "timeout") is not None
    notification = Notification(variable(top, "self"), variable(top, "waiter"))
    modules = "threading", "queue", _FUTURES
    calls = [*takewhile(lambda each: _place(each)[0] in modules, frames)]
    for_futures = functools.partial(pools.FutureWait, still, is_timed, notification)
    for depth, frame in reversed([*enumerate(calls)]):
        place = _place(frame)
        if place == _START:  # The new thread is on its way.
            return None
        if place in _ONE_FUTURE:
            return for_futures([variable(frame, "self")], True)
        if place == (_FUTURES, "wait"):
            wants_all = variable(frame, "return_when") == "ALL_COMPLETED"
            return for_futures([*variable(frame, "fs")], wants_all)
        if place == (_FUTURES, "as_completed"):
            return for_futures([*variable(frame, "pending")], False)
        if words := _SIGNALS.get(place):
            caller = frames[min(depth + 1, len(frames) - 1)]
            offset = 0 if caller is frame else caller.f_lasti  # C called it, as `atexit` does.
            subject = Subject(variable(frame, "self"), caller.f_code, offset)
            return SignalWait(still, is_timed, subject, words, notification)
    return None


def _in_method(still: Still, frames: Sequence[FrameType], call: Call) -> Sighting | None:
    """One that is written in C, and so has no frame."""
    top = frames[0]
    owner, name = operands.method_of(call.callee, top) or (None, "")
    values = [  # A timeout that we cannot be sure of counts as one.
        operands.value_of(each, top) if operands.is_steady(each, top.f_code) else static.MISSING
        for each in call.arguments
    ]
    first = len(values) - len(call.keywords)
    given = dict(zip((*("blocking", "timeout")[:first], *call.keywords), values, strict=False))
    subject: Callable[[], Subject] = lambda: Subject(owner, top.f_code, top.f_lasti)  # noqa: E731
    if issubclass(type(owner), _LOCKS) and name in _BLOCKING_METHODS:
        timeout = given.get("timeout", -1)
        is_timed = type(timeout) not in (int, float) or timeout != -1
        return UntrackedLockWait(still, is_timed, subject())
    bases = map(static.full_name, static.lineage(type(owner)))
    if name != "get" or "_queue.SimpleQueue" not in bases:
        return None
    if _place(top) == pools.WORKER:
        return IdleWait(still)
    timeout = given.get("timeout")
    return SignalWait(still, timeout is not None, subject(), _QUEUE_ITEM)
