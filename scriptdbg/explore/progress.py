"""How far a search has got: a bar on a terminal, and otherwise a line now and then."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

_LINE_SECONDS = 10.0


class Meter(NamedTuple):
    ran: Callable[[int], None]
    """Takes the runs that are done."""
    shrinking: Callable[[], None]


@contextmanager
def meter(runs: int) -> Iterator[Meter]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield _lines(runs)
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Exploring", total=runs)
        yield Meter(
            lambda done: bar.update(task, completed=done),
            lambda: bar.update(task, description="Cutting the schedule down"),
        )


def _lines(runs: int) -> Meter:
    due = time.monotonic() + _LINE_SECONDS

    def ran(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due and sys.stderr is not None:
            due = time.monotonic() + _LINE_SECONDS
            with suppress(OSError):
                print(f"scriptdbg: {done:,} of {runs:,} runs", file=sys.stderr, flush=True)

    return Meter(ran, lambda: None)
