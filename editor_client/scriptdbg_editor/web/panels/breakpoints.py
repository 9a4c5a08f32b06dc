"""The list of breakpoints, and their marks in the gutter and on a graph's nodes."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.breakpoint_set import BreakpointSet, without_blanks
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.stamps import Stamps
from scriptdbg_editor.web.store import KeptBreakpoint
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.structs import Breakpoint
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LOOK_SECONDS = 1.0
_MOST_CHOICES = 500
_PRECEDENCE = ("disabled", "unmatched", "pending", "enabled", "hit")
_MEANINGS = {
    "pending": "Pending: its file is not loaded yet",
    "unmatched": "Unmatched: there is no code here",
    "enabled": "Enabled",
    "disabled": "Disabled",
    "hit": "Hit: a thread is stopped here",
}


class Breakpoints(Panel):
    NAME = "breakpoints"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.set = BreakpointSet(bench)
        self._hits: dict[int, int] = {}
        self._editing = trio.StrictFIFOLock()

    def view(self) -> View:
        order = sorted(self.set.all().values(), key=lambda it: (it.path or "", self._line_of(it)))
        watchpoints = self.bench.watchpoints
        return View(
            {"cleared": len(self.set.cleared) + len(watchpoints.set.cleared)},
            [*order, *watchpoints.listed()],
            lambda it: self._row(it) if isinstance(it, Breakpoint) else watchpoints.row(it),
        )

    def title(self, each: Breakpoint) -> str:
        return each.function or self.bench.files.position(each.path or "", each.line, each.anchor)

    def by_line(self, path: str) -> dict[int, Json]:
        return {row["line"]: row for row in self._ranked_in(path)}

    def by_anchor(self, path: str) -> dict[str | None, Json]:
        return {row["anchor"]: row for row in self._ranked_in(path)}

    def graphs_to_observe(self) -> tuple[str, ...]:
        """Those that would be, had the kept breakpoints just been set."""
        kept = (each for each in self.bench.notebook.kept.breakpoints if each.enabled)
        return tuple({each.path or "": None for each in kept if _ticks_its_file(each)})

    def limits_in(self, path: str) -> set[int | None]:
        """The instances that ours in a file are limited to, with None for any."""
        return {each.node_id for each in self._in(path) if self.set.is_ours(each)}

    async def limit_all(self, path: str, node: int | None) -> None:
        async with self._editing:
            for each in filter(self.set.is_ours, self._in(path)):
                await self.set.change(each, node_id=node or 0)

    def _in(self, path: str) -> list[Breakpoint]:
        return [each for each in self.set.all().values() if each.path == path]

    def _ranked_in(self, path: str) -> list[Json]:
        rows = map(self._row, self._in(path))
        return sorted(rows, key=lambda row: (*_PRECEDENCE, row["state"]).index(row["state"]))

    def _line_of(self, each: Breakpoint) -> int:
        """One that has not landed has only a node or a line, and the drawing knows the other."""
        drawing = self.bench.documents.drawing_of(each.path or "")
        return each.line or (drawing.line_of(each.anchor) if drawing and each.anchor else 0)

    def _anchor_of(self, each: Breakpoint) -> str | None:
        return each.anchor or self._anchor_on(each.path or "", each.line)

    def _anchor_on(self, path: str, line: int) -> str | None:
        drawing = self.bench.documents.drawing_of(path)
        return drawing.anchor_on(line) if drawing else None

    def _row(self, each: Breakpoint) -> Json:
        model = self.set.session.model if self.set.session else None
        stops = [model.stop, *model.alerts.values()] if model else []
        is_hit = any(stop and each.breakpoint_id in stop.breakpoint_ids for stop in stops)
        state = "hit" if is_hit else each.state if each.enabled else "disabled"
        thread = model.number(each.tid) if model else None
        hits = self._hits.get(each.breakpoint_id, 0)
        anchor = self._anchor_of(each)
        limit = "instance" if anchor else "node"
        possible = [
            each.condition and f"if {each.condition}",
            each.hit_condition and f"on hit {each.hit_condition}",
            each.log and f"logs {each.log}",
            thread and f"thread {thread}",
            each.node_id and f"{limit} {self.bench.scene.path_of(each.node_id)}",
            not self.set.is_ours(each) and "set by another client",
        ]
        terms = [str(term) for term in possible if term]
        meaning = _MEANINGS.get(state, state)
        if each.message and state in ("pending", "unmatched"):
            meaning = f"{state.capitalize()}: {each.message}"
        return {
            "key": each.breakpoint_id,
            "state": state,
            "title": self.title(each),
            "path": each.path,
            "line": self._line_of(each),
            "anchor": anchor,
            "code": self.bench.documents.code_at(each.path or "", each.line, anchor),
            "terms": ", ".join(terms),
            "tooltip": "\n".join([meaning, *terms, *[f"hits: {hits}"] * bool(hits)]),
            "hits": hits,
            "enabled": each.enabled,
            "condition": each.condition,
            "hit_condition": each.hit_condition,
            "log": each.log,
            "thread": thread,
            "node": each.node_id,
        }

    async def run(self) -> None:
        """With no target, the source shows the file as it is saved, and the marks must too."""
        while True:
            stamps = Stamps()
            await self.bench.changes.until(lambda: self.set.session is None)
            while self.set.session is None:
                async with self._editing:
                    if paths := stamps.new_or_changed(self.set.paths()):
                        await self.set.follow_edits(paths)
                        self.bench.changed()
                await trio.sleep(_LOOK_SECONDS)

    async def greet(self, session: Session) -> None:
        async with self._editing:
            await self.set.enter(session)

    async def follow(self, session: Session) -> None:
        async def keep_counting() -> None:
            while True:
                await self.bench.changes.until(
                    lambda: self.bench.pages and session.model.breakpoints
                )
                await self.bench.give_way()
                listed = (await session.ask(requests.GetBreakpoints())).breakpoints
                self._hits = {each.breakpoint_id: each.hits for each in listed}
                self.bench.changed()
                await trio.sleep(_LOOK_SECONDS)

        model = session.model
        await self.bench.whenever(lambda: model.stop and model.stop.breakpoint_ids, keep_counting)

    def hear(self, event: Event | Frame) -> None:
        match event:
            case events.BreakpointChanged():
                self.set.note_change(event.breakpoint)
            case events.BreakpointRemoved():
                self.set.note_removal(event.breakpoint_id)

    def part(self) -> None:
        for each in filter(self.set.is_ours, self.set.all().values()):
            if each.tid or each.node_id:
                limit, name = "thread" if each.tid else "node", self.title(each)
                self.bench.console.remark(f"{name} is no longer limited to a {limit} of that run")
        self.set.leave()
        self._hits = {}

    @command
    async def toggle(self, path: str, line: int, anchor: str | None = None) -> None:
        async with self._editing:
            here = [
                each
                for each in self._in(path)
                if (self._anchor_of(each) == anchor if anchor else self._line_of(each) == line)
            ]
            for each in here:
                await self.set.remove(each)
            if not here:
                await self._add_at(path, line, anchor, node_id=self.bench.instances.limit_in(path))

    @command
    async def add(self, text: str) -> None:
        """At `FILE:LINE` or `GRAPH#NODE`, or on a function. After the word `watch` comes a
        watchpoint's target."""
        if watched := re.fullmatch(r"\s*watch\s+(\S.*)", text):
            await self.bench.watchpoints.add(watched[1])
            return
        async with self._editing:
            if place := re.fullmatch(r"(.+?\.json)#(.+)", text.strip()):
                await self._add_at(self._file(place[1]), 0, place[2])
            elif place := re.fullmatch(r"(.+):(\d{1,9})", text.strip()):
                await self._add_at(self._file(place[1]), int(place[2]), None)
            elif text.strip():
                await self.set.add(KeptBreakpoint(function=text.strip()))

    @command
    async def remove(self, id: int) -> None:
        async with self._editing:
            await self.set.remove(self._find(id))

    @command
    async def clear(self) -> None:
        async with self._editing, self.bench.watchpoints.editing:
            await self.set.clear()
            await self.bench.watchpoints.set.clear()

    @command
    async def restore(self) -> None:
        async with self._editing, self.bench.watchpoints.editing:
            await self.set.restore()
            await self.bench.watchpoints.set.restore()

    @command
    async def enable(self, id: int, enabled: bool) -> None:
        async with self._editing:
            await self.set.change(self._find(id), enabled=enabled)

    @command
    async def edit(
        self,
        id: int | None,
        path: str | None,
        line: int,
        enabled: bool,
        condition: str,
        hit_condition: str,
        log: str,
        thread: int | None,
        node: int | None,
        anchor: str | None = None,
    ) -> None:
        """Set all the options of one, or with no `id` of a new one."""
        options: dict[str, Any] = {
            "enabled": enabled,
            "condition": condition.strip(),
            "hit_condition": hit_condition.strip(),
            "log": log,
            "node_id": node or 0,
        }
        async with self._editing:
            if id is None or thread != self._row(self._find(id))["thread"]:
                options["tid"] = self.bench.threads.thread(thread).tid if thread else b""
            if id is None:
                await self._add_at(path or "", line, anchor, **without_blanks(options))
            else:
                await self.set.change(self._find(id), **options)

    @command
    async def choices(self, path: str | None) -> Json:
        """The threads and nodes that a breakpoint in a file can be limited to."""
        threads = self.set.session.model.threads.values() if self.set.session else ()
        scene = self.bench.scene
        nodes = scene.instances_near(path or "", self.bench.inspector.node_id, _MOST_CHOICES)
        return {
            "threads": [[each.number, f"{each.number}  {each.name}"] for each in threads],
            "nodes": [[each, scene.path_of(each)] for each in nodes],
        }

    async def _add_at(self, path: str, line: int, anchor: str | None, **options: Any) -> None:
        """A graph is observed from then on, so that the way to the stop can be lit."""
        anchor = anchor or self._anchor_on(path, line)
        kept = KeptBreakpoint(path=path, line=None if anchor else line, graph_node=anchor)
        observed = self.bench.trace.observed
        ticks = _ticks_its_file(kept) and path not in observed.paths
        if ticks:  # First, or a running program could stop before it is traced.
            await observed.tick_script(path, True)
        try:
            await self.set.add(kept, **options)
        except RequestError:
            if ticks:
                await observed.tick_script(path, False)
            raise

    def _find(self, number: int) -> Breakpoint:
        if found := self.set.all().get(number):
            return found
        raise Refusal("that breakpoint is gone")

    def _file(self, spelling: str) -> str:
        """The program's file that ends so. Any other spelling is for the target to resolve."""
        found = self.bench.files.ending_in(spelling)
        return found[0] if len(found) == 1 else spelling


def _ticks_its_file(kept: KeptBreakpoint) -> bool:
    path = kept.path or ""
    return os.path.isabs(path) and (kept.graph_node is not None or path.endswith(GRAPH_SUFFIX))
