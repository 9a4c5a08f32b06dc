"""Our copy of the watchpoints' log, which outlasts the program."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.pacing import Pacer
from scriptdbg_editor.web.panel import Json, Refusal, Tab, Tally, View, command
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.watch_rows import watch_row
from scriptdbg_protocol.watching import GetWatchLog, WatchEntry, WatchLogClosed

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

ENTRIES_KEPT = 20_000

_PERIOD_SECONDS = 0.25
_ENTRIES_A_REQUEST = 250
"""A step can be served between two requests, but not during one."""
_MOST_SHARE = 0.1


class _Gap(NamedTuple):
    lost: int


class WatchLog(Tab):
    NAME = "watchlog"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._pacer = Pacer(partial(bench.changed, self))
        self._next = 0
        """The index of the first entry that we have not read."""
        self._frame: int | None = None
        self._watchpoint: int | None = None
        self._forget()

    def _forget(self) -> None:
        self._items: list[WatchEntry | _Gap] = []
        self._shown: list[WatchEntry | _Gap] = []
        self._targets: dict[int, str] = {}
        self._count = self._lost = 0
        self._has_labels = False

    def view(self) -> View:
        fields = {
            "frame": self._frame,
            "watchpoint": self._watchpoint,
            "targets": [[number, safe(name)] for number, name in self._targets.items()],
            "count": self._count,
            "lost": self._lost,
            "labels": self._has_labels,
            "paused": self.bench.stack.call is not None,
        }
        return View(fields, range(len(self._shown)), self._row)

    def tally(self) -> Tally:
        return Tally(self._count)

    async def run(self) -> None:
        await self._pacer.run()

    async def greet(self, session: Session) -> None:
        self._forget()
        self._next, self._frame, self._watchpoint = 0, None, None

    async def follow(self, session: Session) -> None:
        model = session.model

        async def keep_reading() -> None:
            """With no page too, since the ring may soon lose what it has."""
            await self._read(session)
            while model.watchpoints:
                await trio.sleep(_PERIOD_SECONDS)
                await self._read(session)

        await self.bench.whenever(
            lambda: (bool(model.watchpoints), model.stop and model.stop.watchpoint_id), keep_reading
        )

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, WatchLogClosed):
            self._take(event.entries)

    @command
    async def filter(self, frame: int | None, watchpoint: int | None) -> None:
        self._frame, self._watchpoint = frame, watchpoint
        self._shown = list(filter(self._is_shown, self._items))

    @command
    async def step_frame(self, forwards: bool) -> None:
        """Go to the nearest frame that has a hit. From all of them, to the first or the last."""
        frames = {
            each.frame
            for each in _entries(self._items)
            if self._watchpoint in (None, each.watchpoint_id)
        }
        if (now := self._frame) is not None:
            frames = {each for each in frames if each != now and (each > now) == forwards}
        if frames:
            await self.filter((min if forwards else max)(frames), self._watchpoint)

    @command
    async def clear(self) -> None:
        self._forget()
        self._frame = self._watchpoint = None

    @command
    async def export(self) -> Json:
        """The entries that the filter lets through."""
        if not (entries := _entries(self._shown)):
            raise Refusal("there are no hits to export")
        name = f"{os.path.splitext(self.bench.link.name)[0]}-watch.jsonl"
        return {"name": name, "text": "".join(map(watch_row, entries))}

    async def _read(self, session: Session) -> None:
        while True:
            began = trio.current_time()
            log = await session.ask(GetWatchLog(start=self._next, count=_ENTRIES_A_REQUEST))
            self._take(log.entries)
            if not log.entries or self._next >= log.end:
                return
            if session.model.stop is None:
                await trio.sleep(min((trio.current_time() - began) / _MOST_SHARE, 1))

    def _take(self, entries: Sequence[WatchEntry]) -> None:
        for entry in entries:
            if entry.index < self._next:
                continue
            if lost := entry.index - self._next:
                self._lost += lost
                self._append(_Gap(lost))
            self._append(entry)
            self._next, self._count = entry.index + 1, self._count + 1
            self._targets[entry.watchpoint_id] = entry.target
            self._has_labels |= entry.label is not None
            self._pacer.stir()
        if len(self._items) > ENTRIES_KEPT + ENTRIES_KEPT // 4:  # In bulk, which makes it cheap.
            forgotten = len(_entries(self._items[:-ENTRIES_KEPT]))
            self._count, self._lost = self._count - forgotten, self._lost + forgotten
            del self._items[:-ENTRIES_KEPT]
            self._shown = list(filter(self._is_shown, self._items))

    def _append(self, item: WatchEntry | _Gap) -> None:
        self._items.append(item)
        if self._is_shown(item):
            self._shown.append(item)

    def _is_shown(self, item: WatchEntry | _Gap) -> bool:
        if isinstance(item, _Gap):
            return self._frame is None
        return self._frame in (None, item.frame) and self._watchpoint in (None, item.watchpoint_id)

    def _row(self, index: int) -> Json:
        entry, before = self._shown[index], self._shown[index - 1] if index else None
        if isinstance(entry, _Gap):
            return {"key": f"gap {index}", "lost": entry.lost}
        texts = {name: getattr(entry, name) for name in ("target", "object", "old", "new", "label")}
        return {
            "key": entry.index,
            "frame": entry.frame,
            "opens": not isinstance(before, WatchEntry) or before.frame != entry.frame,
            "thread": entry.thread,
            "name": safe(entry.thread_name),
            "watchpoint": entry.watchpoint_id,
            "access": entry.access,
            "where": self.bench.files.spot(entry.where),
            "caller": self.bench.files.spot(entry.caller),
            **{name: text and safe(text) for name, text in texts.items()},
        }


def _entries(items: Sequence[WatchEntry | _Gap]) -> list[WatchEntry]:
    return [each for each in items if isinstance(each, WatchEntry)]
