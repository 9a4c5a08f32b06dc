"""Our breakpoints, which outlast a target, beside those of its other clients.

One that is in the target goes by the target's id. One that is not, because there is no target or
it was refused, has a negative id of ours. Callers make one change at a time.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.breakpoints import NO_TARGET, lasting_place
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import split_lines
from scriptdbg_editor.web.anchors import Anchor, anchors_of, relocate
from scriptdbg_editor.web.leftovers import Leftovers
from scriptdbg_editor.web.store import KeptBreakpoint
from scriptdbg_protocol import requests
from scriptdbg_protocol.structs import Breakpoint

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


@dataclass
class _Own:
    shown: Breakpoint
    line: int
    """As the user asked. Where it lands depends on the text of the day."""
    anchor: Anchor = ()

    def to_keep(self) -> KeptBreakpoint:
        """A limit to a thread or a scene node is of one run."""
        shown, place = self.shown, lasting_place(replace(self.shown, line=self.line))
        return KeptBreakpoint(
            path=place["path"],
            line=place["line"],
            graph_node=place["anchor"],
            function=place["function"],
            condition=shown.condition,
            hit_condition=shown.hit_condition,
            log=shown.log,
            enabled=shown.enabled,
            anchor=() if place["anchor"] else self.anchor,
        )


class BreakpointSet:
    def __init__(self, bench: Workbench) -> None:
        self.session: Session | None = None
        self.cleared: list[KeptBreakpoint] = []
        """What "remove all" took, until the next change."""
        self._bench = bench
        self._ours: dict[int, _Own] = {}
        self._own_ids = itertools.count(-1, -1)
        self.leftovers = Leftovers(lambda id: requests.RemoveBreakpoint(breakpoint_id=id))

    def all(self) -> dict[int, Breakpoint]:
        ours = {number: each.shown for number, each in self._ours.items()}
        return ours | (self.session.model.breakpoints if self.session else {})

    def is_ours(self, each: Breakpoint) -> bool:
        return each.breakpoint_id in self._ours

    def paths(self) -> set[str]:
        return {path for each in self._ours.values() if (path := each.to_keep().path)}

    def load(self) -> None:
        self._ours, self.cleared = {}, []
        for kept in dict.fromkeys(self._bench.notebook.kept.breakpoints):
            self._hold(kept)

    async def enter(self, session: Session) -> None:
        self.session = session
        await self.leftovers.clear(session, session.model.breakpoints)
        await self.follow_edits(self.paths())
        await self._plant_all(list(self._ours.values()))

    def leave(self) -> None:
        before, self._ours, self.session = self._ours, {}, None
        self.leftovers.note({number: each.shown for number, each in before.items()})
        for each in before.values():
            self._hold(each.to_keep())

    async def follow_edits(self, paths: Iterable[str]) -> None:
        """Move those that are in no target to where their code is now."""
        for path in paths:
            anchors = await self._anchors_in(path)
            for number, each in self._ours.items():
                is_loose = number < 0 and each.shown.path == path
                if is_loose and (line := relocate(each.anchor, each.line, anchors)):
                    each.shown = replace(each.shown, line=line)
                    each.line, each.anchor = line, anchors[line - 1]
        self._save()

    def note_change(self, new: Breakpoint) -> None:
        if own := self._ours.get(new.breakpoint_id):
            own.shown = new
            self._save()

    def note_removal(self, number: int) -> None:
        if self._ours.pop(number, None):
            self._save()

    async def add(self, kept: KeptBreakpoint, **options: Any) -> None:
        own, self.cleared = self._hold(kept, **options), []
        try:
            await self._plant(own)
            if (path := own.to_keep().path) and own.line:
                own.anchor = next(iter((await self._anchors_in(path))[own.line - 1 :]), ())
            # It may have moved down to a line that has one.
            if any(each is not own and _is_twin(each, own) for each in self._ours.values()):
                await self.remove(own.shown)
        except RequestError:
            self._ours.pop(own.shown.breakpoint_id, None)
            raise
        finally:
            self._save()

    async def change(self, old: Breakpoint, **options: Any) -> None:
        if old.breakpoint_id > 0:
            request = requests.ChangeBreakpoint(breakpoint_id=old.breakpoint_id, **options)
            await self._bench.require_session().ask(request)
            return
        own = self._ours[old.breakpoint_id]
        own.shown = replace(old, **without_blanks(options))
        try:
            await self._plant(own)
        finally:
            self._save()

    async def remove(self, old: Breakpoint) -> None:
        if old.breakpoint_id > 0:
            request = requests.RemoveBreakpoint(breakpoint_id=old.breakpoint_id)
            await self._bench.require_session().ask(request)
        else:
            self.note_removal(old.breakpoint_id)

    async def clear(self) -> None:
        everything = list(self.all().values())
        owns = (self._ours.get(each.breakpoint_id, _Own(each, each.line)) for each in everything)
        self.cleared = [each.to_keep() for each in owns] or self.cleared
        for each in everything:
            await self.remove(each)

    async def restore(self) -> None:
        held, self.cleared = [self._hold(each) for each in self.cleared], []
        await self.follow_edits(self.paths())
        await self._plant_all(held)

    def _hold(self, kept: KeptBreakpoint, **options: Any) -> _Own:
        fields: dict[str, Any] = _on_the_wire(kept) | {"line": kept.line or 0} | options
        number = next(self._own_ids)
        shown = Breakpoint(breakpoint_id=number, state="pending", message=NO_TARGET, **fields)
        self._ours[number] = own = _Own(shown, shown.line, kept.anchor)
        return own

    async def _plant_all(self, held: list[_Own]) -> None:
        for each in held:
            try:
                await self._plant(each)
            except RequestError as error:
                name = self._bench.breakpoints.title(each.shown)
                self._bench.console.complain(f"The breakpoint at {name} is not set: {error}")
        self._save()

    async def _plant(self, own: _Own) -> None:
        """Put one of ours in the target, if there is one."""
        if (session := self.session) is None:
            return
        held, fields = own.shown, _on_the_wire(own.to_keep())
        try:
            request = requests.AddBreakpoint(**fields, tid=held.tid, node_id=held.node_id)
            (new,) = (await session.ask(request)).breakpoints
        except RequestError as error:
            own.shown = replace(held, state="unmatched", message=str(error))
            raise
        if self.session is session:
            self._ours.pop(held.breakpoint_id, None)
            if now := session.model.breakpoints.get(new.breakpoint_id):
                own.shown, self._ours[now.breakpoint_id] = now, own

    async def _anchors_in(self, path: str) -> list[Anchor]:
        """Of the text that the target has, or that the next launch will load."""
        if self.session:
            with suppress(RequestError):
                source = await self.session.ask(requests.GetSource(path=path))
                return anchors_of(split_lines(source.text))
        if self._bench.link.is_ours and Path(path).is_file():
            with suppress(OSError):
                return anchors_of(split_lines(Path(path).read_bytes().decode(errors="replace")))
        return []

    def _save(self) -> None:
        self._bench.notebook.keep(breakpoints=tuple(map(_Own.to_keep, self._ours.values())))


def _on_the_wire(kept: KeptBreakpoint) -> dict[str, Any]:
    """There an anchor is a graph's node, and not the text around a line."""
    fields = vars(kept).copy()
    fields["anchor"] = fields.pop("graph_node")
    return fields


def _is_twin(one: _Own, other: _Own) -> bool:
    ignored: dict[str, Any] = {"breakpoint_id": 0, "hits": 0}
    return replace(one.shown, **ignored) == replace(other.shown, **ignored)


def without_blanks(options: dict[str, Any]) -> dict[str, Any]:
    """A change clears an option with an empty value, where a breakpoint has None."""
    return {name: value if name == "enabled" else value or None for name, value in options.items()}
