"""Reading and writing what threads can share: members, statics, properties and elements.

A store into a value type leaves the changed copy in the register of its base, for the instructions
that follow to store back. A store into anything else may skip those, by going to `stored`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.arithmetic import apply
from scriptdbg_vm.bytecode.opcode import In, Jump, Next, Op, Out, Registers, opcode
from scriptdbg_vm.runtime.builtins import find_method
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.calls import PENDING
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field
from scriptdbg_vm.values import access
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.conversion import convert
from scriptdbg_vm.values.equality import RAW_KEYS
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.numbers import wrap
from scriptdbg_vm.values.types import PACKED_CLASSES

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

_PACKED = frozenset(PACKED_CLASSES)


@opcode
def get_member(to: Out, field: Field, following: Next) -> Op:
    """to = the storage of a member of self"""
    slot = field.slot

    def run(r: Registers, context: Context) -> int:
        r[to] = r[0].members[slot]
        return following

    return run


@opcode
def set_member(field: Field, a: In, following: Next) -> Op:
    """The storage of a member of self = a"""
    slot = field.slot

    def run(r: Registers, context: Context) -> int:
        r[0].members[slot] = r[a]
        return following

    return run


@opcode
def add_to_member(field: Field, symbol: str, a: In, following: Next) -> Op:
    """The storage of a member of self SYMBOL= a, for + and -"""
    slot, adds = field.slot, symbol == "+"

    def run(r: Registers, context: Context) -> int:
        members = r[0].members
        x, y = members[slot], r[a]
        if type(x) is int and type(y) is int:
            x = x + y if adds else x - y
            members[slot] = x if x.bit_length() < 64 else wrap(x)
        elif type(x) is float and (type(y) is float or type(y) is int):
            members[slot] = x + y if adds else x - y
        else:
            members[slot] = convert(apply(symbol, x, y), field.type)
        return following

    return run


@opcode
def get_static(to: Out, field: Field, following: Next) -> Op:
    """to = the storage of a static variable"""
    owner, slot = field.owner, field.slot

    def run(r: Registers, context: Context) -> int:
        r[to] = owner.statics[slot]
        return following

    return run


@opcode
def set_static(field: Field, a: In, following: Next) -> Op:
    """The storage of a static variable = a"""
    owner, slot = field.owner, field.slot

    def run(r: Registers, context: Context) -> int:
        owner.statics[slot] = r[a]
        return following

    return run


def _attribute_of_value(base: Value, name: str) -> Value:
    try:
        return access.get_attribute(base, name)
    except ScriptError:
        method = None if type(base) is Dictionary else find_method(base, name)
        if method is None:
            raise
        return BuiltinCallable(method, base)


@opcode
def get_attribute(to: Out, base: In, name: str, following: Next) -> Op:
    """to = base.name, through its getter if it has one"""
    parts = access.attributes_named(name)

    def run(r: Registers, context: Context) -> int | None:
        x = r[base]
        if type(x) is Dictionary:
            try:
                value = x.entries[name]
            except KeyError:
                value = _attribute_of_value(x, name)
        elif parts and type(x) in parts:
            value = parts[type(x)].read(x)
        elif not isinstance(x, Object):
            value = _attribute_of_value(x, name)
        elif (slot := x.cls.readable.get(name)) is not None:
            value = x.members[slot]
        elif (value := x.read(context, name, to)) is PENDING:
            return None
        r[to] = value
        return following

    return run


@opcode
def set_attribute(base: In, name: str, a: In, stored: Jump, following: Next) -> Op:
    """base.name = a, through its setter if it has one"""
    key, parts = StringName(name), access.attributes_named(name)

    def run(r: Registers, context: Context) -> int | None:
        x, value = r[base], r[a]
        if type(x) is Dictionary and x.accepts is None and x.accepts_key is None:
            x.entries[key] = value
        elif parts and (part := parts.get(type(x))) and part.type.exact is type(value):
            r[base] = part.write(x, value)
            return following
        elif not isinstance(x, Object):
            r[base] = access.set_attribute(x, name, value)
            return following
        elif (plain := x.cls.writable.get(name)) and (plain[1] is None or plain[1] is type(value)):
            x.members[plain[0]] = value
        elif x.write(context, name, value) is PENDING:
            return None
        return stored

    return run


@opcode
def get_component(to: Out, base: In, index: int, following: Next) -> Op:
    """to = a part of what is known to be a vector, a rectangle or a colour"""

    def run(r: Registers, context: Context) -> int:
        r[to] = r[base][index]
        return following

    return run


@opcode
def get_index(to: Out, base: In, index: In, following: Next) -> Op:
    """to = base[index]"""

    def run(r: Registers, context: Context) -> int | None:
        x, key = r[base], r[index]
        kind = type(x)
        try:
            if kind is Dictionary:
                if type(key) is str or type(key) in RAW_KEYS:
                    r[to] = x.entries[key]
                    return following
            elif type(key) is int:
                if kind is Array or kind in _PACKED:
                    r[to] = x.items[key]
                    return following
                if kind is str:
                    r[to] = x[key]
                    return following
        except LookupError:
            pass  # The general case words the error.
        if not (isinstance(x, Object) and isinstance(key, str)):
            value = access.get_index(x, key)
        elif (value := x.read(context, key, to)) is PENDING:
            return None
        r[to] = value
        return following

    return run


@opcode
def set_index(base: In, index: In, a: In, stored: Jump, following: Next) -> Op:
    """base[index] = a"""

    def run(r: Registers, context: Context) -> int | None:
        x, key, value = r[base], r[index], r[a]
        if type(x) is Dictionary:
            if (
                (type(key) is str or type(key) in RAW_KEYS)
                and (x.accepts_key is None or x.accepts_key is type(key))
                and (x.accepts is None or x.accepts is type(value))
            ):
                x.entries[key] = value
                return stored
        elif type(x) is Array or type(x) in _PACKED:
            if type(key) is int and (x.accepts is None or x.accepts is type(value)):
                try:
                    x.items[key] = value
                    return stored
                except IndexError:
                    pass  # The general case words the error.
        elif isinstance(x, Object) and isinstance(key, str):
            return None if x.write(context, key, value) is PENDING else following
        r[base] = access.set_index(x, key, value)
        return following

    return run
