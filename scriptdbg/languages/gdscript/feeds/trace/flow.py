"""The trace's calls, lines and returns."""

from __future__ import annotations

from scriptdbg.analysis.trace.feed import NO_VALUE
from scriptdbg.analysis.trace.tracks import CALL, FAIL, LINE, RESUME, RETURN, SUSPEND
from scriptdbg.languages.gdscript.feeds.trace.scribe import Scribe
from scriptdbg.languages.gdscript.feeds.trace.writes import LocalWrites
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.probes.flow import FlowProbe
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame


class Flow(FlowProbe):
    is_slow = True

    def __init__(self, scribe: Scribe, local_writes: LocalWrites) -> None:
        self._scribe = scribe
        self._local_writes = local_writes

    def covers(self, code: Code) -> bool:
        """What sets a graph's first values has no statement, so it would return uncalled."""
        return code.entry_safepoint is not None and self._scribe.observes(code)

    def called(self, context: Context, frame: Frame) -> None:
        self._local_writes.forget(frame)
        self._scribe.note(context, CALL, frame, line=frame.code.first_line)

    def reached(self, context: Context, frame: Frame) -> None:
        self._local_writes.catch_up(context, frame)
        self._scribe.note(context, LINE, frame)

    def returning(self, context: Context, frame: Frame, value: object) -> None:
        self._local_writes.catch_up(context, frame)
        self._scribe.note(context, RETURN, frame, value=NO_VALUE if value is None else value)

    def suspending(self, context: Context, frame: Frame) -> None:
        self._scribe.note(context, SUSPEND, frame)

    def resumed(self, context: Context, frame: Frame) -> None:
        self._scribe.note(context, RESUME, frame)

    def failing(self, context: Context, frame: Frame) -> None:
        self._local_writes.forget(frame)
        self._scribe.note(context, FAIL, frame)
