"""How threads, locks, queues and futures are written: by their state, and taking no lock."""

from __future__ import annotations

import _thread
import re
import sys
from typing import Any

from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.forms import (
    Inner,
    Pieces,
    first_items,
    form,
    listing,
    type_name,
)
from scriptdbg.languages.python.values.items import items_of
from scriptdbg.languages.python.values.static import attribute

_OWNERSHIP = re.compile(r"owner=(\d+) count=(\d+)")


def _size(container: object) -> int:
    items = items_of(container)
    if items is None:
        raise TypeError("it is no container that we know")
    return items.size


def _waiting(condition: object) -> str:
    count = _size(attribute(condition, "_waiters"))
    return f", {count} waiting" if count else ""


def _running_threads() -> dict[int, object]:
    active: dict[int, object] = attribute(sys.modules.get("threading"), "_active", {})
    return active


@form("threading.Thread")
def _thread_(value: object) -> Pieces:
    ident = attribute(value, "_ident")
    if ident is None:
        state = "not started"
    else:
        state = "alive" if _running_threads().get(int.__index__(ident)) is value else "finished"
    daemon = ", daemon" if attribute(value, "_daemonic") is True else ""
    yield from (f"<{type_name(value)} ", Inner(attribute(value, "_name")), f", {state}{daemon}>")


@form("_thread.lock")
def _lock(value: Any) -> Pieces:
    yield f"<Lock {'locked' if _thread.LockType.locked(static.real_lock(value)) else 'unlocked'}>"


@form("_thread.RLock")
def _reentrant_lock(value: Any) -> Pieces:
    """Only its `repr` tells the owner."""
    value = static.real_lock(value)
    owner, count = map(int, _OWNERSHIP.findall(_thread.RLock.__repr__(value))[-1])
    if not count:
        yield f"<{type_name(value)} unlocked>"
        return
    yield f"<{type_name(value)} locked by "
    thread = _running_threads().get(owner)
    yield f"ident {owner}" if thread is None else Inner(attribute(thread, "_name"))
    yield f", {count} times>" if count > 1 else ">"


@form("threading.Condition")
def _condition(value: object) -> Pieces:
    yield from (f"<{type_name(value)} ", Inner(attribute(value, "_lock")), f"{_waiting(value)}>")


@form("threading.Event")
def _event(value: object) -> Pieces:
    state = "set" if attribute(value, "_flag") is True else "unset"
    yield f"<{type_name(value)} {state}{_waiting(attribute(value, '_cond'))}>"


@form("threading.Semaphore", "threading.BoundedSemaphore")
def _semaphore(value: object) -> Pieces:
    yield from (f"<{type_name(value)} ", Inner(attribute(value, "_value")))
    yield f" free{_waiting(attribute(value, '_cond'))}>"


@form("threading.Barrier")
def _barrier(value: object) -> Pieces:
    if int.__index__(attribute(value, "_state")) == -2:
        yield f"<{type_name(value)} broken>"
    else:
        yield from (f"<{type_name(value)} ", Inner(attribute(value, "_count")), " of ")
        yield from (Inner(attribute(value, "_parties")), " waiting>")


@form("queue.Queue")
def _queue(value: object) -> Pieces:
    items, limit = attribute(value, "queue"), attribute(value, "maxsize")
    yield f"<{type_name(value)} {_size(items)}"
    yield f" of {limit} queued" if type(limit) is int and limit > 0 else " queued"
    yield from (", ", Inner(attribute(value, "unfinished_tasks")), " unfinished")
    for condition, verb in ("not_empty", "get"), ("not_full", "put"), ("all_tasks_done", "join"):
        if waiting := _waiting(attribute(value, condition)):
            yield f"{waiting} to {verb}"
    if first := first_items(items):
        yield from (": ", *listing(first))
    yield ">"


def _simple_queue_size(value: object) -> int:
    (base,) = (
        each
        for each in static.lineage(type(value))
        if static.is_builtin(each) and static.name(each) == "SimpleQueue"
    )
    size: int = static.class_dict(base)["qsize"](value)
    return size


@form("_queue.SimpleQueue")
def _simple_queue(value: object) -> Pieces:
    yield f"<{type_name(value)} {_simple_queue_size(value)} queued>"


@form("concurrent.futures._base.Future")
def _future(value: object) -> Pieces:
    state = str.lower(attribute(value, "_state")).partition("_")[0]
    if state != "finished":
        yield f"<{type_name(value)} {state}>"
    elif (error := attribute(value, "_exception")) is not None:
        yield from (f"<{type_name(value)} raised ", Inner(error), ">")
    else:
        yield from (f"<{type_name(value)} returned ", Inner(attribute(value, "_result")), ">")


@form("concurrent.futures.thread.ThreadPoolExecutor")
def _thread_pool(value: object) -> Pieces:
    yield f"<{type_name(value)} {_size(attribute(value, '_threads'))} of "
    yield from (Inner(attribute(value, "_max_workers")), " threads, ")
    if attribute(value, "_shutdown") is True:
        yield "shut down>"
    else:
        yield f"{_simple_queue_size(attribute(value, '_work_queue'))} queued>"
