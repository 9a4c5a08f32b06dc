"""The most frequent calls of built-ins. Each does the usual case itself, and calls for others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.calling import call_likely, call_method, settle
from scriptdbg_vm.bytecode.opcode import In, Next, Op, Out, Registers, opcode
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.equality import RAW_KEYS

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


@opcode
def call_size(to: Out, receiver: In, following: Next) -> Op:
    """to = receiver.size()"""
    general = call_likely.link(to, receiver, "size", (), following)

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if type(x) is not Array:
            return general(r, context)
        r[to] = len(x.items)
        return following

    return run


@opcode
def call_append(receiver: In, name: str, a: In, following: Next) -> Op:
    """receiver.append(a) or receiver.push_back(a), dropping the result"""
    general = call_method.link(None, receiver, name, (a,), following)

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if type(x) is not Array or not (x.accepts is None or x.accepts is type(r[a])):
            return general(r, context)
        x.items.append(r[a])
        return following

    return run


@opcode
def call_has(to: Out, receiver: In, a: In, following: Next) -> Op:
    """to = receiver.has(a)"""
    general = call_method.link(to, receiver, "has", (a,), following)

    def run(r: Registers, context: Context) -> int | None:
        x, key = r[receiver], r[a]
        if (
            type(x) is Dictionary
            and type(key) in RAW_KEYS
            and (x.accepts_key is None or x.accepts_key is type(key))
        ):
            r[to] = key in x.entries
            return following
        return general(r, context)

    return run


@opcode
def call_get(to: Out, receiver: In, a: In, default: In, following: Next) -> Op:
    """to = receiver.get(a, default)"""
    general = call_method.link(to, receiver, "get", (a, default), following)

    def run(r: Registers, context: Context) -> int | None:
        x, key = r[receiver], r[a]
        if (
            type(x) is Dictionary
            and type(key) in RAW_KEYS
            and (x.accepts_key is None or x.accepts_key is type(key))
        ):
            r[to] = x.entries.get(key, r[default])
            return following
        return general(r, context)

    return run


@opcode
def call_pop_back(to: Out, receiver: In, following: Next) -> Op:
    """to = receiver.pop_back()"""
    general = call_method.link(to, receiver, "pop_back", (), following)

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if type(x) is not Array or x.read_only:
            return general(r, context)
        try:
            r[to] = x.items.pop()
        except IndexError:
            return general(r, context)
        return following

    return run


@opcode
def call_str(to: Out, _builtin: Builtin, a: In, following: Next) -> Op:
    """to = str(a)"""

    def run(r: Registers, context: Context) -> int | None:
        x = r[a]
        if type(x) is int:
            r[to] = f"{x}"
            return following
        return settle(r, to, calls.call_builtin(context, _builtin, None, (x,), to), following)

    return run


@opcode
def call_abs(to: Out, _builtin: Builtin, a: In, following: Next) -> Op:
    """to = abs(a)"""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        is_plain = type(x) is float or (type(x) is int and x.bit_length() < 64)
        r[to] = abs(x) if is_plain else _builtin.function(x)
        return following

    return run


@opcode
def call_extreme(to: Out, builtin: Builtin, a: In, b: In, following: Next) -> Op:
    """to = builtin(a, b), for min and max"""
    is_min = builtin.name == "min"

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if (type(x) is int or type(x) is float) and (type(y) is int or type(y) is float):
            r[to] = y if (y < x if is_min else y > x) else x
        else:
            r[to] = builtin.function(x, y)
        return following

    return run
