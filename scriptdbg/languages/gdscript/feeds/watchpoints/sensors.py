"""The probes that watchpoints put on the code.

Only the instructions that name a watched variable are instrumented. But any instruction may reach
a container, so once one is watched, each that changes a container tests its identity.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from scriptdbg.analysis.watching.hits import Hits, Touch, needs_old
from scriptdbg.analysis.watching.model import Watchpoint
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.feeds.watchpoints.access import ScriptAccess, is_same, preview
from scriptdbg.languages.gdscript.feeds.watchpoints.seats import Holdings, Table
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.bytecode.access import set_attribute, set_index, set_member, set_static
from scriptdbg_vm.bytecode.probe import After, Site
from scriptdbg_vm.probes.accesses import (
    ABSENT,
    MEASURE,
    UPDATE,
    Container,
    element_of,
    value_of,
)
from scriptdbg_vm.probes.bypasses import BypassingProbe
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import Value

OnHeld = Callable[[DebugThread, Container, Object, Field], None]
"""A variable that is watched for writes has been seen to hold this container."""

_Elements = list[tuple[Watchpoint, Hashable]]


class _Sensor(BypassingProbe):
    def __init__(self, hits: Hits, on_held: OnHeld) -> None:
        self.table = Table()
        self.names = self.containers = ()
        self._hits = hits
        self._on_held = on_held

    def _report(self, thread: DebugThread, touched: list[Touch]) -> None:
        if touched:
            with thread.shelter:
                self._hits.report(thread, touched)


class WriteSensor(_Sensor):
    reads = False

    def __init__(self, hits: Hits, on_held: OnHeld, holdings: Holdings) -> None:
        super().__init__(hits, on_held)
        self._holdings = holdings

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        watchpoints = self.table.on_variable(holder, symbol)
        if not watchpoints or (thread := _thread_of(context)) is None:
            return None
        old = value_of(holder, symbol)
        given = _given(context, site, holder) if type(symbol) is Field else ABSENT

        def after() -> None:
            if holder.freed:  # By a handler of the signal that a native setter emits.
                return
            new = _stored(given, value_of(holder, symbol))
            if type(new) in CONTAINERS and type(symbol) is Field:
                self._on_held(thread, new, holder, symbol)
            access = ScriptAccess(thread, holder, True, old, new)
            self._report(thread, [(each, access) for each in watchpoints])

        return after

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        watched = [(each, at) for each, at in self.table.on_elements(container) if at == key]
        is_kept_as_given = watched and type(container) in (Array, Dictionary)
        given = _given(context, site, container) if is_kept_as_given else ABSENT
        return self._in_place(context, container, watched, is_aimed=True, given=given)

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        return self._in_place(context, container, self.table.on_elements(container), is_aimed=False)

    def _in_place(
        self,
        context: Context,
        container: Container,
        watched: _Elements,
        is_aimed: bool,
        given: object = ABSENT,
    ) -> After:
        """What `is_aimed` at no element, such as a `sort`, writes only those that it changes."""
        if (thread := _thread_of(context)) is None:
            return None
        before = [(each, key, element_of(container, key)) for each, key in watched]
        touched = self._of_holders(thread, container)

        def after() -> None:
            for each, key, old in before:
                new = _stored(given, element_of(container, key))
                if is_aimed or not is_same(old, new):
                    touched.append((each, ScriptAccess(thread, None, True, old, new)))
            self._report(thread, touched)

        return after if before or touched else None

    def _of_holders(self, thread: DebugThread, container: Container) -> list[Touch]:
        """One for each watchpoint, however many instances share the container."""
        holders: dict[Watchpoint, Object] = {}
        for holder, field in self._holdings.holders_of(container):
            for each in self.table.on_variable(holder, field):
                holders.setdefault(each, holder)
        if not holders:
            return []
        old = _copy(container) if any(needs_old(each.options) for each in holders) else ABSENT
        shown = preview(container)
        return [
            (each, ScriptAccess(thread, holder, True, old, container, shown))
            for each, holder in holders.items()
        ]


class ReadSensor(_Sensor):
    """It also looks at what is read from variables that are watched for writes."""

    writes = False

    def __init__(self, hits: Hits, on_held: OnHeld, writers: Table) -> None:
        super().__init__(hits, on_held)
        self._writers = writers

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        if type(symbol) is Field and type(held := value_of(holder, symbol)) in CONTAINERS:
            thread = _thread_of(context)
            if thread is not None and self._writers.on_variable(holder, symbol):
                self._on_held(thread, held, holder, symbol)
        if not (watchpoints := self.table.on_variable(holder, symbol)):
            return None
        value = value_of(holder, symbol)
        after = self._of_reads(context, holder, [(each, value) for each in watchpoints])
        return after() if after is not None and how == UPDATE else after  # Ahead of the write.

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        watched = (each for each, at in self.table.on_elements(container) if at == key)
        return self._of_reads(context, None, [(it, element_of(container, key)) for it in watched])

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        watched = () if how == MEASURE else self.table.on_elements(container)
        return self._of_reads(
            context, None, [(it, element_of(container, at)) for it, at in watched]
        )

    def span(
        self, context: Context, container: Container, indices: range, site: Site | None
    ) -> After:
        watched = ((it, at) for it, at in self.table.on_elements(container) if at in indices)
        return self._of_reads(
            context, None, [(it, element_of(container, at)) for it, at in watched]
        )

    def _of_reads(
        self, context: Context, holder: Object | None, read: list[tuple[Watchpoint, object]]
    ) -> After:
        if not read or (thread := _thread_of(context)) is None:
            return None
        touched: list[Touch] = [
            (each, ScriptAccess(thread, holder, False, ABSENT, value))
            for each, value in read
            if value is not ABSENT
        ]
        return lambda: self._report(thread, touched)


def _thread_of(context: Context) -> DebugThread | None:
    """Other hooks than the program's mean that the debugger is behind the script."""
    hooks = context.hooks
    return hooks.thread if isinstance(hooks, ProgramHooks) and not context.is_aside else None


def _given(context: Context, site: Site | None, target: object) -> object:
    """The value, if the instruction is an assignment to a part of `target`."""
    if site is None or site.opcode not in (set_member, set_static, set_attribute, set_index):
        return ABSENT
    registers, operands = context.frames[-1].registers, site.operands
    is_its = "base" not in operands or registers[operands["base"]] is target
    return registers[operands["a"]] if is_its else ABSENT


def _stored(given: object, found: Value) -> Value:
    """What is found after a write may already be another thread's. But the write may have converted
    what it was given, to another type or to a typed container."""
    is_as_given = type(given) is type(found) and type(found) not in CONTAINERS
    return given if is_as_given and given is not ABSENT else found


def _copy(container: Container) -> Container:
    if isinstance(container, Dictionary):
        return container.like(container.entries.copy())
    return container.like(container.items.copy())
