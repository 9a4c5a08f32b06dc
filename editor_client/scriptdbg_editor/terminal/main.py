"""What the command line calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.front import Front, Options
from scriptdbg_editor.terminal.launching import Handover, Launcher, LaunchingFront
from scriptdbg_editor.terminal.output import JsonOutput

if TYPE_CHECKING:
    from scriptdbg_editor.remote.waiting import Expectation

__all__ = [
    "Handover",
    "Launcher",
    "Options",
    "attach",
    "attach_arrivals",
    "debug",
    "debug_once",
    "report_bad_usage",
]


def debug(launch: Launcher, options: Options, *, real_streams: bool = False) -> int:
    """Launch a program, and debug it. Gives the exit code.

    With `real_streams` the program has a stdin, and what it writes is read from its stdout and
    stderr rather than from events.
    """
    front = LaunchingFront(options)
    debug_it = front.debug_with_streams if real_streams else front.debug
    return trio.run(front.run, lambda: front.run_after_run(lambda: debug_it(launch)))


def debug_once(launch: Launcher, options: Options, earlier: Handover | None) -> int | Handover:
    """As `debug`, for a program that cannot run twice in this process. A `restart` ends it."""
    front = LaunchingFront(options)
    if earlier is not None:
        front.take(earlier)
    return trio.run(front.run_once, launch)


def attach(target: str | None, options: Options) -> int:
    """Debug a running target. Gives the exit code."""
    front = Front(options)
    return trio.run(front.run, lambda: front.attach(target))


def attach_arrivals(expected: Expectation, options: Options) -> int:
    """Wait for a target that has no port, and debug it. Gives the exit code."""
    front = Front(options)
    return trio.run(front.run, lambda: front.attach_arrivals(expected))


def report_bad_usage(message: str, code: str = "launch_failed") -> None:
    """Tell a reader of JSON why there will be no session."""
    JsonOutput().show([reports.Failure(code=code, message=message)])
