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
from scriptdbg_vm.runtime.builtins import METHODS, find_method
from scriptdbg_vm.runtime.calls import MAX_DEPTH, PENDING, Callable
from scriptdbg_vm.runtime.classes import Construction, ScriptClass
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

_Direct = Function[..., Value]
_Chooser = Function[..., _Direct | None]


def settle(r: Registers, to: MaybeOut, result: Value, following: Next) -> int | None:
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
        return None if result is PENDING else settle(r, to, result, following)

    return run


@opcode
def call_script(
    to: MaybeOut, receiver: In, name: str, arguments: Ins, _fitted: Code | None, following: Next
) -> Op:
    """to = receiver.name(arguments), which is probably a script's function.

    The arguments are known to fit `_fitted`. If that is static, it is the one that is called.
    """
    static = _fitted if _fitted is not None and _fitted.static else None
    general = (
        call_function.link(to, static, arguments, following)
        if static
        else call_method.link(to, receiver, name, arguments, following)
    )
    count = len(arguments)
    first, second, *_ = *arguments, 0, 0  # Starting a loop is slow.
    others = tuple(enumerate(arguments[2:], 3))

    def run(r: Registers, context: Context) -> int | None:
        this = r[receiver]
        try:
            code: Code | None = static or this.cls.functions.get(name)
        except AttributeError:  # It is no object.
            code = None
        frames = context.frames
        if code is None or len(frames) >= MAX_DEPTH:
            return general(r, context)
        if code is not _fitted and code.method_arity != count:
            return general(r, context)
        # This is `calls.enter` for the usual case, spelt out because calls are so frequent.
        registers = code.template.copy()
        registers[0] = this
        if count:
            registers[1] = r[first]
            if count > 1:
                registers[2] = r[second]
                if others:
                    for parameter, argument in others:
                        registers[parameter] = r[argument]
            if code is not _fitted and code.checks:
                for i, exact in code.checks:
                    if type(registers[i]) is not exact:
                        registers[i] = calls.convert_argument(code, i, registers[i])
        frame = Frame()
        frame.code = code
        frame.registers = registers
        frame.pc = code.before_body
        frame.target = to
        frame.followed = False
        frames.append(frame)
        return None

    return run


@opcode
def instantiate(to: MaybeOut, cls: ScriptClass, arguments: Ins, following: Next) -> Op:
    """to = cls.new(arguments)"""
    gather = gatherer(arguments)

    def run(r: Registers, context: Context) -> int | None:
        result = Construction(cls, cls.allocate()).start(context, gather(r), to)
        return None if result is PENDING else settle(r, to, result, following)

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


def _by_classes(to: MaybeOut, operands: Ins, choose: _Chooser, general: Op, following: Next) -> Op:
    """Call whichever function `choose` gives for the classes of the operands, if it gives one."""
    gather = gatherer(operands)
    a, b, c, *_ = *operands, 0, 0, 0
    chosen: dict[type, Value] = {}  # One level for each operand.

    def learn(r: Registers, context: Context) -> int | None:
        *leading, last = classes = [type(value) for value in gather(r)]
        level = chosen
        for cls in leading:
            level = level.setdefault(cls, {})
        level[last] = choose(*classes)
        return general(r, context)

    def run_one(r: Registers, context: Context) -> int | None:
        x = r[a]
        try:
            function = chosen[type(x)]
        except KeyError:
            return learn(r, context)
        if function is None:
            return general(r, context)
        result = function(x)
        if to is not None:
            r[to] = result
        return following

    def run_two(r: Registers, context: Context) -> int | None:
        x, y = r[a], r[b]
        try:
            function = chosen[type(x)][type(y)]
        except KeyError:
            return learn(r, context)
        if function is None:
            return general(r, context)
        result = function(x, y)
        if to is not None:
            r[to] = result
        return following

    def run_three(r: Registers, context: Context) -> int | None:
        x, y, z = r[a], r[b], r[c]
        try:
            function = chosen[type(x)][type(y)][type(z)]
        except KeyError:
            return learn(r, context)
        if function is None:
            return general(r, context)
        result = function(x, y, z)
        if to is not None:
            r[to] = result
        return following

    return {1: run_one, 2: run_two, 3: run_three}.get(len(operands), general)


@opcode
def call_likely(to: MaybeOut, receiver: In, name: str, arguments: Ins, following: Next) -> Op:
    """to = receiver.name(arguments), which is probably a method that needs nothing of the VM"""

    def choose(cls: type, *classes: type) -> _Direct | None:
        method = plain_methods(name).get(cls)
        return None if method is None else method.direct(classes)

    general = call_method.link(to, receiver, name, arguments, following)
    return _by_classes(to, (receiver, *arguments), choose, general, following)


@opcode
def call_checked(to: MaybeOut, builtin: Builtin, arguments: Ins, following: Next) -> Op:
    """to = builtin(arguments), which may not fit it. It needs nothing of the VM."""
    gather = gatherer(arguments)

    def general(r: Registers, context: Context) -> int | None:
        return settle(r, to, calls.call_builtin(context, builtin, None, gather(r), to), following)

    return _by_classes(to, arguments, lambda *classes: builtin.direct(classes), general, following)


@opcode
def call_builtin(
    to: MaybeOut, builtin: Builtin, receiver: In, arguments: Ins, following: Next
) -> Op:
    """to = builtin(arguments), on the receiver unless that is null"""
    gather = gatherer(arguments)

    def run(r: Registers, context: Context) -> int | None:
        result = calls.call_builtin(context, builtin, r[receiver], gather(r), to)
        return settle(r, to, result, following)

    return run


@opcode
def call_plain(to: Out, builtin: Builtin, arguments: Ins, following: Next) -> Op:
    """to = builtin(arguments), which are known to fit it. It needs nothing of the VM."""
    function: Function[..., Value] = builtin.function
    gather = gatherer(arguments)
    a, b, c, *_ = *arguments, 0, 0, 0

    def run_one(r: Registers, context: Context) -> int:
        r[to] = function(r[a])
        return following

    def run_two(r: Registers, context: Context) -> int:
        r[to] = function(r[a], r[b])
        return following

    def run_three(r: Registers, context: Context) -> int:
        r[to] = function(r[a], r[b], r[c])
        return following

    def run(r: Registers, context: Context) -> int:
        r[to] = function(*gather(r))
        return following

    return {1: run_one, 2: run_two, 3: run_three}.get(len(arguments), run)
