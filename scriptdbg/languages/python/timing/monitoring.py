"""Calls from `sys.monitoring`, on Python 3.12 and later. A library's turn themselves off."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from scriptdbg.core.gil import HAS_GIL
from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.instruments.profiler.tree import Subject
from scriptdbg.languages.python.timing.brief import BATCH
from scriptdbg.languages.python.timing.hooks import CallHooks
from scriptdbg.languages.python.timing.timed import MAX_CODES, Special, Timed
from scriptdbg.languages.python.tracing.monitoring import HOT
from scriptdbg.languages.python.tracing.tracer import Unavailable

_monitoring: Any = vars(sys)["monitoring"]
_DISABLE, _EVENTS = _monitoring.DISABLE, _monitoring.events
_TOOLS = (5, 3)
"""Not the profilers' 2, which cProfile must find free, nor the tracer's 4."""
_NAME = "scriptdbg profiler"

_get_frame = sys._getframe

_Callback = Callable[..., object]


class MonitoringHooks(CallHooks):
    _tool: int | None = None

    def install(self) -> None:
        tool = next((each for each in _TOOLS if _monitoring.get_tool(each) is None), None)
        if tool is None:
            users = " and ".join(sorted({_monitoring.get_tool(each) for each in _TOOLS}))
            raise Unavailable(f"{users} took the sys.monitoring tool ids 3 and 5")
        _monitoring.use_tool_id(tool, _NAME)
        self._tool, self._heat = tool, dict[int, int]()
        self._callbacks = self._make_callbacks()
        for event, callback in self._callbacks.items():
            _monitoring.register_callback(tool, event, callback)
        _monitoring.set_events(tool, sum(self._callbacks))
        _monitoring.restart_events()  # The last tool to have this id may have turned places off.

    def remove(self) -> None:
        tool, self._tool = self._tool, None
        if tool is not None and _monitoring.get_tool(tool) == _NAME:
            _monitoring.set_events(tool, 0)
            for event in self._callbacks:
                _monitoring.register_callback(tool, event, None)
            _monitoring.free_tool_id(tool)

    def _make_callbacks(self) -> dict[int, _Callback]:
        """`start` and `end` spell out the recorder's usual case, to save a call in three."""
        local, clock = self._profiler.local, self._profiler.clock
        known, timed_as, contain = self._table.known, self._table.of, self._contain
        pass_over, review = self._pass_over, self._table.review

        @uninterrupted_entry
        def start(code: CodeType, offset: int) -> object:
            try:
                key = id(code)  # Outside the `try`, since a signal handler may raise after a call.
                try:
                    timed = known[key][0]
                except KeyError:
                    timed = timed_as(code)
                if type(timed) is not Subject:
                    if not isinstance(timed, Special):
                        return pass_over(code)
                    timed.entered(_get_frame(1))
                    return None
                recorder, now = local.recorder, clock()
                top = recorder.top
                caller = top[1]
                if recorder.takes_calls and timed in caller.callees:
                    caller.own += now - recorder.since
                    recorder.since = now
                    node = caller.callees[timed]
                    node.calls = calls = node.calls + 1
                    recorder.top = (timed, node, top)
                    if not calls % BATCH:
                        review(node, now)
                else:
                    recorder.enter(timed)
            except RecursionError:
                pass
            except BaseException as error:
                if not contain(error):
                    raise
            return None

        def ending(may_disable: bool) -> _Callback:
            @uninterrupted_entry
            def end(code: CodeType, offset: int, outcome: object) -> object:
                try:
                    key = id(code)
                    try:
                        timed = known[key][0]
                    except KeyError:
                        timed = timed_as(code)
                    if timed is None:
                        return pass_over(code) if may_disable else None
                    recorder, now = local.recorder, clock()
                    top, node, below = recorder.top
                    if top is timed and recorder.takes_calls:
                        node.own += now - recorder.since
                        recorder.since = now
                        recorder.top = below
                    elif isinstance(timed, Subject):
                        recorder.leave(timed)
                    else:
                        timed.left()
                except RecursionError:
                    pass
                except BaseException as error:
                    if not contain(error):
                        raise
                return None

            return end

        return {
            _EVENTS.PY_START: start,
            _EVENTS.PY_RETURN: ending(may_disable=True),
            _EVENTS.PY_UNWIND: ending(may_disable=False),
            _EVENTS.PY_RESUME: self._suspension(is_leaving=False, may_disable=True),
            _EVENTS.PY_THROW: self._suspension(is_leaving=False, may_disable=False),
            _EVENTS.PY_YIELD: self._suspension(is_leaving=True, may_disable=True),
        }

    def _suspension(self, *, is_leaving: bool, may_disable: bool) -> _Callback:
        timed_as = self._table.of

        @uninterrupted_entry
        def callback(code: CodeType, offset: int, value: object = None) -> object:
            try:
                timed: Timed = timed_as(code)
                if not isinstance(timed, Special):
                    return self._pass_over(code) if may_disable else None
                if is_leaving:
                    timed.yielded(_get_frame(1), value)
                else:
                    timed.entered(_get_frame(1))
            except RecursionError:
                pass
            except BaseException as error:
                if not self._contain(error):
                    raise
            return None

        return callback

    def _pass_over(self, code: CodeType) -> object:
        """With no GIL, turning a place off stops every thread, which is dearer than many events."""
        if not HAS_GIL:
            if len(self._heat) >= MAX_CODES:
                self._heat.clear()
            heat = self._heat[id(code)] = self._heat.get(id(code), 0) + 1
            if heat < HOT:
                return None
        return None if self._tool is None else _DISABLE  # The next hooks may want the place.
