"""Events from `sys.settrace`, on Python 3.11.

A thread's trace function hears of each call, and gives a function of their own to the few frames
that the plan wants more of. A thread that has another tool's trace function is left alone.
"""

from __future__ import annotations

import dis
import sys
import threading
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

from scriptdbg.languages.python import files, raises, snapshots
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.frame_locals import prevent_write_back
from scriptdbg.languages.python.plan import Plan
from scriptdbg.languages.python.shelter import is_from_handler
from scriptdbg.languages.python.tracing.all_threads import replace_trace
from scriptdbg.languages.python.tracing.tracer import Tracer

TraceFunction = Callable[[FrameType, str, Any], Any]

_RETURN, _YIELD = dis.opmap["RETURN_VALUE"], dis.opmap["YIELD_VALUE"]
_RERAISE, _RAISE = dis.opmap["RERAISE"], dis.opmap["RAISE_VARARGS"]
_RESUME = dis.opmap["RESUME"]

_IDLE: TraceFunction = getattr
"""`getattr(frame, "call", None)` is a trace function that wants nothing, and it is all C."""


class _Handling:
    """The trace function of a frame that an exception has reached.

    Python does not say whether a frame returns or unwinds, nor report an exception that is raised
    again, as after a `finally`. So this follows the instructions until the handling is over.
    """

    def __init__(
        self, tracer: SettraceTracer, error: BaseException, traceback: TracebackType
    ) -> None:
        self.error, self.traceback = error, traceback
        self.is_unwinding = True
        self._tracer = tracer

    def __call__(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "opcode":
            self._tracer.on_frame_event(frame, event, argument)
            return
        opcode, operand = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        self.is_unwinding = opcode not in (_RETURN, _YIELD)
        is_reraise = (opcode == _RERAISE and operand != 1) or (opcode == _RAISE and operand == 0)
        if is_reraise and (error := sys.exception()) and error.__traceback__:
            self.error, self.traceback = error, error.__traceback__


class _Revival:
    """When a trace function raises, Python drops the thread's and then the frame's. As the
    frame's, this puts both back."""

    def __init__(self, revive: Callable[[], object]) -> None:
        self._revive = revive

    def __del__(self) -> None:
        self._revive()


class SettraceTracer(Tracer):
    def __init__(self, events: Events) -> None:
        super().__init__(events)
        self._on_call = self._make_on_call(self.plan)
        self._of_threads: TraceFunction | None = None
        self._earlier: list[TraceFunction] = []
        self._of_frames, self._of_newborns = self.on_frame_event, self._on_first_call
        self._awaits_program = False

    def apply(self, plan: Plan) -> None:
        self.plan = plan
        self.tick()

    def tick(self) -> None:
        plan, needs = self.plan, self.plan.needs
        stacks = snapshots.stacks()
        main = stacks.get(threading.main_thread().ident or 0)
        has_begun = bool(main) and main is not None and raises.is_program(main[-1])
        is_idle = has_begun and not (
            needs.has_breakpoints or needs.followed or plan.wants_any_line or plan.wants_raises
        )
        wanted = None if not needs.is_attached else _IDLE if is_idle else self._on_call
        self._of_threads = wanted
        if threading.gettrace() in (None, self._of_newborns):
            threading.settrace(wanted and self._of_newborns)
        replace_trace({None, id(_IDLE), id(self._on_call)} - {wanted and id(wanted)}, wanted)
        for stack in stacks.values():
            for frame in stack:
                self._equip(frame)

    def trace_this_thread(self) -> None:
        if sys.gettrace() is None and (wanted := self._of_threads):
            sys.settrace(wanted)
            for frame in snapshots.outwards(sys._getframe()):
                self._equip(frame)

    def on_frame_event(self, frame: FrameType, event: str, argument: Any) -> None:
        try:
            plan = self.plan
            if event == "line":
                self._on_line(plan, frame)
            elif event == "exception":
                _, error, traceback = argument
                frame.f_trace, frame.f_trace_opcodes = _Handling(self, error, traceback), True
                self._events.raised(plan, frame, error, traceback)
            elif event == "return":
                self._on_exit(plan, frame)
            prevent_write_back(frame)
        except BaseException as error:
            if not self._contain(frame, error):
                raise

    def _make_on_call(self, plan: Plan) -> TraceFunction:
        def on_call(frame: FrameType, event: str, argument: Any) -> None:
            try:
                if frame.f_code.co_filename not in self.plan.dull_files:
                    self._on_any_call(frame)
            except BaseException as error:
                if not self._contain(frame, error):
                    raise

        return on_call

    def _on_first_call(self, frame: FrameType, event: str, argument: Any) -> None:
        """`threading` gives this to each thread that it starts, just before `run`."""
        sys.settrace(self._of_threads)
        try:
            self._events.born()
            self._on_any_call(frame)
        except BaseException as error:
            if not self._contain(frame, error):
                raise

    def _on_any_call(self, frame: FrameType) -> None:
        plan, code = self.plan, frame.f_code
        opcode, operand = code.co_code[frame.f_lasti : frame.f_lasti + 2]
        if opcode == _RESUME and operand == 0:
            self._events.started(plan, frame)
        else:
            self._events.resumed(plan, frame)
        self._equip(frame)
        file, plan = files.of(code), self.plan
        is_wanted = (
            plan.may_watch(file) or plan.wants_all_lines(file) or self._hears_errors(plan, file)
        )
        # The program's first frame needs a look, and it may be in either of these.
        may_be_root = code.co_name == "<module>" or code.co_filename == "<frozen runpy>"
        if file.is_known and not is_wanted and not may_be_root:
            plan.dull_files.add(code.co_filename)

    def _equip(self, frame: FrameType) -> None:
        plan = None
        while plan is not self.plan:
            plan, file = self.plan, files.of(frame.f_code)
            wants_lines = plan.wants_all_lines(file) or plan.watch(frame.f_code) is not None
            wants_errors = plan.needs.is_attached and not file.is_hidden and raises.is_root(frame)
            is_wanted = wants_lines or wants_errors or self._hears_errors(plan, file)
            present = frame.f_trace
            if present is None or present is self._of_frames:
                frame.f_trace = self._of_frames if is_wanted else None
                if is_wanted or present:
                    frame.f_trace_lines = wants_lines or not is_wanted
            elif isinstance(present, _Handling) and not is_wanted:
                frame.f_trace, frame.f_trace_opcodes, frame.f_trace_lines = None, False, True

    def _hears_errors(self, plan: Plan, file: files.File) -> bool:
        return plan.wants_raises and plan.is_steppable(file)

    def _on_line(self, plan: Plan, frame: FrameType) -> None:
        line = frame.f_lineno
        if isinstance(frame.f_trace, _Handling) and sys.exception() is None:
            self._end_handling(frame)
        gate = plan.gates.get(id(frame.f_code), {}).get(line)
        try:
            if gate is not None and not gate(frame):
                return
        except Exception as error:  # The core will explain it.
            if is_from_handler(error):
                raise
        self._events.line(plan, frame, frame.f_lasti, line)

    def _on_exit(self, plan: Plan, frame: FrameType) -> None:
        handling = frame.f_trace
        if isinstance(handling, _Handling):
            self._end_handling(frame)
            if handling.is_unwinding:
                self._events.unwound(plan, frame, handling.error, handling.traceback)
                return
        if frame.f_code.co_code[frame.f_lasti] == _YIELD:
            self._events.yielded(plan, frame)
        else:
            self._events.returned(plan, frame)

    def _end_handling(self, frame: FrameType) -> None:
        frame.f_trace, frame.f_trace_opcodes = self._of_frames, False
        self._equip(frame)

    def _contain(self, frame: FrameType, error: BaseException) -> bool:
        if self._events.contain(error):
            return True
        traceback = TracebackType(error.__traceback__, frame, frame.f_lasti, frame.f_lineno)

        def revive() -> None:
            frame.f_trace = _Handling(self, error, traceback)
            frame.f_trace_opcodes = True
            self.trace_this_thread()

        frame.f_trace = _Revival(revive)  # type: ignore[assignment]
        return False
