"""The tree of debug events beside the graphs, and which of them are logged or tied to a message."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.nesting import lineage, parent_of, tree_order
from scriptdbg_editor.web.panel import Json, Panel, View, command, toggle
from scriptdbg_editor.web.plots import finite
from scriptdbg_editor.web.store import KeptTie
from scriptdbg_protocol.console import TieEvent
from scriptdbg_protocol.measuring import DebugEvent, GetDebugEvents, LogDebugEvents

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PERIOD_SECONDS = 0.5
_MOST_SHARE = 0.05


class DebugEvents(Panel):
    NAME = "events"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.known: dict[str, DebugEvent] = {}
        """Those of this run, or of the last."""
        self.children: dict[str, list[str]] = {}
        """Of the known ones, by parent."""
        self._unfolded: set[str] = set()
        self._filter = ""
        self._names: list[str] = []
        self._parents: set[str] = set()
        self._listed_for: object = None

    def view(self) -> View:
        self._list()
        return View({"filter": self._filter}, self._names, self._row)

    async def greet(self, session: Session) -> None:
        self._learn(())
        kept = self.bench.notebook.kept
        logs = [LogDebugEvents(names=kept.logged)] if kept.logged else []
        for request in (*logs, *map(_tying, kept.ties)):
            try:
                await session.ask(request)
            except RequestError as error:
                self.bench.console.complain(f"Cannot log or tie a debug event: {error}")

    async def follow(self, session: Session) -> None:
        while True:
            await self.bench.changes.until(self.bench.graphs.needs_events)
            began = trio.current_time()
            with suppress(RequestError):  # The graphs say why, being refused too.
                self._learn((await session.ask(GetDebugEvents())).events)
            self.bench.changed(self)
            self.bench.changed(self.bench.graphs)
            await trio.sleep(max(_PERIOD_SECONDS, (trio.current_time() - began) / _MOST_SHARE))

    @command
    async def unfold(self, key: str, open: bool) -> None:
        toggle(self._unfolded, key, open)

    @command
    async def filter(self, text: str) -> None:
        self._filter = text

    @command
    async def log(self, name: str, on: bool) -> None:
        """Those below it too."""
        notebook = self.bench.notebook
        before = notebook.kept.logged
        names = (*(each for each in before if each != name), *[name] * on)
        notebook.keep(logged=names)  # First, so that the next click builds on this one.
        try:
            await self._tell(LogDebugEvents(names=names))
        except RequestError:
            notebook.keep(logged=before)
            raise

    @command
    async def tie(self, name: str, text: str, channel: str, verbosity: int, color: str) -> None:
        """With no text, it is untied."""
        tie = KeptTie(name=name, text=text, channel=channel, verbosity=verbosity, color=color)
        await self._tell(_tying(tie))
        others = (each for each in self.bench.notebook.kept.ties if each.name != name)
        self.bench.notebook.keep(ties=(*others, *[tie] * bool(text)))

    async def _tell(self, request: LogDebugEvents | TieEvent) -> None:
        """With no program, the next one is told as it is greeted."""
        if self.bench.session:
            with suppress(ConnectionLost):
                await self.bench.session.ask(request)

    def _learn(self, events: Iterable[DebugEvent]) -> None:
        known = {each.name: each for each in events}
        if known.keys() != self.known.keys():
            self.children = {}
            for name in sorted(known, key=tree_order):
                self.children.setdefault(parent_of(name), []).append(name)
            self._listed_for = None
        self.known = known

    def _list(self) -> None:
        """What was chosen is listed even if this run lacks it, so that it can be undone."""
        kept = self.bench.notebook.kept
        chosen = {*kept.graphs, *kept.logged, *(each.name for each in kept.ties)}
        if self._listed_for == (subject := (chosen, self._filter, set(self._unfolded))):
            return
        wanted = self._filter.casefold()
        found = (each for each in (*self.known, *chosen) if wanted in each.casefold())
        names = {each for name in found for each in lineage(name)}
        self._parents = set(map(parent_of, names))
        self._names = [*self._in_sight(sorted(names, key=tree_order))]
        self._listed_for = subject

    def _in_sight(self, names: list[str]) -> Iterator[str]:
        opened = {""}
        for name in names:
            if parent_of(name) in opened:
                toggle(opened, name, self._is_open(name))
                yield name

    def _is_open(self, name: str) -> bool:
        return bool(self._filter) or name in self._unfolded

    def _row(self, name: str) -> Json:
        event, kept = self.known.get(name), self.bench.notebook.kept
        tie = next((each for each in kept.ties if each.name == name), None)
        return {
            "key": name,
            "name": safe(name.rpartition("/")[2]),
            "depth": name.count("/"),
            "open": self._is_open(name) if name in self._parents else None,
            "number": event and event.event_id,
            "last": event and finite(event.last),
            "unit": safe(event.unit) if event else "",
            "always": bool(event and event.always_on),
            "graphed": name in kept.graphs,
            "logged": name in kept.logged,
            "tie": tie and tie.to_wire(),
        }


def _tying(tie: KeptTie) -> TieEvent:
    return TieEvent(**vars(tie))
