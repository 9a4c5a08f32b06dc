"""Which instructions an `AccessProbe` needs, and what is linked around each.

Only the interpreter's quick ways to a member are wrapped. Every other goes through `Object.read`,
`Object.write` or `Object.invoke`, which tell the probes themselves.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Iterator
from operator import length_hint
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode import access, arithmetic, calling, flow, frequent
from scriptdbg_vm.bytecode.opcode import Op, Registers, gatherer
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.probes import effects, touching
from scriptdbg_vm.probes.effects import ARRAYS, CONTAINERS, Effect, Look
from scriptdbg_vm.probes.registers import may_hold_container
from scriptdbg_vm.probes.touching import MEASURE, READ, UPDATE, WRITE
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.builtins import METHODS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Dictionary
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.probes.accesses import AccessProbe

_FIELD_ACCESSES = {
    access.get_member: READ,
    access.get_static: READ,
    access.set_member: WRITE,
    access.set_static: WRITE,
    access.add_to_member: UPDATE,
}
_PART_ACCESSES = {
    access.get_attribute: READ,
    access.get_index: READ,
    access.set_attribute: WRITE,
    access.set_index: WRITE,
}
_FUSED_METHODS = {
    frequent.call_size: "size",
    frequent.call_append: "append",
    frequent.call_has: "has",
    frequent.call_get: "get",
    frequent.call_pop_back: "pop_back",
}
_OPERAND_LOOKS = {
    flow.if_true: {"a": Look.SIZE},
    flow.if_true_once: {"a": Look.SIZE},
    flow.if_shaped: {"a": Look.SIZE},
    arithmetic.unary: {"a": Look.SIZE},
    arithmetic.remainder: {"b": Look.DEEP},
    frequent.call_str: {"a": Look.DEEP},
}
_PAIRED = (arithmetic.add, arithmetic.binary, arithmetic.binary_typed, flow.if_equal, flow.if_in)
_METHOD_OWNERS = {method: cls for cls, table in METHODS.items() for method in table.values()}


def wrap(probe: AccessProbe, site: Site, op: Op) -> Op:
    opcode, operands = site.opcode, site.operands
    if opcode in _FIELD_ACCESSES:
        how = _FIELD_ACCESSES[opcode]
        is_wanted = _wants(probe, how) and _is_named(probe, operands["field"].name)
        return _field(probe, site, op, how) if is_wanted else op
    if "name" in operands and opcode in _PART_ACCESSES:
        how = _PART_ACCESSES[opcode]
        is_wanted = _wants(probe, how) and _is_named(probe, operands["name"])
        otherwise = _attribute(probe, site, op, how) if is_wanted else op
        return _key(probe, site, op, how, otherwise) if probed_registers(probe, site) else otherwise
    if not probed_registers(probe, site):
        return op
    if opcode in _PART_ACCESSES:
        return _index(probe, site, op, _PART_ACCESSES[opcode])
    if opcode is flow.iterate or opcode is flow.next_:
        return _start_walk(site, op) if opcode is flow.iterate else _walk(probe, site, op)
    if (call := _container_call(probe, site)) is not None:
        op = _method(probe, site, op, *call)
    for register, how_far in _looks(probe, site):
        if how_far is Look.COMPARED:
            op = _compare(probe, site, op, register)
        else:
            op = _look(probe, site, op, register, how_far)
    return op


def probed_registers(probe: AccessProbe, site: Site) -> list[int]:
    """List the operands in which the probe looks for a container."""
    if probe.containers is not None and not probe.containers:
        return []
    if site.opcode in _PART_ACCESSES:
        base = site.operands["base"]
        is_wanted = _wants(probe, _PART_ACCESSES[site.opcode])
        return [base] if is_wanted and may_hold_container(site, base) else []
    if site.opcode is flow.iterate:
        a = site.operands["a"]
        return [a] if probe.reads and may_hold_container(site, a) else []
    if site.opcode is flow.next_:
        return [site.operands["iterator"]] if probe.reads and _may_walk(site) else []
    call = _container_call(probe, site)
    return [*(call[:1] if call else ()), *(register for register, _ in _looks(probe, site))]


def _wants(probe: AccessProbe, how: int) -> bool:
    return (probe.reads and how != WRITE) or (probe.writes and how != READ)


def _is_named(probe: AccessProbe, name: str) -> bool:
    return probe.names is None or name in probe.names


def _finish(op: Op, r: Registers, context: Context, after: Function[[], None]) -> int | None:
    following = op(r, context)
    if following is None:
        calls.when_built_in_ends(context, after)
    else:
        after()
    return following


# Variables


def _field(probe: AccessProbe, site: Site, op: Op, how: int) -> Op:
    field, tell = site.operands["field"], probe.variable
    owner = field.owner

    def on_member(r: Registers, context: Context) -> int | None:
        after = tell(context, r[0], field, how, site)
        return op(r, context) if after is None else _finish(op, r, context, after)

    def on_static(r: Registers, context: Context) -> int | None:
        after = tell(context, owner, field, how, site)
        return op(r, context) if after is None else _finish(op, r, context, after)

    return on_static if field.static else on_member


def _attribute(probe: AccessProbe, site: Site, op: Op, how: int) -> Op:
    base, name, tell = site.operands["base"], site.operands["name"], probe.variable
    a = site.operands.get("a", 0)

    def on_read(r: Registers, context: Context) -> int | None:
        x = r[base]
        if isinstance(x, Object) and (slot := (cls := x.cls).readable.get(name)) is not None:
            after = tell(context, x, cls.fields[slot], READ, site)
            if after is not None:
                return _finish(op, r, context, after)
        return op(r, context)

    def on_write(r: Registers, context: Context) -> int | None:
        x = r[base]
        if (
            isinstance(x, Object)
            and (plain := (cls := x.cls).writable.get(name))
            and (plain[1] is None or plain[1] is type(r[a]))
            and (after := tell(context, x, cls.fields[plain[0]], WRITE, site)) is not None
        ):
            return _finish(op, r, context, after)
        return op(r, context)

    return on_read if how == READ else on_write


# Elements


def _index(probe: AccessProbe, site: Site, op: Op, how: int) -> Op:
    base, index = site.operands["base"], site.operands["index"]
    tell, ids = probe.element, probe.containers

    def on_any(r: Registers, context: Context) -> int | None:
        x, key = r[base], r[index]
        kind = type(x)
        if kind is Dictionary:
            is_plain = (type(key) is str or type(key) is int) and key in x.entries
        elif kind in ARRAYS:
            is_plain = type(key) is int and 0 <= key < len(x.items)
        else:
            return op(r, context)
        if is_plain:
            after = tell(context, x, key, how, site)
        else:
            after = touching.element(probe, context, x, key, how, site)
        return op(r, context) if after is None else _finish(op, r, context, after)

    if ids is None:
        return on_any

    def on_chosen(r: Registers, context: Context) -> int | None:
        return on_any(r, context) if id(r[base]) in ids else op(r, context)

    return on_chosen


def _key(probe: AccessProbe, site: Site, op: Op, how: int, otherwise: Op) -> Op:
    """`dictionary.name`"""
    base, key, ids = site.operands["base"], site.operands["name"], probe.containers
    tell = probe.element

    def run(r: Registers, context: Context) -> int | None:
        x = r[base]
        if type(x) is not Dictionary or not (ids is None or id(x) in ids):
            return otherwise(r, context)
        if key in x.entries:
            after = tell(context, x, key, how, site)
        else:
            after = touching.element(probe, context, x, key, how, site)
        return op(r, context) if after is None else _finish(op, r, context, after)

    return run


class _Walk:
    """An iterator that knows its container. A `next` with no probe takes it as it would any."""

    __slots__ = ("container", "iterator")

    def __init__(self, container: Value, iterator: Iterator[Value]) -> None:
        self.container = container
        self.iterator = iterator

    def __iter__(self) -> Iterator[Value]:
        return self.iterator


def _may_walk(site: Site) -> bool:
    instructions, iterator = site.code.instructions, site.operands["iterator"]
    makers = (pc for pc in range(site.pc - 1, -1, -1) if instructions[pc].destination == iterator)
    start = Site(site.code, next(makers, site.pc))
    return start.opcode is flow.iterate and may_hold_container(start, start.operands["a"])


def _start_walk(site: Site, op: Op) -> Op:
    to, a = site.operands["to"], site.operands["a"]

    def run(r: Registers, context: Context) -> int | None:
        x = r[a]
        following = op(r, context)
        if type(x) in CONTAINERS and type(r[to]) is not _Walk:
            r[to] = _Walk(x, r[to])
        return following

    return run


def _walk(probe: AccessProbe, site: Site, op: Op) -> Op:
    """Each pass reads one element, since the loop's body may wait for the next to be written."""
    iterator, ids = site.operands["iterator"], probe.containers

    def run(r: Registers, context: Context) -> int | None:
        walk = r[iterator]
        if type(walk) is not _Walk or not (ids is None or id(walk.container) in ids):
            return op(r, context)
        x = walk.container
        if left := length_hint(walk.iterator):  # Never so for a dictionary's keys.
            after = probe.element(context, x, len(x.items) - left, READ, site)
        else:
            after = probe.whole(context, x, MEASURE, site)
        return op(r, context) if after is None else _finish(op, r, context, after)

    return run


# Methods, functions and operators


def call_of(site: Site) -> tuple[int | None, str, tuple[int, ...]] | None:
    """The receiver, name and arguments, if it may call a built-in."""
    opcode, operands = site.opcode, site.operands
    if opcode in _FUSED_METHODS:
        arguments = (operands["a"],) if "a" in operands else ()
        return operands["receiver"], _FUSED_METHODS[opcode], arguments
    if opcode in (calling.call_method, calling.call_likely):
        return operands["receiver"], operands["name"], operands["arguments"]
    if opcode in (calling.call_plain, calling.call_checked, calling.call_builtin):
        builtin, arguments = operands["builtin"], operands["arguments"]
        if opcode is calling.call_plain and builtin in _METHOD_OWNERS and not builtin.static:
            return arguments[0], builtin.name, arguments[1:]
        return None, builtin.name, arguments
    return None


def _container_call(probe: AccessProbe, site: Site) -> tuple[int, str, tuple[int, ...]] | None:
    receiver, name, arguments = call_of(site) or (None, "", ())
    if receiver is None:
        return None
    is_wanted = any(
        probe.reads or (probe.writes and effect in effects.WRITING)
        for effect in effects.effects_of(name).values()
    )
    return (receiver, name, arguments) if is_wanted and may_hold_container(site, receiver) else None


def _method(
    probe: AccessProbe, site: Site, op: Op, receiver: int, name: str, arguments: tuple[int, ...]
) -> Op:
    by_class, gather, ids = effects.effects_of(name), gatherer(arguments), probe.containers
    wholly = {Effect.READ: READ, Effect.MEASURE: MEASURE} if probe.reads else {}
    wholly |= {Effect.WRITE: WRITE} if probe.writes else {}
    hows = {cls: wholly[effect] for cls, effect in by_class.items() if effect in wholly}
    tell = probe.whole
    gets_key = name == "get" and probe.reads and bool(arguments)

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if ids is not None and id(x) not in ids:
            return op(r, context)
        if (how := hows.get(type(x))) is not None:
            after = tell(context, x, how, site)
        elif gets_key and type(x) is Dictionary:
            after = touching.element(probe, context, x, r[arguments[0]], READ, site)
        elif (effect := by_class.get(type(x))) is not None:
            after = touching.method(probe, context, x, name, effect, gather(r), site)
        else:
            return op(r, context)
        return op(r, context) if after is None else _finish(op, r, context, after)

    return run


def _looks(probe: AccessProbe, site: Site) -> list[tuple[int, Look | None]]:
    """The operands that are read as a whole. None is for the right side of `in`."""
    if not probe.reads:
        return []
    opcode, operands = site.opcode, site.operands
    looks: list[tuple[int, Look | None]] = []
    if opcode in _OPERAND_LOOKS:
        looks += ((operands[name], how_far) for name, how_far in _OPERAND_LOOKS[opcode].items())
    elif opcode is flow.if_in or (opcode in _PAIRED and operands.get("symbol") in ("in", "not in")):
        looks.append((operands["b"], None))
    elif opcode in _PAIRED:
        sides, symbol = (operands["a"], operands["b"]), operands.get("symbol", "+")
        if symbol == "%":
            looks.append((sides[1], Look.DEEP))
        elif all(may_hold_container(site, each) for each in sides):
            is_test = opcode is flow.if_equal or symbol in ("==", "!=")
            how_far = Look.COMPARED if is_test else Look.ITEMS if symbol == "+" else Look.DEEP
            looks += ((each, how_far) for each in sides)
    elif (call := call_of(site)) is not None:
        _, name, arguments = call
        found: dict[int, Look] = {}
        for builtin in _callees(site, name):
            found |= effects.looks_of(builtin, len(arguments))
        looks += ((arguments[i], how_far) for i, how_far in found.items())
    return [each for each in looks if may_hold_container(site, each[0])]


def _callees(site: Site, name: str) -> list[Builtin]:
    if "builtin" in site.operands:
        return [site.operands["builtin"]]
    tables = (*METHODS.values(), *(c.methods for c in site.code.owner.machine.classes.values()))
    return [table[name] for table in tables if name in table]


def _compare(probe: AccessProbe, site: Site, op: Op, register: int) -> Op:
    """`items == []` reads no element."""
    a, b = site.operands["a"], site.operands["b"]
    if_alike = _look(probe, site, op, register, Look.DEEP)
    otherwise = _look(probe, site, op, register, Look.SIZE)

    def run(r: Registers, context: Context) -> int | None:
        x, y = r[a], r[b]
        if type(x) not in CONTAINERS or type(y) is not type(x):
            return op(r, context)
        x, y = (x.entries, y.entries) if type(x) is Dictionary else (x.items, y.items)
        return (if_alike if len(x) == len(y) else otherwise)(r, context)

    return run


def _look(probe: AccessProbe, site: Site, op: Op, register: int, how_far: Look | None) -> Op:
    tell, ids = probe.whole, probe.containers
    on_array = MEASURE if how_far is Look.SIZE else READ
    on_dictionary = MEASURE if how_far is None else on_array

    def run(r: Registers, context: Context) -> int | None:
        x = r[register]
        if type(x) not in CONTAINERS:
            return op(r, context)
        if how_far is Look.DEEP:
            after = touching.look(probe, context, x, how_far, site)
        elif ids is None or id(x) in ids:
            after = tell(context, x, on_dictionary if type(x) is Dictionary else on_array, site)
        else:
            after = None
        return op(r, context) if after is None else _finish(op, r, context, after)

    return run
