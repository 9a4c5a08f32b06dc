"""The open file, with where the threads are in it and its breakpoints."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.features.names import as_path
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.census import Sighting
from scriptdbg_editor.web.document import Document
from scriptdbg_editor.web.documents import DOCUMENTS_KEPT
from scriptdbg_editor.web.panel import Json, Panel, Refusal, Reveal, View, command
from scriptdbg_editor.web.printed import Fault
from scriptdbg_protocol import requests
from scriptdbg_protocol.structs import StackFrame
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_CHECK_SECONDS = 1.0
_MOST_MARKERS = 4
_HOVER_CHILDREN = 12
_NAMES = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")


class Goal(NamedTuple):
    """A place in the open file that is to be brought into sight."""

    line: int
    anchor: str | None


class Source(Panel):
    NAME = "source"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._documents = bench.documents
        self.path: str | None = None
        self.goal: Goal | None = None
        self.document: Document | None = None
        self._problem: str | None = None
        self._settled: str | None = None
        """The path that the document, or the problem, is of."""
        self._is_changed = False
        self._reveal: Reveal | None = None
        self._session: Session | None = None
        self._sighted: list[tuple[Sighting, StackFrame]] = []
        self._marked: tuple[object, str] | None = None

    def view(self) -> View:
        document = self.document
        if document is None:
            name = self.path and self.bench.files.name(self.path)
            return View({"path": self.path, "name": name, "problem": self._problem})
        path, stack = document.path, self.bench.stack
        frame = stack.call and stack.call.frame
        current = frame.line if frame and frame.path == path else None
        gutter = self.bench.breakpoints.by_line(path)
        markers = defaultdict(list)
        for seen, place in self.threads_in(path):
            markers[place.line].append(seen)
        fault = stack.fault or self._documents.fault

        def row(index: int) -> Json:
            line = index + 1
            found: Json = {"key": line, "pieces": document.pieces(index)}
            if line in gutter:
                found["breakpoint"] = gutter[line]
            if line == current:
                found["current"] = "caller" if stack.index else "top"
            if fault and (fault.path, fault.line) == (path, line):
                found["fault"] = fault.headline()
            viewed = stack.number if line == current else None
            if here := [each for each in markers.get(line, ()) if each.row.number != viewed]:
                found |= thread_markers(here)
            return found

        fields = {
            "path": path,
            "name": self.bench.files.name(path),
            "changed": self._is_changed,
            "width": document.width,
            "instances": len(self.bench.scene.instances_of(path)),
        }
        reveal = self._reveal if path == self.path else None
        return View(fields, range(len(document.lines)), row, reveal)

    def show(self, path: str, line: int, anchor: str | None = None) -> None:
        if anchor is not None and (drawing := self._documents.drawing_of(path)):
            line = drawing.line_of(anchor) or line
        self.path, self.goal, self._reveal = path, Goal(line, anchor), Reveal(line - 1)

    def threads_in(self, path: str) -> list[tuple[Sighting, StackFrame]]:
        """Each with its innermost frame in the file."""
        threads = self.bench.census.threads
        if not self._marked or self._marked[0] is not threads or self._marked[1] != path:
            self._marked, self._sighted = (threads, path), []
            for seen in threads.values():
                if frame := next((each for each in seen.frames if each.path == path), None):
                    self._sighted.append((seen, frame))
        return self._sighted

    def point_out(self, fault: Fault) -> None:
        self._documents.note(fault)
        self.show(fault.path, fault.line)
        self.bench.changed()

    def close(self) -> None:
        self.path = self.document = self._problem = self._settled = None

    async def greet(self, session: Session) -> None:
        self._session = session
        self._documents.greet(session)
        if self.path and self.path.endswith(GRAPH_SUFFIX):  # A short run would end too soon.
            await self._documents.fetch(self.path)

    async def follow(self, session: Session) -> None:
        """Use the wait for the start, so that other graphs can be opened after the end too."""
        graphs = [each for each in self.bench.files.paths if each.endswith(GRAPH_SUFFIX)]
        for path in graphs[: DOCUMENTS_KEPT // 2]:
            if not session.model.started:
                await self._documents.fetch(path)

    def part(self) -> None:
        self._session, self._is_changed = None, False
        self._documents.part()

    async def run(self) -> None:
        await self.bench.whenever(lambda: (self.path, self._session), self._keep_open)

    @command
    async def open(self, path: str, line: int = 1, anchor: str | None = None) -> None:
        self.show(path, max(line, 1), anchor)

    @command
    async def find(self, text: str, after: int, backwards: bool = False) -> int | None:
        """Go to the next line that has the text, or with `:N` to that line."""
        await self.bench.changes.until(lambda: self._settled == self.path)
        if self.document is None:
            raise Refusal("no file is open")
        lines, wanted = self.document.lines, text.casefold()
        if re.fullmatch(r":\d{1,9}", text):
            found: int | None = min(max(int(text[1:]), 1), len(lines)) - 1
        else:
            direction = -1 if backwards else 1
            turn = ((after - 1 + direction * n) % len(lines) for n in range(1, len(lines) + 1))
            found = next((index for index in turn if wanted in lines[index].casefold()), None)
        if found is None:
            return None
        self.show(self.document.path, found + 1)
        return found + 1

    @command
    async def hover(self, line: int, column: int) -> Json | None:
        """The value of the name at a place, if the chosen frame is in this file and has it."""
        call, document = self.bench.stack.current_call(), self.document
        if not (call and call.frame and document and call.frame.path == document.path):
            return None
        if not 0 < line <= len(document.lines):
            return None
        if (expression := _name_at(document, line - 1, column)) is None:
            return None
        session = self.bench.require_session()
        with suppress(RequestError):
            value = await session.ask(call.evaluation(expression, "hover"))
            shown = {"name": expression, "type": value.type, "value": value.value}
            if not value.ref:
                return {**shown, "children": [], "more": 0}
            page = await session.ask(requests.GetChildren(ref=value.ref, count=_HOVER_CHILDREN))
            children = [[each.name, each.value] for each in page.children]
            return {**shown, "children": children, "more": page.total - len(children)}
        return None

    async def _keep_open(self) -> None:
        if (path := self.path) is None:
            return
        self._is_changed = False
        while True:
            try:
                document = await self._documents.load(path)
                self.document, self._problem = document, None
                self.path = self._settled = document.path
            except ClientError as error:
                self.document, self._problem, self._settled = None, str(error), path
                self.bench.changed()
                return
            self.bench.changed()
            async with trio.open_nursery() as tasks:
                tasks.start_soon(document.lex, partial(self.bench.changed, self))
                await self._watch_for_change(document)
                tasks.cancel_scope.cancel()

    async def _watch_for_change(self, document: Document) -> None:
        """Returns once there is another text to show. A loaded one stays, and is flagged."""
        while True:
            await self.bench.changes.until(lambda: self.bench.pages)
            await self.bench.give_way()
            with suppress(ClientError):
                if session := self._session:
                    request = requests.GetChangedSources(paths=(document.path,))
                    is_changed = bool((await session.ask(request)).paths)
                    if self._is_changed and not is_changed:  # It may have been loaded again.
                        self._documents.doubt(document.path)
                    self._is_changed = is_changed
                    self.bench.changed(self)
                if await self._documents.load(document.path) is not document:
                    return
            await trio.sleep(_CHECK_SECONDS)


def thread_markers(here: list[Sighting]) -> Json:
    return {"threads": [*map(_marker, here[:_MOST_MARKERS])], "more": len(here[_MOST_MARKERS:])}


def _marker(seen: Sighting) -> Json:
    row = seen.row
    return {"number": row.number, "name": row.name, "state": seen.state, "waits": row.waiting_on}


def _name_at(document: Document, index: int, column: int) -> str | None:
    """Up to the end of the word at the column: `a.b` for the `b` of `a.b.c`."""
    pieces = document.pieces(index)
    code = "".join(
        " " * len(text) if kind in ("comment", "string") else text for kind, text in pieces
    )
    for match in _NAMES.finditer(code):
        start, end = match.span()
        if start <= column < end and not code[:start].endswith("."):
            dot = code.find(".", column + 1, end)
            return as_path(code[start : end if dot < 0 else dot])
    return None
