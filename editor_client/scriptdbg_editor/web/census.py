"""Every thread's state and stack, kept fresh whether the program runs or is stopped."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.stacks import innermost_own
from scriptdbg_editor.features.stops import shown_state
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import GRACE_SECONDS
from scriptdbg_protocol import events, requests, structs
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PERIOD_SECONDS = 0.5
_MOST_SHARE = 0.1
"""How much of its time a running program may spend answering us."""
_LEAST_LULL_SECONDS = 0.01
_ROWS_A_REQUEST = 100
"""A step can be served between two requests, but not during one."""

_STIRRING = (
    events.DebugEnterThread,
    events.DebugExitThread,
    events.ThreadAlert,
    events.ThreadsChanged,
    events.ThreadPaused,
    events.Settings,
    events.Started,
)


class Sighting(NamedTuple):
    row: structs.ThreadRow
    frames: tuple[structs.StackFrame, ...]
    group: int
    """The same for threads whose frames are."""
    where: structs.StackFrame | None
    language: str

    @property
    def state(self) -> str:
        return shown_state(self.row.state, self.row.waiting_on)


class Census:
    def __init__(self, bench: Workbench) -> None:
        self.threads: dict[int, Sighting] = {}
        """By number. It is replaced whole, so its identity says whether it is new."""
        self._bench = bench
        self._stirs = 0
        self._given = 0.0
        """The seconds that this reading has spent giving way, which cost the program nothing."""

    def hear(self, event: Event | Frame) -> None:
        self._stirs += isinstance(event, _STIRRING)

    def row(self, number: int) -> structs.ThreadRow | None:
        seen = self.threads.get(number)
        return seen.row if seen else None

    def forget(self) -> None:
        self.threads = {}

    async def follow(self, session: Session) -> None:
        changes = self._bench.changes
        while True:
            await changes.until(lambda: self._bench.pages and not self._bench.tape.is_travelling)
            began, seen, self._given = trio.current_time(), self._stirs, 0.0
            try:
                await self._take(session)
            except RequestError:
                await trio.sleep(_PERIOD_SECONDS)
            cost = trio.current_time() - began - self._given
            with trio.move_on_after(max(_PERIOD_SECONDS, cost / _MOST_SHARE)):
                await self._stir_since(seen)
            if self._stirs != seen:
                await self._lull(session, cost)

    async def _stir_since(self, seen: int) -> None:
        await self._bench.changes.until(lambda: self._stirs != seen)

    async def _lull(self, session: Session, cost: float) -> None:
        """A step would wait behind our requests, so a run of steps goes first."""
        with trio.move_on_after(_PERIOD_SECONDS + cost / _MOST_SHARE):
            while True:
                seconds = max(
                    2 * cost, _LEAST_LULL_SECONDS if session.model.stop else GRACE_SECONDS
                )
                with trio.move_on_after(min(seconds, _PERIOD_SECONDS)) as quiet:
                    await self._stir_since(self._stirs)
                if quiet.cancelled_caught:
                    return

    async def _give_way(self) -> None:
        began = trio.current_time()
        await self._bench.give_way()
        self._given += trio.current_time() - began

    async def _take(self, session: Session) -> None:
        journeys = self._bench.tape.journeys
        rows: list[structs.ThreadRow] = []
        after: int | None = 0
        while after is not None:
            page = await session.ask(requests.GetThreads(after=after, count=_ROWS_A_REQUEST))
            rows += page.threads
            after = page.next_after
            if len(rows) >= _ROWS_A_REQUEST:
                await self._give_way()
        groups = (await session.ask(requests.GetStacks())).groups
        if journeys != self._bench.tape.journeys:
            return  # The threads come and go until it ends.
        model = session.model
        stacks = {
            model.number(tid): (index, group.frames, innermost_own(group.frames))
            for index, group in enumerate(groups)
            for tid in group.tids
        }
        found = {}
        for row in rows:
            if thread := model.threads.get(row.number):
                group, frames, own = stacks.get(row.number, (-1, (), 0))
                where = frames[own] if frames else row.where
                language = where.language if where else "".join(thread.languages[:1])
                found[row.number] = Sighting(row, frames, group, where, language)
        self.threads = found
        self._bench.changed()
