"""The breakpoints that the editor wants, kept in step with the target's.

They have ids of their own, which outlast a restart. Each is sent by itself, so that a bad one
spoils no other, and so that another client's breakpoints in the same file stay.
"""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from scriptdbg_editor.dap.data_breakpoints import DataBreakpoints
from scriptdbg_editor.dap.editor import Editor, present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.errors import ConnectionLost, RequestError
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
class Entry:
    id: int
    file: str | None
    """None for a function's."""
    wish: Wish
    sent: Wish | None = None
    target_id: int | None = None
    failure: str | None = None
    told: Json | None = None
    """What the editor last heard of it."""


class Breakpoints:
    def __init__(self, editor: Editor, places: Places) -> None:
        self.break_on_error = requests.SetBreakOnError(enabled=True)
        self.break_on_raise = requests.SetBreakOnRaise(when="never")
        self._editor = editor
        self._places = places
        self._ids = itertools.count(1)
        self.data = DataBreakpoints(editor, self._ids)
        self._by_file: dict[str | None, list[Entry]] = {}
        self._session: Session | None = None

    def __iter__(self) -> Iterator[Entry]:
        return itertools.chain.from_iterable(self._by_file.values())

    async def replace(self, file: str | None, wishes: Sequence[Wish]) -> list[Json]:
        """One that stays in its place keeps its id, its hit count and the threads stopped at it."""
        unwanted, entries = self._by_file.get(file, []), []
        for wish in wishes:
            if kept := next((each for each in unwanted if self._is_at(each, wish.place)), None):
                unwanted.remove(kept)
                kept.wish, kept.told = wish, None
            entries.append(kept or Entry(next(self._ids), file, wish))
        self._by_file[file] = entries
        try:
            with suppress(ConnectionLost):  # They are kept for a restart.
                for entry in unwanted:
                    await self._withdraw(entry)
                for entry in entries:
                    await self._send(entry)
        finally:
            for entry in entries:
                entry.told = self._describe(entry)
        return [self._describe(entry) for entry in entries]

    async def send_exception_filters(self) -> None:
        if self._session is not None:
            with suppress(ConnectionLost):
                await self._session.ask(self.break_on_error)
                await self._session.ask(self.break_on_raise)

    async def install(self, session: Session) -> None:
        """Give them all to a new target."""
        self._session = session
        for entry in self:
            entry.sent = entry.target_id = entry.failure = None
        for entry in self:
            await self._send(entry)
        await self.data.install(session)
        await self.send_exception_filters()

    def tell_changes(self, target_id: int | None = None) -> None:
        """Of one of the target's breakpoints, or of all."""
        for entry in self if target_id is None else self.hit([target_id]):
            if entry.told not in (None, now := self._describe(entry)):
                entry.told = now
                self._editor.tell("breakpoint", reason="changed", breakpoint=now)

    def hit(self, target_ids: Container[int | None]) -> list[Entry]:
        return [entry for entry in self if entry.target_id in target_ids]

    def _held(self, entry: Entry) -> structs.Breakpoint | None:
        if self._session is None or entry.target_id is None:
            return None
        return self._session.model.breakpoints.get(entry.target_id)

    def _is_at(self, entry: Entry, place: int | str) -> bool:
        """An editor may send back the line that it asked for, or the one that it moved to."""
        held = self._held(entry)
        return place == entry.wish.place or (held is not None and place == held.line)

    async def _send(self, entry: Entry) -> None:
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

    def _place(self, entry: Entry) -> Json:
        if entry.file is not None:
            return {"path": self._places.target_path(entry.file), "line": entry.wish.place}
        if (node := split_anchor(str(entry.wish.place))) is None:
            return {"function": entry.wish.place}
        if not all(node):
            raise RequestError("bad_request", "give a file and an id, as in door.graph.json#open")
        return {"path": self._places.target_path(node[0]), "anchor": node[1]}

    async def _withdraw(self, entry: Entry) -> None:
        held, entry.target_id = self._held(entry), None
        if self._session is not None and held is not None:
            with suppress(RequestError):  # Another client has just removed it.
                await self._session.ask(requests.RemoveBreakpoint(breakpoint_id=held.breakpoint_id))

    def _describe(self, entry: Entry) -> Json:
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
            described |= {"reason": "pending", "message": "no program is being debugged"}
        else:
            described["reason"] = "failed"
            described["message"] = entry.failure or "another client has removed it"
        return present({**described, "line": line and self._places.editor_line(line)})
