"""The timeline of a seeded run or a replay: what clients ask of it. A `Pilot` does the moving."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import cast

from scriptdbg.core.actions import Announcement, Notice
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Busy, ScriptFailed
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
from scriptdbg.core.reasons import STEP, Reason
from scriptdbg.core.stderr import say
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.timeline import Count, Counted, Moment, TapeFile, TapeInput, TapeState, Timeline
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.travel import journeys
from scriptdbg.languages.gdscript.travel.locating import Expression
from scriptdbg.languages.gdscript.travel.pilot import Pilot
from scriptdbg.languages.gdscript.travel.routes import Route
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.seeded.checkpoints import Checkpoints, fingerprint
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import NEVER
from scriptdbg_vm.tapes import files


class SeededTimeline(Timeline):
    def __init__(self, debugger: Debugger, program: SeededProgram) -> None:
        self.program = program
        self._debugger = debugger
        self._scheduler = program.scheduler
        self._engine = engine_of(program.machine)
        self._pilot = Pilot(debugger, program, self.tell, self.warn)
        self._warnings: tuple[str, ...] = ()
        self._last_sought: tuple[str, Route] | None = None
        self._seen: tuple[object, bytes] = None, b""
        """A stop and its fingerprint, which spares its next evaluation the making of one."""
        debugger.timeline, debugger.machine.is_scheduled = self, True

    @property
    def checkpoints(self) -> Checkpoints:
        assert self.program.checkpoints is not None  # No client comes before it has compiled.
        return self.program.checkpoints

    # The tape

    def story(self) -> Sequence[Announcement]:
        return (self.state(),)

    def state(self) -> TapeState:
        take, source = self.program.take, self.program.source
        inexact = (*(source.inexact if source else ()), *filter(None, [take.altered]))
        return TapeState(
            "tape" if source else "seeded",
            self._engine.frame,
            source.end.frames if source else take.extent()[0],
            self.checkpoints.indexed,
            take.seed,
            self._pilot.leg is not None,
            inexact,
            self._warnings,
        )

    def input(self) -> TapeInput:
        take = self.program.take
        return TapeInput([*take.action_names], take.input.runs())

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
        self._debugger.announce(self.state())

    # What happens more than once

    def moment(self) -> Moment:
        return Moment(self.program.machine.era, self._scheduler.point)

    def count(self, counted: Counted, *, is_after: bool = False, always: bool = False) -> Count:
        adds = always or self._pilot.leg is None
        return self._pilot.tallies.count(counted, self.moment(), is_after=is_after, adds=adds)

    # Script that a client runs

    def looking(self, expression: str) -> AbstractContextManager[object]:
        may_act = "(" in expression or "=" in expression
        return self.changing("an evaluation changed the program") if may_act else nullcontext()

    @contextmanager
    def changing(self, how: str) -> Iterator[None]:
        program = self.program
        if self._pilot.leg is not None:
            raise Busy("the run is on its way to another moment")
        if program.take.altered:
            yield
            return
        stop = self._debugger.machine.stop, self.moment()
        before = self._seen[1] if self._seen[0] == stop else self._first_fingerprint()
        try:
            yield
        finally:
            after = fingerprint(program.machine)
            with self._debugger.lock:
                self._seen = stop if self._debugger.machine.focus else None, after
                # Or else a client has begun to go back, which undoes it.
                if after != before and self._scheduler.ending is None:
                    self._alter(how)

    def _first_fingerprint(self) -> bytes:
        machine = self.program.machine
        for native in machine.classes.values():
            if native.singleton:  # Naming one makes it, which is no change.
                machine.singleton(native)
        return fingerprint(machine)

    def _alter(self, how: str) -> None:
        self.program.alter(f"{how} in frame {self._engine.frame}")
        self._pilot.tallies.forget_after(self._scheduler.point)
        text = f"{how}, so exact replay ends here; going back undoes the change"
        self._debugger.announce(Notice(text))
        self.tell()

    # Journeys

    def step_back(self, number: int, kind: StepKind) -> None:
        thread, runner = self._debugger.thread(number), self._scheduler.runners.get(number)
        if runner is None or not self._debugger.machine.is_readable(number):
            raise BadRequest(f"thread {number} is not at rest in a script")
        contexts = [each.vm for each in cast(Sequence[ScriptContext], thread.segments)]
        is_at_start = cast(ProgramHooks, contexts[-1].hooks).is_at_safepoint
        frames = [frame for each in contexts for frame in each.frames]
        now = runner.at if is_at_start else NEVER
        point = min(journeys.previous_statement(runner, frames, kind, now), self.program.altered_at)
        self._pilot.begin(journeys.to_point(self.checkpoints, point, STEP))

    def reverse_continue(self) -> None:
        self._pilot.begin(journeys.to_last_stop(self.checkpoints, self._pilot.now()))

    def seek(self, frames: int) -> None:
        program, pilot = self.program, self._pilot
        if program.source is not None and frames > program.source.end.frames:
            raise BadRequest(f"the tape ends at frame {program.source.end.frames}")
        checkpoint = self.checkpoints.before_frame(frames)
        can_go_on = not (pilot.leg or pilot.is_at_the_end or self._scheduler.is_stuck)
        can_go_on &= program.altered_at == NEVER or program.source is None
        is_ahead = can_go_on and (checkpoint.frames or 0) <= self._engine.frame < frames
        pilot.begin(journeys.to_frame(None if is_ahead else checkpoint, frames))

    def find_place(self, context: Context, frame: Frame | None, text: str, leash: Leash) -> object:
        text, last = text.strip(), self._last_sought
        if not text:
            if last is None:
                raise BadRequest("name a variable, such as hp, enemy.hp or items[2]")
            return last
        assert isinstance(context, ScriptContext)
        try:
            with self.looking(text):
                return text, Expression(context, cast(ScriptFrame, frame), text, leash).route()
        except (BadRequest, ScriptFailed):
            # The last search has ended in the writer's frame, which may have other names.
            focus = self._debugger.machine.focus
            if last and last[0] == text and focus and focus.reason.name == "write":
                return last
            raise

    def go_to_write(self, place: object) -> None:
        sought = cast(tuple[str, Route], place)
        probes, focus = self._debugger.feature(Probes), self._debugger.machine.focused()
        self._pilot.begin(
            journeys.to_last_write(
                self.checkpoints, self._scheduler, probes, sought[1], self._pilot.now(), focus
            )
        )
        self._last_sought = sought

    def stops_for(self, reason: Reason) -> Reason | None:
        return self._pilot.stops_for(reason)

    def end_journey(self) -> None:
        self._pilot.cut_short()
        self._pilot.hurry()
