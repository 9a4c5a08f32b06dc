"""The thread list: sorted, filtered, pinned, grouped and unfolded."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from scriptdbg_editor.features.findings import headline_of
from scriptdbg_editor.features.stops import wait_for_focus
from scriptdbg_editor.model import Thread
from scriptdbg_editor.web.census import Sighting
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command, toggle
from scriptdbg_protocol import requests, structs
from scriptdbg_protocol.findings import Finding

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_Column = Literal["number", "name", "state", "where", "language", "waits"]

_STATES = ("focused", "alert", "running", "native", "paused", "blocked")
_TAG_WIDTH = 7
_WIDEST = 60
_ORDERS: dict[str, Callable[[Sighting], Any]] = {
    "number": lambda seen: seen.row.number,
    "name": lambda seen: seen.row.name.casefold(),
    "state": lambda seen: (*_STATES, seen.state).index(seen.state),
    "where": lambda seen: (seen.where.path, seen.where.line) if seen.where else ("", 0),
    "language": lambda seen: seen.language,
    "waits": lambda seen: (seen.row.waiting_on is None, seen.row.waiting_on or ""),
}


class _Item(NamedTuple):
    """A thread, or with `members` a group of them, or with `frame` one of its calls."""

    seen: Sighting
    depth: int = 0
    members: list[Sighting] | None = None
    frame: int | None = None


class Threads(Panel):
    NAME = "threads"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._column: _Column = "number"
        self._is_descending = False
        self._filter = ""
        self._is_grouped = False
        self._pinned: set[int] = set()
        self._unfolded: set[str] = set()
        self._items: list[_Item] = []
        self._counts: dict[str, int] = {}
        self._widths: dict[str, int] = {}
        """In characters. They only grow, so that a live list keeps still."""
        self._arranged: dict[int, Sighting] | None = None

    def view(self) -> View:
        if self._arranged is not self.bench.census.threads:
            self._arrange()
        session = self.bench.session
        fields = {
            "sort": self._column,
            "descending": self._is_descending,
            "filter": self._filter,
            "grouped": self._is_grouped,
            "mode": session.model.settings.mode if session else None,
            "seeded": bool(session and session.model.tape),
            "counts": self._counts,
            "widths": self._widths,
        }
        return View(fields, self._items, partial(self._row, self.bench.findings.stuck_threads()))

    def part(self) -> None:
        self._pinned.clear()
        self._unfolded.clear()
        self._widths.clear()

    @command
    async def sort(self, column: _Column) -> None:
        self._is_descending = column == self._column and not self._is_descending
        self._column, self._arranged = column, None

    @command
    async def filter(self, text: str) -> None:
        self._filter, self._arranged = text, None

    @command
    async def group(self, grouped: bool) -> None:
        self._is_grouped, self._arranged = grouped, None

    @command
    async def pin(self, number: int, pinned: bool) -> None:
        toggle(self._pinned, number, pinned)
        self._arranged = None

    @command
    async def unfold(self, key: str, open: bool) -> None:
        toggle(self._unfolded, key, open)
        self._arranged = None

    @command
    async def focus(self, number: int) -> None:
        session, tid = self.bench.require_session(), self.thread(number).tid
        if session.model.stop is None:
            await session.ask(requests.Break(tid=tid))
        elif session.model.focus is not self.thread(number):
            seen = self.bench.census.threads.get(number)
            is_native = seen is not None and seen.row.state == "native"
            await session.ask(requests.Thread(tid=tid, at_once=is_native))

    @command
    async def freeze(self, number: int, frozen: bool) -> None:
        kind = requests.Freeze if frozen else requests.Thaw
        await self.bench.require_session().ask(kind(tid=self.thread(number).tid))

    @command
    async def set_mode(self, mode: Literal["barrier", "run", "lockstep", "hold"]) -> None:
        await self.bench.require_session().ask(requests.SetMode(mode=mode))

    def thread(self, number: int) -> Thread:
        if thread := self.bench.require_session().model.threads.get(number):
            return thread
        raise Refusal(f"thread {number} has ended")

    def _arrange(self) -> None:
        self._arranged = self.bench.census.threads
        everyone = self._arranged.values()
        states = [each.state for each in everyone]
        self._counts = {state: states.count(state) for state in _STATES if state in states}
        self._widen(everyone)
        shown = [each for each in everyone if self._is_shown(each)]
        shown.sort(key=_ORDERS[self._column], reverse=self._is_descending)
        shown.sort(key=lambda each: each.row.number not in self._pinned)
        groups: dict[object, list[Sighting]] = {}
        for each in shown:
            stands_alone = not self._is_grouped or each.row.number in self._pinned
            key = each.row.number if stands_alone else (each.group, each.state)
            groups.setdefault(key, []).append(each)
        self._items = [item for members in groups.values() for item in self._group_items(members)]

    def _widen(self, everyone: Collection[Sighting]) -> None:
        rows, place = [each.row for each in everyone], self.bench.files.place
        frames = {each.group: each.where for each in everyone}.values()
        needed = {
            "name": (len(row.name) + _TAG_WIDTH * _is_tagged(row) for row in rows),
            "where": (len(f"{each.function} {place(each)}") for each in frames if each),
            "waits": (len(_waits(row) or "") + _TAG_WIDTH * row.frozen for row in rows),
        }
        for column, widths in needed.items():
            self._widths[column] = min(max([self._widths.get(column, 0), *widths]), _WIDEST)

    def _is_shown(self, seen: Sighting) -> bool:
        row = seen.row
        if not self._filter.strip() or row.number in self._pinned:
            return True
        calls = (f"{each.function} {self.bench.files.place(each)}" for each in seen.frames)
        facts = f"#{row.number} {row.name} {seen.state} {row.waiting_on or ''} {seen.language}"
        text = " ".join([facts, "frozen" * row.frozen, "main" * row.is_main, *calls]).casefold()
        return all(word in text for word in self._filter.casefold().split())

    def _group_items(self, members: list[Sighting]) -> Iterator[_Item]:
        is_group = len(members) > 1
        if is_group:
            yield _Item(members[0], members=members)
            if _group_key(members) not in self._unfolded:
                return
        for each in members:
            yield _Item(each, int(is_group))
            if str(each.row.number) in self._unfolded:
                yield from (_Item(each, is_group + 1, frame=n) for n in range(len(each.frames)))

    def _row(self, stuck: dict[int, Finding], item: _Item) -> Json:
        seen, stack = item.seen, self.bench.stack
        row = seen.row
        if item.frame is not None:
            return {
                "key": f"{row.number}.{item.frame}",
                "kind": "frame",
                "depth": item.depth,
                "number": row.number,
                "frame": item.frame,
                "viewed": (row.number, item.frame) == (stack.number, stack.index),
                **self._where(seen.frames[item.frame]),
            }
        members = item.members or [seen]
        waits = {_waits(each.row) for each in members}
        key = _group_key(members) if item.members else str(row.number)
        hang = next((stuck[it.row.number] for it in members if it.row.number in stuck), None)
        return {
            "key": key,
            "kind": "group" if item.members else "thread",
            "depth": item.depth,
            "open": key in self._unfolded if item.members or seen.frames else None,
            "number": row.number,
            "name": f"{len(members)} threads" if item.members else row.name,
            "state": seen.state,
            "waits": waits.pop() if len(waits) == 1 else f"{len(waits)} different things",
            "stuck": hang
            and {"id": hang.finding_id, "certain": hang.certain, "headline": headline_of(hang)},
            "main": _is_tagged(row) and not item.members,
            "frozen": all(each.row.frozen for each in members),
            "pinned": row.number in self._pinned,
            "viewed": row.number == stack.number and not item.members,
            **self._where(seen.where),
            "language": seen.language,
        }

    def _where(self, frame: structs.StackFrame | None) -> Json:
        return self.bench.files.describe(frame) if frame else {}


def _is_tagged(row: structs.ThreadRow) -> bool:
    """Main is, unless its name says as much."""
    return row.is_main and row.name not in ("main", "MainThread")


def _waits(row: structs.ThreadRow) -> str | None:
    return wait_for_focus(row.reason) if row.state == "alert" else row.waiting_on


def _group_key(members: list[Sighting]) -> str:
    return f"group {min(each.row.number for each in members)}"
