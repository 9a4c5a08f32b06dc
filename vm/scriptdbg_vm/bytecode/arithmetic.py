"""Operators.

The general forms look their operands up in the tables of `values.operators`. The common operators
also have a form that tries numbers first, and forms for when the compiler knows the types, or
knows the right operand to be a constant int.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable as Function
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.opcode import In, Next, Op, Out, Registers, opcode
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.calls import PENDING
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import numbers, operators
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.formatting import percent
from scriptdbg_vm.values.numbers import wrap

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

NUMBERS: frozenset[type] = frozenset((int, float))


def apply(symbol: str, x: Value, y: Value) -> Value:
    """Apply a binary operator to any two values."""
    operation = operators.BINARY[symbol].get((type(x), type(y)))
    if operation is not None:
        return operation.function(x, y)
    if symbol == "in" and isinstance(x, str) and isinstance(y, Object):
        return y.find(x) is not None
    return operators.binary(symbol, x, y)


def _by_classes(symbol: str) -> dict[type, dict[type, Function[..., Value]]]:
    """What `apply` would call, by the left class and then the right. Vectors come this way."""
    general = partial(apply, symbol)
    table: dict[type, dict[type, Function[..., Value]]]
    table = defaultdict(lambda: defaultdict(lambda: general))
    for (left, right), operation in operators.BINARY[symbol].items():
        table[left][right] = operation.function
    return table


_SUMS, _DIFFERENCES, _PRODUCTS, _QUOTIENTS = map(_by_classes, "+-*/")


@opcode
def binary(to: Out, a: In, symbol: str, b: In, following: Next) -> Op:
    """to = a SYMBOL b, for any operator but %"""
    operation = operators.BINARY[symbol].get((int, int))
    on_ints = None if operation is None else operation.function

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if type(x) is int and type(y) is int and on_ints is not None:
            r[to] = on_ints(x, y)
        else:
            r[to] = apply(symbol, x, y)
        return following

    return run


@opcode
def unary(to: Out, symbol: str, a: In, following: Next) -> Op:
    """to = SYMBOL a"""

    def run(r: Registers, context: Context) -> int:
        r[to] = operators.unary(symbol, r[a])
        return following

    return run


@opcode
def binary_typed(
    to: Out, a: In, symbol: str, b: In, _function: Function[..., Value], following: Next
) -> Op:
    """to = a SYMBOL b, where the types have decided the function"""

    def run(r: Registers, context: Context) -> int:
        r[to] = _function(r[a], r[b])
        return following

    return run


@opcode
def add(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a + b"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        kind = type(x)
        if kind is int and type(y) is int:
            x += y
            r[to] = x if x.bit_length() < 64 else wrap(x)
        elif ((kind is float or kind is str) and type(y) is kind) or (
            kind in NUMBERS and type(y) in NUMBERS
        ):
            r[to] = x + y
        else:
            r[to] = _SUMS[kind][type(y)](x, y)
        return following

    return run


@opcode
def subtract(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a - b"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        kind = type(x)
        if kind is int and type(y) is int:
            x -= y
            r[to] = x if x.bit_length() < 64 else wrap(x)
        elif (kind is float and type(y) is kind) or (kind in NUMBERS and type(y) in NUMBERS):
            r[to] = x - y
        else:
            r[to] = _DIFFERENCES[kind][type(y)](x, y)
        return following

    return run


@opcode
def multiply(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a * b"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        kind = type(x)
        if kind is int and type(y) is int:
            x *= y
            r[to] = x if x.bit_length() < 64 else wrap(x)
        elif (kind is float and type(y) is kind) or (kind in NUMBERS and type(y) in NUMBERS):
            r[to] = x * y
        else:
            r[to] = _PRODUCTS[kind][type(y)](x, y)
        return following

    return run


@opcode
def divide(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a / b"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if type(x) is int and type(y) is int:
            r[to] = x // y if x >= 0 and y > 0 else numbers.divide(x, y)
        elif type(x) in NUMBERS and type(y) in NUMBERS and y:
            r[to] = x / y
        else:
            r[to] = _QUOTIENTS[type(x)][type(y)](x, y)
        return following

    return run


@opcode
def remainder(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a % b. Formatting a string may call `_to_string`."""

    def run(r: Registers, context: Context) -> int | None:
        x, y = r[a], r[b]
        if type(x) is int and type(y) is int:
            r[to] = x % y if x >= 0 and y > 0 else numbers.remainder(x, y)
            return following
        result = percent(x, y) if type(x) is str else apply("%", x, y)
        if (
            type(result) is GeneratorType
            and (result := calls.drive(context, result, to)) is PENDING
        ):
            return None
        r[to] = result
        return following

    return run


@opcode
def add_constant(to: Out, a: In, symbol: str, n: int, following: Next) -> Op:
    """to = a SYMBOL n, for + and -"""
    step = n if symbol == "+" else -n

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        if type(x) is int:
            x += step
            r[to] = x if x.bit_length() < 64 else wrap(x)
        elif type(x) is float and n:  # -0.0 - 0 is not -0.0 + 0.
            r[to] = x + step
        else:
            r[to] = apply(symbol, x, n)
        return following

    return run


@opcode
def add_constant_to_int(to: Out, a: In, symbol: str, n: int, following: Next) -> Op:
    """The same, where a is an int."""
    step = n if symbol == "+" else -n

    def run(r: Registers, context: Context) -> int:
        x = r[a] + step
        r[to] = x if x.bit_length() < 64 else wrap(x)
        return following

    return run


@opcode
def divide_constant(to: Out, a: In, n: int, following: Next) -> Op:
    """to = a / n, where n is positive"""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        if type(x) is int:
            r[to] = x // n if x >= 0 else -(-x // n)
        else:
            r[to] = x / n if type(x) is float else apply("/", x, n)
        return following

    return run


@opcode
def remainder_constant(to: Out, a: In, n: int, following: Next) -> Op:
    """to = a % n, where n is positive. A number is formatted with no call to script."""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[to] = x % n if type(x) is int and x >= 0 else apply("%", x, n)
        return following

    return run


@opcode
def shift_constant(to: Out, a: In, n: int, following: Next) -> Op:
    """to = a >> n, where n is positive"""
    count = n & 63

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[to] = x >> count if type(x) is int else apply(">>", x, n)
        return following

    return run


@opcode
def mask_constant(to: Out, a: In, n: int, following: Next) -> Op:
    """to = a & n, where n is positive"""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[to] = x & n if type(x) is int else apply("&", x, n)
        return following

    return run


@opcode
def add_ints(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a + b, wrapped to 64 bits"""

    def run(r: Registers, context: Context) -> int:
        n = r[a] + r[b]
        r[to] = n if n.bit_length() < 64 else wrap(n)
        return following

    return run


@opcode
def subtract_ints(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a - b, wrapped to 64 bits"""

    def run(r: Registers, context: Context) -> int:
        n = r[a] - r[b]
        r[to] = n if n.bit_length() < 64 else wrap(n)
        return following

    return run


@opcode
def multiply_ints(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a * b, wrapped to 64 bits"""

    def run(r: Registers, context: Context) -> int:
        n = r[a] * r[b]
        r[to] = n if n.bit_length() < 64 else wrap(n)
        return following

    return run


@opcode
def divide_ints(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a / b, rounding toward zero"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        r[to] = x // y if x >= 0 and y > 0 else numbers.divide(x, y)
        return following

    return run


@opcode
def remainder_ints(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a % b, rounding toward zero"""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        r[to] = x % y if x >= 0 and y > 0 else numbers.remainder(x, y)
        return following

    return run


@opcode
def add_floats(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a + b, for two numbers of which one is a float"""

    def run(r: Registers, context: Context) -> int:
        r[to] = r[a] + r[b]
        return following

    return run


@opcode
def subtract_floats(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a - b, for two numbers of which one is a float"""

    def run(r: Registers, context: Context) -> int:
        r[to] = r[a] - r[b]
        return following

    return run


@opcode
def multiply_floats(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a * b, for two numbers of which one is a float"""

    def run(r: Registers, context: Context) -> int:
        r[to] = r[a] * r[b]
        return following

    return run


@opcode
def divide_floats(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a / b, for two numbers of which one is a float"""

    def run(r: Registers, context: Context) -> int:
        y = r[b]
        r[to] = r[a] / y if y else numbers.divide_floats(r[a], y)
        return following

    return run


@opcode
def add_strings(to: Out, a: In, b: In, following: Next) -> Op:
    """to = a + b, for two Strings"""
    return add_floats.link(to, a, b, following)
