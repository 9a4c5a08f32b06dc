"""The breakpoints that the editor wants, kept in step with the target's.

They have ids of their own, which outlast a restart. Each is sent by itself, so that a bad one
spoils no other, and so that another client's breakpoints in the same file stay.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from scriptdbg_editor.dap.data_breakpoints import DataBreakpoints
from scriptdbg_editor.dap.editor import Editor, present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.mirror import Entry, Mirror
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.features.breakpoints import NO_TARGET
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import split_anchor
from scriptdbg_protocol import requests, structs


class Wish(NamedTuple):
    place: int | str
    """A line, a function's name, or `FILE#ID` for a graph's node."""
    condition: str
    hit_condition: str
    log: str


@dataclass(eq=False)
class _Entry(Entry[Wish]):
    file: str | None = None
    """None for a function's."""


class Breakpoints(Mirror[_Entry]):
    def __init__(self, editor: Editor, places: Places) -> None:
        super().__init__(editor)
        self.break_on_error = requests.SetBreakOnError(enabled=True)
        self.break_on_raise = requests.SetBreakOnRaise(when="never")
        self._places = places
        self._ids = itertools.count(1)
        self.data = DataBreakpoints(editor, self._ids)
        self._by_file: dict[str | None, list[_Entry]] = {}

    def __iter__(self) -> Iterator[_Entry]:
        return itertools.chain.from_iterable(self._by_file.values())

    async def replace(self, file: str | None, wishes: Sequence[Wish]) -> list[Json]:
        """One that stays in its place keeps its id, its hit count and the threads stopped at it."""
        unwanted, entries = self._by_file.get(file, []), []
        for wish in wishes:
            if kept := next((each for each in unwanted if self._is_at(each, wish.place)), None):
                unwanted.remove(kept)
                kept.wish, kept.told = wish, None
            entries.append(kept or _Entry(next(self._ids), wish, file=file))
        self._by_file[file] = entries
        return await self._exchange(unwanted, entries)

    async def send_exception_filters(self) -> None:
        if self._session is not None:
            with suppress(ConnectionLost):
                await self._session.ask(self.break_on_error)
                await self._session.ask(self.break_on_raise)

    async def install(self, session: Session) -> None:
        await super().install(session)
        await self.data.install(session)
        await self.send_exception_filters()

    def _held(self, entry: _Entry) -> structs.Breakpoint | None:
        if self._session is None or entry.target_id is None:
            return None
        return self._session.model.breakpoints.get(entry.target_id)

    def _is_at(self, entry: _Entry, place: int | str) -> bool:
        """An editor may send back the line that it asked for, or the one that it moved to."""
        held = self._held(entry)
        return place == entry.wish.place or (held is not None and place == held.line)

    async def _send(self, entry: _Entry) -> None:
        wish, held = entry.wish, self._held(entry)
        if self._session is None or (held is not None and wish == entry.sent):
            return
        entry.sent, entry.failure = wish, None
        options: Json = {name: getattr(wish, name) for name in Wish._fields[1:]}
        try:
            if held is not None:
                change = requests.ChangeBreakpoint(breakpoint_id=held.breakpoint_id, **options)
                await self._session.ask(change)
                return
            added = await self._session.ask(requests.AddBreakpoint(**options, **self._place(entry)))
            entry.target_id = added.breakpoints[0].breakpoint_id
        except RequestError as error:
            entry.failure = str(error)
            await self._withdraw(entry)

    def _place(self, entry: _Entry) -> Json:
        if entry.file is not None:
            return {"path": self._places.target_path(entry.file), "line": entry.wish.place}
        if (node := split_anchor(str(entry.wish.place))) is None:
            return {"function": entry.wish.place}
        if not all(node):
            raise RequestError("bad_request", "give a file and an id, as in door.graph.json#open")
        return {"path": self._places.target_path(node[0]), "anchor": node[1]}

    async def _withdraw(self, entry: _Entry) -> None:
        held, entry.target_id = self._held(entry), None
        if self._session is not None and held is not None:
            with suppress(RequestError):  # Another client has just removed it.
                await self._session.ask(requests.RemoveBreakpoint(breakpoint_id=held.breakpoint_id))

    def _describe(self, entry: _Entry) -> Json:
        held, place = self._held(entry), entry.wish.place
        line = place if isinstance(place, int) else None
        described: Json = {"id": entry.id, "verified": False}
        if held is not None and held.state == "enabled":
            described["verified"], line = True, held.line
            if entry.file is None and held.path is not None:
                described["source"] = self._places.source(held.path)
        elif held is not None:
            described["reason"] = "pending" if held.state == "pending" else "failed"
            described["message"] = held.message or "another client has disabled it"
        elif entry.sent is None:
            described |= {"reason": "pending", "message": NO_TARGET}
        else:
            described["reason"] = "failed"
            described["message"] = entry.failure or "another client has removed it"
        return present({**described, "line": line and self._places.editor_line(line)})
