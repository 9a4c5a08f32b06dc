"""The open file as a drawing, if it is a node graph, and the marks on its nodes.

A page fetches the picture once. The view has only the marks, each under its box's index.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.census import Sighting
from scriptdbg_editor.web.diagrams.drawing import Drawing
from scriptdbg_editor.web.diagrams.shapes import label
from scriptdbg_editor.web.panel import Json, Panel, Refusal, Reveal, View, command
from scriptdbg_editor.web.panels.source import Goal, thread_markers
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_editor.web.value_tree import PAGE
from scriptdbg_protocol import requests

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_TRAIL_NODES = 8


class Diagram(Panel):
    NAME = "diagram"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._shows_text = False
        self._values: tuple[Call | None, dict[str, str]] = None, {}
        """What the input pins hold, in a call."""
        self._goal: Goal | None = None
        self._reveal: Reveal | None = None
        self._serial = 0
        """The drawing whose box that is."""

    def view(self) -> View:
        document = self.bench.source.document
        if document is None or (drawing := document.drawing) is None:
            return View({"serial": None, "problem": document and document.why_not_drawn})
        path, trace = document.path, self.bench.trace
        trail = trace.trail(path, self.bench.instances.chosen, _TRAIL_NODES)
        fields = {
            "serial": drawing.serial,
            "path": path,
            "text": self._shows_text,
            "observed": path in trace.observed.paths,
            "stopped": self.bench.stack.call is not None,
            "marks": self._marks(path, drawing),
            "trail": [drawing.indexes[each] for each in trail if each in drawing.indexes],
            "lit": trace.lit is not None,
        }
        return View(fields, reveal=self._reveal_in(path, drawing))

    async def follow(self, session: Session) -> None:
        stack = self.bench.stack
        await self.bench.whenever(
            lambda: (stack.call, stack.edits), partial(self._read_values, session)
        )

    @command
    async def picture(self) -> Json | None:
        document = self.bench.source.document
        return document.drawing.picture if document and document.drawing else None

    @command
    async def show_text(self, on: bool) -> None:
        self._shows_text = on

    @command
    async def find(self, text: str, after: int, backwards: bool = False) -> int | None:
        """Go to the next node that has the text. `#ID` names one, and `:N` a line of the file."""
        document = self.bench.source.document
        if document is None or (drawing := document.drawing) is None:
            raise Refusal("no graph is open")
        if text.startswith(":"):
            return await self.bench.source.find(text, 0)
        is_named = text.startswith("#") and text[1:] in drawing.indexes
        boxes, wanted, direction = drawing.boxes, text.casefold(), -1 if backwards else 1
        turn = (boxes[(after + direction * n) % len(boxes)] for n in range(1, len(boxes) + 1))
        for box in turn:
            words = f"#{box.anchor}", box.title, box.kind, *(it.value or "" for it in box.inputs)
            if words[0] == text if is_named else any(wanted in it.casefold() for it in words):
                self.bench.source.show(document.path, box.line, box.anchor)
                return box.line
        return None

    def _marks(self, path: str, drawing: Drawing) -> dict[int, Json]:
        stack = self.bench.stack
        marks: dict[str | None, Json] = defaultdict(dict)
        for anchor, row in self.bench.breakpoints.by_anchor(path).items():
            marks[anchor]["breakpoint"] = row
        frame = stack.call and stack.call.frame
        current = frame.anchor if frame and frame.path == path else None
        marks[current]["current"] = "caller" if stack.index else "top"
        marks[current]["values"] = self._values[1] if self._values[0] == stack.call else {}
        if stack.fault:
            marks[current]["fault"] = stack.fault.headline()
        threads: dict[str | None, list[Sighting]] = defaultdict(list)
        for seen, place in self.bench.source.threads_in(path):
            if (place.anchor, seen.row.number) != (current, stack.number):
                threads[place.anchor].append(seen)
        for at, here in threads.items():
            marks[at] |= thread_markers(here)
        if last := self.bench.instances.last_in(path):
            marks[last[0]]["last"] = last[1]
        return {drawing.indexes[at]: it for at, it in marks.items() if at in drawing.indexes}

    def _reveal_in(self, path: str, drawing: Drawing) -> Reveal | None:
        goal = self.bench.source.goal
        if drawing.serial != self._serial:
            self._serial, self._reveal = drawing.serial, None
        if goal is not self._goal and path == self.bench.source.path and goal:
            anchor = goal.anchor or (drawing.anchor_around(goal.line) if goal.line > 1 else None)
            index = drawing.indexes.get(anchor or "")
            self._goal, self._reveal = goal, None if index is None else Reveal(index)
        return self._reveal

    async def _read_values(self, session: Session) -> None:
        call = self.bench.stack.current_call()
        if call and call.frame and call.frame.anchor is not None:
            request = requests.GetStackFrameVars(
                tid=call.tid, frame=call.level, scope="local", count=PAGE
            )
            with suppress(RequestError):
                _, pins = await session.client.variables(request)
                self._values = call, {label(each.name): label(each.value) for each in pins}
                self.bench.changed(self)
