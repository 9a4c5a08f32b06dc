"""The probes that watchpoints put on the code.

Only the instructions that name a watched variable are instrumented. But any instruction may reach
a container, so once one is watched, each that changes a container tests its identity.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from scriptdbg.analysis.watching.hits import Hits, needs_old
from scriptdbg.analysis.watching.model import Watchpoint
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.feeds.watchpoints.access import ScriptAccess, is_same, preview
from scriptdbg.languages.gdscript.feeds.watchpoints.seats import Holdings, Table
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.bytecode.probe import After, Site
from scriptdbg_vm.probes.accesses import (
    ABSENT,
    MEASURE,
    UPDATE,
    AccessProbe,
    Container,
    element_of,
    value_of,
)
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.probes.touching import together
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.containers import Dictionary

OnHeld = Callable[[DebugThread, Container, Object, Field], None]
"""A variable that is watched for writes has been seen to hold this container."""


class _Sensor(AccessProbe):
    def __init__(self, hits: Hits, on_held: OnHeld) -> None:
        self.table = Table()
        self.names = self.containers = ()
        self._hits = hits
        self._on_held = on_held

    def _report(
        self, thread: DebugThread, watchpoints: Sequence[Watchpoint], access: ScriptAccess
    ) -> None:
        with thread.shelter:
            self._hits.report(thread, watchpoints, access)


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

        def after() -> None:
            if holder.freed:  # By a handler of the signal that a native setter emits.
                return
            new = value_of(holder, symbol)
            if type(new) in CONTAINERS and type(symbol) is Field:
                self._on_held(thread, new, holder, symbol)
            self._report(thread, watchpoints, ScriptAccess(thread, holder, True, old, new))

        return after

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        if (thread := _thread_of(context)) is None:
            return None
        watchpoints = [each for each, at in self.table.on_elements(container) if at == key]
        of_element = self._of_element(thread, watchpoints, container, key) if watchpoints else None
        return together((of_element, *self._of_holders(thread, container)))

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        """A `sort` or an `insert` writes an element only if it leaves another value there."""
        if (thread := _thread_of(context)) is None:
            return None
        of_elements = (
            self._of_element(thread, [each], container, key, must_change=True)
            for each, key in self.table.on_elements(container)
        )
        return together((*of_elements, *self._of_holders(thread, container)))

    def _of_element(
        self,
        thread: DebugThread,
        watchpoints: list[Watchpoint],
        container: Container,
        key: Hashable,
        must_change: bool = False,
    ) -> After:
        old = element_of(container, key)

        def after() -> None:
            new = element_of(container, key)
            if not (must_change and is_same(old, new)):
                self._report(thread, watchpoints, ScriptAccess(thread, None, True, old, new))

        return after

    def _of_holders(self, thread: DebugThread, container: Container) -> list[After]:
        """One hit for each watchpoint, however many instances share the container."""
        afters, taken = [], set[Watchpoint]()
        for holder, field in self._holdings.holders_of(container):
            if watchpoints := [
                it for it in self.table.on_variable(holder, field) if it not in taken
            ]:
                taken.update(watchpoints)
                afters.append(self._in_place(thread, watchpoints, holder, container))
        return afters

    def _in_place(
        self, thread: DebugThread, watchpoints: list[Watchpoint], holder: Object, held: Container
    ) -> After:
        old = _copy(held) if any(needs_old(each.options) for each in watchpoints) else ABSENT
        access = ScriptAccess(thread, holder, True, old, held, preview(held))
        return lambda: self._report(thread, watchpoints, access)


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
        value: Any = value_of(holder, symbol) if type(symbol) is Field else ABSENT
        is_held = type(value) in CONTAINERS and self._writers.on_variable(holder, symbol)
        watchpoints = self.table.on_variable(holder, symbol)
        if not (is_held or watchpoints) or (thread := _thread_of(context)) is None:
            return None
        if type(symbol) is not Field:
            value = value_of(holder, symbol)
        elif is_held:
            self._on_held(thread, value, holder, symbol)
        after = self._of_read(thread, watchpoints, holder, value)
        return after() if after is not None and how == UPDATE else after  # Ahead of the write.

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        if (thread := _thread_of(context)) is None:
            return None
        watchpoints = [each for each, at in self.table.on_elements(container) if at == key]
        return self._of_read(thread, watchpoints, None, element_of(container, key))

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        if how == MEASURE or (thread := _thread_of(context)) is None:
            return None
        return together(
            self._of_read(thread, [each], None, element_of(container, key))
            for each, key in self.table.on_elements(container)
        )

    def _of_read(
        self,
        thread: DebugThread,
        watchpoints: list[Watchpoint],
        holder: Object | None,
        value: object,
    ) -> After:
        if not watchpoints or value is ABSENT:
            return None
        access = ScriptAccess(thread, holder, False, ABSENT, value)
        return lambda: self._report(thread, watchpoints, access)


def _thread_of(context: Context) -> DebugThread | None:
    """Other hooks than the program's mean that the debugger is behind the script."""
    hooks = context.hooks
    return hooks.thread if isinstance(hooks, ProgramHooks) and not context.is_aside else None


def _copy(container: Container) -> Container:
    if isinstance(container, Dictionary):
        return container.like(container.entries.copy())
    return container.like(container.items.copy())
