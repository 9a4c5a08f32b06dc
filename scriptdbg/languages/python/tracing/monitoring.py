"""Events from `sys.monitoring`, on Python 3.12 and later.

Each function is looked at once, when it is next called, and given the events that the plan wants of
it. A place that is not wanted turns itself off, and then costs nothing until the plan changes.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from scriptdbg.analysis.trace.tracks import CALL
from scriptdbg.core.gil import HAS_GIL
from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.languages.python import files, snapshots, statements
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.plan import Plan
from scriptdbg.languages.python.shelter import is_from_handler
from scriptdbg.languages.python.threads import BOOTSTRAP
from scriptdbg.languages.python.tracing.tracer import Tracer, Unavailable

_monitoring: Any = vars(sys)["monitoring"]
_DISABLE, _EVENTS = _monitoring.DISABLE, _monitoring.events
_TOOLS = (4, 3)
"""The others are set aside for other tools. debugpy misses breakpoints if it cannot have 0."""
_NAME = "scriptdbg"
HOT = 500
"""Unwanted events from one code object."""
_CALLS = _EVENTS.PY_START | _EVENTS.PY_RESUME | _EVENTS.PY_THROW
_LINES = _EVENTS.LINE | _EVENTS.JUMP
_EXITS = _EVENTS.PY_RETURN | _EVENTS.PY_YIELD

_get_frame = sys._getframe

Handler = Callable[[Plan, FrameType, int, Any], bool]
"""Takes the event's arguments, and says whether the plan wants this place again."""


class MonitoringTracer(Tracer):
    def __init__(self, events: Events) -> None:
        super().__init__(events)
        self._tool: int | None = None
        self._equipped: dict[int, CodeType] = {}
        self._heat: dict[int, int] = {}
        self._is_fresh = False
        self._callbacks = {
            _EVENTS.PY_START: self._callback(self._started),
            _EVENTS.PY_RESUME: self._callback(self._resumed),
            _EVENTS.PY_THROW: self._callback(self._thrown_into),
            _EVENTS.PY_RETURN: self._callback(self._returned),
            _EVENTS.PY_YIELD: self._callback(self._yielded),
            _EVENTS.RAISE: self._callback(self._raised),
            _EVENTS.PY_UNWIND: self._callback(self._unwound, may_pass=False),
            _EVENTS.LINE: self._on_line,
            _EVENTS.JUMP: self._callback(self._jumped),
        }

    def apply(self, plan: Plan) -> None:
        if plan.needs.is_attached and self._tool is None:
            self._take_tool()
        before, self.plan, tool = self.plan.needs, plan, self._tool
        if tool is None:
            return
        wanted = _EVENTS.PY_UNWIND if plan.needs.is_attached else 0
        wanted |= 0 if plan.needs.is_idle else _CALLS
        wanted |= _LINES if plan.wants_any_line else 0
        wanted |= _EVENTS.RAISE if plan.wants_raises else 0
        # A summoned thread must meet no gap between the old plan's line events and its own.
        _monitoring.set_events(tool, wanted | _LINES * bool(plan.needs.summoned))
        # While the breakpoints stay the same, code that has one is equipped as it is called.
        is_same = before.breakpoints_version == plan.needs.breakpoints_version
        is_same &= before.has_breakpoints and before.observed is plan.needs.observed
        self._renew(looks_at_threads=not is_same)
        if plan.needs.summoned:
            _monitoring.set_events(tool, wanted)
        self._is_fresh = True
        if not plan.needs.is_attached:
            self._tool = None
            for event in self._callbacks:
                _monitoring.register_callback(tool, event, None)
            _monitoring.free_tool_id(tool)

    def tick(self) -> None:
        """With no GIL, a thread may turn a place off for the old plan just after the new one has
        turned all of them on."""
        if self._is_fresh and self._tool is not None:
            self._is_fresh = False
            self._renew(looks_at_threads=True)

    def _take_tool(self) -> None:
        tool = next((each for each in _TOOLS if _monitoring.get_tool(each) is None), None)
        if tool is None:
            users = " and ".join(sorted({_monitoring.get_tool(each) for each in _TOOLS}))
            raise Unavailable(f"{users} took the sys.monitoring tool ids 3 and 4")
        _monitoring.use_tool_id(tool, _NAME)
        for event, callback in self._callbacks.items():
            _monitoring.register_callback(tool, event, callback)
        self._tool = tool

    def _renew(self, looks_at_threads: bool) -> None:
        needs = self.plan.needs
        codes = self._equipped | {id(BOOTSTRAP): BOOTSTRAP}
        codes.update((id(frame.f_code), frame.f_code) for frame in needs.followed)
        if (needs.has_breakpoints or needs.observed) and looks_at_threads:
            codes.update((id(code), code) for code in snapshots.running_code())
        for code in codes.values():
            self._equip(code)
        self._heat = {}
        if needs.is_attached:
            _monitoring.restart_events()
        if needs.summoned:  # Only now, when any call that they make is heard.
            for code in snapshots.running_code(needs.summoned):
                self._equip(code, is_summoned=True)

    def _equip(self, code: CodeType, is_summoned: bool = False) -> None:
        """Any thread may be here too, so it looks again in case another has come between."""
        key, done = id(code), None
        if is_summoned and not files.of(code).is_hidden:
            self.plan.summoned_code[key] = code
        while (tool := self._tool) is not None:
            # Read first, so that we never take away what was given for a later wish than ours.
            present, plan = _monitoring.get_local_events(tool, code), self.plan
            is_summoned = key in plan.summoned_code
            if done == (plan, is_summoned):
                return
            done = plan, is_summoned
            if (watch := plan.watch(code)) or is_summoned:
                self._equipped[key] = code
                wanted = _LINES | _EXITS * bool(watch and watch.wants_calls)
            else:
                self._equipped.pop(key, None)
                wanted = 0
            if code is BOOTSTRAP and plan.needs.is_attached:
                wanted |= _EVENTS.PY_START
            if present != wanted:  # With no GIL, even a change to nothing new stops every thread.
                _monitoring.set_local_events(tool, code, wanted)

    def _equip_for_call(self, code: CodeType) -> None:
        self._equip(code, get_ident() in self.plan.needs.summoned)
        self.plan.note_passable(code)

    def _callback(self, handler: Handler, may_pass: bool = True) -> Callable[..., object]:
        @uninterrupted_entry
        def callback(code: CodeType, place: int, argument: object = None) -> object:
            try:
                plan = self.plan
                if may_pass and plan.passed and plan.passes_by(code):
                    return None
                is_wanted = handler(plan, _get_frame(1), place, argument) or self._is_cold(code)
                # Turning a place off holds for every thread, so it must be the present plan's word.
                return None if is_wanted or plan is not self.plan else _DISABLE
            except RecursionError:
                return None
            except BaseException as error:
                if self._events.contain(error):
                    return None
                raise

        return callback

    @uninterrupted_entry
    def _on_line(self, code: CodeType, line: int) -> object:
        """As `_callback` makes them, but with the gate first and no call to spare."""
        try:
            plan = self.plan
            if plan.passed and plan.passes_by(code):
                return None
            frame = _get_frame(1)
            try:
                if id(code) in plan.gates and not plan.gates[id(code)][line](frame):
                    return None
            except Exception as error:  # There is no gate, or the core must explain the failure.
                if is_from_handler(error):
                    raise
            if id(code) in plan.only_traced:
                plan.only_traced[id(code)].line(frame, frame.f_lasti, line)
                return None
            is_wanted = self._events.line(plan, frame, frame.f_lasti, line) or self._is_cold(code)
            return None if is_wanted or plan is not self.plan else _DISABLE
        except RecursionError:
            return None
        except BaseException as error:
            if self._events.contain(error):
                return None
            raise

    def _is_cold(self, code: CodeType) -> bool:
        """With no GIL, turning a place off stops every thread, which is dearer than many events."""
        if HAS_GIL:
            return False
        heat = self._heat[id(code)] = self._heat.get(id(code), 0) + 1
        return heat < HOT

    def _jumped(self, plan: Plan, frame: FrameType, origin: int, target: int) -> bool:
        """A loop that is all on one line has no line event after its first."""
        line = statements.line_at(frame.f_code, target) if target <= origin else None
        if line is None or line != statements.line_at(frame.f_code, origin):
            return False
        return self._events.line(plan, frame, target, line)

    def _started(self, plan: Plan, frame: FrameType, *_: object) -> bool:
        code = frame.f_code
        if traced := plan.traced_calls.get(id(code)):
            traced.note(CALL, frame)
            return True
        self._events.started(plan, frame)
        self._equip_for_call(code)
        plan.note_traced_call(code)
        file, watch = files.of(code), plan.watch(code)
        if code is BOOTSTRAP or not file.is_known or plan.wants_all_lines(file):
            return True
        # From 3.13, a function that is all on one line has a line event only while this is live.
        return bool(watch and (watch.entry or watch.traced or code.co_firstlineno in watch.lines))

    def _resumed(self, plan: Plan, frame: FrameType, *_: object) -> bool:
        code = frame.f_code
        self._equip_for_call(code)
        self._events.resumed(plan, frame)
        if plan.needs.summoned and plan.wants_all_lines(files.of(code)):
            return True
        return bool((watch := plan.watch(code)) and watch.wants_calls)

    def _thrown_into(self, plan: Plan, frame: FrameType, *_: object) -> bool:
        self._resumed(plan, frame)
        return True

    def _returned(self, plan: Plan, frame: FrameType, _: int, value: object) -> bool:
        self._events.returned(plan, frame, value)
        return True

    def _yielded(self, plan: Plan, frame: FrameType, *_: object) -> bool:
        self._events.yielded(plan, frame)
        return True

    def _raised(self, plan: Plan, frame: FrameType, _: int, error: BaseException) -> bool:
        self._events.raised(plan, frame, error, error.__traceback__)
        return True

    def _unwound(self, plan: Plan, frame: FrameType, _: int, error: BaseException) -> bool:
        """It cannot be turned off, so most frames must be let go quickly."""
        caller = frame.f_back
        is_wanted = plan.needs.followed or plan.wants_raises or plan.needs.observed
        if caller is None or caller.f_code is BOOTSTRAP or is_wanted:
            self._events.unwound(plan, frame, error, error.__traceback__)
        return True
