"""Setting and editing watchpoints. The page lists them with the breakpoints."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import trio

from scriptdbg_editor.features.watchpoints import is_member_of_class
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.store import WatchedAccess
from scriptdbg_editor.web.watchpoint_set import WatchpointSet
from scriptdbg_protocol import watching
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.watching import AddWatchpoint, Watchpoint

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LOOK_SECONDS = 1.0
_ACCESSES = {"write": "writes", "change": "changes", "read": "reads", "access": "reads and writes"}
_HIT = "Hit: a thread is stopped for it"


class Watchpoints(Panel):
    NAME = "watchpoints"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.set = WatchpointSet(bench)
        self.editing = trio.StrictFIFOLock()
        self._hits: dict[int, int] = {}
        self._last_hits: dict[tuple[str, str], int] = {}
        """Those of the run that has ended, by target and access."""

    def view(self) -> View:
        return View({})

    def listed(self) -> list[Watchpoint]:
        return sorted(self.set.all().values(), key=lambda each: each.target)

    def row(self, each: Watchpoint) -> Json:
        model = self.set.session.model if self.set.session else None
        stops = [model.stop, *model.alerts.values()] if model else []
        is_hit = any(stop and stop.watchpoint_id == each.watchpoint_id for stop in stops)
        state = "hit" if is_hit else each.state if each.enabled else "disabled"
        hits = self._hits.get(each.watchpoint_id) or self._last_hits.get((each.target, each.on), 0)
        possible = [
            f"{'logs' if each.logs else 'on'} {_ACCESSES.get(each.on, each.on)}",
            each.condition and f"if {each.condition}",
            each.hit_condition and f"on hit {each.hit_condition}",
            not self.set.is_ours(each) and "not set by this editor",
        ]
        terms = [term for term in possible if term]
        meaning = _HIT if is_hit else state.capitalize()
        message = each.message if each.enabled else None
        reach = "Every instance, or a static" if each.every_instance else "One place, in this run"
        story = [each.target, f"{meaning}: {message}" if message else meaning, reach, *terms]
        return {
            "key": f"watch {each.watchpoint_id}",
            "watchpoint": each.watchpoint_id,
            "state": state,
            "title": safe(each.target),
            "terms": f"{state}: {message}" if state in ("gone", "refused") else ", ".join(terms),
            "message": message,
            "tooltip": "\n".join([*story, *[f"hits: {hits:,}"] * bool(hits)]),
            "hits": hits,
            "enabled": each.enabled,
            "on": each.on,
            "condition": each.condition,
            "hit_condition": each.hit_condition,
            "logs": each.logs,
        }

    async def greet(self, session: Session) -> None:
        self._last_hits = {}
        async with self.editing:
            await self.set.enter(session)

    async def follow(self, session: Session) -> None:
        async def keep_counting() -> None:
            while True:
                await self.bench.changes.until(lambda: self.bench.pages and model.watchpoints)
                listed = (await session.ask(watching.GetWatchpoints())).watchpoints
                self._hits = {each.watchpoint_id: each.hits for each in listed}
                self.bench.changed(self.bench.breakpoints)
                await trio.sleep(_LOOK_SECONDS)

        model = session.model
        await self.bench.whenever(lambda: model.stop and model.stop.watchpoint_id, keep_counting)

    def hear(self, event: Event | Frame) -> None:
        match event:
            case watching.WatchpointChanged():
                self._hits[event.watchpoint.watchpoint_id] = event.watchpoint.hits
                self.set.note_change(event.watchpoint)
            case watching.WatchpointRemoved():
                self.set.note_removal(event.watchpoint_id)

    def part(self) -> None:
        if self.set.session:
            self._last_hits = {
                (each.target, each.on): self._hits.get(number, 0)
                for number, each in self.set.all().items()
            }
            self.set.leave()
        self._hits = {}

    @command
    async def add(
        self,
        target: str,
        node: int | None = None,
        in_frame: bool = False,
        on: WatchedAccess = "write",
        condition: str = "",
        hit_condition: str = "",
        logs: bool = False,
    ) -> None:
        """On a member of a node, or on a place in the chosen frame. What is just typed is such a
        place if the frame has it, and otherwise `Class.member`."""
        options: dict[str, Any] = {
            "target": target.strip(),
            "on": on,
            "condition": condition.strip() or None,
            "hit_condition": hit_condition.strip() or None,
            "logs": logs,
        }
        async with self.editing:
            if node is not None:
                self.bench.require_session()
                new = await self.set.add(AddWatchpoint(node_id=node, **options))
            elif in_frame:
                new = await self._add_in_frame(options)
            else:
                new = await self._add_typed(options)
        if new.message and new.state == "enabled":
            self.bench.console.remark(f"The watchpoint on {new.target}: {new.message}")

    @command
    async def edit(
        self, id: int, on: WatchedAccess, condition: str, hit_condition: str, logs: bool
    ) -> None:
        texts = {"condition": condition.strip(), "hit_condition": hit_condition.strip()}
        async with self.editing:
            await self.set.change(self._find(id), on=on, logs=logs, **texts)

    @command
    async def enable(self, id: int, enabled: bool) -> None:
        async with self.editing:
            await self.set.change(self._find(id), enabled=enabled)

    @command
    async def remove(self, id: int) -> None:
        async with self.editing:
            await self.set.remove(self._find(id))

    async def _add_in_frame(self, options: dict[str, Any]) -> Watchpoint:
        call = await self.bench.stack.require_call()
        return await self.set.add(AddWatchpoint(tid=call.tid, frame=call.level, **options))

    async def _add_typed(self, options: dict[str, Any]) -> Watchpoint:
        target: str = options["target"]
        call = self.bench.stack.current_call()
        if call and call.frame:
            return await self._add_in_frame(options)
        if not is_member_of_class(target):
            raise Refusal(f"{target!r:.80} is not Class.member; pause to watch a frame's variable")
        return await self.set.add(AddWatchpoint(**options))

    def _find(self, number: int) -> Watchpoint:
        if found := self.set.all().get(number):
            return found
        raise Refusal("that watchpoint is gone")
