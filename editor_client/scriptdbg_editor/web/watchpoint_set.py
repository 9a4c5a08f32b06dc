"""The target's watchpoints, beside ours on a class, which outlast it.

One that is in the target goes by the target's id. One that is not, because there is no target, or
it is disabled or was refused, has a negative id of ours. Callers make one change at a time.
"""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.breakpoints import NO_TARGET
from scriptdbg_editor.features.watchpoints import add_watchpoint
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.leftovers import Leftovers
from scriptdbg_editor.web.store import KeptWatchpoint
from scriptdbg_protocol.watching import (
    AddWatchpoint,
    ChangeWatchpoint,
    RemoveWatchpoint,
    Watchpoint,
)

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_OPTIONS = ("on", "condition", "hit_condition", "logs")


class WatchpointSet:
    def __init__(self, bench: Workbench) -> None:
        self.session: Session | None = None
        self.cleared: list[KeptWatchpoint] = []
        """What "remove all" took and can give back, until the next change."""
        self._bench = bench
        self._ours: dict[int, Watchpoint] = {}
        self._own_ids = itertools.count(-1, -1)
        self.leftovers = Leftovers(lambda id: RemoveWatchpoint(watchpoint_id=id))

    def all(self) -> dict[int, Watchpoint]:
        return self._ours | (self.session.model.watchpoints if self.session else {})

    def is_ours(self, each: Watchpoint) -> bool:
        return each.watchpoint_id in self._ours

    def load(self) -> None:
        self._ours, self.cleared = {}, []
        for kept in dict.fromkeys(self._bench.notebook.kept.watchpoints):
            self._hold(kept)

    async def enter(self, session: Session) -> None:
        self.session = session
        await self.leftovers.clear(session, session.model.watchpoints)
        await self._plant_all(list(self._ours.values()))

    def leave(self) -> None:
        self.leftovers.note(self._ours)
        self.session = None
        self.load()

    def note_change(self, new: Watchpoint) -> None:
        if new.watchpoint_id in self._ours:
            self._ours[new.watchpoint_id] = new
            self._save()

    def note_removal(self, number: int) -> None:
        if self._ours.pop(number, None):
            self._save()

    async def add(self, request: AddWatchpoint) -> Watchpoint:
        self.cleared = []
        if self.session is None:
            options = {name: getattr(request, name) for name in _OPTIONS}
            new = self._hold(KeptWatchpoint(target=request.target, **options))
        else:
            new = await self._plant(self.session, request)
        twins = [it for it in self._ours.values() if it.every_instance and _kept(it) == _kept(new)]
        if new.every_instance and len(twins) > 1:
            await self.remove(new)
            new = twins[0]
        self._save()
        return new

    async def change(self, old: Watchpoint, **options: Any) -> None:
        if old.watchpoint_id > 0:
            request = ChangeWatchpoint(watchpoint_id=old.watchpoint_id, **options)
            await self._bench.require_session().ask(request)
            return
        cleared: dict[str, Any] = {name: None for name, value in options.items() if value == ""}
        self._ours[old.watchpoint_id] = new = replace(old, **options | cleared)
        try:
            await self._replant(new)
        finally:
            self._save()

    async def remove(self, old: Watchpoint) -> None:
        if old.watchpoint_id > 0:
            request = RemoveWatchpoint(watchpoint_id=old.watchpoint_id)
            await self._bench.require_session().ask(request)
        else:
            self.note_removal(old.watchpoint_id)

    async def clear(self) -> None:
        everything = list(self.all().values())
        self.cleared = [_kept(each) for each in everything if each.every_instance] or self.cleared
        for each in everything:
            await self.remove(each)

    async def restore(self) -> None:
        held, self.cleared = [self._hold(each) for each in self.cleared], []
        await self._plant_all(held)

    def _hold(self, kept: KeptWatchpoint) -> Watchpoint:
        number = next(self._own_ids)
        self._ours[number] = held = Watchpoint(
            watchpoint_id=number,
            state="pending",
            message=NO_TARGET,
            every_instance=True,
            **vars(kept),
        )
        return held

    async def _plant_all(self, held: list[Watchpoint]) -> None:
        for each in held:
            try:
                await self._replant(each)
            except RequestError as error:
                self._bench.console.complain(f"The watchpoint on {each.target} is not set: {error}")
        self._save()

    async def _replant(self, held: Watchpoint) -> None:
        """Put one of ours in the target, if there is one."""
        if self.session is None or not held.enabled:
            return
        options = {name: getattr(held, name) for name in _OPTIONS}
        try:
            await self._plant(self.session, AddWatchpoint(target=held.target, **options))
        except RequestError as error:
            self._ours[held.watchpoint_id] = replace(held, state="refused", message=str(error))
            raise
        self._ours.pop(held.watchpoint_id, None)

    async def _plant(self, session: Session, request: AddWatchpoint) -> Watchpoint:
        new = await add_watchpoint(session, request)
        if self.session is session:
            self._ours[new.watchpoint_id] = session.model.watchpoints.get(new.watchpoint_id, new)
        return new

    def _save(self) -> None:
        lasting = (_kept(each) for each in self._ours.values() if each.every_instance)
        self._bench.notebook.keep(watchpoints=tuple(dict.fromkeys(lasting)))


def _kept(each: Watchpoint) -> KeptWatchpoint:
    options = {name: getattr(each, name) for name in _OPTIONS}
    return KeptWatchpoint(target=each.target, enabled=each.enabled, **options)
