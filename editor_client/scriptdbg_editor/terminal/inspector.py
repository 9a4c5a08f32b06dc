"""Asks the target what there is to show of a thread: its stack, and the source or graph there."""

from __future__ import annotations

from dataclasses import dataclass, replace

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.diagrams import Describer, diagram_of
from scriptdbg_editor.model import Thread
from scriptdbg_editor.session import Session
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.graph_outline import GraphOutline
from scriptdbg_editor.terminal.table import CommandError
from scriptdbg_protocol import requests, structs
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

_CONTEXT_LINES = 2


@dataclass(frozen=True)
class Sight:
    """What a thread shows from the selected frame."""

    frame: reports.Frame | None = None
    source: tuple[reports.SourceLine, ...] = ()
    inside: reports.Frame | None = None
    """The library call that the frame is making."""
    native: structs.ThreadRow | None = None
    nodes: tuple[reports.GraphNode, ...] = ()

    @property
    def waiting_on(self) -> str | None:
        return self.native.waiting_on if self.native else None


class Inspector:
    def __init__(self, session: Session) -> None:
        self.graphs: dict[str, GraphOutline] = {}
        """Those that have been fetched, by path."""
        self.describer: Describer | None = None
        self._session = session
        self._model = session.model

    async def stack(self, thread: Thread) -> tuple[reports.Frame, ...]:
        return describe.frames(
            (await self._session.ask(requests.GetStackDump(tid=thread.tid))).frames
        )

    async def sight(self, thread: Thread, index: int | None) -> Sight:
        """From that frame, or by default from the innermost of the program's own."""
        stack = await self.stack(thread)
        if index and index >= len(stack):
            raise CommandError(f"there is no frame {index}; the stack has {len(stack)}")
        if not stack:
            return Sight()
        frame = stack[index] if index is not None else next(filter(self.is_own, stack), stack[0])
        nodes = await self._nodes_around(frame)
        return Sight(
            frame,
            () if nodes else await self._source_around(frame),
            stack[frame.index - 1] if index is None and frame.index else None,
            await self.native_row(thread) if index is None else None,
            nodes,
        )

    def is_own(self, frame: reports.Frame) -> bool:
        return not frame.library or self._model.settings.step_into_libraries

    async def native_row(self, thread: Thread) -> structs.ThreadRow | None:
        rows = (await self._session.ask(requests.GetThreads())).threads
        return next((r for r in rows if r.number == thread.number and r.state == "native"), None)

    async def graph(
        self, path: str, *, afresh: bool = False, sure: bool = False
    ) -> GraphOutline | None:
        """None for a script, and for a graph that does not compile. It goes by the file's name,
        unless a node's id has made the caller `sure`."""
        if path in self.graphs and not afresh:
            return self.graphs[path]
        if not (sure or path in self.graphs or path.endswith(GRAPH_SUFFIX)):
            return None
        try:
            graph = GraphOutline(await diagram_of(self._session, path, self.describer))
        except RequestError:
            self.graphs.pop(path, None)
            return None
        self.graphs[graph.path] = graph
        return graph

    async def graph_at(self, frame: reports.Frame) -> GraphOutline | None:
        """One that has the frame's node. It may have been loaded again since it was fetched."""
        known = self.graphs.get(frame.path)
        box = known.boxes.get(frame.anchor or "") if known else None
        graph = await self.graph(frame.path, afresh=not box or box.line != frame.line, sure=True)
        return graph if graph and frame.anchor in graph.boxes else None

    async def _nodes_around(self, frame: reports.Frame) -> tuple[reports.GraphNode, ...]:
        if frame.anchor is None or (graph := await self.graph_at(frame)) is None:
            return ()
        return describe.graph_nodes(self._model, graph, graph.around(frame.anchor), frame)

    async def _source_around(self, frame: reports.Frame) -> tuple[reports.SourceLine, ...]:
        if frame.path.endswith(GRAPH_SUFFIX):  # Its JSON may be one endless line.
            return ()
        try:
            source = await self._session.source(frame.path)
        except RequestError:  # A place is worth telling even without its text.
            return ()
        lines = range(frame.line - _CONTEXT_LINES, frame.line + _CONTEXT_LINES + 1)
        return describe.source_lines(self._model, source.path, source.text, lines, frame)

    async def describe_threads(self) -> tuple[reports.Thread, ...]:
        rows = await self._session.settled_threads()
        return tuple([await self.describe_thread(row) for row in rows])

    async def describe_thread(self, row: structs.ThreadRow) -> reports.Thread:
        thread = describe.thread(self._model, row)
        if thread.state == "native" and thread.where and thread.waiting_on is None:
            around = await self._source_around(thread.where)
            return replace(
                thread, code=next((it.text.strip() for it in around if it.current), None)
            )
        return thread
