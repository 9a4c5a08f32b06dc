"""The breakpoints: ours, which outlast a target, and those of its other clients.

One that is in the target goes by the target's id. One that is not, because there is no target or
it was refused, has a negative id of ours.
"""

from __future__ import annotations

import itertools
import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import trio

from scriptdbg_editor.client import Client
from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.store import KeptBreakpoint
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.structs import Breakpoint

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_COUNT_SECONDS = 1.0
_WITHDRAW_SECONDS = 1.0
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
        self._ours: dict[int, Breakpoint] = {}
        self._own_ids = itertools.count(-1, -1)
        self._hits: dict[int, int] = {}
        self._session: Session | None = None
        self._settings: events.Settings | None = None
        """As they were in our program's last run."""
        self._planted: tuple[int, ...] = ()
        self._editing = trio.StrictFIFOLock()

    def view(self) -> View:
        model = self._session.model if self._session else None
        fields = {
            "connected": model is not None,
            "python": bool(self._session and "python" in self._session.client.hello.languages),
            "errors": model is None or model.settings.break_on_error,
            "raised": bool(model and model.settings.break_on_raise != "never"),
            "libraries": bool(model and model.settings.step_into_libraries),
        }
        order = sorted(self._all().values(), key=lambda each: (each.path or "", each.line))
        return View(fields, order, self._row)

    def by_line(self, path: str) -> dict[int, Json]:
        rows = (self._row(each) for each in self._all().values() if each.path == path)
        ranked = sorted(rows, key=lambda row: (*_PRECEDENCE, row["state"]).index(row["state"]))
        return {row["line"]: row for row in ranked}

    def _all(self) -> dict[int, Breakpoint]:
        return self._ours | (self._session.model.breakpoints if self._session else {})

    def _row(self, each: Breakpoint) -> Json:
        model = self._session.model if self._session else None
        stops = [model.stop, *model.alerts.values()] if model else []
        is_hit = any(stop and each.breakpoint_id in stop.breakpoint_ids for stop in stops)
        state = "hit" if is_hit else each.state if each.enabled else "disabled"
        thread = model.number(each.tid) if model else None
        hits = self._hits.get(each.breakpoint_id, 0)
        possible = [
            each.condition and f"if {each.condition}",
            each.hit_condition and f"on hit {each.hit_condition}",
            each.log and f"logs {each.log}",
            thread and f"thread {thread}",
            each.node_id and f"node {self.bench.scene.path_of(each.node_id)}",
            each.breakpoint_id not in self._ours and "set by another client",
        ]
        terms = [str(term) for term in possible if term]
        meaning = _MEANINGS.get(state, state)
        if each.message and state in ("pending", "unmatched"):
            meaning = f"{state.capitalize()}: {each.message}"
        place = each.path and f"{self.bench.files.name(each.path)}:{each.line}"
        return {
            "key": each.breakpoint_id,
            "state": state,
            "title": each.function or place,
            "path": each.path,
            "line": each.line,
            "code": self.bench.source.line_text(each.path or "", each.line),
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

    def load(self) -> None:
        self._ours, self._settings = {}, None
        for kept in self.bench.notebook.kept.breakpoints:
            self._hold(**vars(kept) | {"line": kept.line or 0})

    async def greet(self, session: Session) -> None:
        async with self._editing:
            self._session = session
            for each in list(self._ours.values()):
                with suppress(RequestError):
                    await self._plant(each)
        if (before := self._settings) and self.bench.link.is_ours:
            await session.ask(requests.SetBreakOnError(enabled=before.break_on_error))
            await self.stop_at("raised", before.break_on_raise != "never")
            await self.stop_at("libraries", before.step_into_libraries)

    async def follow(self, session: Session) -> None:
        async def keep_counting() -> None:
            while True:
                await self.bench.changes.until(
                    lambda: self.bench.pages and session.model.breakpoints
                )
                listed = (await session.ask(requests.GetBreakpoints())).breakpoints
                self._hits = {each.breakpoint_id: each.hits for each in listed}
                self.bench.changed()
                await trio.sleep(_COUNT_SECONDS)

        model = session.model
        await self.bench.whenever(lambda: model.stop and model.stop.breakpoint_ids, keep_counting)

    def hear(self, event: Event | Frame) -> None:
        match event:
            case events.BreakpointChanged(breakpoint=new) if new.breakpoint_id in self._ours:
                self._ours[new.breakpoint_id] = new
                self._save()
            case events.BreakpointRemoved() if event.breakpoint_id in self._ours:
                del self._ours[event.breakpoint_id]
                self._save()

    def part(self) -> None:
        if self._session is None:
            return
        self._settings, self._session, self._hits = self._session.model.settings, None, {}
        before, self._ours = self._ours, {}
        self._planted = tuple(each for each in before if each > 0)
        for each in before.values():
            if each.tid or each.node_id:
                limit, name = "thread" if each.tid else "node", self._row(each)["title"]
                self.bench.console.remark(f"{name} is no longer limited to a {limit} of that run")
            self._hold(**vars(_to_keep(each)) | {"line": each.line})

    async def withdraw_from(self, client: Client) -> None:
        """If the target has other clients, it would keep them, and stop for nobody's reason."""
        planted, self._planted = self._planted, ()
        with trio.move_on_after(_WITHDRAW_SECONDS, shield=True), suppress(ClientError):
            for number in planted:
                await client.request(requests.RemoveBreakpoint(breakpoint_id=number))

    @command
    async def toggle(self, path: str, line: int) -> None:
        async with self._editing:
            here = [each for each in self._all().values() if (each.path, each.line) == (path, line)]
            for each in here:
                await self._remove(each)
            if not here:
                await self._add(path=path, line=line)

    @command
    async def add(self, text: str) -> None:
        """At `FILE:LINE`, or on a function."""
        async with self._editing:
            if place := re.fullmatch(r"(.+):(\d{1,9})", text.strip()):
                await self._add(path=place[1], line=int(place[2]))
            elif text.strip():
                await self._add(function=text.strip(), line=0)

    @command
    async def remove(self, id: int | None) -> None:
        """One, or all."""
        async with self._editing:
            for each in list(self._all().values()) if id is None else [self._find(id)]:
                await self._remove(each)

    @command
    async def enable(self, id: int, enabled: bool) -> None:
        async with self._editing:
            await self._change(self._find(id), enabled=enabled)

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
                await self._add(path=path, line=line, **_cleared(options))
            else:
                await self._change(self._find(id), **options)

    @command
    async def choices(self, path: str | None) -> Json:
        """The threads and nodes that a breakpoint in a file can be limited to."""
        threads = self._session.model.threads.values() if self._session else ()
        scene = self.bench.scene
        nodes = scene.instances_near(path or "", self.bench.inspector.node_id, _MOST_CHOICES)
        return {
            "threads": [[each.number, f"{each.number}  {each.name}"] for each in threads],
            "nodes": [[each, scene.path_of(each)] for each in nodes],
        }

    @command
    async def stop_at(self, what: Literal["errors", "raised", "libraries"], on: bool) -> None:
        wishes = {
            "errors": requests.SetBreakOnError(enabled=on),
            "raised": requests.SetBreakOnRaise(when="always" if on else "never"),
            "libraries": requests.SetStepIntoLibraries(enabled=on),
        }
        await self.bench.require_session().ask(wishes[what])

    def _find(self, number: int) -> Breakpoint:
        if found := self._all().get(number):
            return found
        raise Refusal("that breakpoint is gone")

    def _hold(self, **fields: Any) -> Breakpoint:
        number, why = next(self._own_ids), "no program is being debugged"
        held = Breakpoint(breakpoint_id=number, state="pending", message=why, **fields)
        self._ours[number] = held
        return held

    async def _add(self, **fields: Any) -> None:
        held = self._hold(**fields)
        try:
            await self._plant(held)
        except RequestError:
            self._ours.pop(held.breakpoint_id, None)
            raise
        finally:
            self._save()

    async def _plant(self, held: Breakpoint) -> None:
        """Put one of ours in the target, if there is one, unless its twin is there already."""
        if (session := self._session) is None:
            return
        kept = _to_keep(held)
        request = requests.AddBreakpoint(**vars(kept), tid=held.tid, node_id=held.node_id)
        try:
            (new,) = (await session.ask(request)).breakpoints
        except RequestError as error:
            if self._session is session:
                self._ours[held.breakpoint_id] = replace(
                    held, state="unmatched", message=str(error)
                )
            raise
        if self._session is not session:
            return
        # It may have moved down to a line that has one.
        twin = any(_is_twin(new, each) for each in self._ours.values() if each.breakpoint_id > 0)
        self._ours.pop(held.breakpoint_id, None)
        if twin:
            await session.ask(requests.RemoveBreakpoint(breakpoint_id=new.breakpoint_id))
        elif now := session.model.breakpoints.get(new.breakpoint_id):
            self._ours[new.breakpoint_id] = now

    async def _change(self, old: Breakpoint, **options: Any) -> None:
        if old.breakpoint_id > 0:
            request = requests.ChangeBreakpoint(breakpoint_id=old.breakpoint_id, **options)
            await self.bench.require_session().ask(request)
            return
        self._ours[old.breakpoint_id] = new = replace(old, **_cleared(options))
        try:
            await self._plant(new)
        finally:
            self._save()

    async def _remove(self, old: Breakpoint) -> None:
        if old.breakpoint_id > 0:
            request = requests.RemoveBreakpoint(breakpoint_id=old.breakpoint_id)
            await self.bench.require_session().ask(request)
        else:
            del self._ours[old.breakpoint_id]
            self._save()

    def _save(self) -> None:
        self.bench.notebook.keep(breakpoints=tuple(map(_to_keep, self._ours.values())))


def _to_keep(each: Breakpoint) -> KeptBreakpoint:
    """Threads and nodes are those of one run."""
    return KeptBreakpoint(
        path=None if each.function else each.path,
        line=None if each.function else each.line,
        function=each.function,
        condition=each.condition,
        hit_condition=each.hit_condition,
        log=each.log,
        enabled=each.enabled,
    )


def _is_twin(one: Breakpoint, other: Breakpoint) -> bool:
    return (_to_keep(one), one.tid, one.node_id) == (_to_keep(other), other.tid, other.node_id)


def _cleared(options: dict[str, Any]) -> dict[str, Any]:
    """A change clears an option with an empty value, where a breakpoint has None."""
    return {name: value if name == "enabled" else value or None for name, value in options.items()}
