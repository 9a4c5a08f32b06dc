"""The loop that runs frames.

An instruction is linked into a closure that does its work and returns the next pc, or None when
another frame may be on top. Between two instructions the loop only records the pc and tests the
context's trap, so a statement boundary costs nothing until somebody sets that flag.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.probe import is_arrival
from scriptdbg_vm.hooks import Diagnostic
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.budget import Budget
from scriptdbg_vm.runtime.calls import PENDING, STACK_OVERFLOW
from scriptdbg_vm.runtime.frames import Continuation, Frame, Target
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


class _HostResult(Continuation):
    __slots__ = ("on_end", "value")

    def __init__(self) -> None:
        self.then = None
        self.value: Value = None
        self.on_end: Function[[], None] | None = None
        """Called once all of its frames have left the stack, in whatever way."""

    def resume(self, context: Context, value: Value) -> None:
        self.value = value


def execute(context: Context, start: Function[[Target], Value]) -> Value:
    """Run a call to its end, on top of whatever frames the context has."""
    base = len(context.frames)
    result = _HostResult()
    action: Function[[], None] = partial(_begin, context, start, result)
    try:
        while failure := _attempt(context, base, action):
            context.diagnose(failure)
            if len(context.frames) == base:
                break
            action = partial(abandon, context)
    finally:
        while len(context.frames) > base:
            calls.drop(context, _pop_failed(context))
        if result.on_end is not None:
            result.on_end()
    return result.value


def host_call_of(context: Context) -> _HostResult | None:
    """Find the outermost call from Python that is under way."""
    target = context.frames[0].target if context.frames else None
    while isinstance(target, Continuation) and type(target) is not _HostResult:
        target = target.then
    return target if type(target) is _HostResult else None


def _pop_failed(context: Context) -> Frame:
    try:
        if watcher := getattr(context.frames[-1], "watcher", None):
            watcher.failing()
        for probe in context.machine.probes:
            probe.frame_failed(context, context.frames[-1])
    finally:
        frame = context.frames.pop()
    return frame


def abandon(context: Context) -> None:
    """End the top frame after an error: its caller goes on with a default."""
    frame = _pop_failed(context)
    calls.leave(context, frame, frame.code.signature.returns.default())


def _begin(context: Context, start: Function[[Target], Value], result: _HostResult) -> None:
    value = start(result)
    if value is not PENDING:
        result.value = value


def _attempt(context: Context, base: int, action: Function[[], None]) -> Diagnostic | None:
    """Act, then run the frames above `base` until they are gone or one fails. Return why."""
    try:
        action()
        if context.budget is None:
            _dispatch(context, base)
        else:
            _dispatch_on_budget(context, base, context.budget)
    except ScriptError as error:
        return Diagnostic("script_error", error.text, error.cause)
    except RecursionError:
        return Diagnostic("script_error", STACK_OVERFLOW)
    except MemoryError:
        return Diagnostic("script_error", "Out of memory.")
    except Exception as error:
        text = f"Internal error in a built-in: {type(error).__name__}: {error}"
        return Diagnostic("script_error", text, error)
    return None


def _dispatch(context: Context, base: int) -> None:
    frames = context.frames
    pc: int | None
    while True:
        top = len(frames) - 1
        if top < base:
            return
        frame = frames[top]  # Python 3.11 is slow at negative indices.
        ops = frame.code.ops
        registers = frame.registers
        pc = frame.pc + 1
        try:
            while True:  # Python 3.11 does not optimise a loop that has a condition.
                frame.pc = pc
                pc = _trapped(context, frame) if context.trap else ops[pc](registers, context)
                if pc is None:
                    break
        except LoggedError as error:
            _go_on_after(context, frame, error)


def _dispatch_on_budget(context: Context, base: int, budget: Budget) -> None:
    """A twin of `_dispatch`, so that script with no budget pays nothing for there being any."""
    frames, steps = context.frames, budget.steps
    pc: int | None
    while True:
        top = len(frames) - 1
        if top < base:
            return
        frame = frames[top]
        ops = frame.code.ops
        registers = frame.registers
        pc = frame.pc + 1
        try:
            for _ in steps:
                frame.pc = pc
                pc = _trapped(context, frame) if context.trap else ops[pc](registers, context)
                if pc is None:
                    break
            else:
                context.overrun()
        except LoggedError as error:
            _go_on_after(context, frame, error)


def _go_on_after(context: Context, frame: Frame, error: LoggedError) -> None:
    destination = frame.code.instructions[frame.pc].destination
    calls.deliver(context, destination, calls.logged(context, error))


def _trapped(context: Context, frame: Frame) -> int | None:
    """Run one instruction while the trap is set. It stays set until a safepoint."""
    if context.dying:
        calls.drive(context, _collect_then_retry(context, frame), None)
        return None
    code, pc = frame.code, frame.pc
    op = code.ops[pc]  # Read once: a patch that comes or goes now must not add or drop a stop.
    if not is_arrival(op):
        if pc in code.safepoints:
            context.safepoint(at_breakpoint=False)
        op = code.unpatched[pc]  # A stop may have brought a probe, and haste would skip the next.
    return op(frame.registers, context)


def _collect_then_retry(context: Context, frame: Frame) -> Steps:
    yield from context.bury()
    frame.pc -= 1
