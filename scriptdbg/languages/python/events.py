"""What a thread does at each of Python's events, whichever tracer reports them."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from traceback import walk_tb
from types import FrameType, TracebackType
from typing import cast

from scriptdbg.analysis.trace.tracks import CALL, RESUME, SUSPEND
from scriptdbg.core.actions import Notice
from scriptdbg.core.collector import COLLECTOR
from scriptdbg.core.language import Site
from scriptdbg.core.parking import Parker
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python import files, raises, statements
from scriptdbg.languages.python.following import Follower
from scriptdbg.languages.python.plan import Plan, Watch
from scriptdbg.languages.python.shelter import hide_our_frames, is_from_handler
from scriptdbg.languages.python.stack import PythonContext, Visit
from scriptdbg.languages.python.threads import BOOTSTRAP, PythonThread, Roster

_HEADROOM = 100
"""Calls that the debugger may need. Nearer than this to the recursion limit, events pass."""
_THREADING = threading.Thread.start.__code__.co_filename

Action = Callable[[DebugThread, PythonContext, FrameType], object]


class Events:
    def __init__(self, roster: Roster) -> None:
        self.follower = Follower(roster.debugger)
        self.last_error: tuple[int, int] | None = None
        """The id of the exception that ended the program, and the exit code that it makes."""
        self._roster = roster
        self._debugger = roster.debugger
        self._machine = roster.debugger.machine
        self._faults: set[str] = set()

    def born(self) -> None:
        """A thread begins."""
        self._available()

    def started(self, plan: Plan, frame: FrameType) -> None:
        """A call begins. This may change the plan."""
        code = frame.f_code
        file = files.seen(code)
        if file is None or not file.is_known or (file.is_own and code.co_name == "<module>"):
            if member := self._available():
                with member.shelter:
                    if not (file := files.of(code)).is_known or file.is_own:
                        is_module = code.co_name == "<module>"
                        self._roster.language.add_file(file, is_about_to_run=is_module)
        elif code is BOOTSTRAP:
            self.born()
        elif (watch := plan.watch(code)) and watch.entry and (member := self._available()):
            member.entering = id(frame)
        if traced := plan.traced(code):
            traced.note(CALL, frame)

    def line(self, plan: Plan, frame: FrameType, offset: int, line: int) -> bool:
        """Python is about to run a line. Says whether the plan wants this place again."""
        code = frame.f_code
        file, watch = files.of(code), plan.watch(code)
        needs, is_general = plan.needs, plan.wants_all_lines(file)
        is_traced = False
        if watch and watch.traced:
            is_traced = watch.traced.line(frame, offset, line)  # First, so a stop's own is there.
            if not (is_general or watch.may_stop):
                plan.only_traced[id(code)] = watch.traced
        if not is_general and not (watch and watch.may_stop_at(line)):
            return is_traced
        plan.note_passable(code)
        may_end_step = plan.is_steppable(file) or frame in needs.followed
        is_statement = (may_end_step or watch is not None) and offset in statements.starts(code)
        if not is_statement and not needs.is_summoning:
            return False
        if (member := self._available()) is not None:
            sites = _sites(member, frame, watch, line) if is_statement and watch else []
            stop = self._machine.stop
            self._arrive(member, frame, sites, may_end_step and is_statement)
            # A gate has no leash, so only conditions that have just ended well may have one.
            if sites and watch and stop == self._machine.stop and plan.lacks_gate(watch, line):
                with member.shelter:
                    plan.try_gate(watch, line, frame)
        if watch is None or is_general or watch.wants_calls or line in watch.lines:
            return True
        return offset == min(statements.starts(code))

    def returned(self, plan: Plan, frame: FrameType, value: object) -> None:
        if traced := plan.traced(frame.f_code):
            traced.returned(frame, value)
        if frame in plan.needs.followed:
            self._attend(Visit(frame), self.follower.left)

    def yielded(self, plan: Plan, frame: FrameType) -> None:
        if traced := plan.traced(frame.f_code):
            traced.note(SUSPEND, frame)
        if frame in plan.needs.followed:
            self._attend(Visit(frame), self.follower.yielded)

    def resumed(self, plan: Plan, frame: FrameType) -> None:
        if traced := plan.traced(frame.f_code):
            traced.note(RESUME, frame)
        if frame in plan.needs.followed:
            self._attend(Visit(frame), self.follower.resumed)

    def raised(
        self, plan: Plan, frame: FrameType, error: BaseException, traceback: TracebackType | None
    ) -> None:
        """An exception begins in this frame, or reaches it."""
        if raises.stops_as_raised(plan, frame, error, traceback):
            self.stop(raises.visit_for(frame, error, traceback), lambda: raises.reason_for(error))

    def unwound(
        self, plan: Plan, frame: FrameType, error: BaseException, traceback: TracebackType | None
    ) -> None:
        """An exception leaves this frame. This may change the plan."""
        if traced := plan.traced(frame.f_code):
            traced.unwound(frame, error)
        severity = None
        if raises.is_root(frame):
            is_program = raises.is_program(frame)
            if is_program:
                self.last_error = id(error), raises.exit_code_for(error)
            elif member := self._available():
                member.uncaught = id(error)
            wanted = plan.needs.settings.break_on_error
            if wanted and raises.stops_as_uncaught(frame, error, traceback):
                severity = Severity.FATAL if is_program else Severity.ERROR
        if severity is not None or raises.stops_as_escaping(plan, frame, error):
            visit = raises.visit_for(frame, error, traceback)
            self.stop(visit, lambda: raises.reason_for(error, severity))
        elif frame not in plan.needs.followed:
            return
        self._attend(Visit(frame), self.follower.left)

    def ended_thread(self, error: BaseException, traceback: TracebackType) -> None:
        """An exception has left a thread's `run`, which the tracer may have missed."""
        if (member := self._available()) and member.uncaught != id(error):
            self.stop_post_mortem(error, traceback, Severity.ERROR)

    def stop_post_mortem(
        self, error: BaseException, traceback: TracebackType, severity: Severity
    ) -> None:
        """For an uncaught exception whose frames have all ended."""
        frame = traceback.tb_frame
        if self._debugger.settings.break_on_error and raises.stops_as_uncaught(
            frame, error, traceback
        ):
            visit = raises.visit_for(frame, error, traceback)
            self.stop(visit, lambda: raises.reason_for(error, severity))

    def stop(self, visit: Visit, reason: Callable[[], Reason]) -> None:
        """`reason` is asked for under shelter, since describing an exception runs its code."""
        self._attend(visit, lambda thread, context, frame: thread.stop_for(reason()))

    def visit(self, member: PythonThread, visit: Visit, action: Action) -> None:
        """Do the debugger's work on the calling thread, whose stack meanwhile ends at the visit."""
        context = cast(PythonContext, member.thread.segments[-1])
        with member.shelter:
            context.visit = visit
            try:
                self._roster.streams.flush(member.thread)
                action(member.thread, context, visit.frame)
            finally:
                context.visit = None
        COLLECTOR.end_stop(self._machine.is_holding)

    def contain(self, error: BaseException) -> bool:
        """Whether an exception that left a hook is a fault of ours, which the program must not
        see. If not, it is the program's, and must be raised on with a bare `raise`."""
        is_plain = isinstance(error, Exception) and type(error).__module__ == "builtins"
        if not is_plain or _was_sent(error) or is_from_handler(error):
            hide_our_frames(error)
            return False
        text = f"a fault in the debugger, which let the program go on: {error!r}"
        if text not in self._faults and (member := self._available()):
            self._faults.add(text)
            with member.shelter, self._debugger.lock:
                self._debugger.announce(Notice(text))
        return True

    def _arrive(
        self, member: PythonThread, frame: FrameType, sites: list[Site], may_end_step: bool
    ) -> None:
        thread, step = member.thread, self._machine.step
        is_stepping = may_end_step and step is not None and step.thread == thread.number
        if sites or (is_stepping and self._may_end_step_in(frame)):
            self._attend(Visit(frame, True), lambda *_: thread.safepoint(*sites))
        elif thread.is_summoned and self._may_park_in(thread, frame, may_end_step):
            self._attend(Visit(frame), lambda *_: thread.answer_summons())

    def _may_end_step_in(self, frame: FrameType) -> bool:
        step = self._machine.step
        return step is not None and (
            step.kind is StepKind.INTO or getattr(step.frame, "frame", None) is frame
        )

    def _may_park_in(self, thread: DebugThread, frame: FrameType, is_statement: bool) -> bool:
        # Starting, joining and listing threads need its locks, and it soon returns or blocks.
        if frame.f_code.co_filename == _THREADING:
            return False
        state = self._machine.threads.get(thread.number)
        # A lockstep ticket is good for a statement of the program's, with the calls in it.
        return is_statement or not (state and state.ticket and thread.segments[-1].heir())

    def _available(self) -> PythonThread | None:
        depth = max(sys.getrecursionlimit() - _HEADROOM, 0)
        try:
            sys._getframe(depth)
        except ValueError:
            pass
        else:
            return None
        return self._roster.available()

    def _attend(self, visit: Visit, action: Action) -> None:
        member = self._available()
        context = member and member.thread.segments[-1]
        if member and isinstance(context, PythonContext) and not context.is_ours(visit.frame):
            self.visit(member, visit, action)


def _sites(member: PythonThread, frame: FrameType, watch: Watch, line: int) -> list[Site]:
    sites: list[Site] = []
    if watch.entry and member.entering == id(frame):
        member.entering = 0
        sites.append(watch.entry)
    if line in watch.lines:
        sites.append(watch.lines[line])
    return sites


def _was_sent(error: BaseException) -> bool:
    """By another thread, as a watchdog does."""
    codes = (frame.f_code for frame, _ in walk_tb(error.__traceback__))
    return isinstance(error, TimeoutError) or Parker.sleep.__code__ in codes
