"""The texts and drawings of files: as the target has them, or as the next launch will."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.features.diagrams import Describer, diagram_from_text, diagram_of
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.diagrams.drawing import Drawing
from scriptdbg_editor.web.document import Document
from scriptdbg_editor.web.panel import Refusal
from scriptdbg_editor.web.printed import Fault
from scriptdbg_editor.web.stamps import stamp_of
from scriptdbg_protocol import requests
from scriptdbg_protocol.diagrams import Diagram
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

DOCUMENTS_KEPT = 32

_NEVER_DRAWN = (".gd", ".py")


class Documents:
    def __init__(self, bench: Workbench, describer: Describer | None) -> None:
        self._bench = bench
        self._describer = describer
        self._session: Session | None = None
        self._documents: dict[str, Document] = {}
        self._stamps: dict[str, object] = {}
        self._loading: dict[str, trio.Lock] = defaultdict(trio.Lock)
        self.fault: Fault | None = None
        """A syntax error. It stands until its file changes, or a program starts."""
        self._fault_stamp: object = None
        self._faulty: set[str] = set()
        """Files that a launch has failed on, perhaps before it could list them."""

    def greet(self, session: Session) -> None:
        self._session, self.fault = session, None

    def part(self) -> None:
        self._session = None
        self._stamps.clear()

    def doubt(self, path: str) -> None:
        """Have the next `load` ask again."""
        self._stamps.pop(path, None)

    def note(self, fault: Fault) -> None:
        self.fault, self._fault_stamp = fault, stamp_of(fault.path)
        self._faulty.add(fault.path)
        if fault.path in self._documents:
            self._documents[fault.path].refuse_drawing(fault.headline())

    def drawing_of(self, path: str) -> Drawing | None:
        return self._documents[path].drawing if path in self._documents else None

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
            await self.load(path)

    def _stamp(self, path: str) -> object:
        """While this stays the same, so does the text that we would be given."""
        if (session := self._session) is None:
            return None, stamp_of(path)
        return session.model.started, stamp_of(path)

    async def load(self, path: str) -> Document:
        async with self._loading[path]:  # So that a large graph is laid out once.
            return await self._load_alone(path)

    async def _load_alone(self, path: str) -> Document:
        if self.fault and self._fault_stamp != stamp_of(self.fault.path):
            self.fault = None
            self._bench.changed()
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
        if len(self._documents) > DOCUMENTS_KEPT:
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
        if self._session is None and self.fault and self.fault.path == document.path:
            document.refuse_drawing(self.fault.headline())
        self._bench.changed()

    async def _diagram_of(self, document: Document) -> Diagram | None:
        path = document.path
        if self._session:
            return await diagram_of(self._session, path, self._describer)
        if self._describer and path.endswith(GRAPH_SUFFIX) and document.drawing is None:
            return await diagram_from_text(path, document.text, self._describer)
        return None

    def _text_with_no_target(self, path: str) -> str:
        """What the next launch will load. Any other file is as the last target gave it."""
        if self._bench.link.is_ours and (path in self._bench.files.paths or path in self._faulty):
            try:
                data = Path(path).read_bytes()
            except OSError as error:
                raise Refusal(f"cannot read {path}: {error.strerror}") from None
            encoding = json.detect_encoding(data) if path.endswith(GRAPH_SUFFIX) else "utf-8"
            return data.decode(encoding, errors="replace")
        if path in self._documents:
            return self._documents[path].text
        raise Refusal("it can be shown once a program is being debugged")
