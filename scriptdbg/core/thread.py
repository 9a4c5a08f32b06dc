"""One OS thread as the debugger knows it. Language adapters call these methods from their hooks,
on the thread itself; only `wake`, `post`, `let_go` and `summon` are for other threads."""

from __future__ import annotations

import time
from _thread import get_ident
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from scriptdbg.core import own_threads
from scriptdbg.core.actions import Introduced
from scriptdbg.core.hits import check_breakpoints
from scriptdbg.core.jobs import Job
from scriptdbg.core.language import Context, Frame, Language, Location, Site
from scriptdbg.core.output import Output
from scriptdbg.core.reasons import Reason
from scriptdbg.core.stepping import Step, StepKind
from scriptdbg.core.wait import Wait

if TYPE_CHECKING:
    from scriptdbg.core.debugger import Debugger

CAPTURE_SHARE_OF_FRAME = 0.01
"""Seconds after which main starts no more captures in one frame."""
MAX_ERROR_STACK = 64
IDLE_SECONDS = 1 / 30


def _always() -> bool:
    return True


class DebugThread:
    def __init__(self, debugger: Debugger, number: int, name: str, context: Context) -> None:
        self.number = number
        self.name = name
        self.ident = context.thread_ident()
        self.languages: tuple[Language, ...] = (context.language,)
        """All that it has run. It has a TID for each."""
        self.segments: tuple[Context, ...] = (context,)
        """Outermost first. Replaced whole, so that other threads can read it."""
        self.wait_in_progress: Wait | None = None
        self.shelter: AbstractContextManager[object] = nullcontext()
        """Keeps the program's own code, such as a signal handler, from running in the middle of
        ours. It is re-entrant, and surrounds every use of a lock."""
        self.idle_job: Callable[[], Job | None] = lambda: None
        """Makes a capture for main to run again and again, while the debugger holds it."""
        self.has_landed = False
        """A journey has ended at the statement that it is coming to, so no breakpoint counts."""
        self.is_summoned = False
        """Any thread may set this and `_woken`; only this one clears them."""
        self._debugger = debugger
        self._machine = debugger.machine
        self._parker = debugger.new_parker()
        self._woken = False
        self._wants_to_run: Callable[[], bool] = _always
        if self._parker.polls:
            context.trap()

    @property
    def debugger(self) -> Debugger:
        return self._debugger

    def summon(self) -> None:
        """Have the thread check in at its next safepoint."""
        self.is_summoned = True
        for segment in self.segments:
            segment.trap()
        self._parker.post()  # It may be making way.

    def post(self) -> None:
        """Have the thread look at its state again, if it is parked."""
        self._parker.post()

    def let_go(self) -> None:
        """The debugger no longer holds it."""
        if self._wants_to_run():
            self._parker.post()

    def wake(self) -> None:
        """The program says that the thread's wait may be over."""
        self._woken = True
        self._parker.post()

    def frames(self) -> list[Frame]:
        """The stack of all its languages, innermost first, and then those that await it."""
        frames = [frame for segment in reversed(self.segments) for frame in segment.frames()]
        return sorted(frames, key=lambda frame: frame.awaiting)

    def top(self) -> Frame | None:
        return next(filter(None, (segment.top() for segment in reversed(self.segments))), None)

    def whereabouts(self) -> Location | None:
        if where := self.segments[-1].whereabouts():
            return where
        return top.location() if (top := self.top()) else None

    def in_host(self) -> bool:
        return self.segments[-1].in_host()

    def push(self, context: Context) -> None:
        if context.language not in self.languages:
            with self.shelter, self._debugger.lock:
                self.languages += (context.language,)
                self._debugger.announce(Introduced(self.number, len(self.languages) - 1))
        self.segments = (*self.segments, context)
        context.trap()  # Whatever was asked of the segment below now falls to this one.

    def pop(self, context: Context) -> None:
        """With any above it, if it is there. A signal handler may have cut their ends short."""
        segments = self.segments
        for depth in range(len(segments) - 1, 0, -1):
            if segments[depth] is context:
                self.segments = segments[:depth]
                self.segments[-1].trap()
                return

    def safepoint(self, *sites: Site) -> bool:
        """A statement is about to run, and these of its sites are armed.

        This takes no lock unless there is cause to. It returns whether to keep the trap set.
        """
        # Read first: a step that begins while the thread rests in here must run this statement.
        step = self._machine.step
        if self._parker.tick():
            self.serve_captures()
        reason = None
        if self.has_landed:
            self.has_landed = False
        elif sites and self._debugger.timeline.wants_stops:
            reason = check_breakpoints(self._debugger, self, sites)
        if step is not None and (step.thread != self.number or not self._ends_here(step, sites)):
            step = None
        self._check_in_if_due(reason, step)
        return self._parker.polls

    def answer_summons(self) -> None:
        """Check in if that is wanted, at a place where no step should end."""
        self._check_in_if_due(None, None)

    def stop_for(self, reason: Reason) -> None:
        """Stop for a reason of the language's own, if a client is there to see it."""
        with self.shelter:
            with self._debugger.lock:
                if reason.name == "error" and not self._debugger.settings.break_on_error:
                    return
                left = self._debugger.unless_travelling(self._debugger.still_stops(reason))
                self._machine.check_in(self.number, left)
            self._rest()

    def wait(self, wait: Wait) -> None:
        """Be checked in until `wake` or the deadline, and for as long as the debugger wants."""
        wait.is_woken = lambda: self._woken
        with self.shelter:
            with self._debugger.lock:
                self.wait_in_progress = wait
                self._machine.check_in(self.number, wait=wait)
            try:
                self._rest(wait)
            finally:  # The language looks at the cause after this, so no wake is lost.
                self._woken, self.wait_in_progress = False, None

    def make_way(self, is_its_turn: Callable[[], bool]) -> None:
        """Rest before a statement, for the language's own scheduling, which must `wake` it for its
        turn. This is no wait of the program's, and a step sets the thread going at once,
        unless the order is a schedule's."""
        with self.shelter:
            with self._debugger.lock:
                if self._machine.is_scheduled:
                    self._wants_to_run = lambda: is_its_turn() or self._woken
                else:
                    self._wants_to_run = lambda: is_its_turn() or self.is_summoned
                self._machine.check_in(self.number)
            self._rest()
            self._woken, self._wants_to_run = False, _always

    def wait_for_stops(self) -> None:
        """The program is about to end: let any stop that is under way finish first."""
        with self.shelter:
            with self._debugger.lock:
                self._machine.check_in(self.number, leaving=True)
            self._rest()

    def serve_captures(self, first: Job | None = None) -> None:
        """Main calls this where it is safe to run script. `first` is a capture of its own."""
        jobs, lock = self._debugger.jobs, self._debugger.lock
        if first is None and not jobs.has_captures():
            return
        until = time.monotonic() + CAPTURE_SHARE_OF_FRAME
        with self.shelter:
            with lock:
                if self._machine.threads[self.number].errand is not None:
                    return  # A capture or an evaluation has called `poll`, and they do not nest.
                self._machine.check_in(self.number)
                job = jobs.begin_capture(first) if first else jobs.take_capture(True)
            while job is not None:
                jobs.run(job)
                with lock:
                    job = jobs.take_capture(True) if time.monotonic() < until else None
            self._rest()

    def report(self, kind: str, text: str, context: Context | None = None) -> None:
        """Tell the clients of a print, or of a warning or an error with `context`'s stack."""
        if self._machine.attached:
            stack: list[Location] | None = None
            if context is not None:
                frames = self.frames() if context in self.segments else context.frames()
                stack = [frame.location() for frame in frames[:MAX_ERROR_STACK]]
            output = Output(self.number, kind, text, self._debugger.frame_number, stack)
            # A stand-in may speak in this thread's name, and needs no shelter.
            with nullcontext() if own_threads.is_own(get_ident()) else self.shelter:
                self._debugger.listener.output(output)

    def frame_returned(self, frame: Frame, successor: Frame | None) -> None:
        """`successor` awaits the frame, or called it within the same segment."""
        if successor is None:
            below = (segment.heir() for segment in reversed(self.segments[:-1]))
            successor = next(filter(None, below), None)
        self._move_step(frame, lambda step: step.after_return(successor))

    def frame_suspended(self, frame: Frame) -> None:
        self._move_step(frame, lambda step: replace(step, thread=None))

    def frame_resumed(self, frame: Frame) -> None:
        self._move_step(frame, lambda step: replace(step, thread=self.number))

    def _check_in_if_due(self, hit: Reason | None, ended_step: Step | None) -> None:
        if hit is None and ended_step is None and not self.is_summoned:
            return
        with self.shelter:
            with self._debugger.lock:
                # What we saw without the lock may be out of date.
                reason = hit and self._debugger.breakpoints.still_stops(hit)
                reason = self._debugger.unless_travelling(reason)
                if reason is None and ended_step is not None and ended_step is self._machine.step:
                    reason = ended_step.reason
                self.is_summoned = False
                self._machine.check_in(self.number, reason)
            self._rest()

    def _move_step(self, frame: Frame, move: Callable[[Step], Step | None]) -> None:
        step = self._machine.step
        if step is None:
            return
        if step.frame != frame:
            self.segments[-1].trap()  # It may be the call that the step was waiting out.
            return
        with self.shelter, self._debugger.lock:
            if step is self._machine.step:
                if (moved := move(step)) and moved.frame:
                    moved.frame.follow()
                with self._debugger.surveying():  # It may look for a thread that joins this one.
                    self._machine.move_step(moved, self.number)

    def _ends_here(self, step: Step, sites: tuple[Site, ...]) -> bool:
        top = self.top()
        assert top is not None
        if step.ends_at(top, sites):
            return True
        if step.kind is not StepKind.TO_LINE:
            top.follow()  # Run this call untrapped, at full speed, and look again when it leaves.
        return False

    def _rest(self, wait: Wait | None = None) -> None:
        """Do the debugger's jobs and sleep, until the frames can be reclaimed."""
        jobs = self._debugger.jobs
        idle_at = time.monotonic() + IDLE_SECONDS
        sent: list[BaseException] = []
        while True:
            self._parker.forget_post()  # We are about to see its cause, and need not look twice.
            with self._debugger.lock:
                # Read before `reclaim` reads the clock, so that no deadline passes unseen.
                remaining = wait and wait.deadline and wait.deadline - time.monotonic()
                job = jobs.take(self.number)
                if job is None and self._wants_to_run() and self._machine.reclaim(self.number):
                    break
                # Past the deadline only the debugger holds us, and it posts when it lets go.
                nap = remaining if remaining and remaining > 0 else None
                if job is None and (idle := self.idle_job()):
                    if time.monotonic() >= idle_at and self._machine.holds(self.number):
                        job, idle_at = jobs.begin_capture(idle), time.monotonic() + IDLE_SECONDS
                    nap = min(nap or IDLE_SECONDS, IDLE_SECONDS)
            if job is not None:
                jobs.run(job)
                continue
            try:
                self._parker.sleep(nap)
            except BaseException as error:  # From another thread. The frames are not ours yet.
                sent[:] = [error]
                self.wake()
        if sent:
            raise sent.pop()
