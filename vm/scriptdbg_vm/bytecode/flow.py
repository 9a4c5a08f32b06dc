"""Jumps, loops, and the ways out of a function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.arithmetic import apply
from scriptdbg_vm.bytecode.opcode import In, Ins, Jump, Next, Op, Out, Registers, gatherer, opcode
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime import calls, coroutines, interpreter
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import access, objects
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.equality import RAW_KEYS, matches, truth
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.operators import BINARY, binary
from scriptdbg_vm.values.text import to_text
from scriptdbg_vm.values.types import is_shared

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


@opcode
def nop(following: Next) -> Op:
    """Do nothing. It gives a statement with no code a place for its safepoint."""

    def run(r: Registers, context: Context) -> int:
        return following

    return run


@opcode
def jump(label: Jump) -> Op:
    """Go to the label."""

    def run(r: Registers, context: Context) -> int:
        return label

    return run


@opcode
def remember(to: Out, label: Jump, following: Next) -> Op:
    """to = the label, for a `jump_to`"""

    def run(r: Registers, context: Context) -> int:
        r[to] = label
        return following

    return run


@opcode
def jump_to(a: In) -> Op:
    """Go to the label that a holds."""

    def run(r: Registers, context: Context) -> int:
        label: int = r[a]
        return label

    return run


@opcode
def if_true(a: In, yes: Jump, no: Jump) -> Op:
    """Branch on the truth of a."""

    def run(r: Registers, context: Context) -> int:
        return yes if r[a] else no

    return run


@opcode
def if_true_once(a: In, yes: Jump, no: Jump) -> Op:
    """Branch on the truth of a, and clear it."""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[a] = None
        return yes if x else no

    return run


@opcode
def if_in(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a in b."""

    def run(r: Registers, context: Context) -> int:
        key, x = r[a], r[b]
        if type(x) is Dictionary and x.accepts_key is None and type(key) in RAW_KEYS:
            return yes if key in x.entries else no
        return yes if apply("in", key, x) else no

    return run


@opcode
def if_equal_constant(a: In, symbol: str, _b: int | str, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a SYMBOL b, for == and !=, where b is a constant int or String."""
    equal, unequal = (yes, no) if symbol == "==" else (no, yes)
    kind = type(_b)

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        if type(x) is kind:
            return equal if x == _b else unequal
        return yes if binary(symbol, x, r[b]) else no

    return run


@opcode
def if_equal(a: In, symbol: str, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a SYMBOL b, for == and !=."""
    equal, unequal = (yes, no) if symbol == "==" else (no, yes)

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        kind = type(x)
        if kind is type(y) and (kind is int or kind is str):
            return equal if x == y else unequal
        return yes if binary(symbol, x, y) else no

    return run


@opcode
def if_null(a: In, yes: Jump, no: Jump) -> Op:
    """Branch on a == null, which a freed object also is."""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        return yes if x is None or (isinstance(x, objects.Object) and x.freed) else no

    return run


@opcode
def if_less(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a < b."""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if (type(x) is int or type(x) is float) and (type(y) is int or type(y) is float):
            return yes if x < y else no
        return yes if binary("<", x, y) else no

    return run


@opcode
def if_less_equal(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a <= b."""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if (type(x) is int or type(x) is float) and (type(y) is int or type(y) is float):
            return yes if x <= y else no
        return yes if binary("<=", x, y) else no

    return run


@opcode
def if_greater(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a > b."""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if (type(x) is int or type(x) is float) and (type(y) is int or type(y) is float):
            return yes if x > y else no
        return yes if binary(">", x, y) else no

    return run


@opcode
def if_greater_equal(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a >= b."""

    def run(r: Registers, context: Context) -> int:
        x, y = r[a], r[b]
        if (type(x) is int or type(x) is float) and (type(y) is int or type(y) is float):
            return yes if x >= y else no
        return yes if binary(">=", x, y) else no

    return run


@opcode
def if_order_constant(a: In, symbol: str, n: int, yes: Jump, no: Jump) -> Op:
    """Branch on a SYMBOL n, for <, <=, > and >=."""
    limit = n + (symbol in ("<=", ">"))  # Among ints, each of the four is a test of `<`.
    below, otherwise = (yes, no) if symbol in ("<", "<=") else (no, yes)
    on_float = BINARY[symbol][float, int].function

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        if type(x) is int:
            return below if x < limit else otherwise
        return yes if (on_float(x, n) if type(x) is float else binary(symbol, x, n)) else no

    return run


@opcode
def if_equal_typed(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a == b, for two numbers or two strings."""

    def run(r: Registers, context: Context) -> int:
        return yes if r[a] == r[b] else no

    return run


@opcode
def if_less_typed(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a < b, for two numbers or two strings."""

    def run(r: Registers, context: Context) -> int:
        return yes if r[a] < r[b] else no

    return run


@opcode
def if_less_equal_typed(a: In, b: In, yes: Jump, no: Jump) -> Op:
    """Branch on a <= b, for two numbers or two strings."""

    def run(r: Registers, context: Context) -> int:
        return yes if r[a] <= r[b] else no

    return run


@opcode
def if_matches(a: In, pattern: In, yes: Jump, no: Jump) -> Op:
    """Branch on whether a has the type and the value of the pattern."""

    def run(r: Registers, context: Context) -> int:
        return yes if matches(r[a], r[pattern]) else no

    return run


@opcode
def if_shaped(a: In, cls: type, size: int, open_ended: bool, yes: Jump, no: Jump) -> Op:
    """Branch on whether a is an Array or a Dictionary of this size, or more if open-ended."""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        if type(x) is not cls:
            return no
        length = len(r[a].entries if cls is Dictionary else r[a].items)
        return yes if length == size or (open_ended and length > size) else no

    return run


@opcode
def if_shared(a: In, yes: Jump, no: Jump) -> Op:
    """Branch on whether a is a container or an object, and so needs no storing back."""

    def run(r: Registers, context: Context) -> int:
        return yes if is_shared(r[a]) else no

    return run


class _ScriptedIteration:
    """A loop over an object. To Python it is empty, so other loops need not test for it."""

    def __init__(self, instance: Object) -> None:
        if not all(map(instance.defines, ("_iter_init", "_iter_next", "_iter_get"))):
            raise ScriptError(f"Unable to iterate on object of type '{instance.type_name()}'.")
        self._instance = instance
        self._state = Array([None])
        self._step = "_iter_init"

    def __iter__(self) -> Iterator[Value]:
        return iter(())

    def advance(self, frame: Frame, to: int, body: int, done: int) -> Steps:
        step, self._step = self._step, "_iter_next"
        more = truth((yield Call(self._instance.method(step), (self._state,))))
        if more:
            state = tuple(self._state.items[:1])
            frame.registers[to] = yield Call(self._instance.method("_iter_get"), state)
        frame.pc = (body if more else done) - 1


@opcode
def iterate(to: Out, a: In, following: Next) -> Op:
    """to = an iterator over a"""

    def run(r: Registers, context: Context) -> int:
        x = r[a]
        r[to] = _ScriptedIteration(x) if isinstance(x, Object) else access.iterate(x)
        return following

    return run


@opcode
def iterate_range(to: Out, arguments: Ins, following: Next) -> Op:
    """to = an iterator over range(arguments), with no array made"""
    gather = gatherer(arguments)

    def run(r: Registers, context: Context) -> int:
        r[to] = iter(catalog.range_of(*gather(r)))
        return following

    return run


@opcode
def next_(to: Out, iterator: In, body: Jump, done: Jump) -> Op:
    """to = the iterator's next value, and go to the body; or else go to done."""

    def run(r: Registers, context: Context) -> int | None:
        for value in r[iterator]:
            r[to] = value
            return body
        if type(r[iterator]) is not _ScriptedIteration:
            return done
        calls.drive(context, r[iterator].advance(context.frames[-1], to, body, done), None)
        return None

    return run


@opcode
def return_(a: In) -> Op:
    """End the function with the result a."""

    def run(r: Registers, context: Context) -> None:
        frames = context.frames
        frame = frames.pop()
        target = frame.target
        if type(target) is int and not frame.followed:
            frames[-1].registers[target] = r[a]
        elif target is not None or frame.followed:
            calls.leave(context, frame, r[a])

    return run


@opcode
def await_(to: Out, a: In, _spent: bool) -> Op:
    """to = what comes of a signal or a coroutine, for which the frame is suspended; else a"""

    def run(r: Registers, context: Context) -> None:
        value = r[a]
        if _spent:
            r[a] = None  # A coroutine holds its awaiter, which must not hold it in turn.
        coroutines.await_value(context, value, to)

    return run


@opcode
def fail_assertion(message: In) -> Op:
    """Report a failed assertion, and end the function."""

    def run(r: Registers, context: Context) -> None:
        text = "" if r[message] is None else to_text(r[message])
        context.log("assert", f"Assertion failed: {text}" if text else "Assertion failed.")
        interpreter.abandon(context)

    return run


@opcode
def fail(text: str) -> Op:
    """Raise a script error."""

    def run(r: Registers, context: Context) -> None:
        raise ScriptError(text)

    return run


@opcode
def breakpoint_(following: Next) -> Op:
    """Tell the debugger of a `breakpoint` statement."""

    def run(r: Registers, context: Context) -> int:
        context.hooks.breakpoint_statement()
        return following

    return run
