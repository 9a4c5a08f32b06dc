"""Operators, as tables keyed by the classes of their operands.

The interpreter takes the function from an entry and the compiler takes the result type, so the two
cannot disagree. A combination with no entry is an error.
"""

import operator
from collections import defaultdict
from collections.abc import Callable as Function
from collections.abc import Iterable
from itertools import product, repeat
from types import NoneType
from typing import NamedTuple

from scriptdbg_vm.values import numbers, vector_maths
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import MAX_DEPTH, Array, BaseArray, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, admit, admit_key
from scriptdbg_vm.values.equality import find, same
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.formatting import percent
from scriptdbg_vm.values.geometry import (
    FLOAT_VECTORS,
    INT_VECTORS,
    VECTORS,
    Vector2,
    Vector2i,
    Vector3,
    Vector3i,
)
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.numbers import divide_floats, float32, wrap
from scriptdbg_vm.values.objects import Object
from scriptdbg_vm.values.types import (
    BOOL,
    PACKED_CLASSES,
    TYPE_BY_CLASS,
    VARIANT,
    Type,
    class_of,
    type_name,
)

_Binary = Function[[Value, Value], Value]
_Pairs = Iterable[tuple[type, type]]


class Operation(NamedTuple):
    function: Function[..., Value]
    result: Type
    calls_back: bool = False
    """Whether the function may return a generator of calls to script."""


BINARY: dict[str, dict[tuple[type, type], Operation]] = defaultdict(dict)
UNARY: dict[str, dict[type, Operation]] = defaultdict(dict)

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PREDICATES = {"==", "!=", "in", *_ORDERINGS}
_NUMBERS = (int, float)
_STRINGS = (str, StringName)
_ARRAYS: tuple[type, ...] = (Array, *PACKED_CLASSES)


def binary(symbol: str, a: Value, b: Value) -> Value:
    table = BINARY[symbol]
    operation = table.get((type(a), type(b))) or table.get((class_of(a), class_of(b)))
    if operation is None:
        raise ScriptError(
            f"Invalid operands '{type_name(a)}' and '{type_name(b)}' in operator '{symbol}'."
        )
    return operation.function(a, b)


def unary(symbol: str, value: Value) -> Value:
    operation = UNARY[symbol].get(class_of(value))
    if operation is None:
        raise ScriptError(f"Invalid operand '{type_name(value)}' for operator '{symbol}'.")
    return operation.function(value)


def binary_type(symbol: str, left: Type, right: Type) -> Type | None:
    """Return the type of the result, or None if no such operands can work."""
    if left.cls is None or right.cls is None:
        if symbol == "%" and left.cls in _STRINGS:
            return TYPE_BY_CLASS[str]
        return BOOL if symbol in _PREDICATES else VARIANT
    if symbol == "+" and left.cls is Array and left == right:
        return left
    operation = BINARY[symbol].get((left.cls, right.cls))
    return None if operation is None else operation.result


def unary_type(symbol: str, operand: Type) -> Type | None:
    """Return the type of the result, or None if no such operand can work."""
    if operand.cls is None:
        return BOOL if symbol == "not" else VARIANT
    operation = UNARY[symbol].get(operand.cls)
    return None if operation is None else operation.result


def less(a: Value, b: Value) -> bool:
    """The order in which arrays sort: `<`, but false for values that it cannot compare."""
    if type(a) is Array and type(b) is Array:
        return _compare_arrays(a, b, 0, set()) < 0
    operation = BINARY["<"].get((type(a), type(b)))
    return operation is not None and operation.function(a, b)


def _compare_arrays(a: Array, b: Array, depth: int, visited: set[tuple[Array, Array]]) -> int:
    if depth > MAX_DEPTH or (a, b) in visited:
        return 0
    visited.add((a, b))
    for x, y in zip(a.items, b.items, strict=False):
        if type(x) is Array and type(y) is Array:
            order = _compare_arrays(x, y, depth + 1, visited)
        else:
            order = less(y, x) - less(x, y)
        if order:
            return order
    return len(a.items) - len(b.items)


def _define(symbol: str, pairs: _Pairs, result: type, function: _Binary) -> None:
    BINARY[symbol].update(dict.fromkeys(pairs, Operation(function, TYPE_BY_CLASS[result])))


def _define_unary(symbol: str, cls: type, function: Function[[Value], Value]) -> None:
    UNARY[symbol][cls] = Operation(function, TYPE_BY_CLASS[cls])


def _alike(*classes: type) -> list[tuple[type, type]]:
    return [(cls, cls) for cls in classes]


def _shift_count(count: int) -> int:
    if count < 0:
        raise ScriptError("Invalid operands for bit shifting: the count cannot be negative.")
    return count & 63


def _define_numbers() -> None:
    on_ints: dict[str, _Binary] = {
        "+": lambda a, b: wrap(a + b),
        "-": lambda a, b: wrap(a - b),
        "*": lambda a, b: wrap(a * b),
        "/": numbers.divide,
        "%": numbers.remainder,
        "**": lambda a, b: numbers.truncate(numbers.power(a, b)),
        "<<": lambda a, b: wrap(a << _shift_count(b)),
        ">>": lambda a, b: a >> _shift_count(b),
        "&": operator.and_,
        "|": operator.or_,
        "^": operator.xor,
    }
    on_floats: dict[str, _Binary] = {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": divide_floats,
        "**": numbers.power,
    }
    for symbol, function in on_floats.items():
        _define(symbol, product(_NUMBERS, _NUMBERS), float, function)
    for symbol, function in on_ints.items():
        _define(symbol, _alike(int), int, function)
    _define_unary("-", int, lambda n: wrap(-n))
    _define_unary("-", float, operator.neg)
    _define_unary("~", int, operator.invert)
    for cls in (*_NUMBERS, *VECTORS, Color):
        _define_unary("+", cls, lambda value: value)


def _each_pair(cls: Value, combine: _Binary) -> _Binary:
    new = cls.__new__  # Calling this directly, with the axes spelt out, halves the cost.
    if len(cls._fields) == 2:
        return lambda a, b: new(cls, combine(a.x, b.x), combine(a.y, b.y))
    if len(cls._fields) == 3:
        return lambda a, b: new(cls, combine(a.x, b.x), combine(a.y, b.y), combine(a.z, b.z))
    return lambda a, b: new(cls, *map(combine, a, b))


def _each_with(cls: Value, combine: _Binary, narrow: Function[[Value], Value]) -> _Binary:
    new = cls.__new__
    if len(cls._fields) == 2:
        return lambda a, b: new(cls, combine(a.x, b := narrow(b)), combine(a.y, b))
    return lambda a, b: new(cls, *map(combine, a, repeat(narrow(b))))


def _define_scaling(cls: type, scalars: tuple[type, ...], result: type) -> None:
    whole = result in INT_VECTORS
    narrow = numbers.int32 if whole else float32
    multiply = _each_with(result, operator.mul, narrow)
    divide = _each_with(result, numbers.divide if whole else divide_floats, narrow)
    _define("*", product([cls], scalars), result, multiply)
    _define_scaling_from_left(cls, scalars, result, multiply)
    _define("/", product([cls], scalars), result, divide)


def _define_scaling_from_left(
    cls: type, scalars: tuple[type, ...], result: type, multiply: _Binary
) -> None:
    _define("*", product(scalars, [cls]), result, lambda scalar, vector: multiply(vector, scalar))


def _define_vectors() -> None:
    cls: type
    for cls in (*VECTORS, Color):
        divide = numbers.divide if cls in INT_VECTORS else divide_floats
        combiners: list[_Binary] = [operator.add, operator.sub, operator.mul, divide]
        for symbol, combine in zip("+-*/", combiners, strict=True):
            _define(symbol, _alike(cls), cls, _each_pair(cls, combine))
    for cls in (*FLOAT_VECTORS, Color):
        _define_scaling(cls, _NUMBERS, cls)
    for cls, twin in ((Vector2i, Vector2), (Vector3i, Vector3)):
        _define_scaling(cls, (int,), cls)
        _define_scaling(cls, (float,), twin)
        _define("%", _alike(cls), cls, _each_pair(cls, numbers.remainder))
        _define("%", [(cls, int)], cls, _each_with(cls, numbers.remainder, numbers.int32))
    for cls in VECTORS:
        _define_unary("-", cls, lambda vector: type(vector)(*map(operator.neg, vector)))
    _define_unary("-", Color, lambda color: Color(*[1.0 - channel for channel in color]))


def _define_frequent_vectors() -> None:
    fast = vector_maths
    for cls, add, subtract, scale, divide in (
        (Vector2, fast.add2, fast.subtract2, fast.scale2, fast.divide2),
        (Vector3, fast.add3, fast.subtract3, fast.scale3, fast.divide3),
    ):
        _define("+", _alike(cls), cls, add)
        _define("-", _alike(cls), cls, subtract)
        _define("*", product([cls], _NUMBERS), cls, scale)
        _define_scaling_from_left(cls, _NUMBERS, cls, scale)
        _define("/", product([cls], _NUMBERS), cls, divide)


def _concatenate(a: BaseArray, b: BaseArray) -> BaseArray:
    items = a.items + b.items
    return a.like(items) if a.element == b.element else Array(items)


def _in_array(value: Value, array: BaseArray) -> bool:
    try:
        return find(array.items, admit(array, value)) >= 0
    except ConversionError:
        return False


def _in_dictionary(key: Value, dictionary: Dictionary) -> bool:
    try:
        return admit_key(dictionary, key) in dictionary.entries
    except ConversionError:
        return False


def _define_collections() -> None:
    _define("+", product(_STRINGS, _STRINGS), str, operator.add)
    for cls in _ARRAYS:
        _define("+", _alike(cls), cls, _concatenate)
    formatting = Operation(percent, TYPE_BY_CLASS[str], calls_back=True)
    BINARY["%"].update(dict.fromkeys(product(_STRINGS, TYPE_BY_CLASS), formatting))
    _define("in", product(_STRINGS, _STRINGS), bool, lambda part, s: bool(part) and part in s)
    _define("in", product(TYPE_BY_CLASS, _ARRAYS), bool, _in_array)
    _define("in", product(TYPE_BY_CLASS, [Dictionary]), bool, _in_dictionary)


def _define_equality(pairs: _Pairs, equal: _Binary) -> None:
    pairs = list(pairs)
    _define("==", pairs, bool, equal)
    _define(
        "!=", pairs, bool, operator.ne if equal is operator.eq else lambda a, b: not equal(a, b)
    )


def _define_comparisons() -> None:
    mixed = [*product(_NUMBERS, _NUMBERS), *product(_STRINGS, _STRINGS)]
    with_null = [*product(TYPE_BY_CLASS, [NoneType]), *product([NoneType], TYPE_BY_CLASS)]
    _define_equality([*_alike(*TYPE_BY_CLASS), *mixed], operator.eq)
    _define_equality(with_null, operator.is_)
    _define_equality(_alike(*_ARRAYS, Dictionary), same)
    _define_equality([(Object, NoneType), (NoneType, Object)], lambda a, b: not a and not b)
    for symbol, compare in _ORDERINGS.items():
        _define(symbol, [*_alike(bool, *VECTORS), *mixed], bool, compare)
    _define("<", _alike(Array), bool, less)
    _define(">", _alike(Array), bool, lambda a, b: less(b, a))
    _define("<=", _alike(Array), bool, lambda a, b: not less(b, a))
    _define(">=", _alike(Array), bool, lambda a, b: not less(a, b))
    UNARY["not"].update(dict.fromkeys(TYPE_BY_CLASS, Operation(operator.not_, BOOL)))


_define_numbers()
_define_vectors()
_define_frequent_vectors()
_define_collections()
_define_comparisons()
