"""Compares runs by having them share one core at the same time.

A machine's speed can shift by half from one second to the next, which swamps a ratio of runs that
take turns. Runs that share a core change places every few milliseconds, so the same shifts are in
the CPU time of each.
"""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from statistics import median
from threading import Barrier, BrokenBarrierError
from typing import TypeVar

T = TypeVar("T")
_starting_line: Barrier | None = None


@contextmanager
def on_one_core() -> Iterator[None]:
    """For this thread, and the threads and processes that it starts. Only Linux can do that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def run_together(runs: Sequence[Callable[[], T]], rounds: int) -> list[list[T]]:
    """What each run gives, by run and then by round. Each has a process, so it must pickle."""
    context = multiprocessing.get_context("spawn")
    line = context.Barrier(len(runs))
    with on_one_core(), ProcessPoolExecutor(len(runs), context, _take_place, (line,)) as pool:
        results = []
        for _ in range(rounds):
            futures = [pool.submit(_run, each) for each in runs]
            # The failure that broke the barrier is the one to raise.
            for future in futures:
                if not isinstance(future.exception(), BrokenBarrierError):
                    future.result()
            results.append([future.result() for future in futures])
    return [list(each) for each in zip(*results, strict=True)]


def line_up() -> None:
    """Wait for the other runs, if this is one of several."""
    if _starting_line is not None:
        _starting_line.wait()


def paired_ratio(costs: Sequence[float], bases: Sequence[float]) -> float:
    return median(cost / base for cost, base in zip(costs, bases, strict=True))


def _take_place(line: Barrier) -> None:
    global _starting_line
    _starting_line = line


def _run(run: Callable[[], T]) -> T:
    assert _starting_line is not None
    try:
        line_up()
        return run()
    except BaseException:
        _starting_line.abort()
        raise
