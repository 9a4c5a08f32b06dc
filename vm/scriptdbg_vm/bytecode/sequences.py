"""Short cuts through frequent sequences of instructions, each of which saves a dispatch or two.

A short cut is linked in place of a sequence's first instruction, and no safepoint lies within the
sequence. In the usual case it has the very effect of the whole, temporaries included, and neither
fails nor calls. In any other it changes nothing and runs the first instruction `alone`, after which
the rest run as ever. So the bytecode, its lines and its errors are the same with or without them.

A function here gets the linked operands of each instruction, and returns None if they do not fit.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from itertools import product
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode import access, arithmetic, data, flow, frequent
from scriptdbg_vm.bytecode.opcode import Linked, Op, Opcode, Registers, ShortCut
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.equality import RAW_KEYS
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.vector_maths import add2, scale2

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

SHORT_CUTS: dict[tuple[Opcode, ...], ShortCut] = {}


def _through(*choices: list[Opcode]) -> Function[[ShortCut], ShortCut]:
    def register(short_cut: ShortCut) -> ShortCut:
        SHORT_CUTS.update(dict.fromkeys(product(*choices), short_cut))
        return short_cut

    return register


def _other_operand(instruction: Linked, register: int) -> int | None:
    """If just one of the operands a and b is this register, return the other."""
    a, b = instruction.a, instruction.b
    return None if (a == register) == (b == register) else b if a == register else a


@_through([arithmetic.multiply_floats], [arithmetic.add_floats, arithmetic.subtract_floats])
def _float_product_in_sum(alone: Op, multiply: Linked, add: Linked) -> Op | None:
    """a * b + c, for what are known to be floats"""
    term, a, b = multiply.to, multiply.a, multiply.b
    to, c, d, following = add.to, add.a, add.b, add.following
    adds = add.opcode is arithmetic.add_floats

    def run(r: Registers, context: Context) -> int | None:
        r[term] = r[a] * r[b]
        r[to] = r[c] + r[d] if adds else r[c] - r[d]
        return following

    return run


@_through([arithmetic.multiply], [arithmetic.add, arithmetic.subtract])
def _product_in_sum(alone: Op, multiply: Linked, add: Linked) -> Op | None:
    """a * b + c"""
    term, a, b = multiply.to, multiply.a, multiply.b
    to, c, following = add.to, _other_operand(add, term), add.following
    adds, leads = add.opcode is arithmetic.add, add.a == term
    if c is None:
        return None

    def run(r: Registers, context: Context) -> int | None:
        x, y, z = r[a], r[b], r[c]
        if type(z) is float:
            if (type(x) is float or type(x) is int) and type(y) is float:
                r[term] = x = x * y
                r[to] = x + z if adds else x - z if leads else z - x
                return following
        elif type(x) is int and type(y) is int and type(z) is int:
            x *= y
            z = x + z if adds else x - z if leads else z - x
            if x.bit_length() < 64 and z.bit_length() < 64:
                r[term] = x
                r[to] = z
                return following
        elif adds and type(z) is Vector2 and type(x) is Vector2 and type(y) is float:
            r[term] = x = scale2(x, y)  # A position, a velocity and a time.
            r[to] = add2(x, z) if leads else add2(z, x)
            return following
        return alone(r, context)

    return run


@_through([arithmetic.remainder_constant], [flow.if_equal_typed, flow.if_equal_constant])
def _test_of_remainder(alone: Op, remainder: Linked, test: Linked) -> Op | None:
    """if a % 2 == 0"""
    to, a, n, b = remainder.to, remainder.a, remainder.n, test.b
    equal, unequal = test.yes, test.no
    if test.a != to:
        return None
    if test.opcode is flow.if_equal_constant:
        if type(test._b) is not int:
            return None
        equal, unequal = (equal, unequal) if test.symbol == "==" else (unequal, equal)

    def run(r: Registers, context: Context) -> int | None:
        x = r[a]
        if type(x) is int and x >= 0:
            r[to] = x = x % n
            return equal if x == r[b] else unequal
        return alone(r, context)

    return run


@_through([arithmetic.add], [data.convert])
def _typed_sum(alone: Op, add: Linked, convert: Linked) -> Op | None:
    """total += a, where only the total has a type"""
    total, a, b = add.to, add.a, add.b
    to, kind, following = convert.to, convert.declared.exact, convert.following
    if convert.a != total or kind not in (int, float, str):
        return None

    def run(r: Registers, context: Context) -> int | None:
        x, y = r[a], r[b]
        if type(x) is kind and type(y) is kind:
            x += y
            if kind is not int or x.bit_length() < 64:
                r[total] = r[to] = x
                return following
        return alone(r, context)

    return run


@_through([arithmetic.add_constant, arithmetic.add_constant_to_int], [access.get_index])
def _neighbour(alone: Op, add: Linked, get: Linked) -> Op | None:
    """array[a + 1]"""
    index, a, step = add.to, add.a, add.n if add.symbol == "+" else -add.n
    to, base, following = get.to, get.base, get.following
    if get.index != index or base == index:
        return None

    def run(r: Registers, context: Context) -> int | None:
        array, i = r[base], r[a]
        if type(array) is not Array or type(i) is not int:
            return alone(r, context)
        i += step
        try:
            element = array.items[i]
        except IndexError:
            return alone(r, context)
        r[index] = i
        r[to] = element
        return following

    return run


@_through([access.get_index], [flow.if_less, flow.if_greater])
def _test_of_element(alone: Op, get: Linked, test: Linked) -> Op | None:
    """if array[index] < b"""
    to, base, index, b, yes, no = get.to, get.base, get.index, test.b, test.yes, test.no
    is_less = test.opcode is flow.if_less
    if test.a != to or b == to:
        return None

    def run(r: Registers, context: Context) -> int | None:
        array, i, y = r[base], r[index], r[b]
        if type(array) is not Array or type(i) is not int:
            return alone(r, context)
        try:
            x = array.items[i]
        except IndexError:
            return alone(r, context)
        if type(x) is type(y) and (type(x) is int or type(x) is float):
            r[to] = x
            return yes if (x < y if is_less else x > y) else no
        return alone(r, context)

    return run


@_through([frequent.call_size], [flow.if_less, flow.if_less_typed])
def _test_of_size(alone: Op, size: Linked, test: Linked) -> Op | None:
    """if a < array.size()"""
    to, receiver, a, yes, no = size.to, size.receiver, test.a, test.yes, test.no
    if test.b != to or a == to:
        return None

    def run(r: Registers, context: Context) -> int | None:
        array, x = r[receiver], r[a]
        if type(array) is Array and type(x) is int:
            r[to] = length = len(array.items)
            return yes if x < length else no
        return alone(r, context)

    return run


@_through([frequent.call_has], [flow.if_true])
def _test_of_key(alone: Op, has: Linked, test: Linked) -> Op | None:
    """if dictionary.has(a)"""
    to, receiver, a, yes, no = has.to, has.receiver, has.a, test.yes, test.no
    if test.a != to:
        return None

    def run(r: Registers, context: Context) -> int | None:
        x, key = r[receiver], r[a]
        if type(x) is Dictionary and x.accepts_key is None and type(key) in RAW_KEYS:
            r[to] = found = key in x.entries
            return yes if found else no
        return alone(r, context)

    return run


@_through(
    [access.get_index],
    [arithmetic.add, arithmetic.subtract, arithmetic.add_constant],
    [access.set_index],
)
def _update_of_element(alone: Op, get: Linked, add: Linked, put: Linked) -> Op | None:
    """container[index] += b"""
    old, base, index, new, stored = get.to, get.base, get.index, add.to, put.stored
    if add.opcode is arithmetic.add_constant:
        b, n, adds = None, add.n, add.symbol == "+"
    else:
        b, n, adds = add.b, 0, add.opcode is arithmetic.add
    if (add.a, put.base, put.index, put.a) != (old, base, index, new):
        return None
    if {old, new} & {base, index, b}:
        return None

    def run(r: Registers, context: Context) -> int | None:
        container, key, y = r[base], r[index], n if b is None else r[b]
        if type(container) is Dictionary and type(key) in RAW_KEYS and not container.accepts_key:
            storage: Value = container.entries
        elif type(container) is Array and type(key) is int:
            storage = container.items
        else:
            return alone(r, context)
        try:
            x = storage[key]
            if type(x) is int and type(y) is int and container.accepts in (None, int):
                result = x + y if adds else x - y
                if result.bit_length() < 64:
                    storage[key] = result
                    r[old] = x
                    r[new] = result
                    return stored
        except LookupError:
            pass
        return alone(r, context)

    return run
