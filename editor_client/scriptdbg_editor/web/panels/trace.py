"""The execution trace, as a list and as a timeline."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.text import safe
from scriptdbg_editor.trace.entries import GAP, Entry
from scriptdbg_editor.trace.export import chrome_trace
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_editor.web import timeline
from scriptdbg_editor.web.observed import Observed
from scriptdbg_editor.web.pacing import Pacer
from scriptdbg_editor.web.panel import Json, Refusal, Reveal, Tab, Tally, View, command
from scriptdbg_protocol.events import DebugEnterThread
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX
from scriptdbg_protocol.tracing import TraceBatch

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_EDGES = ("call", "return", "suspend", "resume", "fail", GAP)
"""The entries that are level with their call, where the rest are inside it."""
_TRAIL_REACH = 2000
"""How many entries back a graph's trail is looked for."""


class Trace(Tab):
    NAME = "trace"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.observed = Observed(bench)
        self.lit: int | None = None
        """The position that a graph's trail ends at. With None, it follows the program."""
        self._store = TraceStore()
        self._pacer = Pacer(self._tell)
        self._form: Literal["list", "timeline"] = "timeline"
        self._filter = ""
        self._matches: list[int] = []
        self._matched = 0
        """The position up to which entries have been through the filter."""
        self._names: dict[int, str] = {}
        self._paths: set[str] = set()
        self._chosen: int | None = None
        self._reveal: Reveal | None = None

    def view(self) -> View:
        store, name = self._store, self.bench.files.name
        scripts = [
            {"path": path, "name": safe(name(path)), "found": self._is_found(path)}
            for path in self.observed.paths
        ]
        nodes = [
            {"path": path, "name": safe(path), "found": path in self.observed.found}
            for path in self.observed.nodes
        ]
        fields = {
            "form": self._form,
            "filter": self._filter,
            "clears": store.clears_on_start,
            "scripts": scripts,
            "nodes": nodes,
            "count": len(store.entries),
            "version": store.version,
            "start": store.start,
            "end": store.end,
            "lost": store.lost,
            "forgotten": store.forgotten,
        }
        if self._form == "timeline":
            return View(fields)
        return View(fields, self._positions(), self._row, self._reveal)

    def tally(self) -> Tally:
        return Tally(len(self._store.entries))

    def trail(self, path: str, instance: int | None, count: int) -> list[str]:
        """The last nodes that one thread ran in a graph, latest first."""
        store, lit = self._store, self._lit_entry()
        end = self.lit - store.first + 1 if lit and self.lit is not None else len(store.entries)
        thread = lit.thread if lit else self.bench.stack.number if self.bench.stack.call else None
        found: list[str] = []
        for entry in reversed(store.entries[max(end - _TRAIL_REACH, 0) : end]):
            if entry.kind == GAP and entry.thread == thread:
                break
            anchor = _node_run(entry, path, None if lit else instance, any_kind=entry is lit)
            if anchor and thread in (None, entry.thread) and [anchor] != found[-1:]:
                thread = entry.thread
                found.append(anchor)
                if len(found) == count:
                    break
        return found

    async def run(self) -> None:
        await self._pacer.run()

    async def greet(self, session: Session) -> None:
        self._store.begin_run()
        self._paths.clear()
        self.lit = None
        await self.observed.enter(session)

    async def follow(self, session: Session) -> None:
        async with in_background(self._keep_fetching):
            await self._keep_finding_nodes()

    async def _keep_fetching(self) -> None:
        """The list shows each line's code."""
        fetched: set[str] = set()
        while True:
            await self.bench.changes.until(lambda: len(self._paths) > len(fetched))
            for path in self._paths - fetched:
                fetched.add(path)
                await self.bench.documents.fetch(path)
            self._pacer.stir()

    async def _keep_finding_nodes(self) -> None:
        scene, seen = self.bench.scene, None

        def is_new() -> bool:
            return bool(self.observed.nodes) and scene.outline is not seen

        while True:
            await self.bench.changes.until(is_new)
            seen = scene.outline
            await self.observed.refresh()
            self.bench.changed()

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, TraceBatch):
            self._store.add(event)
            self._names |= {run.thread: run.thread_name for run in event.runs}
            self._paths |= {each.path for each in event.places}
            self._pacer.stir()
        elif isinstance(event, DebugEnterThread):
            self.lit = None

    def part(self) -> None:
        self.observed.leave()

    @command
    async def tick_script(self, path: str, on: bool) -> None:
        await self.observed.tick_script(path, on)

    @command
    async def tick_node(self, node: int, on: bool) -> None:
        if not self.bench.scene.has(node):
            raise Refusal("that node is gone")
        await self.observed.tick_node(self.bench.scene.path_of(node), on)

    @command
    async def drop_node(self, path: str) -> None:
        await self.observed.tick_node(path, False)

    @command
    async def add(self, text: str) -> None:
        """A script by the end of its path, or a node by its path, which need not exist yet."""
        text, scene = text.strip(), self.bench.scene
        if text.endswith((".gd", ".py", GRAPH_SUFFIX)):
            found = self.bench.files.ending_in(text)
            if len(found) > 1:
                raise Refusal(f"{len(found)} files end in {text!r:.80}; give its folder too")
            await self.observed.tick_script(found[0] if found else text, True)
        elif scene.exists:
            path = text.removeprefix("/root/").strip("/")
            await self.observed.tick_node(path, True)
        else:
            raise Refusal(f"{text!r:.80} is no script, and the program has no scene")

    @command
    async def show_as(self, form: Literal["list", "timeline"]) -> None:
        self._form = form
        if form == "list" and self._chosen is not None:
            self._reveal = Reveal(bisect_left(self._positions(), self._chosen))

    @command
    async def filter(self, text: str) -> None:
        self._filter, self._matches, self._matched = text, [], 0

    @command
    async def choose(self, position: int) -> None:
        self._chosen = self.lit = position
        self._reveal = None

    @command
    async def go_to_row(self, index: int) -> None:
        positions = self._positions()
        if 0 <= index < len(positions):
            await self.choose(positions[index])
            self._show_chosen()

    @command
    async def walk(self, path: str, backwards: bool) -> None:
        """Choose the next node that ran in a graph, for its chosen instance if it has one."""
        store, instance = self._store, self.bench.instances.chosen
        end = store.first + len(store.entries)
        start = self.lit if self.lit is not None and self._lit_entry() else end
        ahead = range(start - 1, store.first - 1, -1) if backwards else range(start + 1, end)
        found = next((at for at in ahead if _node_run(self._entry(at), path, instance)), None)
        if found is not None:
            self._chosen = self.lit = found
            self._reveal = Reveal(bisect_left(self._positions(), found))
            self._show_chosen()
        elif not backwards:
            self.lit = None
        elif start == end:
            raise Refusal("the trace has nothing of this graph; tick Observed, and let it run")

    @command
    async def choose_at(self, thread: int, time: int) -> None:
        self._chosen = self.lit = self._store.position_at(time, thread)

    @command
    async def draw(
        self, start: int, end: int, pixels: int, top: int, rows: int, unfolded: list[int]
    ) -> Json:
        """How far a page has zoomed is its own affair, as is how far it has scrolled."""
        window = timeline.Window(start, max(end, start), pixels, range(top, top + max(rows, 0)))
        return timeline.draw(self._store, window, set(unfolded), self.bench.files.spot)

    @command
    async def clear(self) -> None:
        self._store.clear()
        self.lit = None

    @command
    async def clear_on_start(self, on: bool) -> None:
        self._store.clears_on_start = on

    @command
    async def export(self) -> Json:
        if not self._store.entries:
            raise Refusal("the trace is empty")
        name = self.bench.link.name
        text = chrome_trace(self._store, name)
        return {"name": f"{os.path.splitext(name)[0]}-trace.json", "text": text}

    def _tell(self) -> None:
        self.bench.changed(self)
        self.bench.changed(self.bench.diagram)

    def _lit_entry(self) -> Entry | None:
        index = -1 if self.lit is None else self.lit - self._store.first
        return self._store.entries[index] if 0 <= index < len(self._store.entries) else None

    def _show_chosen(self) -> None:
        if (entry := self._lit_entry()) and (where := entry.where):
            self.bench.source.show(where.path, where.line, where.anchor)

    def _is_found(self, script: str) -> bool:
        """What was typed and matched no file waits for a script that ends so, and may be a slip."""
        return os.path.isabs(script) or any(each.endswith(script) for each in self._paths)

    def _positions(self) -> Sequence[int]:
        store = self._store
        end, words = store.first + len(store.entries), self._filter.casefold().split()
        if not words:
            return range(store.first, end)
        del self._matches[: bisect_left(self._matches, store.first)]
        fresh = range(max(self._matched, store.first), end)
        self._matches += (at for at in fresh if self._passes(self._entry(at), words))
        self._matched = end
        return self._matches

    def _passes(self, entry: Entry, words: list[str]) -> bool:
        """A gap may hide a match, so it passes any filter."""
        if entry.where is None:
            return True
        where = f"{entry.where.function} {self.bench.files.place(entry.where)}"
        who = f"#{entry.thread} {self._names.get(entry.thread, '')}"
        text = f"{who} {entry.kind} {entry.describe()} {where}".casefold()
        return all(word in text for word in words)

    def _entry(self, position: int) -> Entry:
        return self._store.entries[position - self._store.first]

    def _row(self, position: int) -> Json:
        entry, scene = self._entry(position), self.bench.scene
        where, node = entry.where, entry.node_id
        code = ""
        if where and entry.kind == "line":
            code = self.bench.documents.code_at(where.path, where.line, where.anchor)
        return {
            "key": position,
            "kind": entry.kind,
            "time": f"{entry.time / 1e6:,.3f}",
            "frame": entry.frame,
            "thread": entry.thread,
            "name": safe(self._names.get(entry.thread, "")),
            "indent": entry.depth + (entry.kind not in _EDGES),
            "text": safe(code or entry.describe()),
            "node": scene.name_of(node) if entry.kind == "call" and node else None,
            "where": self.bench.files.spot(where),
            "chosen": position == self._chosen,
        }


def _node_run(entry: Entry, path: str, instance: int | None, any_kind: bool = False) -> str | None:
    """The node of a graph that an entry is the running of."""
    is_wanted = (any_kind or entry.kind == "line") and instance in (None, entry.node_id)
    return entry.where.anchor if is_wanted and entry.where and entry.where.path == path else None
