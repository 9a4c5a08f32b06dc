"""The timeline of a seeded run or a replay. It is the scheduler's audience too.

Clients begin a journey, under the debugger's lock. From then on the thread that has the turn moves
it along, under the same lock: it begins the next leg, or else lands and stops.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from scriptdbg.analysis.findings import say
from scriptdbg.core import control
from scriptdbg.core.actions import Announcement, Notice
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Busy
from scriptdbg.core.reasons import PAUSE, STEP, Reason
from scriptdbg.core.state import MAIN
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.timeline import TapeFile, TapeInput, TapeState, Timeline
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg.languages.gdscript.travel import journeys
from scriptdbg.languages.gdscript.travel.journeys import Journey, Leg
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.checkpoints import Checkpoints, fingerprint
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import NEVER, Audience
from scriptdbg_vm.tapes import files

END = Reason("end", "the end of the tape")
_PROGRESS_SECONDS = 0.25


class SeededTimeline(Timeline, Audience):
    def __init__(self, debugger: Debugger, program: SeededProgram) -> None:
        self.program = program
        self._debugger = debugger
        self._scheduler = program.scheduler
        self._engine = engine_of(program.machine)
        self._journey: Journey = iter(())
        self._leg: Leg | None = None
        self._is_rewinding = False
        """The leg's checkpoint has yet to be put back, so where the threads are means nothing."""
        self._warnings: tuple[str, ...] = ()
        self._told_at = 0.0
        program.scheduler.audience = self
        debugger.timeline, debugger.machine.is_scheduled = self, True

    @property
    def checkpoints(self) -> Checkpoints:
        assert self.program.checkpoints is not None  # No client comes before it has compiled.
        return self.program.checkpoints

    # What clients ask

    def story(self) -> Sequence[Announcement]:
        return (self.state(),)

    def state(self) -> TapeState:
        take, source = self.program.take, self.program.source
        inexact = (*(source.inexact if source else ()), *filter(None, [take.altered]))
        return TapeState(
            "tape" if source else "seeded",
            self._engine.frame,
            source.end.frames if source else take.extent()[0],
            self.checkpoints.before(NEVER).frames or 0,
            take.seed,
            self._leg is not None,
            inexact,
            self._warnings,
        )

    def input(self) -> TapeInput:
        names = [name for name, _ in self._engine.actions.bindings()]
        return TapeInput(names, self.program.take.input.runs())

    def dump(self) -> TapeFile:
        tape = self.program.source or self.program.tape()
        return TapeFile(files.encode(tape), tape.end.frames, tape.inexact)

    def warn(self, text: str) -> None:
        """Of a difference from the tape. Any thread may, without the lock."""
        with self._debugger.lock:
            self._warnings += (text,)
            if is_heard := self._debugger.machine.attached:
                self.tell()
        if not is_heard:
            say(text)

    def tell(self) -> None:
        self._told_at = time.monotonic()
        self._debugger.announce(self.state())

    @contextmanager
    def changing(self, how: str) -> Iterator[None]:
        program = self.program
        if self._leg is not None:
            raise Busy("the run is on its way to another moment")
        before = None if program.take.altered else fingerprint(program.machine)
        try:
            yield
        finally:
            if before is not None and fingerprint(program.machine) != before:
                with self._debugger.lock:
                    program.alter(f"{how} in frame {self._engine.frame}")
                    text = f"{how}, so exact replay ends here; going back undoes the change"
                    self._debugger.announce(Notice(text))
                    self.tell()

    def now(self) -> int:
        """The point to go back from. What a client has changed is not in the past that there is."""
        return min(self._scheduler.point, self.program.altered_at + 1)

    def step_back(self, number: int, kind: StepKind) -> None:
        thread, runner = self._debugger.thread(number), self._scheduler.runners.get(number)
        if runner is None or not self._debugger.machine.is_readable(number):
            raise BadRequest(f"thread {number} is not at rest in a script")
        contexts = [each.vm for each in cast(Sequence[ScriptContext], thread.segments)]
        is_at_start = cast(ProgramHooks, contexts[-1].hooks).is_at_safepoint
        frames = [frame for each in contexts for frame in each.frames]
        now = runner.at if is_at_start else NEVER
        point = min(journeys.previous_statement(runner, frames, kind, now), self.program.altered_at)
        self.begin(iter([journeys.leg_to(self.checkpoints, point, STEP)]))

    def reverse_continue(self) -> None:
        self.begin(journeys.to_last_stop(self.checkpoints, self.now()))

    def seek(self, frames: int) -> None:
        source = self.program.source
        if source is not None and frames > source.end.frames:
            raise BadRequest(f"the tape ends at frame {source.end.frames}")
        checkpoint = self.checkpoints.before_frame(frames)
        is_ahead = (checkpoint.frames or 0) <= self._engine.frame < frames and self._leg is None
        is_ahead &= self.program.altered_at == NEVER or source is None
        reason = Reason("seek", f"frame {frames}")
        self.begin(iter([Leg(None if is_ahead else checkpoint, frames=frames, reason=reason)]))

    def begin(self, journey: Journey) -> None:
        debugger = self._debugger
        if (running := self._scheduler.current.context) is not None and running.in_host:
            raise Busy("the running thread is waiting for input or output")
        was_altered = self.program.altered_at != NEVER
        leg = next(journey)
        self._set_off(leg)
        self._journey = journey
        if was_altered and leg.checkpoint is not None:
            debugger.announce(Notice("going back has undone the change"))
        debugger.machine.begin_journey()
        control.start(debugger, stop_on_entry=False)
        self.tell()

    def stops_for(self, reason: Reason) -> Reason | None:
        leg = self._leg
        if self._is_rewinding or not (leg and leg.on_stop and leg.on_stop(self._scheduler.point)):
            return None
        self._land()
        return reason

    def end_journey(self) -> None:
        if self._leg is not None:
            self._journey, self._leg = iter(()), Leg(None, 0, 0, PAUSE)
            if not self._is_rewinding:
                self._scheduler.aim(0)

    def _set_off(self, leg: Leg) -> None:
        if leg.checkpoint is None:
            self._scheduler.aim(leg.point)
        elif self.program.rewind(leg.checkpoint):
            self._is_rewinding = True
        else:
            raise BadRequest("the program has ended")
        self._leg, self.wants_stops = leg, leg.on_stop is not None
        self.program.keeps_checkpoints = not self._debugger.checks.races
        self.program.take.is_silent = self.program.source is not None

    def _end_leg(self, short_of_it: Reason | None = None) -> Reason | None:
        """Give the reason to stop, if the journey ends here."""
        with self._debugger.lock:
            leg = self._leg
            if leg is None or self._is_rewinding:
                return None
            if leg.reason is None:
                self._set_off(next(self._journey))
                return None
            self._land()
            return short_of_it or leg.reason

    def _land(self) -> None:
        self._leg, self._journey, self.wants_stops = None, iter(()), True
        self._scheduler.aim(NEVER)
        self.program.take.is_silent = False
        self._debugger.frame_number = self._engine.frame
        self._debugger.machine.end_journey()
        for feature in self._debugger.features.values():
            feature.landed()
        self.on_landing()
        self.tell()

    # What the scheduler says

    def is_watching(self) -> bool:
        return self._debugger.machine.attached and self._leg is None

    def arrived(self, context: Context, *, at_statement: bool) -> None:
        if reason := self._end_leg():
            hooks = cast(ProgramHooks, context.hooks)
            if at_statement:  # At its safepoint, or a step from here would end where it began.
                hooks.thread.owed_stop, context.trap = reason, True
            else:
                hooks.thread.stop_for(reason)

    def frame_ended(self, frames: int) -> None:
        debugger = self._debugger
        debugger.frame_number = frames
        self.program.keeps_checkpoints = debugger.machine.attached and not debugger.checks.races
        if (leg := self._leg) is None:
            return
        if frames >= leg.frames:
            self.arrived(self.program.machine.main, at_statement=False)
        elif time.monotonic() >= self._told_at + _PROGRESS_SECONDS:
            with debugger.lock:
                self.tell()

    def stuck(self) -> bool:
        with self._debugger.lock:
            if reason := self._end_leg(Reason("pause", "no thread can go on")):
                self._debugger.machine.stop_at(MAIN, reason)
        return True

    def ending(self, context: Context) -> None:
        if self.program.is_halted:
            return
        if self._leg is not None:
            reason = self._end_leg(END if self.program.source else Reason("end", "the run is over"))
        else:
            reason = END if self.program.source else None
        if reason is not None:
            with self._debugger.lock:
                self.tell()
            cast(ProgramHooks, context.hooks).thread.stop_for(reason)

    def restored(self, copies: Sequence[object]) -> None:
        with self._debugger.lock:
            self._is_rewinding = self._scheduler.ending is not None  # It is to go back again.
            self._scheduler.aim(NEVER if self._leg is None else self._leg.point)
            self._debugger.frame_number = self._engine.frame
            for feature in self._debugger.features.values():
                feature.rewound(copies)

    def left_tape(self, text: str) -> None:
        self.warn(text)
