"""Takes a seeded run along a journey, as the scheduler's audience.

A client begins a journey, under the debugger's lock. From then on the thread that has the turn
moves it along, under the same lock: it begins the next leg, or else lands and stops.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import cast

from scriptdbg.analysis.locks import LockGraph
from scriptdbg.core import control
from scriptdbg.core.actions import Notice
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Busy
from scriptdbg.core.reasons import PAUSE, Reason, Severity
from scriptdbg.core.state import MAIN
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.travel.journeys import Journey, Leg, Phase, Position
from scriptdbg.languages.gdscript.travel.tallies import Tallies
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import RefCounted
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import NEVER, NOWHERE, Audience

END_OF_TAPE = Reason("end", "the end of the tape")
END_OF_RUN = Reason("end", "the run is over")
STUCK = Reason("pause", "no thread can go on")
_PROGRESS_SECONDS = 0.25
_SETTLING_SECONDS, _POLL_SECONDS = 5.0, 0.001


class Pilot(Audience):
    def __init__(
        self,
        debugger: Debugger,
        program: SeededProgram,
        tell: Callable[[], None],
        warn: Callable[[str], None],
    ) -> None:
        """`tell` gives clients the state of the tape."""
        self.leg: Leg | None = None
        self.tallies = Tallies()
        self.is_at_the_end = False
        """Whatever runs from here on is teardown."""
        self.debugger, self._program, self._scheduler = debugger, program, program.scheduler
        self._engine = engine_of(program.machine)
        self._tell, self._warn = tell, warn
        self._journey: Journey | None = None
        self._is_rewinding = False
        """The leg's checkpoint has yet to be put back, so where the threads are means nothing."""
        self._last_stop = Position(NOWHERE)
        self._undone_from = NEVER
        self._told_at = 0.0
        program.scheduler.audience = self

    def now(self) -> Position:
        """Where to go back from. What a client has changed is not in the past that there is."""
        if self._scheduler.point > self._program.altered_at:
            return Position(self._program.altered_at + 1)
        return max(Position(self._scheduler.point), self._last_stop)

    # For clients, with the lock.

    def begin(self, journey: Journey) -> None:
        debugger, altered_at = self.debugger, self._program.altered_at
        running = self._scheduler.current.context
        if debugger.machine.focus is not None and running is not None and running.in_host:
            raise Busy("the running thread is waiting for input or output")
        leg = next(journey)
        try:
            self._set_off(leg)
        except BadRequest:
            journey.close()
            raise
        self._drop_journey()
        self._journey = journey
        if altered_at != NEVER and leg.checkpoint is not None and self._undone_from == NEVER:
            self._undone_from = altered_at
            debugger.announce(Notice("going back has undone the change"))
        debugger.machine.begin_journey()
        control.start(debugger, stop_on_entry=False)
        self.hurry()
        self._tell()

    def cut_short(self) -> None:
        if self._is_rewinding:
            self._drop_journey()
            self.leg = Leg(None, 0, 0, PAUSE)
        elif self.leg is not None:
            self._land()
            self.debugger.machine.stop_at(MAIN, PAUSE)

    def hurry(self) -> None:
        """The thread that has the turn may be keeping pace with the clock, and no longer should."""
        if (running := self._scheduler.current.context) is not None:
            running.hooks.wake()

    # On the thread that has the turn.

    def stops_for(self, reason: Reason) -> Reason | None:
        leg, position = self.leg, Position(self._scheduler.point, Phase.of(reason))
        if self._is_rewinding:
            return None
        self._last_stop = position
        if leg is None:
            return reason
        if reason.severity is Severity.FATAL:  # The program would end.
            self._end_leg(self._scheduler.current.number, reason)
        elif leg.on_stop and leg.on_stop(position):
            if leg.returns_to is None:
                self._land()
                return reason
            self._end_leg(leg.returns_to, leg.reason)
        return None

    def is_watching(self) -> bool:
        return self.debugger.machine.attached and self.leg is None

    def arrived(self, context: Context, *, at_statement: bool) -> None:
        thread = _thread_of(context)
        if self._end_leg(thread.number):
            if at_statement:  # At its safepoint, or a step from here would end where it began.
                thread.has_landed = True
            else:
                thread.answer_summons()

    def frame_ended(self, frames: int) -> None:
        debugger = self.debugger
        debugger.frame_number = frames
        self._program.keeps_checkpoints = debugger.machine.attached and not debugger.checks.races
        if (leg := self.leg) is None:
            return
        if frames >= leg.frames:
            self.arrived(self._program.machine.main, at_statement=False)
        elif time.monotonic() >= self._told_at + _PROGRESS_SECONDS:
            self._told_at = time.monotonic()
            with debugger.lock:
                self._tell()

    def stuck(self) -> bool:
        self._end_leg(MAIN, STUCK)
        return True

    def ending(self, context: Context) -> None:
        program, thread = self._program, _thread_of(context)
        if program.is_halted:
            return
        if self.leg is None:
            self._report_hangs()
            thread.answer_summons()
        with self.debugger.lock:
            if self._is_rewinding:
                return
            self.is_at_the_end = True
            self._last_stop = here = Position(self._scheduler.point, Phase.LATER)
            if (leg := self.leg) is not None:
                if not here.next_point < leg.point < NEVER:  # Or else it leads into the teardown.
                    self._end_leg(thread.number, END_OF_TAPE if program.source else END_OF_RUN)
            elif program.source is not None:
                self._tell()
                self.debugger.machine.stop_at(thread.number, END_OF_TAPE)
        thread.answer_summons()

    def restored(self, copies: Sequence[object]) -> None:
        debugger, machine = self.debugger, self._program.machine
        for each in copies:
            if isinstance(each, RefCounted) and each.serial in machine.objects.sought:
                machine.objects.remember(each)
        with debugger.lock:
            self._is_rewinding = self._scheduler.ending is not None  # It is to go back again.
            self._scheduler.aim(NEVER if self.leg is None else self.leg.point)
            self._last_stop, self.is_at_the_end = Position(NOWHERE), False
            if self._undone_from != NEVER:
                self.tallies.forget_after(self._undone_from)
                self._undone_from = NEVER
            debugger.frame_number = self._engine.frame
            main = _thread_of(machine.main)
            main.has_landed = False
            main.summon()  # The checkpoint has cleared its trap, by which it may have to poll.
            for feature in debugger.features.values():
                feature.rewound(copies)

    def left_tape(self, text: str) -> None:
        self._warn(text)

    def _report_hangs(self) -> None:
        """A cut is about to unwind them. A thread tells of its wait only after passing the turn."""
        scheduler, graph = self._scheduler, self.debugger.feature(LockGraph)
        deadline = time.monotonic() + _SETTLING_SECONDS
        for number, runner in scheduler.runners.items():
            is_waiting = runner.wait and runner is not scheduler.current
            while is_waiting and scheduler.ending is None and time.monotonic() < deadline:
                if (actor := graph.actors.get(number)) is None or actor.waiting is not None:
                    break
                time.sleep(_POLL_SECONDS)
        graph.catch_up()

    def _set_off(self, leg: Leg) -> None:
        program = self._program
        if leg.checkpoint is None:
            self._scheduler.aim(leg.point)
        elif program.rewind(leg.checkpoint):
            self._is_rewinding = True
        else:
            raise BadRequest("the program has ended")
        self.leg, self.debugger.timeline.wants_stops = leg, leg.on_stop is not None
        program.keeps_checkpoints = not self.debugger.checks.races
        # Only a seek in a live run is meant to go further than the run has been.
        program.take.is_silent = program.source is not None or leg.frames == NEVER

    def _end_leg(self, number: int, short_of_it: Reason | None = None) -> bool:
        """Say whether the journey ends here. The calling thread must then check in."""
        machine = self.debugger.machine
        with self.debugger.lock:
            leg = self.leg
            if leg is None or self._is_rewinding:
                return False
            if short_of_it is None and not self._has_reached(leg):
                return False  # A client has sent it elsewhere, since this thread looked.
            if leg.reason is None:
                assert self._journey is not None
                self._set_off(next(self._journey))
                return False
            self._land()
            if leg.returns_to in machine.threads:
                machine.stop_at(leg.returns_to, leg.reason)
            else:
                machine.stop_at(number, short_of_it or leg.reason)
            return True

    def _has_reached(self, leg: Leg) -> bool:
        return self._scheduler.point >= leg.point or self._engine.frame >= leg.frames

    def _land(self) -> None:
        debugger = self.debugger
        self._drop_journey()
        self.leg, debugger.timeline.wants_stops = None, True
        self._scheduler.aim(NEVER)
        self._program.take.is_silent = False
        point, phase = self.now()
        self.tallies.wind_to(point, is_after=phase >= Phase.ACCESSED)
        debugger.frame_number = self._engine.frame
        debugger.machine.end_journey()
        for feature in debugger.features.values():
            feature.landed()
        debugger.timeline.on_landing()
        self._tell()

    def _drop_journey(self) -> None:
        if self._journey is not None:
            self._journey.close()
            self._journey = None


def _thread_of(context: Context) -> DebugThread:
    return cast(ProgramHooks, context.hooks).thread
