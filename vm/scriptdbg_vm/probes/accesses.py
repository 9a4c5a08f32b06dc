"""A probe for what threads read and write: variables, elements and whole containers."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from typing import Final

from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import After, Probe, Site
from scriptdbg_vm.probes import effects, touching, wrappers
from scriptdbg_vm.probes.touching import ADD, MEASURE, READ, REMOVE, UPDATE, WRITE, Container
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Dictionary
from scriptdbg_vm.values.errors import Value

__all__ = ["ABSENT", "ADD", "MEASURE", "READ", "REMOVE", "UPDATE", "WRITE"]
__all__ += ["AccessProbe", "Container", "element_of", "value_of"]

ABSENT: Final = object()


class AccessProbe(Probe):
    """`variable`, `element`, `span` and `whole` are called just before an access, and may return
    what to call once it has succeeded. The top frame is on the instruction both times, except after
    a native setter that emits a signal. Their `site` is None if no script is on the stack.

    An access is to storage: a variable with a setter is written where its setter stores it.
    """

    reads = True
    writes = True
    names: Collection[str] | None = None
    """The members, statics and native properties to observe. None is all."""
    containers: Collection[int] | None = None
    """The `id` of each container to observe. None is all. Both collections may change in place,
    but linking goes by the names and by whether there is any container."""

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        """`how` is READ, WRITE or UPDATE. The holder of a static is the class that declares it."""
        return None

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        """`how` is READ, WRITE, ADD or REMOVE. `key` is an index from 0, or a key of `entries`."""
        return None

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        """`how` is READ, WRITE or MEASURE."""
        return None

    def span(
        self, context: Context, container: Container, indices: range, site: Site | None
    ) -> After:
        """These elements of an array are read at once, as by `slice`."""
        return self.whole(context, container, READ, site)

    def wrap(self, site: Site, op: Op) -> Op:
        return wrappers.wrap(self, site, op)

    def shorten(self, sites: Sequence[Site], short_cut: Op, stepwise: Op) -> Op:
        """A short cut is only ever through instructions on containers, and may be on others."""
        ids = self.containers
        registers = {each for site in sites for each in wrappers.probed_registers(self, site)}
        written = {site.code.instructions[site.pc].destination for site in sites[:-1]}
        if ids is None or len(registers) != 1 or registers & written:
            return stepwise
        (register,) = registers

        def run(r: Registers, context: Context) -> int | None:
            return stepwise(r, context) if id(r[register]) in ids else short_cut(r, context)

        return run

    def hears(self, name: str) -> bool:
        behind, _ = effects.property_behind(name) or (name, False)
        touched = effects.aliases(name) | effects.aliases(behind)
        return self.names is None or not touched.isdisjoint(self.names)

    def named(self, context: Context, instance: Object, name: str, writes: bool | None) -> After:
        if writes is None:
            behind = effects.property_behind(name)
            if behind is None or type(instance.find(behind[0])) is not Property:
                return None
            name, writes = behind
        is_named = self.names is None or name in self.names or name in effects.ALIASED
        if is_named and (self.writes if writes else self.reads):
            return touching.member(self, context, instance, name, writes)
        return None

    def bound_call(
        self, context: Context, method: Builtin, receiver: Value, args: Sequence[Value]
    ) -> After:
        return touching.call(self, context, method, receiver, args, touching.site_of(context))


def value_of(holder: Object, symbol: Field | Property) -> Value:
    """Read a variable's storage, running no script."""
    if isinstance(symbol, Property):
        return symbol.get(holder)
    return (symbol.owner.statics if symbol.static else holder.members)[symbol.slot]


def element_of(container: Container, key: Value) -> Value:
    """Read an element by the key that a probe was given. It may be ABSENT."""
    try:
        return container.entries[key] if isinstance(container, Dictionary) else container.items[key]
    except LookupError:
        return ABSENT
