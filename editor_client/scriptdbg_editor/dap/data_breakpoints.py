"""The data breakpoints that the editor wants, kept in step with the target's watchpoints.

A `dataId` names either `Class.member`, which holds in any run, or a place in a frame. That means
something only during its stop, though the watchpoint that was made from it lasts. An editor
disables one by leaving it out of its list, and may bring it back at a later stop. So such a
watchpoint is not removed at once, but only disabled.
"""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Iterator, MutableSequence, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from scriptdbg_editor.dap.arguments import Refusal
from scriptdbg_editor.dap.editor import Editor, present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.mirror import Entry, Mirror
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.breakpoints import NO_TARGET
from scriptdbg_editor.features.watchpoints import add_watchpoint, is_member_of_class
from scriptdbg_editor.session import Session
from scriptdbg_protocol import watching

Access = Literal["write", "read", "access"]
ACCESSES: dict[str, Access] = {"write": "write", "read": "read", "readWrite": "access"}

_MOST_DORMANT = 16


class DataWish(NamedTuple):
    data_id: str
    access_type: str
    condition: str
    hit_condition: str


class Spot(NamedTuple):
    """What to watch: in a frame, or else as `Class.member`."""

    target: str
    tid: bytes | None = None
    frame: int | None = None


_Entry = Entry[DataWish]


class DataBreakpoints(Mirror[_Entry]):
    def __init__(self, editor: Editor, ids: Iterator[int]) -> None:
        """They take their `ids` from the same series as other breakpoints."""
        super().__init__(editor)
        self._ids = ids
        self._entries: list[_Entry] = []
        self._dormant: deque[_Entry] = deque()
        self._spots: dict[str, Spot] = {}

    def __iter__(self) -> Iterator[_Entry]:
        return iter(self._entries)

    async def offer(self, session: Session, spot: Spot) -> Json:
        """Whether it can be watched, and how. Raises if it cannot be at all."""
        found, refusals = {}, []
        for access_type, on in ACCESSES.items():
            try:
                request = watching.AddWatchpoint(**spot._asdict(), on=on, dry_run=True)
                found[access_type] = await add_watchpoint(session, request)
            except RequestError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
        watchpoint = next(iter(found.values()))
        return {
            "dataId": watchpoint.target if watchpoint.every_instance else self._name(spot),
            "description": watchpoint.target,
            "accessTypes": list(found),
            "canPersist": watchpoint.every_instance,
        }

    def forget_spots(self) -> None:
        self._spots.clear()

    async def replace(self, wishes: Sequence[DataWish]) -> list[Json]:
        """One that stays keeps its id and its hit count."""
        unwanted, entries = self._entries, []
        same = [_take(unwanted, wish, exactly=True) for wish in wishes]
        for wish, kept in zip(wishes, same, strict=True):
            kept = kept or _take(unwanted, wish) or _take(self._dormant, wish)
            entries.append(kept or Entry(next(self._ids), wish))
            entries[-1].wish, entries[-1].told = wish, None
        self._entries = entries
        return await self._exchange(unwanted, entries)

    async def install(self, session: Session) -> None:
        self._dormant.clear()
        self._spots.clear()
        await super().install(session)

    def _name(self, spot: Spot) -> str:
        """An editor sends every id to every session, so it must mean nothing to the others."""
        known = (data_id for data_id, each in self._spots.items() if each == spot)
        data_id = next(known, None) or f"{spot.target}@{secrets.token_hex(6)}"
        self._spots[data_id] = spot
        return data_id

    def _find(self, data_id: str) -> Spot:
        if data_id in self._spots:
            return self._spots[data_id]
        if "@" in data_id:
            raise Refusal("it was chosen at an earlier stop or in another run; choose it again")
        if not is_member_of_class(data_id):
            raise Refusal(f"{data_id!r:.80} is not Class.member, nor from dataBreakpointInfo")
        return Spot(data_id)

    def _held(self, entry: _Entry) -> watching.Watchpoint | None:
        if self._session is None or entry.target_id is None:
            return None
        return self._session.model.watchpoints.get(entry.target_id)

    async def _send(self, entry: _Entry) -> None:
        wish, held = entry.wish, self._held(entry)
        if self._session is None or (held is not None and wish == entry.sent):
            return
        entry.sent, entry.failure = wish, None
        try:
            if wish.access_type not in ACCESSES:
                raise Refusal(f"the access type must be one of {', '.join(ACCESSES)}")
            options: Json = {
                "on": ACCESSES[wish.access_type],
                "condition": wish.condition,
                "hit_condition": wish.hit_condition,
            }
            if held is not None:
                await self._change(held, enabled=True, **options)
                return
            given = {name: value for name, value in options.items() if value}
            request = watching.AddWatchpoint(**self._find(wish.data_id)._asdict(), **given)
            entry.target_id = (await add_watchpoint(self._session, request)).watchpoint_id
        except (RequestError, Refusal) as error:
            entry.failure = str(error)
            await self._disable(entry)

    async def _withdraw(self, entry: _Entry) -> None:
        held = self._held(entry)
        if held is not None and not held.every_instance and held.state != "gone":
            await self._disable(entry)
            entry.sent = None
            self._dormant.append(entry)
            if len(self._dormant) <= _MOST_DORMANT:
                return
            held = self._held(self._dormant.popleft())
        if self._session is not None and held is not None:
            with suppress(RequestError):  # Another client has just removed it.
                await self._session.ask(watching.RemoveWatchpoint(watchpoint_id=held.watchpoint_id))

    async def _disable(self, entry: _Entry) -> None:
        if (held := self._held(entry)) is not None:
            with suppress(RequestError):
                await self._change(held, enabled=False)

    async def _change(self, held: watching.Watchpoint, **options: Any) -> None:
        assert self._session is not None
        change = watching.ChangeWatchpoint(watchpoint_id=held.watchpoint_id, **options)
        await self._session.ask(change)

    def _describe(self, entry: _Entry) -> Json:
        held, reason = self._held(entry), "failed"
        if entry.sent is None:
            reason, message = "pending", NO_TARGET
        elif entry.failure is not None or held is None:
            message = entry.failure or "another client has removed it"
        elif held.state == "enabled":
            return present({"id": entry.id, "verified": True, "message": held.message})
        elif held.state == "disabled":
            message = "another client has disabled it"
        else:
            reason = "pending" if held.state == "pending" else "failed"
            message = held.message or f"it is {held.state}"
        return {"id": entry.id, "verified": False, "reason": reason, "message": message}


def _take(
    entries: MutableSequence[_Entry], wish: DataWish, *, exactly: bool = False
) -> _Entry | None:
    """One variable may be in the list twice, for reading and for writing."""
    for entry in entries:
        is_alike = not exactly or entry.wish.access_type == wish.access_type
        if entry.wish.data_id == wish.data_id and is_alike:
            entries.remove(entry)
            return entry
    return None
