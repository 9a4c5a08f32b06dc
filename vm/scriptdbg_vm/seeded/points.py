"""The probe that brings a scheduler to each statement and each shared access."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.probe import Listener, Site
from scriptdbg_vm.probes import effects
from scriptdbg_vm.probes.accesses import READ, AccessProbe, Container
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.seeded.runner import NOWHERE

if TYPE_CHECKING:
    from scriptdbg_vm.seeded.scheduler import Scheduler


class Points(AccessProbe):
    """This is the hot path of a seeded run. The scheduler is called only when it is `due`."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def listen(self, site: Site) -> Listener:
        return self._first_statement if site.pc == site.code.entry_safepoint else self._statement

    def _first_statement(self, context: Context) -> None:
        frame = context.frames[-1]
        frame.at = NOWHERE
        self._statement(context)
        frame.born = frame.at

    def _statement(self, context: Context) -> None:
        if context.is_aside:
            return
        scheduler = self._scheduler
        runner, frame = scheduler.current, context.frames[-1]
        runner.statements += 1
        runner.offset = 0
        scheduler.point = point = scheduler.point + 1
        if point >= scheduler.due:
            point = scheduler.attend_statement(context)
        scheduler.statements += 1
        runner.before = runner.at
        frame.before = frame.at
        runner.at = frame.at = point

    def whole(self, context: Context, container: object, how: int, site: Site | None) -> None:
        if not context.is_aside:
            scheduler = self._scheduler
            scheduler.current.offset += 1
            scheduler.point = point = scheduler.point + 1
            if point >= scheduler.due:
                scheduler.attend_access(context)

    def named(self, context: Context, instance: Object, name: str, writes: bool | None) -> None:
        """As the base class has it, but in a third of the time."""
        if writes is None:
            name, _ = effects.property_behind(name) or ("", False)
        symbol = instance.find(name)
        if type(symbol) is Property or (
            type(symbol) is Field
            and writes is not None
            and not (symbol.setter if writes else symbol.getter)
        ):
            self.whole(context, instance, READ, None)

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> None:
        self.whole(context, container, how, site)

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> None:
        self.whole(context, holder, how, site)
