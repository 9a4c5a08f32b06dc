"""Making, moving and converting values, within a frame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import In, Ins, Next, Op, Out, Registers, gatherer, opcode
from scriptdbg_vm.runtime.callables import Lambda
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values import conversion
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.conversion import ConversionError
from scriptdbg_vm.values.equality import RAW_KEYS
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.objects import NULL_OBJECT
from scriptdbg_vm.values.types import Type, type_name

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


@opcode
def move(to: Out, a: In, following: Next) -> Op:
    """to = a"""

    def run(r: Registers, context: Context) -> int:
        r[to] = r[a]
        return following

    return run


@opcode
def clear(registers: Ins, following: Next) -> Op:
    """Set registers to null, so that they keep no object alive."""

    first, last = registers[0], registers[-1]

    def run_few(r: Registers, context: Context) -> int:
        r[first] = r[last] = None
        return following

    def run(r: Registers, context: Context) -> int:
        for register in registers:
            r[register] = None
        return following

    return run_few if len(registers) <= 2 else run


@opcode
def default(to: Out, declared: Type, following: Next) -> Op:
    """to = a fresh default of the type"""

    def run(r: Registers, context: Context) -> int:
        r[to] = declared.default()
        return following

    return run


@opcode
def convert(to: Out, a: In, declared: Type, following: Next) -> Op:
    """to = a, as a variable of the type holds it"""
    exact = declared.exact

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[to] = x if type(x) is exact else conversion.convert(x, declared)
        return following

    return run


@opcode
def convert_result(to: Out, a: In, declared: Type, following: Next) -> Op:
    """The same, with the error worded for `return`."""
    exact = declared.exact

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        try:
            r[to] = x if type(x) is exact else conversion.convert(x, declared)
        except ConversionError:
            raise ScriptError(
                f'Trying to return a value of type "{type_name(x)}" '
                f'from a function whose return type is "{declared}".'
            ) from None
        return following

    return run


@opcode
def cast(to: Out, a: In, declared: Type, following: Next) -> Op:
    """to = a as TYPE"""

    def run(r: Registers, context: Context) -> int:
        r[to] = conversion.cast(r[a], declared)
        return following

    return run


@opcode
def is_(to: Out, a: In, declared: Type, following: Next) -> Op:
    """to = a is TYPE"""

    def run(r: Registers, context: Context) -> int:
        r[to] = conversion.is_instance(r[a], declared)
        return following

    return run


def _typed_literal(values: list[Value], element: Type) -> Array:
    """An item that does not fit is only logged, and leaves the default in its place."""
    misfits = []
    array = Array(values, element)
    for index, value in enumerate(values):
        try:
            values[index] = conversion.admit(array, value)
        except ConversionError as error:
            values[index] = element.default()
            misfits.append(error.text)
    if misfits:
        raise LoggedError(misfits[0], array)
    return array


@opcode
def new_array(to: Out, items: Ins, declared: Type, following: Next) -> Op:
    """to = [items]"""
    gather, element = gatherer(items), declared.element

    def run(r: Registers, context: Context) -> int:
        values = [*gather(r)]
        r[to] = Array(values) if element is None else _typed_literal(values, element)
        return following

    return run


@opcode
def new_dictionary(to: Out, keys: Ins, values: Ins, declared: Type, following: Next) -> Op:
    """to = {keys: values}"""
    gather_keys, gather_values = gatherer(keys), gatherer(values)
    untyped = declared.key is None and declared.element is None

    def run(r: Registers, context: Context) -> int:
        given = gather_keys(r)
        pairs = zip(given, gather_values(r), strict=True)
        if untyped and RAW_KEYS.issuperset(map(type, given)):
            r[to] = Dictionary(dict(pairs))
        else:
            r[to] = conversion.new_dictionary(pairs, declared.key, declared.element)
        return following

    return run


@opcode
def new_lambda(to: Out, code: Code, captured: Ins, _slots: tuple[int, ...], following: Next) -> Op:
    """to = a lambda, with copies of the captured registers in its own"""
    pairs = tuple(zip(_slots, captured, strict=True))

    def run(r: Registers, context: Context) -> int:
        template = code.template.copy()
        for slot, register in pairs:
            template[slot] = r[register]
        r[to] = Lambda(code, template)
        return following

    return run


@opcode
def get_self(to: Out, following: Next) -> Op:
    """to = self, which is null for a RefCounted that has lost its last reference"""

    def run(r: Registers, context: Context) -> int:
        this = r[0]
        r[to] = NULL_OBJECT if this.dying and isinstance(this, RefCounted) else this
        return following

    return run


@opcode
def get_singleton(to: Out, native: NativeClass[Object], following: Next) -> Op:
    """to = the one instance of a native class"""

    def run(r: Registers, context: Context) -> int:
        r[to] = context.machine.singleton(native)
        return following

    return run


@opcode
def get_autoload(to: Out, name: str, following: Next) -> Op:
    """to = an autoload, or null if it has not been made yet"""

    def run(r: Registers, context: Context) -> int:
        r[to] = context.machine.autoloads.get(name)
        return following

    return run
