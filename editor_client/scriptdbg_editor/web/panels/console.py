"""What the program prints and says, with what the user typed and its answers."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, NamedTuple

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.messages import Channels, Folds, Said
from scriptdbg_editor.web.panel import Json, Tab, Tally, View, command, toggle
from scriptdbg_editor.web.printed import find_place, find_syntax_error, plain
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.console import ConsoleFilter, ConsoleMessages, WatchConsole
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.measuring import DebugEventBatch
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

LINES_KEPT = 20_000

_PACE_SECONDS = 0.1
_FLOOD_PACE_SECONDS = 0.25
_FLOOD_LINES = 50
"""More than this between two paints is too fast to read, so painting them often is a waste."""
_LINES_A_PACE = 300
"""A flood gets this many, once it has used up a console's worth. Each costs a step some time."""
_LONGEST_ROW = 1000
_STACK_SHOWN = 20
_LAST_WORDS = 10
_ERRORS = ("stderr", "warning", "error")
_DIALOGUE = ("input", "command", "result", "child", "failure")


_Place = tuple[str, int, str | None]
"""A path, a line, and in a graph a node."""


class Line(NamedTuple):
    thread: int | None
    kind: str
    text: str
    place: _Place | None = None
    said: Said | None = None


class Console(Tab):
    NAME = "console"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._lines: list[Line] = []
        self._shown: list[Line] = []
        self._forgotten = 0
        self._written = 0
        self._folds = Folds()
        self._channels = Channels()
        self._has_errors = False
        """In this run."""
        self._allowance = LINES_KEPT
        self._filter = ""
        self._thread: int | None = None
        self._errors_only = False
        self._is_new = trio.Event()
        self._unpainted = 0

    def view(self) -> View:
        fields = {
            "filter": self._filter,
            "thread": self._thread,
            "errors": self._errors_only,
            "channels": self._channels.to_json(),
            "forgotten": self._forgotten,
        }
        return View(fields, range(len(self._shown)), self._row)

    def tally(self) -> Tally:
        return Tally(len(self._lines), "bad" if self._has_errors else "")

    def _row(self, index: int) -> Json:
        thread, kind, text, place, said = self._shown[index]
        start, end = 0, len(text) if place else 0
        if kind in (*_ERRORS, "failure") and (found := find_place(text)):
            start, end = found.span()
            place = place or _place_of(found)
        pieces = [safe(each) for each in (text[:start], text[start:end], text[end:])]
        row = {"key": index, "thread": thread, "kind": kind, "pieces": pieces, "place": place}
        return row | {"said": said and said.to_json()}

    def echo(self, typed: str, *, is_command: bool) -> None:
        self._write(None, "command" if is_command else "input", typed)
        self._folds.close(self._written)  # So that all that it causes shows below it.

    def answer(self, kind: Literal["result", "child", "failure"], text: str) -> None:
        self._write(None, kind, text)

    def remark(self, text: str) -> None:
        self._write(None, "notice", text)

    def complain(self, text: str) -> None:
        self._write(None, "error", text)
        self._point_out_syntax_error(text)

    async def run(self) -> None:
        while True:
            await self._is_new.wait()
            self._is_new = trio.Event()
            is_flood, self._unpainted = self._unpainted > _FLOOD_LINES, 0
            self.bench.changed(self)
            await trio.sleep(_FLOOD_PACE_SECONDS if is_flood else _PACE_SECONDS)

    async def greet(self, session: Session) -> None:
        if self._lines:
            self.remark(f"— {session.model.name}, pid {session.model.pid} —")
        self._allowance = LINES_KEPT
        self._has_errors, self._folds = False, Folds()
        await session.ask(requests.AllowOutput(entries=self._allowance))
        with suppress(RequestError):  # An older target has no console.
            await session.ask(WatchConsole(filter=ConsoleFilter(), history=True))

    async def follow(self, session: Session) -> None:
        while True:
            await self.bench.changes.until(lambda: self._allowance < LINES_KEPT)
            await trio.sleep(_PACE_SECONDS)
            await self.bench.give_way()
            self._allowance = min(max(self._allowance, 0) + _LINES_A_PACE, LINES_KEPT)
            await session.ask(requests.AllowOutput(entries=self._allowance))

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.Notice):
            self.remark(event.text)
        elif isinstance(event, ConsoleMessages):
            self._hear_messages(event)
        elif isinstance(event, DebugEventBatch):
            self._hear_values(event)
        elif isinstance(event, events.Output) and self.bench.session:
            self._hear_output(event, self.bench.session)

    def _hear_messages(self, batch: ConsoleMessages) -> None:
        self._tell_of_drops(batch.dropped, "messages")
        for each in batch.messages:
            if said := self._folds.take(each, self._written):
                self._channels.notice(each.channel)
                self._write(each.thread or None, "message", each.text, said=said)
        self._is_new.set()

    def _hear_values(self, batch: DebugEventBatch) -> None:
        self._tell_of_drops(batch.dropped, "logged values")
        for each in batch.entries:
            text = f"{each.name} = {each.value:.10g} {each.unit}".rstrip()
            self._write(each.thread or None, "event", f"{text}  (frame {each.frame})")

    def _tell_of_drops(self, count: int, what: str) -> None:
        if count:
            self.remark(f"{count:,} {what} came too fast, and were dropped")

    def _hear_output(self, event: events.Output, session: Session) -> None:
        self._allowance -= len(event.entries)
        self._tell_of_drops(event.dropped, "lines")
        for entry in event.entries:
            thread = session.model.number(entry.tid)
            self._write(thread, entry.kind, entry.text)
            for frame in (entry.stack or ())[:_STACK_SHOWN]:
                text = f"    at {frame.function} ({self.bench.files.place(frame)})"
                self._write(thread, entry.kind, text, (frame.path, frame.line, frame.anchor))

    def part(self) -> None:
        """Python compiles a program only once it has started, and tells of errors as it ends."""
        backwards = reversed(self._lines[-_LAST_WORDS:])
        last = [line.text for line in takewhile(lambda line: line.kind in _ERRORS, backwards)]
        self._point_out_syntax_error("\n".join(reversed(last)))

    @command
    async def filter(self, text: str, thread: int | None, errors: bool) -> None:
        self._filter, self._thread, self._errors_only = text, thread, errors
        self._sift()

    @command
    async def show_channel(self, channel: str | None) -> None:
        """Only that one and those below it, or all."""
        self._channels.only = channel
        self._sift()

    @command
    async def mute(self, channel: str, on: bool) -> None:
        toggle(self._channels.muted, channel, on)
        self._sift()

    @command
    async def set_verbosity(self, most: int) -> None:
        self._channels.verbosity = most
        self._sift()

    @command
    async def clear(self) -> None:
        self._lines, self._shown, self._forgotten, self._has_errors = [], [], 0, False
        self._folds.close(self._written)
        self._channels.forget()

    def _point_out_syntax_error(self, text: str) -> None:
        if fault := find_syntax_error(text):
            self.bench.source.point_out(fault)

    def _write(
        self,
        thread: int | None,
        kind: str,
        text: str,
        place: _Place | None = None,
        said: Said | None = None,
    ) -> None:
        self._has_errors |= kind == "error"
        for raw in text.split("\n"):
            part = raw if kind in _DIALOGUE else plain(raw)
            self._unpainted += 1
            for start in range(0, len(part) or 1, _LONGEST_ROW):
                line = Line(thread, kind, part[start : start + _LONGEST_ROW], place, said)
                self._lines.append(line)
                self._written += 1
                if self._is_shown(line):
                    self._shown.append(line)
        if len(self._lines) > LINES_KEPT + LINES_KEPT // 4:  # In bulk, which makes it cheap.
            self._forgotten += len(self._lines) - LINES_KEPT
            del self._lines[:-LINES_KEPT]
            self._sift()
        self._is_new.set()

    def _sift(self) -> None:
        self._shown = list(filter(self._is_shown, self._lines))

    def _is_shown(self, line: Line) -> bool:
        """What the user typed, and what came of it, passes any filter."""
        if line.kind in _DIALOGUE:
            return True
        if self._errors_only and line.kind not in _ERRORS:
            return False
        if self._thread is not None and line.thread != self._thread:
            return False
        if not self._channels.passes(line.said):
            return False
        return not self._filter or self._filter.casefold() in line.text.casefold()


def _place_of(found: re.Match[str]) -> _Place:
    parts = found.groupdict()
    return found["path"], int(parts.get("line", 1)), parts.get("anchor")
