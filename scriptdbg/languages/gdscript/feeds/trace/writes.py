"""The trace's writes. Each is noted once it has succeeded, with what was stored."""

from __future__ import annotations

from collections.abc import Hashable

from scriptdbg.analysis.trace.feed import NO_VALUE
from scriptdbg.analysis.trace.tracks import WRITE
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.trace import naming
from scriptdbg.languages.gdscript.feeds.trace.scribe import Scribe
from scriptdbg_vm.bytecode import access, flow
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import After, Probe, Site
from scriptdbg_vm.probes.accesses import ABSENT, AccessProbe, Container, element_of, value_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.containers import Key
from scriptdbg_vm.values.types import type_name

_KEY_CHARACTERS = 40
_MAX_AWAITED = 10_000
"""A frame that is never resumed leaves its note behind."""


class SharedWrites(AccessProbe):
    """To members, statics, native properties, elements, keys and whole containers."""

    reads = False

    def __init__(self, scribe: Scribe) -> None:
        self._scribe = scribe

    def covers(self, code: Code) -> bool:
        return self._scribe.observes(code)

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        if site is None or self not in site.code.probes:
            return None
        frame, name = context.frames[-1], symbol.name
        if holder is not frame.registers[0] and holder is not frame.code.owner:
            name = f"{_name(site, frame, holder) or values.brief(holder, _KEY_CHARACTERS)}.{name}"
        return lambda: self._scribe.note(context, WRITE, frame, name, value_of(holder, symbol))

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        if site is None or self not in site.code.probes:
            return None
        frame = context.frames[-1]
        whole = _name(site, frame, container) or type_name(container)

        def after() -> None:
            if (value := element_of(container, key)) is ABSENT:  # It was erased.
                self._scribe.note(context, WRITE, frame, whole, container)
            else:
                name = f"{whole}[{values.brief(_as_written(key), _KEY_CHARACTERS)}]"
                self._scribe.note(context, WRITE, frame, name, value)

        return after

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        if site is None or self not in site.code.probes:
            return None
        frame = context.frames[-1]
        name = _name(site, frame, container) or type_name(container)
        return lambda: self._scribe.note(context, WRITE, frame, name, container)


def _as_written(key: Hashable) -> object:
    """`items.gold` and `items["gold"]` are one place."""
    return key.value if isinstance(key, Key) else str(key) if isinstance(key, str) else key


def _name(site: Site, frame: Frame, operand: object) -> str | None:
    """What the source calls this operand of the instruction."""
    operands = site.operands
    first_argument = operands.get("arguments", ())[:1]
    for register in operands.get("base"), operands.get("receiver"), *first_argument:
        if register is not None and frame.registers[register] is operand:
            return naming.expression_in(site.code, site.pc, register)
    return None


class LocalWrites(Probe):
    def __init__(self, scribe: Scribe) -> None:
        self._scribe = scribe
        self._awaited: dict[int, tuple[Local, int]] = {}
        """By the id of a frame, the local that gets the result of its call, and on which line."""

    def covers(self, code: Code) -> bool:
        return self._scribe.observes(code)

    def wrap(self, site: Site, op: Op) -> Op:
        if site.opcode in (access.set_attribute, access.set_index):
            local = naming.local_in(site.code, site.pc, site.operands["base"])
            return op if local is None else self._on_part(local, op)
        local = naming.local_written(site)
        return op if local is None else self._on_whole(site, local, op)

    def catch_up(self, context: Context, frame: Frame) -> None:
        """No instruction stores the result of a call, so that is noted at the next statement."""
        if self._awaited and (awaited := self._awaited.pop(id(frame), None)):
            local, line = awaited
            # At the end of its block it has been let go of.
            is_there = local in frame.code.locals_at(frame.pc)
            value = frame.registers[local.register] if is_there else NO_VALUE
            self._scribe.note(context, WRITE, frame, local.name, value, line)

    def forget(self, frame: Frame) -> None:
        self._awaited.pop(id(frame), None)

    def _on_whole(self, site: Site, local: Local, op: Op) -> Op:
        awaited, note, line = self._awaited, self._scribe.note, site.line
        body = site.operands["body"] if site.opcode is flow.next_ else None

        def run(r: Registers, context: Context) -> int | None:
            frame = context.frames[-1]
            if len(awaited) > _MAX_AWAITED:
                awaited.clear()
            awaited[id(frame)] = local, line  # Now, since another thread may resume an `await`.
            following = op(r, context)
            if following is not None:
                awaited.pop(id(frame), None)
                if body is None or following == body:
                    note(context, WRITE, frame, local.name, r[local.register])
            return following

        return run

    def _on_part(self, local: Local, op: Op) -> Op:
        """`v.x = 1` puts a new vector in `v`."""

        def run(r: Registers, context: Context) -> int | None:
            frame, before = context.frames[-1], r[local.register]
            following = op(r, context)
            if r[local.register] is not before:
                self._scribe.note(context, WRITE, frame, local.name, r[local.register])
            return following

        return run
