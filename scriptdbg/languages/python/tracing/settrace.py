"""Events from `sys.settrace`, on Python 3.11.

A thread's trace function hears of each call, and gives a function of their own to the few frames
that the plan wants more of. A thread that has another tool's trace function is left alone.
"""

from __future__ import annotations

import dis
import operator
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType, TracebackType
from typing import Any

from scriptdbg.analysis.trace.tracks import CALL
from scriptdbg.core import own_threads
from scriptdbg.core.handles import drop_survivors
from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.languages.python import files, raises, snapshots
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.frame_locals import prevent_write_back
from scriptdbg.languages.python.gates import Gate
from scriptdbg.languages.python.plan import Plan
from scriptdbg.languages.python.shelter import is_from_handler
from scriptdbg.languages.python.tracing.all_threads import calm_interpreter, replace_trace
from scriptdbg.languages.python.tracing.handling import Handling, TraceFunction, instruction
from scriptdbg.languages.python.tracing.last_resort import LastResort
from scriptdbg.languages.python.tracing.tracer import Tracer

_YIELD, _RESUME = dis.opmap["YIELD_VALUE"], dis.opmap["RESUME"]

_IDLE: TraceFunction = getattr
"""`getattr(frame, "call", None)` is a trace function that wants nothing, and it is all C."""
_SHUT = operator.not_
"""A gate that lets no frame through."""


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
        self._of_threads: TraceFunction | None = None
        self._walks_due = 0
        self._has_begun = False
        self._last_resort = LastResort(events, self.trace_this_thread)
        # Bound once, since they are known by identity.
        self._of_busy_threads, self._of_newborns = self._on_call, self._on_first_call
        self._of_frames = self._on_frame_event

    def apply(self, plan: Plan) -> None:
        before, self.plan = self.plan.needs, plan
        self._last_resort.switch(plan.needs.is_attached)
        self._walks_due = 2  # The second is for a frame that a hook was equipping just then.
        # A stop has equipped every frame, and most steps end in another before the next tick.
        was_stopped = before.is_summoning and not before.summoned
        self._renew(may_walk=not (was_stopped and (plan.needs.followed or plan.needs.steps_in)))

    def tick(self) -> None:
        self._renew(may_walk=True)

    def _renew(self, may_walk: bool) -> None:
        needs = self.plan.needs
        wanted: TraceFunction | None = None
        if needs.is_attached:
            self._has_begun = self._has_begun or _has_program_begun()
            wanted = _IDLE if needs.is_idle and self._has_begun else self._of_busy_threads
        self._of_threads = wanted
        if threading.gettrace() in (None, self._of_newborns):
            threading.settrace(wanted and self._of_newborns)
        others = {None, id(_IDLE), id(self._of_busy_threads)} - {wanted and id(wanted)}
        # A walk is rare, because a call that ends during one has its variables freed by us.
        if replace_trace(others, wanted) or (self._walks_due and may_walk):
            self._walks_due = max(self._walks_due - 1, 0)
            frames = snapshots.running_frames()
            self._equip_all(frames)
            if dying := drop_survivors(frames):  # Their finalizers may need the program's locks.
                own_threads.start(dying.clear)
        calm_interpreter()

    def trace_this_thread(self) -> None:
        if sys.gettrace() is None and (wanted := self._of_threads):
            sys.settrace(wanted)
            for frame in snapshots.outwards(sys._getframe()):
                self._equip(frame)

    @uninterrupted_entry
    def _on_first_call(self, frame: FrameType, event: str, argument: Any) -> None:
        """`threading` gives this to each thread that it starts, just before `run`."""
        sys.settrace(self._of_threads)
        self._of_frames(frame, "birth", None)

    @uninterrupted_entry
    def _on_call(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        try:
            code = frame.f_code
            if code.co_filename in self.plan.dull_files:
                return None
            if self.plan.passed and self.plan.passes_by(code):
                return None
            # No call from here on, so no other thread can change the plan before we return.
            key, plan = id(code), self.plan
            if key in plan.plain_calls:
                if not plan.plain_calls[key]:
                    return None
                frame.f_trace_lines = True  # A generator may have been suspended without.
                return self._of_frames
            if key in plan.traced_calls:
                frame.f_trace = self._of_frames  # First, so that a later plan has the last word.
                plan.traced_calls[key].note(CALL, frame)
                return None
            self._look_at_call(frame)
        except RecursionError:
            pass
        except BaseException as error:
            if not self._contain(frame, error):
                raise
        return None

    @uninterrupted_entry
    def _on_frame_event(self, frame: FrameType, event: str, argument: Any) -> None:
        try:
            plan = self.plan
            is_plain = frame.f_trace is self._of_frames
            if is_plain and event == "line":
                key, gates = id(frame.f_code), plan.gates
                gate = gates[key].get(frame.f_lineno) if key in gates else None
                if gate and (gate is _SHUT or _is_turned_away(gate, frame)):
                    return
                if key in plan.only_traced:
                    plan.only_traced[key].line(frame, frame.f_lasti, frame.f_lineno)
                elif not (plan.passed and plan.passes_by(frame.f_code)):
                    self._look_at_line(plan, frame)
                elif plan is self.plan:  # The next plan's walk gives the frame its lines back.
                    frame.f_trace_lines = False
            elif is_plain and event == "return":
                if not (plan.needs.followed or plan.needs.observed):
                    return
                self._look_at_return(plan, frame, argument)
            else:
                self._report(plan, frame, event, argument)
            prevent_write_back(frame)
        except RecursionError:
            pass
        except BaseException as error:
            if not self._contain(frame, error):
                raise

    def _report(self, plan: Plan, frame: FrameType, event: str, argument: Any) -> None:
        handling = frame.f_trace if isinstance(frame.f_trace, Handling) else None
        if event == "opcode" and handling:
            handling.note_instruction(frame)
        elif event == "line":
            if handling and handling.is_over(frame):
                self._end_handling(frame)
            self._look_at_line(plan, frame)
        elif event == "exception":
            _, error, traceback = argument
            Handling(self._of_frames, error, traceback).take(frame)
            self._events.raised(plan, frame, error, traceback)
        elif event == "return":
            self._end_handling(frame)
            if handling and handling.is_unwinding:
                self._events.unwound(plan, frame, handling.error, handling.traceback)
            else:
                self._look_at_return(plan, frame, argument)
        elif event == "birth":
            self._events.born()
            self._look_at_call(frame)

    def _look_at_call(self, frame: FrameType) -> None:
        if instruction(frame) == (_RESUME, 0):
            self._events.started(self.plan, frame)
        else:
            self._events.resumed(self.plan, frame)
        self._equip(frame)
        plan, code = self.plan, frame.f_code
        file, watch = files.of(code), plan.watch(code)
        # The program's first frame needs a look, and it may be in either of these.
        if not file.is_known or code.co_name == "<module>" or code.co_filename == "<frozen runpy>":
            return
        if plan.wants_all_lines(file) or _hears_errors(plan, file):
            return
        if not plan.may_watch(file):
            plan.dull_files.add(code.co_filename)
        elif not (watch and (watch.entry or watch.wants_calls)):
            plan.plain_calls[id(code)] = watch is not None
        else:
            plan.note_traced_call(code)

    def _look_at_return(self, plan: Plan, frame: FrameType, value: object) -> None:
        if frame.f_code.co_code[frame.f_lasti] == _YIELD:
            self._events.yielded(plan, frame)
        else:
            self._events.returned(plan, frame, value)

    def _look_at_line(self, plan: Plan, frame: FrameType) -> None:
        line, code = frame.f_lineno, frame.f_code
        self._events.line(plan, frame, frame.f_lasti, line)
        watch = plan.watch(code)
        if watch and not (watch.may_want(line) or plan.wants_all_lines(files.of(code))):
            plan.gates.setdefault(id(code), {})[line] = _SHUT
        elif not watch and not plan.wants_all_lines(files.of(code)):  # The walk is yet to come.
            self._equip(frame)

    def _equip_all(self, frames: list[FrameType]) -> None:
        """In a crowd, most frames want lines for the same few reasons, and have them already."""
        codes = {id(frame.f_code): frame.f_code for frame in frames}
        with_lines = {key for key, code in codes.items() if _wants_lines(self.plan, code)}
        trace = self._of_frames
        for frame in frames:
            if not (
                frame.f_trace is trace and frame.f_trace_lines and id(frame.f_code) in with_lines
            ):
                self._equip(frame)

    def _equip(self, frame: FrameType) -> None:
        plan = None
        while plan is not self.plan:
            plan, file = self.plan, files.of(frame.f_code)
            wants_lines = _wants_lines(plan, frame.f_code)
            is_root = plan.needs.is_attached and not file.is_hidden and raises.is_root(frame)
            is_wanted = wants_lines or is_root or _hears_errors(plan, file)
            present = frame.f_trace
            if is_wanted and (present is None or present is self._of_frames):
                frame.f_trace, frame.f_trace_lines = self._of_frames, wants_lines
            elif not is_wanted and (present is self._of_frames or isinstance(present, Handling)):
                frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = None, True, False

    def _end_handling(self, frame: FrameType) -> None:
        if isinstance(frame.f_trace, Handling):
            frame.f_trace, frame.f_trace_opcodes = self._of_frames, False
            self._equip(frame)

    def _contain(self, frame: FrameType, error: BaseException) -> bool:
        if self._events.contain(error):
            return True
        traceback = TracebackType(error.__traceback__, frame, frame.f_lasti, frame.f_lineno)

        def revive() -> None:
            Handling(self._of_frames, error, traceback).take(frame)
            self.trace_this_thread()

        frame.f_trace = _Revival(revive)  # type: ignore[assignment]
        return False


def _has_program_begun() -> bool:
    main = snapshots.top_frame(threading.main_thread().ident or 0)
    return any(map(raises.is_program, snapshots.outwards(main)))


def _wants_lines(plan: Plan, code: CodeType) -> bool:
    return plan.wants_all_lines(files.of(code)) or plan.watch(code) is not None


def _hears_errors(plan: Plan, file: files.File) -> bool:
    return plan.wants_raises and plan.is_steppable(file)


def _is_turned_away(gate: Gate, frame: FrameType) -> bool:
    try:
        return not gate(frame)
    except Exception as error:  # The core must explain the failure.
        if is_from_handler(error):
            raise
        return False
