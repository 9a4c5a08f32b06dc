"""Adds each access to the history of what it touches. Most are like one that their moment has
made already, and those must be passed over with as little work as can be."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Final, TypeAlias

from scriptdbg.analysis.races.history import (
    PEEK,
    POKE,
    READ,
    WRITE,
    Access,
    Race,
    add,
    conflicts,
    is_covered,
)
from scriptdbg.instruments.tally import Tally
from scriptdbg.languages.gdscript.feeds.races.shadow import making, shadow_of, span_of
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.embedding.hosted import HostObject
from scriptdbg_vm.probes import accesses
from scriptdbg_vm.probes.accesses import ADD, AccessProbe, Container
from scriptdbg_vm.probes.wrappers import call_of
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

_KINDS = {accesses.READ: READ, accesses.MEASURE: PEEK} | dict.fromkeys(
    (accesses.WRITE, accesses.UPDATE, ADD, accesses.REMOVE), WRITE
)
_REFERENCES = (objects.Object, objects.Callable, objects.Signal)


class Recorder(AccessProbe):
    def __init__(self, report: Report) -> None:
        self.tally: Tally | None = None
        """Of the accesses that are not passed over, while somebody wants to know."""
        self._report = report

    def wrap(self, site: Site, op: Op) -> Op:
        if (call := call_of(site)) is None or call[1] != "get_thread_caller_id":
            return super().wrap(site, op)

        def run(r: Registers, context: Context) -> int | None:
            strand: Any = context.strand
            if strand is not None:
                strand.asked_for_thread(context)
            return op(r, context)

        return run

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
        if (history := shadow.get(symbol)) and is_covered(history, strand.moment, kind):
            return
        access = self._access(context, strand, kind, site)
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
        shadow, moment = container.shadow or shadow_of(container), strand.moment
        if shadow.writer is moment:
            return
        kind, history = _KINDS[how], shadow.whole
        if history and is_covered(history, moment, kind):
            return
        races = add(history, strand, self._access(context, strand, kind, site))
        if kind == WRITE:  # Whatever races with an access to an element now races with this.
            shadow.writer = moment
            if shadow.parts or shadow.spans:
                shadow.parts, shadow.spans = {}, ()
        if races:
            self._report(context, container, WHOLE, races)

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> None:
        strand: Any = context.strand
        if strand is None:
            return
        shadow, moment = container.shadow or shadow_of(container), strand.moment
        if shadow.writer is moment:
            return
        if how >= ADD:  # Adding or erasing a key writes the whole dictionary.
            self.whole(context, container, how, site)
            return
        kind, slot = _KINDS[how], key
        history = shadow.parts.get(key)
        if history is None and type(key) is not int and isinstance(key, _REFERENCES):
            history = shadow.parts.get(slot := (id(key),))
        if history and is_covered(history, moment, kind):
            return
        access, whole = self._access(context, strand, kind, site), shadow.whole
        outer = PEEK if kind == READ else POKE
        races = []
        if not is_covered(whole, moment, outer):
            races = add(whole, strand, (moment, outer, site, access[3], access[4]))
        fresh = [access]
        if history is None:
            history = shadow.parts.setdefault(slot, fresh)
        if history is not fresh:
            races += add(history, strand, access)
        if shadow.spans and kind == WRITE:
            for indices, reads in shadow.spans:
                if key in indices:
                    races += conflicts(reads, strand, access)
        if races:
            self._report(context, container, key, races)

    def span(
        self, context: Context, container: Container, indices: range, site: Site | None
    ) -> None:
        """It is kept as one access, so that a long slice costs no more than a short one."""
        strand: Any = context.strand
        shadow = container.shadow or shadow_of(container)
        if strand is None or shadow.writer is strand.moment:
            return
        self.whole(context, container, accesses.MEASURE, site)
        if is_covered(history := span_of(shadow, indices), strand.moment, READ):
            return
        add(history, strand, access := self._access(context, strand, READ, site))
        if conflicts(shadow.whole, strand, access):  # Only then can any of these race.
            parts = shadow.parts
            for key in indices:
                if key in parts and (races := conflicts(parts[key], strand, access)):
                    self._report(context, container, key, races)

    def _access(self, context: Context, strand: Any, kind: int, site: Site | None) -> Access:
        if self.tally is not None:
            self.tally.add_one()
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
