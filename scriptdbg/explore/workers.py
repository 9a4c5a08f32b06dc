"""Runs on other cores. A worker is a fresh Python, which gets batches and gives their outcomes.

`multiprocessing` will not do: its children have the user's folder on their import path as they
start, and outlive a parent that is killed. One of ours ends when its input closes.
"""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from typing import IO, cast

from scriptdbg.explore.plan import Plan
from scriptdbg.explore.rig import Outcome, Rig, Subject

_BATCH_SECONDS = 0.1
_BATCHES_AHEAD = 4
"""For each worker, so that one slow batch does not leave the others idle."""
_POLL_SECONDS = 0.1
_STDIN = 0

_Batch = tuple[Subject, Plan, range]


def outcomes(rig: Rig, plan: Plan, indices: range, jobs: int, pace: float) -> Iterator[Outcome]:
    """As `plan.outcomes`, given the seconds that a run takes. What a worker leaves undone is done
    here, so one that cannot start or is killed costs only time."""
    size = max(1, int(_BATCH_SECONDS / pace))
    batches = (indices[at : at + size] for at in range(0, len(indices), size))
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    pending: deque[tuple[range, Future[list[Outcome]]]] = deque()

    def delegate(batch: range) -> list[Outcome]:
        worker = idle.get()
        try:
            return worker.run((rig.subject, plan, batch))
        finally:
            idle.put(worker)

    def take_next() -> Iterator[Outcome]:
        batch, future = pending.popleft()
        while wait([future], _POLL_SECONDS).not_done:
            rig.check_interrupted()
        rig.check_interrupted()
        yield from (done := future.result())
        yield from plan.outcomes(rig, batch[len(done) :])

    with ExitStack() as cleanup:
        workers = [cleanup.enter_context(_Worker()) for _ in range(jobs)]
        threads = ThreadPoolExecutor(jobs)
        cleanup.callback(threads.shutdown, cancel_futures=True)
        for worker in workers:
            cleanup.callback(worker.kill)
            idle.put(worker)
        for batch in batches:
            pending.append((batch, threads.submit(delegate, batch)))
            if len(pending) >= _BATCHES_AHEAD * jobs:
                yield from take_next()
        while pending:
            yield from take_next()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as it; it.serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # What fails there is tried here, and then is told.
                start_new_session=True,  # Ctrl-C is for the parent.
            )

    def __enter__(self) -> _Worker:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process is not None:
            self.kill()
            with suppress(OSError):
                self._process.__exit__(None, None, None)
            self._process.wait()

    def run(self, batch: _Batch) -> list[Outcome]:
        if self._process is None:
            return []
        requests, answers = cast(IO[bytes], self._process.stdin), self._process.stdout
        try:
            requests.write(pickle.dumps(batch))
            requests.flush()
            return cast(list[Outcome], pickle.load(cast(IO[bytes], answers)))
        except (OSError, EOFError, pickle.UnpicklingError):
            return []

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()


def close_stdin() -> None:
    """A script that reads its input finds it at its end, in every run alike."""
    nowhere = os.open(os.devnull, os.O_RDONLY)
    if nowhere != _STDIN:
        os.dup2(nowhere, _STDIN)
        os.close(nowhere)


def serve() -> None:
    """A worker's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    batches: queue.SimpleQueue[_Batch] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.dup(_STDIN), batches), daemon=True).start()
    close_stdin()
    rig = None
    while True:
        subject, plan, indices = batches.get()
        rig = rig or Rig(subject)
        done = []
        for outcome in plan.outcomes(rig, indices):
            done.append(outcome)
            if outcome.failure is not None:  # Tell it now, since the rest may each be as slow.
                break
        sys.stdout.buffer.write(pickle.dumps(done))
        sys.stdout.buffer.flush()


def _listen(descriptor: int, batches: queue.SimpleQueue[_Batch]) -> None:
    try:
        with open(descriptor, "rb") as requests:
            while True:
                batches.put(pickle.load(requests))
    finally:
        os._exit(0)
