"""The open file, with where the threads are in it and its breakpoints."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.features.diagrams import Describer, diagram_from_text, diagram_of
from scriptdbg_editor.features.names import as_path
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.census import Sighting
from scriptdbg_editor.web.diagrams.drawing import Drawing
from scriptdbg_editor.web.document import Document
from scriptdbg_editor.web.panel import Json, Panel, Refusal, Reveal, View, command
from scriptdbg_editor.web.printed import Fault
from scriptdbg_editor.web.stamps import stamp_of
from scriptdbg_protocol import requests
from scriptdbg_protocol.diagrams import Diagram
from scriptdbg_protocol.structs import StackFrame
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_CHECK_SECONDS = 1.0
_DOCUMENTS_KEPT = 32
_MOST_MARKERS = 4
_HOVER_CHILDREN = 12
_NEVER_DRAWN = (".gd", ".py")
_NAMES = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")


class Goal(NamedTuple):
    """A place in the open file that is to be brought into sight."""

    line: int
    anchor: str | None


class Source(Panel):
    NAME = "source"

    def __init__(self, bench: Workbench, describer: Describer | None) -> None:
        super().__init__(bench)
        self._describer = describer
        self.path: str | None = None
        self.goal: Goal | None = None
        self.document: Document | None = None
        self._documents: dict[str, Document] = {}
        self._stamps: dict[str, object] = {}
        self._loading: dict[str, trio.Lock] = defaultdict(trio.Lock)
        self._problem: str | None = None
        self._settled: str | None = None
        """The path that the document, or the problem, is of."""
        self._is_changed = False
        self._reveal: Reveal | None = None
        self._session: Session | None = None
        self._sighted: list[tuple[Sighting, StackFrame]] = []
        self._marked: tuple[object, str] | None = None
        self._fault: Fault | None = None
        """A syntax error. It stands until its file changes, or a program starts."""
        self._fault_stamp: object = None
        self._faulty: set[str] = set()
        """Files that a launch has failed on, perhaps before it could list them."""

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
        fault = stack.fault or self._fault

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
        if anchor is not None and (drawing := self.drawing_of(path)):
            line = drawing.line_of(anchor) or line
        self.path, self.goal, self._reveal = path, Goal(line, anchor), Reveal(line - 1)

    def drawing_of(self, path: str) -> Drawing | None:
        return self._documents[path].drawing if path in self._documents else None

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
        self._fault, self._fault_stamp = fault, stamp_of(fault.path)
        self._faulty.add(fault.path)
        if fault.path in self._documents:
            self._documents[fault.path].refuse_drawing(fault.headline())
        self.show(fault.path, fault.line)
        self.bench.changed()

    def close(self) -> None:
        self.path = self.document = self._problem = self._settled = None

    def code_at(self, path: str, line: int, anchor: str | None) -> str:
        """The text of a line, or the title of a node."""
        if anchor is not None:
            drawing = self.drawing_of(path)
            index = drawing.indexes.get(anchor) if drawing else None
            return safe(drawing.boxes[index].title[:200]) if drawing and index is not None else ""
        lines = self._documents[path].lines if path in self._documents else []
        return "".join(lines[line - 1 : line]).strip()[:200]

    async def fetch(self, path: str) -> None:
        """Have its text at hand for `code_at`, without opening it."""
        with suppress(ClientError):
            await self._load(path)

    async def greet(self, session: Session) -> None:
        self._session, self._fault = session, None
        if self.path and self.path.endswith(GRAPH_SUFFIX):  # A short run would end too soon.
            await self.fetch(self.path)

    async def follow(self, session: Session) -> None:
        """Use the wait for the start, so that other graphs can be opened after the end too."""
        graphs = [each for each in self.bench.files.paths if each.endswith(GRAPH_SUFFIX)]
        for path in graphs[: _DOCUMENTS_KEPT // 2]:
            if not session.model.started:
                await self.fetch(path)

    def part(self) -> None:
        self._session, self._is_changed = None, False
        self._stamps.clear()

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
                document = await self._load(path)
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
                        self._stamps.pop(document.path, None)
                    self._is_changed = is_changed
                    self.bench.changed(self)
                if await self._load(document.path) is not document:
                    return
            await trio.sleep(_CHECK_SECONDS)

    def _stamp(self, path: str) -> object:
        """While this stays the same, so does the text that we would be given."""
        if (session := self._session) is None:
            return None, stamp_of(path)
        return session.model.started, stamp_of(path)

    async def _load(self, path: str) -> Document:
        async with self._loading[path]:  # So that a large graph is laid out once.
            return await self._load_alone(path)

    async def _load_alone(self, path: str) -> Document:
        if self._fault and self._fault_stamp != stamp_of(self._fault.path):
            self._fault = None
            self.bench.changed(self)
        stamp = self._stamp(path)
        if path in self._documents and self._stamps.get(path) == stamp:
            return self._documents[path]
        if self._session:
            source = await self._session.ask(requests.GetSource(path=path))
            path, text = source.path, source.text
        else:
            text = self._text_with_no_target(path)
        document = self._documents.get(path)
        if document is None or document.text != text:
            document = Document(path, text)
            document.lex_a_slice()
        if not path.endswith(_NEVER_DRAWN):
            await self._draw(document)
        self._stamps[path] = stamp
        self._documents.pop(path, None)
        self._documents[path] = document
        if len(self._documents) > _DOCUMENTS_KEPT:
            del self._documents[next(iter(self._documents))]
        return document

    async def _draw(self, document: Document) -> None:
        """Its drawing stands for as long as its text does."""
        try:
            diagram = await self._diagram_of(document)
        except RequestError as error:
            document.refuse_drawing(safe(str(error)))
        else:
            if diagram and (document.drawing is None or document.drawing.diagram != diagram):
                drawing = await trio.to_thread.run_sync(Drawing, diagram, abandon_on_cancel=True)
                document.drawing, document.why_not_drawn = drawing, None
        if self._session is None and self._fault and self._fault.path == document.path:
            document.refuse_drawing(self._fault.headline())
        self.bench.changed()

    async def _diagram_of(self, document: Document) -> Diagram | None:
        path = document.path
        if self._session:
            return await diagram_of(self._session, path, self._describer)
        if self._describer and path.endswith(GRAPH_SUFFIX) and document.drawing is None:
            return await diagram_from_text(path, document.text, self._describer)
        return None

    def _text_with_no_target(self, path: str) -> str:
        """What the next launch will load. Any other file is as the last target gave it."""
        if self.bench.link.is_ours and (path in self.bench.files.paths or path in self._faulty):
            try:
                data = Path(path).read_bytes()
            except OSError as error:
                raise Refusal(f"cannot read {path}: {error.strerror}") from None
            encoding = json.detect_encoding(data) if path.endswith(GRAPH_SUFFIX) else "utf-8"
            return data.decode(encoding, errors="replace")
        if path in self._documents:
            return self._documents[path].text
        raise Refusal("it can be shown once a program is being debugged")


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
