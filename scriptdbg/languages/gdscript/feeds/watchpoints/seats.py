"""Which watchpoints want an access. Threads read these tables with no lock."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from typing import NamedTuple

from scriptdbg.analysis.watching.model import Watchpoint
from scriptdbg.languages.gdscript.feeds.watchpoints.places import Element
from scriptdbg_vm.probes.accesses import Container, value_of
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property


class Seat(NamedTuple):
    """A watchpoint, and one object or one class that it is about."""

    watchpoint: Watchpoint
    holder: Callable[[], Object | None] | None = None
    cls: weakref.ref[Class] | None = None

    def covers(self, holder: Object, symbol: Field | Property) -> bool:
        if self.holder is not None:
            return self.holder() is holder
        cls = None if self.cls is None else self.cls()
        if cls is None or cls.visible.get(symbol.name) is not symbol:
            return False
        return (type(symbol) is Field and symbol.static) or cls in holder.cls.ancestry


class Table:
    """For reads, or for writes. Each dict is replaced whole."""

    def __init__(self) -> None:
        self.by_name: dict[str, tuple[Seat, ...]] = {}
        self.by_container: dict[int, tuple[tuple[Watchpoint, Element], ...]] = {}
        self.roaming: tuple[tuple[Watchpoint, Element], ...] = ()

    def on_variable(self, holder: Object, symbol: Field | Property) -> list[Watchpoint]:
        found: list[Watchpoint] = []
        for seat in self.by_name.get(symbol.name, ()):
            if seat.covers(holder, symbol) and seat.watchpoint not in found:
                found.append(seat.watchpoint)
        return found

    def on_elements(self, container: Container) -> list[tuple[Watchpoint, Hashable]]:
        """Each with its key. An id may have passed to another container since the last review."""
        seats = self.by_container.get(id(container), ()) + self.roaming
        return [(each, place.key()) for each, place in seats if place.container() is container]


_Holders = dict[tuple[int, str], weakref.ref[Object]]
"""By their ids and the variable's name. A `Field` would keep an unloaded mod alive."""


class Holdings:
    """The containers that watched variables have been seen to hold. A script can only come by one
    through the variable, or by putting it there, so noting those two finds every alias."""

    def __init__(self) -> None:
        self.ids: dict[int, tuple[weakref.ref[Container], _Holders] | None] = {}
        """What the probe looks for. It only ever changes in place, one key at a time."""

    def note(self, container: Container, holder: Object, field: Field) -> None:
        address, key, ids = id(container), (id(holder), field.name), self.ids
        if (entry := ids.get(address)) is None:
            entry = weakref.ref(container, lambda _: ids.pop(address, None)), {}
            if ids.setdefault(address, entry) is None:  # A watch on an element had put it there.
                ids[address] = entry
            entry = ids.get(address) or entry
        holders = entry[1]
        if key not in holders:
            holders[key] = weakref.ref(holder, lambda _: self._forget(address, key))

    def _forget(self, address: int, key: tuple[int, str]) -> None:
        """A callback that kept the holders would make a cycle of each container's, and with no GIL
        the collector lets those pile up."""
        if entry := self.ids.get(address):
            entry[1].pop(key, None)

    def holders_of(self, container: Container) -> list[tuple[Object, Field]]:
        """Those that still hold it."""
        entry = self.ids.get(id(container))
        noted = entry[1].copy().items() if entry else ()
        return [
            (holder, field)
            for (_, name), reference in noted
            if (holder := reference()) is not None
            and type(field := holder.find(name)) is Field
            and value_of(holder, field) is container
        ]
