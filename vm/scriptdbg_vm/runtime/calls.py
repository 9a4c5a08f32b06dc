"""Starting and ending calls without recursing in Python.

Everything that can be called is *started* with a target for its result. If it needs no script, it
returns the result at once and ignores the target. Otherwise it pushes a frame and returns PENDING;
the interpreter runs that frame, and `leave` delivers its result to the target.

A built-in that calls script is a generator of `Call`s. While such a call runs, the generator is
the target of its frame, so a context's stack holds script frames only.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Iterable, Sequence
from types import GeneratorType
from typing import TYPE_CHECKING, Final, NamedTuple

from scriptdbg_vm.hooks import Aborted
from scriptdbg_vm.runtime.frames import Continuation, Frame, Target
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.conversion import ConversionError, convert
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.bytecode.probe import After
    from scriptdbg_vm.runtime.context import Context

PENDING: Final = object()
"""The result is not there yet: it will be delivered to the target."""

MAX_DEPTH: Final = 2048
STACK_OVERFLOW: Final = "Stack overflow. Check for infinite recursion in your script."

# Built-ins that call each other with no script in between do recurse in Python.
_MAX_BUILTIN_DEPTH = 32


class Callable(objects.Callable):
    """Any callable but the null one."""

    __slots__ = ()

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        raise NotImplementedError

    def is_null(self) -> bool:
        return False


def start(context: Context, callable: Value, args: Sequence[Value], target: Target) -> Value:
    if not isinstance(callable, Callable):
        raise ScriptError("Attempt to call function 'null::null (Callable)' on a null instance.")
    return callable.start(context, args, target)


def enter(
    context: Context, code: Code, instance: Value, args: Sequence[Value], target: Target
) -> Value:
    """Start a script function."""
    registers = code.template.copy()
    registers[0] = instance
    return push(context, code, registers, args, target)


def push(
    context: Context, code: Code, registers: list[Value], args: Sequence[Value], target: Target
) -> Value:
    """Start a script function, on registers that hold all but its arguments."""
    frame = Frame()
    count = len(args)
    if count == code.arity:
        registers[1 : count + 1] = args
        frame.pc = code.before_body
        checks = code.checks
    else:
        frame.pc = _bind_uneven(code, registers, args) - 1
        checks = tuple(check for check in code.checks if check[0] <= count)
    for register, exact in checks:
        if type(registers[register]) is not exact:
            registers[register] = convert_argument(code, register, registers[register])
    frames = context.frames
    if len(frames) >= context.max_frames:
        context.log("script_error", STACK_OVERFLOW)
        return code.signature.returns.default()
    frame.code = code
    frame.registers = registers
    frame.target = target
    frame.followed = False
    frames.append(frame)
    return PENDING


def _bind_uneven(code: Code, registers: list[Value], args: Sequence[Value]) -> int:
    """Place arguments that leave defaults or a rest. Return the pc to start at."""
    signature = code.signature
    named = len(signature.parameters)
    if not signature.takes(len(args)):
        expected = signature.required if len(args) < signature.required else named
        raise ScriptError(
            f"Invalid call to function '{code.name}'. "
            f"Expected {expected} argument(s), got {len(args)}."
        )
    given = min(len(args), named)
    registers[1 : given + 1] = args[:given]
    if signature.variadic:
        registers[named + 1] = Array(list(args[named:]))
    return code.entries[given - signature.required]


def convert_argument(code: Code, position: int, value: Value) -> Value:
    declared = code.signature.parameters[position - 1].type
    try:
        return convert(value, declared)
    except ConversionError:
        raise ScriptError(
            f"Invalid type in function '{code.name}'. "
            f"Cannot convert argument {position} from {type_name(value)} to {declared}."
        ) from None


def call_builtin(
    context: Context, builtin: Builtin, receiver: Value, args: Sequence[Value], target: Target
) -> Value:
    """Start a built-in. The receiver of a global function is None."""
    arguments = builtin.prepare(list(args))
    if receiver is not None and not builtin.static:
        arguments.insert(0, receiver)
    if builtin.needs_context:
        arguments.insert(0, context)
    try:
        result = builtin.function(*arguments)
    except LoggedError as error:
        return logged(context, error)
    return drive(context, result, target) if type(result) is GeneratorType else result


def logged(context: Context, error: LoggedError) -> Value:
    context.log("error", error.text)
    return error.default


def drive(context: Context, steps: Steps, target: Target) -> Value:
    """Start a generator of calls."""
    return _Driver(steps, target).resume(context, None)


class _Refusal(NamedTuple):
    """Takes the place of a result when a call could not start, or a built-in failed."""

    text: str
    cause: Exception | None


class _Driver(Continuation):
    __slots__ = ("depth", "steps")

    def __init__(self, steps: Steps, then: Target) -> None:
        self.steps = steps
        self.then = then
        self.depth: int = then.depth + 1 if type(then) is _Driver else 0
        if self.depth > _MAX_BUILTIN_DEPTH:
            raise ScriptError(STACK_OVERFLOW)

    def resume(self, context: Context, value: Value) -> Value:
        while value is not PENDING:
            try:
                if type(value) is _Refusal:
                    callable, args = self.steps.throw(ScriptError(*value))
                else:
                    callable, args = self.steps.send(value)
            except StopIteration as stop:
                return stop.value
            except LoggedError as error:
                return logged(context, error)
            # Built-ins can keep each other going with no instruction in between.
            if context.budget is not None and not next(context.budget.steps, False):
                _discard(self)
                context.overrun()
            try:
                value = start(context, callable, args, self)
            except ScriptError as error:
                value = _Refusal(error.text, error.cause)
            except Aborted:
                _discard(self)
                raise
        return PENDING


class _Sequel(Continuation):
    __slots__ = ("_after",)

    def __init__(self, after: Function[[], None], then: Target) -> None:
        self._after = after
        self.then = then

    def resume(self, context: Context, value: Value) -> Value:
        self._after()
        return value


def when_built_in_ends(context: Context, after: Function[[], None]) -> None:
    """Something has just pushed a frame. If it is a built-in, wait for its last call of script."""
    driver = context.frames[-1].target if context.frames else None
    if type(driver) is _Driver and type(driver.then) is not _Driver:
        driver.then = _Sequel(after, driver.then)
    else:
        after()


def observed(context: Context, afters: Iterable[After], start: Function[[], Value]) -> Value:
    """Start something of which probes have been told, and tell them when it has succeeded."""
    result = start()
    for after in filter(None, afters):
        if result is PENDING:
            when_built_in_ends(context, after)
        else:
            after()
    return result


def drop(context: Context, frame: Frame) -> None:
    """End a frame that was just popped, because its context is being unwound."""
    if frame.followed:
        context.hooks.frame_left(frame, context.frames[-1] if context.frames else None)
    _discard(frame.target)


def _discard(target: Target) -> None:
    """No result will come. The built-ins that wait for it may hold a node or a script busy, and a
    resumed frame makes a cycle of them, so they are not left to the garbage collector."""
    while isinstance(target, Continuation):
        if type(target) is _Driver:
            target.steps.close()
        target = target.then


def leave(context: Context, frame: Frame, value: Value) -> None:
    """End a frame that was just popped, with a result."""
    if frame.followed:
        frames = context.frames
        awaiter = frame.target.awaiter() if isinstance(frame.target, Continuation) else None
        context.hooks.frame_left(frame, awaiter or (frames[-1] if frames else None))
        # The debugger may keep the frame, but must not keep its objects alive.
        frame.registers = frame.code.template.copy()
    deliver(context, frame.target, value)


def deliver(context: Context, target: Target, value: Value) -> None:
    while isinstance(target, Continuation):
        try:
            value = target.resume(context, value)
        except ScriptError as error:
            if type(target.then) is not _Driver:
                raise
            value = _Refusal(error.text, error.cause)
        if value is PENDING:
            return
        target = target.then
    if target is not None:
        context.frames[-1].registers[target] = value
