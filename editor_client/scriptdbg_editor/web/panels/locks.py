"""Who holds each lock and who waits, read while a page shows the table."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.findings import names_a_thread, time_waited
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json, Panel, View
from scriptdbg_protocol.findings import GetLocks, Holding, ThreadLocks

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PERIOD_SECONDS = 0.5
_MOST_SHARE = 0.05
_MOST_HOLDERS = 4


class Locks(Panel):
    NAME = "locks"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._items: list[tuple[ThreadLocks, Holding | None, bool]] = []
        """A wait or a lock held, and whether it is its thread's first row."""
        self._note: str | None = None

    def view(self) -> View:
        fields = {"note": self._note, "live": self.bench.session is not None}
        return View(fields, range(len(self._items)), self._row)

    def part(self) -> None:
        self._items, self._note = [], None

    async def follow(self, session: Session) -> None:
        tape = self.bench.tape
        await self.bench.whenever(
            lambda: (tape.journeys, tape.is_travelling), partial(self._keep_reading, session)
        )

    async def _keep_reading(self, session: Session) -> None:
        findings = self.bench.findings
        while not self.bench.tape.is_travelling:
            await self.bench.changes.until(
                lambda: self.bench.is_showing(findings) and findings.chosen is None
            )
            began = trio.current_time()
            try:
                locks = await session.ask(GetLocks())
                threads, self._note = locks.threads, locks.note
            except RequestError as error:
                threads, self._note = (), str(error)
            self._items = [item for each in sorted(threads, key=_rank) for item in _items(each)]
            self.bench.changed(self)
            await trio.sleep(max(_PERIOD_SECONDS, (trio.current_time() - began) / _MOST_SHARE))

    def _row(self, index: int) -> Json:
        thread, holding, is_first = self._items[index]
        row = {"key": index, "thread": self._who(thread.tid), "leads": is_first}
        if holding is not None:
            return row | {"waits": False, "holders": "", **self.bench.findings.holding(holding)}
        return row | {
            "waits": True,
            "lock": safe(thread.waiting_on or ""),
            "holders": self._holders(thread),
            "time": "" if thread.seconds is None else time_waited(thread.seconds),
            "where": self.bench.files.spot(thread.where),
        }

    def _holders(self, thread: ThreadLocks) -> str:
        """The threads that can end the wait."""
        if thread.waiting_on and names_a_thread(thread.waiting_on):
            return ""
        numbers = self.bench.session.model.numbers(thread.waiting_for) if self.bench.session else ()
        named = [*map(str, numbers[:_MOST_HOLDERS]), *["…"] * (len(numbers) > _MOST_HOLDERS)]
        return f"→ {', '.join(named)}" if named else ""

    def _who(self, tid: bytes) -> Json:
        model = self.bench.session and self.bench.session.model
        thread = model and model.thread(tid)
        name = safe(thread.name) if thread else "ended"
        return {"number": model and model.number(tid), "name": name, "live": thread is not None}


def _rank(thread: ThreadLocks) -> bool:
    """Idle workers go last."""
    return not (thread.holds or thread.waiting_for)


def _items(thread: ThreadLocks) -> list[tuple[ThreadLocks, Holding | None, bool]]:
    parts: list[Holding | None] = [*thread.holds, *[None] * (thread.waiting_on is not None)]
    return [(thread, each, index == 0) for index, each in enumerate(parts)]
