"""Work that clients ask of script threads, and which thread does it.

A *read* goes to the focused thread, or to a stand-in thread while that one is native or busy. An
*evaluation* goes to the thread that owns the frame, or to a stand-in if that is native and its
language allows. A *capture* goes to main and nowhere else. Checked-in threads come here for work
each time they are woken.
"""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scriptdbg.core import own_threads
from scriptdbg.core.errors import BadRequest, DebugError, NotStopped, disowned
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN, Errand, Status
from scriptdbg.core.wait import Wait

if TYPE_CHECKING:
    from scriptdbg.core.debugger import Debugger

CAPTURE_SECONDS = 2.0
UNWIND_SECONDS = 0.5
"""How long aborted script has to stop, before its thread counts as native."""


@dataclass(eq=False, slots=True)
class Job:
    """`finish` is called exactly once, on any thread, with the result or the exception."""

    work: Callable[[Leash], object]
    finish: Callable[[object], None]
    runs_script: bool = True
    errand: Errand | None = None
    thread: int = MAIN
    leash: Leash | None = None
    is_finished: bool = False


class CaptureQueue:
    """One client's captures from one channel, in order."""

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()


class Jobs:
    """Guarded by the debugger's lock, except for `run` and `has_captures`."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._machine = debugger.machine
        self.on_script_run: Callable[[], None] = lambda: None
        """Called with the lock held, after an evaluation or a capture that may change things."""
        self._reads: deque[Job] = deque()
        self._evaluations: list[Job] = []
        self._capture_queues: deque[CaptureQueue] = deque()  # Those with jobs, in turn.
        self._running: dict[int, Job] = {}
        self._has_stand_in = False

    def submit_read(self, job: Job) -> None:
        self._machine.focused()
        self._reads.append(job)

    def submit_evaluation(self, job: Job, number: int, errand: Errand, seconds: float) -> None:
        self._machine.focused()
        thread, status = self._debugger.threads[number], self._machine.status(number)
        objection = functools.partial(self._object_to_evaluation, number)
        job.leash = Leash(self._debugger.new_parker(), seconds, objection)
        if self._machine.begin_read(number):  # Keeps it here until it takes the job.
            job.thread, job.errand = number, errand
            self._evaluations.append(job)
            thread.post()
        elif status is Status.NATIVE and thread.segments[-1].evaluates_on_any_thread:
            own_threads.start(lambda: self.run(job))
        else:
            raise BadRequest(f"thread {number} is {status}; only a thread at rest can evaluate")
        self._put_on_leash(job, job.leash)

    def submit_capture(self, job: Job, queue: CaptureQueue) -> None:
        if not queue.jobs:
            self._capture_queues.append(queue)
        queue.jobs.append(job)

    def withdraw_oldest(self, queue: CaptureQueue, error: DebugError) -> None:
        self.withdraw(queue.jobs[0], queue, error)

    def withdraw(self, job: Job, queue: CaptureQueue, error: DebugError) -> None:
        """Fail a capture that main has not taken."""
        queue.jobs.remove(job)
        self._finish(job, error)
        if not queue.jobs:
            self._capture_queues.remove(queue)

    def why_captures_wait(self) -> str:
        """Why main runs no script for a client just now, and what the user can do about it."""
        debugger, machine = self._debugger, self._machine
        if MAIN not in machine.threads:
            return "the program has ended"
        if not debugger.is_started:
            return "the program has not started; start it, or pause it to evaluate"
        if MAIN in self._running:
            return "main is busy with earlier requests; try again"
        if machine.threads[MAIN].frozen:
            return "main is frozen; thaw it, or pause the program to evaluate"
        main, is_native = debugger.threads[MAIN], machine.status(MAIN) is Status.NATIVE
        wait = main.segments[-1].wait_in_host() if is_native else main.wait_in_progress
        if wait is not None:
            why = f"main is blocked ({wait.describe()})"
        elif is_native:
            why = "main is in native code"
        else:
            why = "main is running, and has not finished a frame"
        if debugger.host is not None and debugger.frame_number == 0:
            why += ", and the program has never called game.poll()"
        return f"{why}; {'evaluate in a frame' if machine.focus else 'pause to evaluate'}"

    def abort(self, job: Job, error: DebugError) -> None:
        """End an evaluation or a running capture."""
        if job in self._evaluations:
            self._evaluations.remove(job)
            self._machine.end_read(job.thread)
            self._finish(job, error)
        elif job.leash is not None and not job.is_finished:
            job.leash.pull(error)
            self._debugger.timers.start(job, UNWIND_SECONDS, lambda: self._give_up(job, error))

    def has_captures(self) -> bool:
        return bool(self._capture_queues)

    def take(self, number: int) -> Job | None:
        """The next job for a checked-in thread, which must then `run` it."""
        for job in self._evaluations:
            if job.thread == number:
                self._evaluations.remove(job)
                self._machine.end_read(number)
                return self._begin(job)
        if self._reads and self._machine.server() == number:
            return self._reads.popleft()
        # Captures never keep main from going on: a flood of them would stop the program.
        if number == MAIN and not self._machine.may_reclaim(MAIN):
            return self.take_capture(scripts_allowed=self._machine.focus is not None)
        return None

    def take_capture(self, scripts_allowed: bool) -> Job | None:
        queue = self._ready_queue(scripts_allowed)
        if queue is None:
            return None
        self._capture_queues.remove(queue)
        job = queue.jobs.popleft()
        if queue.jobs:
            self._capture_queues.append(queue)
        return self.begin_capture(job)

    def begin_capture(self, job: Job) -> Job:
        job.errand = Errand.CAPTURE
        parker = self._debugger.new_parker()
        self._put_on_leash(job, Leash(parker, CAPTURE_SECONDS, self._object_to_capture))
        return self._begin(job)

    def run(self, job: Job) -> None:
        """Do a job that was taken. Call this without the lock."""
        try:
            with self._debugger.aside():
                outcome = job.work(job.leash or Leash(self._debugger.new_parker(), CAPTURE_SECONDS))
        except Exception as error:  # Our own faults too: they must not unwind the program.
            outcome = disowned(error)
        with self._debugger.lock:
            if job.errand is not None:
                del self._running[job.thread]
                self._machine.end_errand(job.thread)
                if job.runs_script:
                    self.on_script_run()
            is_first = self._retire(job)
        if is_first:
            job.finish(outcome)

    def dispatch(self) -> None:
        """After any change: wake whoever now has work, and fail what can no longer be done."""
        machine, threads = self._machine, self._debugger.threads
        while self._reads and machine.focus is None:
            self._finish(self._reads.popleft(), NotStopped())
        if self._reads:
            if (server := machine.server()) is not None:
                threads[server].post()
            elif not self._has_stand_in and self._debugger.may_start_threads:
                self._has_stand_in = True
                own_threads.start(self._stand_in)
        if MAIN in threads and machine.threads[MAIN].checked_in:
            capture = self._running.get(MAIN)
            if capture is None and self._ready_queue(scripts_allowed=machine.focus is not None):
                threads[MAIN].post()
            elif capture and capture.leash and capture.errand is Errand.CAPTURE and machine.focus:
                capture.leash.wake()  # If it is waiting, it must give that up.

    def _stand_in(self) -> None:
        while True:
            with self._debugger.lock:
                self._has_stand_in = bool(self._reads) and self._machine.server() is None
                if not self._has_stand_in:
                    return
                job = self._reads.popleft()
            self.run(job)

    def _ready_queue(self, scripts_allowed: bool) -> CaptureQueue | None:
        for queue in self._capture_queues:
            if scripts_allowed or not queue.jobs[0].runs_script:
                return queue
        return None

    def _object_to_capture(self, wait: Wait) -> str | None:
        return "a capture may not during a stop" if self._machine.focus else None

    def _object_to_evaluation(self, number: int, wait: Wait) -> str | None:
        """Some threads stay parked even when the rest are let run for an evaluation."""
        machine = self._machine
        with self._debugger.lock:
            for holder in wait.holders():
                if holder != number and holder in machine.threads and machine.is_pinned(holder):
                    return f"thread {holder} is stopped, and cannot move meanwhile"
        return None

    def _put_on_leash(self, job: Job, leash: Leash) -> None:
        job.leash = leash
        timers = self._debugger.timers
        timers.start(job, leash.seconds, lambda: self.abort(job, leash.timeout_error()))

    def _begin(self, job: Job) -> Job:
        assert job.errand is not None
        self._running[job.thread] = job
        self._machine.begin_errand(job.thread, job.errand)
        return job

    def _give_up(self, job: Job, error: DebugError) -> None:
        note = "; it cannot be interrupted"
        if job.errand is not None:
            self._machine.errand_stuck(job.thread)
            note += f", so thread {job.thread} is native until it returns"
        self._finish(job, type(error)(f"{error}{note}"))

    def _retire(self, job: Job) -> bool:
        """Whether the job's outcome is still to be told."""
        self._debugger.timers.cancel(job)
        is_first, job.is_finished = not job.is_finished, True
        return is_first

    def _finish(self, job: Job, error: DebugError) -> None:
        if self._retire(job):
            job.finish(error)
