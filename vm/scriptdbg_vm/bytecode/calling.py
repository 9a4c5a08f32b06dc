"""Calls. One that reaches script pushes a frame and returns None; none of them runs that frame."""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import (
    In,
    Ins,
    MaybeOut,
    Next,
    Op,
    Out,
    Registers,
    gatherer,
    opcode,
)
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.builtins import FUNCTIONS, METHODS, find_method
from scriptdbg_vm.runtime.calls import MAX_DEPTH, PENDING, Callable
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.equality import RAW_KEYS
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


def _settle(r: Registers, to: MaybeOut, result: Value, following: Next) -> int | None:
    """Finish an instruction that has started a call."""
    if result is PENDING:
        return None
    if to is not None:
        r[to] = result
    return following


@opcode
def call_function(to: MaybeOut, code: Code, arguments: Ins, following: Next) -> Op:
    """to = exactly this function's result, on self unless it is static"""
    gather, static = gatherer(arguments), code.static

    def run(r: Registers, context: Context) -> int | None:
        result = calls.enter(context, code, None if static else r[0], gather(r), to)
        return None if result is PENDING else _settle(r, to, result, following)

    return run


@opcode
def call_exact(to: MaybeOut, code: Code, arguments: Ins, following: Next) -> Op:
    """to = self.function(arguments), which are known to fit the function unless it is overridden"""
    name, static = code.name, code.static
    first = arguments[0] if arguments else None  # Starting a loop is slow.
    others = tuple(enumerate(arguments[1:], 2))
    general = (
        call_function.link(to, code, arguments, following)
        if static
        else call_method.link(to, 0, name, arguments, following)
    )

    def run(r: Registers, context: Context) -> int | None:
        frames = context.frames
        this = None if static else r[0]
        if len(frames) >= MAX_DEPTH or not (this is None or this.cls.functions.get(name) is code):
            return general(r, context)
        frame = Frame()
        frame.registers = registers = code.template.copy()
        registers[0] = this
        if first is not None:
            registers[1] = r[first]
        if others:
            for parameter, argument in others:
                registers[parameter] = r[argument]
        frame.code = code
        frame.pc = code.before_body
        frame.target = to
        frame.followed = False
        frames.append(frame)
        return None

    return run


@cache
def plain_methods(name: str) -> dict[type, Builtin]:
    """Find, by receiver, the methods of this name that need nothing of the VM."""
    found = ((cls, table[name]) for cls, table in METHODS.items() if name in table)
    return {cls: m for cls, m in found if not (m.static or m.needs_context or m.calls_back)}


def _call_on_value(
    context: Context, receiver: Value, name: str, args: Sequence[Value], to: MaybeOut
) -> Value:
    if receiver is None or isinstance(receiver, objects.Object):
        raise ScriptError(f"Cannot call method '{name}' on a null value.")
    method = find_method(receiver, name)
    if method is None:
        raise ScriptError(
            f"Invalid call. Nonexistent function '{name}' in base '{type_name(receiver)}'."
        )
    return calls.call_builtin(context, method, receiver, args, to)


@opcode
def call_method(to: MaybeOut, receiver: In, name: str, arguments: Ins, following: Next) -> Op:
    """to = receiver.name(arguments)"""
    gather, is_call = gatherer(arguments), name == "call"
    plain = plain_methods(name)

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        builtin = plain.get(type(x))
        if builtin is not None:
            result = builtin.function(x, *builtin.prepare(list(gather(r))))
        elif isinstance(x, Object):
            code = x.cls.functions.get(name)
            if code is None or code.static:
                result = x.invoke(context, name, gather(r), to)
            else:
                result = calls.enter(context, code, x, gather(r), to)
        elif is_call and isinstance(x, Callable):
            result = x.start(context, gather(r), to)
        else:
            result = _call_on_value(context, x, name, gather(r), to)
        if result is PENDING:
            return None
        if to is not None:
            r[to] = result
        return following

    return run


@opcode
def call_likely(
    to: MaybeOut,
    receiver: In,
    name: str,
    arguments: Ins,
    _fitting: dict[type, Function[..., Value]],
    following: Next,
) -> Op:
    """The same, where the arguments are known to fit this method of some built-in types."""
    general = call_method.link(to, receiver, name, arguments, following)
    gather = gatherer((receiver, *arguments))

    def run(r: Registers, context: Context) -> int | None:
        function = _fitting.get(type(r[receiver]))
        if function is None:
            return general(r, context)
        result = function(*gather(r)) if arguments else function(r[receiver])
        if to is not None:
            r[to] = result
        return following

    return run


@opcode
def call_builtin(
    to: MaybeOut, builtin: Builtin, receiver: In, arguments: Ins, following: Next
) -> Op:
    """to = builtin(arguments), on the receiver unless that is null"""
    gather = gatherer(arguments)

    def run(r: Registers, context: Context) -> int | None:
        result = calls.call_builtin(context, builtin, r[receiver], gather(r), to)
        return _settle(r, to, result, following)

    return run


@opcode
def call_plain(to: Out, builtin: Builtin, arguments: Ins, following: Next) -> Op:
    """to = builtin(arguments), which are known to fit it. It needs nothing of the VM."""
    function: Function[..., Value] = builtin.function
    gather = gatherer(arguments)
    a, b, *_ = *arguments, 0, 0

    def run_one(r: Registers, context: Context) -> int:
        r[to] = function(r[a])
        return following

    def run_two(r: Registers, context: Context) -> int:
        r[to] = function(r[a], r[b])
        return following

    def run(r: Registers, context: Context) -> int:
        r[to] = function(*gather(r))
        return following

    return {1: run_one, 2: run_two}.get(len(arguments), run)


# The most frequent calls of all, each fused with its usual case.


@opcode
def call_size(to: Out, receiver: In, following: Next) -> Op:
    """to = receiver.size()"""
    general = call_method.link(to, receiver, "size", (), following)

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
        if type(x) is Dictionary and type(key) in RAW_KEYS and x.accepts_key in (None, type(key)):
            r[to] = key in x.entries
            return following
        return general(r, context)

    return run


@opcode
def call_str(to: Out, a: In, following: Next) -> Op:
    """to = str(a)"""
    builtin = FUNCTIONS["str"]

    def run(r: Registers, context: Context) -> int | None:
        x = r[a]
        if type(x) is int:
            r[to] = str(x)
            return following
        return _settle(r, to, calls.call_builtin(context, builtin, None, (x,), to), following)

    return run
