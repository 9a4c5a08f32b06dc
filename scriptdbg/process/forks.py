"""What the debugger must know about a program that makes child processes."""

from __future__ import annotations

import _thread
import os
import sys
import warnings
from contextlib import suppress
from types import FrameType
from typing import Any, cast

from scriptdbg.core import own_threads
from scriptdbg.languages.python import snapshots


class _OurFault:
    """Stands for the pattern in a warning filter, and matches the warning that a process forks
    with several threads, if without ours it has one."""

    def match(self, text: str) -> bool:
        if "is multi-threaded, use of fork" not in text or _count_program_threads() > 1:
            return False
        remove_warning_filter()
        return True


_FILTER = ("ignore", _OurFault(), DeprecationWarning, None, 0)


def hide_own_threads() -> None:
    """Call it before each fork, since the program may have put filters of its own in front.

    The filter removes itself, as some versions warn only after the last of the fork's hooks.
    """
    if sys.version_info >= (3, 12):
        remove_warning_filter()
        if _count_program_threads() <= 1 and not is_about_to_exec(sys._getframe().f_back):
            _filters().insert(0, _FILTER)


def remove_warning_filter() -> None:
    with suppress(ValueError):
        _filters().remove(_FILTER)


def is_about_to_exec(forker: FrameType | None) -> bool:
    """`subprocess` runs the fork hooks when it has a `preexec_fn`."""
    return forker is not None and forker.f_globals.get("__name__") == "subprocess"


def _filters() -> list[Any]:
    """From 3.14, `catch_warnings` may keep them in a context variable."""
    return cast(list[Any], getattr(warnings, "_get_filters", lambda: warnings.filters)())


def _count_program_threads() -> int:
    """As Python counts them: with those that native code made, where the system tells."""
    with suppress(OSError):
        tasks = {*map(int, os.listdir("/proc/self/task"))}
        if _thread.get_native_id() in tasks:  # Or else they are numbered by another namespace.
            return own_threads.count_others(tasks)
    return sum(not own_threads.is_own(each) for each in snapshots.live_threads())
