"""The global functions that print, draw random numbers, or ask about any value."""

import re
from collections.abc import Callable as Function
from functools import partial

from scriptdbg_vm.library.colors import from_rgba8
from scriptdbg_vm.library.constants import ERROR_TEXTS
from scriptdbg_vm.library.hashing import hash_of
from scriptdbg_vm.library.string_forms import character
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.calls import Caller
from scriptdbg_vm.values.containers import (
    Array,
    BaseArray,
    Dictionary,
    PackedInt64Array,
    checked_size,
)
from scriptdbg_vm.values.conversion import coerce
from scriptdbg_vm.values.equality import same
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.numbers import float32, truncate
from scriptdbg_vm.values.objects import Object
from scriptdbg_vm.values.random import Pcg32, box_muller
from scriptdbg_vm.values.source_text import var_to_str
from scriptdbg_vm.values.text import SIMPLE_TEXT, join_texts
from scriptdbg_vm.values.types import (
    TYPE_BY_CLASS,
    TYPE_BY_CODE,
    TYPE_NAMES,
    class_of,
    is_shared,
    type_name,
)

FUNCTIONS = Table(constant=True)

_MARKUP = re.compile(r"\[/?(?:[bius]|indent|code|url|center|right|(?:bg|fg)?color)(?:=[^\]]*)?\]")


def _add_printer(name: str, separator: str, write: Function[[Caller, str], None]) -> None:
    def print_all(caller: Caller, *values: Value) -> Value:
        return join_texts(separator, values, partial(write, caller))

    FUNCTIONS.add(f"{name}(...) -> void", print_all, context=True, calls_back=True)


def _print(caller: Caller, text: str) -> None:
    caller.print(text)


_add_printer("print", "", _print)
_add_printer("prints", " ", _print)
_add_printer("printt", "\t", _print)
_add_printer("printraw", "", _print)
_add_printer("print_rich", "", lambda caller, text: caller.print(_MARKUP.sub("", text)))
_add_printer("print_verbose", "", lambda caller, text: None)
_add_printer("printerr", "", lambda caller, text: caller.log("error", text))
_add_printer("push_error", "", lambda caller, text: caller.log("error", text))
_add_printer("push_warning", "", lambda caller, text: caller.log("warning", text))


@FUNCTIONS.define("str(value, ...) -> String", calls_back=True)
def _str(value: Value, *others: Value) -> Value:
    if not others and type(value) in SIMPLE_TEXT:
        return SIMPLE_TEXT[type(value)](value)
    return join_texts("", (value, *others))


FUNCTIONS.add("var_to_str(variable) -> String", var_to_str)
FUNCTIONS.add("hash(variable) -> int", hash_of)
FUNCTIONS.add("typeof(variable) -> int", lambda value: TYPE_BY_CLASS[class_of(value)].code)
FUNCTIONS.add("is_same(a, b) -> bool", lambda a, b: a is b if is_shared(a) else same(a, b))
FUNCTIONS.add("char(code: int) -> String", character)
FUNCTIONS.add("Color8(r8: int, g8: int, b8: int, a8: int = 255) -> Color", from_rgba8)
FUNCTIONS.add(
    "is_instance_valid(instance) -> bool",
    lambda value: isinstance(value, Object) and not value.freed,
    constant=False,
)


def _numbered(names: tuple[str, ...], kind: str, number: int) -> str:
    if not 0 <= number < len(names):
        raise LoggedError(f"There is no {kind} with the number {number}.", f"<invalid {kind}>")
    return names[number]


FUNCTIONS.add("type_string(type: int) -> String", partial(_numbered, TYPE_NAMES, "type"))
FUNCTIONS.add(
    "error_string(error: int) -> String", partial(_numbered, tuple(ERROR_TEXTS.values()), "error")
)


@FUNCTIONS.define("type_convert(variant, type: int) -> Variant")
def _type_convert(value: Value, code: int) -> Value:
    if code not in TYPE_BY_CODE:
        raise LoggedError(f"Type {code} is not supported.", value)
    return coerce(value, TYPE_BY_CODE[code])


@FUNCTIONS.define("ord(char: String) -> int")
def _ord(text: str) -> int:
    if len(text) != 1:
        raise ScriptError("ord() expects a string of length 1.")
    return ord(text)


@FUNCTIONS.define("len(var) -> int")
def _len(value: Value) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, BaseArray):
        return len(value.items)
    if isinstance(value, Dictionary):
        return len(value.entries)
    raise ScriptError(f"Value of type '{type_name(value)}' can't provide a length.")


def range_of(*bounds: Value) -> range:
    """Return the numbers of `range(...)` without making an Array of them."""
    if not 1 <= len(bounds) <= 3:
        raise ScriptError(f"range() takes 1 to 3 arguments, not {len(bounds)}.")
    for bound in bounds:
        if type(bound) is not int and type(bound) is not float:
            raise ScriptError(f"Invalid argument of type '{type_name(bound)}' for 'range'.")
    try:
        return range(*map(truncate, bounds))
    except ValueError:
        raise ScriptError("Step argument of range() is zero.") from None


@FUNCTIONS.define("range(bound, ...) -> Array", constant=False)
def _range(*bounds: Value) -> Array:
    numbers = range_of(*bounds)
    checked_size((numbers.stop - numbers.start) // numbers.step)
    return Array(list(numbers))


# The global functions draw floats differently from RandomNumberGenerator, as Godot's do.


@FUNCTIONS.define("randf() -> float", context=True)
def _randf(caller: Caller) -> float:
    return float32(caller.random.randi()) / 2**32


@FUNCTIONS.define("randf_range(from: float, to: float) -> float", context=True)
def _randf_range(caller: Caller, low: float, high: float) -> float:
    return caller.random.randd() * (high - low) + low


@FUNCTIONS.define("randfn(mean: float, deviation: float) -> float", context=True)
def _randfn(caller: Caller, mean: float, deviation: float) -> float:
    return mean + deviation * box_muller(caller.random.randd(), caller.random.randd())


@FUNCTIONS.define("seed(base: int) -> void", context=True)
def _seed(caller: Caller, seed: int) -> None:
    caller.random.seed = seed


FUNCTIONS.add("randomize() -> void", lambda caller: _seed(caller, caller.entropy()), context=True)
FUNCTIONS.add("randi() -> int", lambda caller: caller.random.randi(), context=True)
FUNCTIONS.add(
    "randi_range(from: int, to: int) -> int",
    lambda caller, first, last: caller.random.randi_range(first, last),
    context=True,
)
FUNCTIONS.add(
    "rand_from_seed(seed: int) -> PackedInt64Array",
    lambda seed: PackedInt64Array([Pcg32(seed).randi(), seed]),
    constant=False,
)
