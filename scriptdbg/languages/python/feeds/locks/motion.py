"""Whether a thread has run since we last looked, which it cannot tell us while it is in C."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress

from scriptdbg.languages.python import glance
from scriptdbg.languages.python.values import static

_TASKS = "/proc/self/task"
_IS_LINUX = sys.platform == "linux"
_THREAD_CLOCK = 6
"""The low bits of the id of a thread's CPU clock. Its task's id, inverted, is above them."""


def handles() -> dict[int, object]:
    """The `Thread` of each that `threading` knows of, by ident."""
    active: dict[int, object] = threading._active  # type: ignore[attr-defined]
    return active


def task_of(ident: int) -> int | None:
    task = static.attribute(handles().get(ident), "_native_id", None) if _IS_LINUX else None
    return task if type(task) is int else None


def mark(ident: int, task: int | None) -> Hashable:
    """It changes when the thread runs. Without a clock, a loop may bring it back."""
    if task is not None:
        with suppress(OSError):  # It has ended, or `threading` has its id from before a fork.
            return time.clock_gettime_ns(~task << 3 | _THREAD_CLOCK)
    stack = glance.stack_of(ident)
    return (id(stack[0].f_code), stack[0].f_lasti, len(stack)) if stack else None


def is_runnable(ident: int) -> bool:
    """Whether the system is about to run it, as when it has just been woken."""
    if (task := task_of(ident)) is not None:
        with suppress(OSError), open(f"{_TASKS}/{task}/stat", "rb") as file:
            return not file.read().rpartition(b")")[2].startswith(b" S")
    return False


def count_tasks() -> int | None:
    """All of the process's threads, where the system tells."""
    try:
        return len(os.listdir(_TASKS))
    except OSError:
        return None
