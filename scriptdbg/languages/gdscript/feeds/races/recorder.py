"""Adds each access to the history of what it touches. Most are like one that their moment has
made already, and those must be passed over with as little work as can be."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Final, TypeAlias

from scriptdbg.analysis.races.history import PEEK, POKE, READ, WRITE, Access, Race, add, is_covered
from scriptdbg.languages.gdscript.feeds.races.shadow import making, shadow_of
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.embedding.hosted import HostObject
from scriptdbg_vm.probes import accesses
from scriptdbg_vm.probes.accesses import AccessProbe, Container
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values import objects

WHOLE: Final = object()
"""In place of a key: the race is with an access to the container as a whole."""

Report: TypeAlias = Callable[[Context, Any, Any, list[Race]], None]
"""Takes the holder and the symbol, or else the container and the key."""
Callers: TypeAlias = tuple[Any, ...]
"""Empty, or the nearest caller's code and pc, and then its own callers."""

# The kind of each of the VM's accesses. Adding or erasing a key writes the whole dictionary.
_KINDS = (READ, PEEK, WRITE, WRITE, WRITE, WRITE)
_ON_THE_WHOLE = (PEEK, PEEK, POKE, POKE, WRITE, WRITE)
assert (accesses.READ, accesses.MEASURE, accesses.WRITE, accesses.ADD) == (0, 1, 2, 4)
_REFERENCES = (objects.Object, objects.Callable, objects.Signal)


class Recorder(AccessProbe):
    def __init__(self, report: Report) -> None:
        self._report = report

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> None:
        strand: Any = context.strand
        if strand is None:
            return
        kind = _KINDS[how]
        if (shadow := holder.shadow) is None:
            if isinstance(holder, HostObject):  # Its attributes are the host's to guard.
                return
            with making:
                if (shadow := holder.shadow) is None:
                    shadow = holder.shadow = {}
        if history := shadow.get(symbol):
            last = history[-1]
            if last[0] is strand.moment and last[1] & kind == kind:
                return
            if is_covered(history, strand.moment, kind):
                return
        access = _access(context, strand, kind, site)
        if history is None:
            fresh = [access]
            if (history := shadow.setdefault(symbol, fresh)) is fresh:
                return
        if races := add(history, strand, access):
            self._report(context, holder, symbol, races)

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> None:
        strand: Any = context.strand
        if strand is None:
            return
        kind, shadow = _KINDS[how], container.shadow or shadow_of(container)
        if history := shadow.whole:
            last = history[-1]
            if last[0] is strand.moment and last[1] & kind == kind:
                return
            if is_covered(history, strand.moment, kind):
                return
        races = add(history, strand, _access(context, strand, kind, site))
        if kind == WRITE and shadow.parts:  # Whatever races with one of those races with this.
            shadow.parts = {}
        if races:
            self._report(context, container, WHOLE, races)

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> None:
        strand: Any = context.strand
        if strand is None:
            return
        kind, moment = _KINDS[how], strand.moment
        shadow = container.shadow or shadow_of(container)
        whole, outer = shadow.whole, _ON_THE_WHOLE[how]
        last = whole[-1] if whole else None
        if last and last[0] is moment:
            if last[1] & kind == kind:  # It has read or written all of them.
                return
            is_noted = last[1] & outer == outer
        else:
            is_noted = False
        if outer == WRITE:
            self.whole(context, container, how, site)
            return
        slot = (id(key),) if type(key) is not int and isinstance(key, _REFERENCES) else key
        if history := shadow.parts.get(slot):
            last = history[-1]
            if last[0] is moment and last[1] & kind == kind:
                return
            if is_covered(history, moment, kind):
                return
        access = _access(context, strand, kind, site)
        races = []
        if not (is_noted or is_covered(whole, moment, outer)):
            races = add(whole, strand, (moment, outer, site, access[3], access[4]))
        if history is None:
            fresh = [access]
            history = shadow.parts.setdefault(slot, fresh)
            if history is fresh and not races:
                return
        if history[-1] is not access:
            races += add(history, strand, access)
        if races:
            self._report(context, container, key, races)


def _access(context: Context, strand: Any, kind: int, site: Site | None) -> Access:
    if site is None:
        return strand.moment, kind, None, (), strand.locks
    callers = context.frames[-1].registers[site.code.memo]
    return (
        strand.moment,
        kind,
        site,
        _callers(context) if callers is None else callers,
        strand.locks,
    )


def _callers(context: Context) -> Callers:
    """A frame's callers stay put for as long as it runs, so each frame works them out once."""
    frames = context.frames
    depth = top = len(frames) - 1
    frame = frames[depth]
    while (callers := frame.registers[frame.code.memo]) is None and depth:
        depth -= 1
        frame = frames[depth]
    found: Callers = callers or ()
    frame.registers[frame.code.memo] = found
    while depth < top:
        found = frame.code, frame.pc, found
        depth += 1
        frame = frames[depth]
        frame.registers[frame.code.memo] = found
    return found
