"""What the program prints, by thread, and the expressions that the user types."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.errors import ClientError, ConnectionLost
from scriptdbg_editor.names import names_like, word_at_end
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json, Panel, View, command
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

LINES_KEPT = 20_000

_PACE_SECONDS = 0.1
_LINES_A_PACE = 300
"""A flood gets this many, once it has used up a console's worth. Each costs a step some time."""
_LONGEST_ROW = 1000
_HISTORY_KEPT = 100
_STACK_SHOWN = 20
_MOST_COMPLETIONS = 50
_ERRORS = ("stderr", "warning", "error")
_PLACES = re.compile(r'File "(?P<a>[^"]+)", line (?P<n>\d+)|(?P<b>[^\s()]+\.(gd|py)):(?P<m>\d+)')


class Line(NamedTuple):
    thread: int | None
    kind: str
    text: str
    place: tuple[str, int] | None = None


class Console(Panel):
    NAME = "console"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._lines: list[Line] = []
        self._shown: list[Line] = []
        self._forgotten = 0
        self._allowance = LINES_KEPT
        self._filter = ""
        self._thread: int | None = None
        self._errors_only = False
        self._history: list[str] = []
        self._evaluations: set[trio.CancelScope] = set()
        self._is_new = trio.Event()

    def view(self) -> View:
        stack, session = self.bench.stack, self.bench.session
        frame = stack.call and stack.call.frame
        where: str | None
        if stack.call:
            where = f"in {frame.function}, thread {stack.number}" if frame else "on the idle thread"
        else:
            where = "on main, between frames" if session and session.model.started else None
        fields = {
            "filter": self._filter,
            "thread": self._thread,
            "errors": self._errors_only,
            "forgotten": self._forgotten,
            "where": where,
            "history": self._history,
            "busy": bool(self._evaluations),
        }
        return View(fields, range(len(self._shown)), self._row)

    def _row(self, index: int) -> Json:
        thread, kind, text, place = self._shown[index]
        if place is None and kind in _ERRORS and (found := _PLACES.search(text)):
            place = found["a"] or found["b"], int(found["n"] or found["m"])
        return {"key": index, "thread": thread, "kind": kind, "text": safe(text), "place": place}

    def remark(self, text: str) -> None:
        self._write(None, "notice", text)

    def complain(self, text: str) -> None:
        self._write(None, "error", text)

    async def run(self) -> None:
        while True:
            await self._is_new.wait()
            self._is_new = trio.Event()
            self.bench.changed(self)
            await trio.sleep(_PACE_SECONDS)

    async def greet(self, session: Session) -> None:
        if self._lines:
            self.remark(f"— {session.model.name}, pid {session.model.pid} —")
        self._allowance = LINES_KEPT
        await session.ask(requests.AllowOutput(entries=self._allowance))

    async def follow(self, session: Session) -> None:
        while True:
            await self.bench.changes.until(lambda: self._allowance < LINES_KEPT)
            await trio.sleep(_PACE_SECONDS)
            self._allowance = min(max(self._allowance, 0) + _LINES_A_PACE, LINES_KEPT)
            await session.ask(requests.AllowOutput(entries=self._allowance))

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.Notice):
            self.remark(event.text)
        if not (isinstance(event, events.Output) and self.bench.session):
            return
        self._allowance -= len(event.entries)
        if event.dropped:
            self.remark(f"{event.dropped:,} lines came too fast, and were dropped")
        number = self.bench.session.model.number
        for entry in event.entries:
            thread = number(entry.tid)
            self._write(thread, entry.kind, entry.text)
            for frame in (entry.stack or ())[:_STACK_SHOWN]:
                text = f"    at {frame.function} ({self.bench.files.place(frame)})"
                self._write(thread, entry.kind, text, (frame.path, frame.line))

    @command
    async def evaluate(self, expression: str) -> None:
        self._history = [*(each for each in self._history if each != expression), expression]
        del self._history[:-_HISTORY_KEPT]
        self._write(None, "input", expression)
        with trio.CancelScope() as scope:
            self._evaluations.add(scope)
            try:
                self._write(None, "result", await self._value_of(expression))
            except ConnectionLost:
                self._write(None, "failure", "the program ended first")
            except ClientError as error:
                self._write(None, "failure", str(error))
            finally:
                self._evaluations.remove(scope)
                self.bench.stack.edits += 1
        if scope.cancelled_caught:
            self._write(None, "failure", "cancelled")

    @command
    async def cancel(self) -> None:
        for scope in self._evaluations:
            scope.cancel()

    @command
    async def complete(self, text: str) -> Json:
        """The names that the text may end in, and the text with as much as they have in common."""
        call, start = await self.bench.stack.require_call(), word_at_end(text)
        is_python = call.frame is not None and call.frame.language == "python"
        session = self.bench.require_session()
        names = await names_like(session, call.tid, call.level, start, is_python=is_python)
        common = os.path.commonprefix(names)  # noqa: RUF071 - these are no paths.
        return {
            "text": text.removesuffix(start) + (common or start),
            "names": [each.rpartition(".")[2] for each in sorted(names)[:_MOST_COMPLETIONS]],
        }

    @command
    async def filter(self, text: str, thread: int | None, errors: bool) -> None:
        self._filter, self._thread, self._errors_only = text, thread, errors
        self._shown = list(filter(self._is_shown, self._lines))

    @command
    async def clear(self) -> None:
        self._lines, self._shown, self._forgotten = [], [], 0

    async def _value_of(self, expression: str) -> str:
        session = self.bench.require_session()
        if session.model.stop is None:
            return (await session.ask(requests.EvaluateOnMain(expression=expression))).value
        call = await self.bench.stack.require_call()
        return (await session.ask(call.evaluation(expression, "repl"))).value

    def _write(
        self, thread: int | None, kind: str, text: str, place: tuple[str, int] | None = None
    ) -> None:
        for part in text.split("\n"):
            for start in range(0, len(part) or 1, _LONGEST_ROW):
                line = Line(thread, kind, part[start : start + _LONGEST_ROW], place)
                self._lines.append(line)
                if self._is_shown(line):
                    self._shown.append(line)
        if len(self._lines) > LINES_KEPT + LINES_KEPT // 4:  # In bulk, which makes it cheap.
            self._forgotten += len(self._lines) - LINES_KEPT
            del self._lines[:-LINES_KEPT]
            self._shown = list(filter(self._is_shown, self._lines))
        self._is_new.set()

    def _is_shown(self, line: Line) -> bool:
        """What the user typed, and what came of it, passes any filter."""
        if line.kind in ("input", "result", "failure"):
            return True
        if self._errors_only and line.kind not in _ERRORS:
            return False
        if self._thread is not None and line.thread != self._thread:
            return False
        return not self._filter or self._filter.casefold() in line.text.casefold()
