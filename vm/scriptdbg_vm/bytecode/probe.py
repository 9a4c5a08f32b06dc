"""The instrumented form: the same instructions, linked again with an observer's code around some.

The bytecode, its pcs and its registers stay as they are, so a frame that is running takes up a
probe at its next instruction. Code with no probe is linked as ever, and pays nothing.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from scriptdbg_vm.bytecode.opcode import Linked, Op, Opcode, Registers
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.frames import Frame
    from scriptdbg_vm.runtime.objects import Object
    from scriptdbg_vm.values.builtins import Builtin

Listener: TypeAlias = Function[["Context"], None]
After: TypeAlias = Function[[], None] | None
"""To be called if what is about to happen succeeds."""


class Site(NamedTuple):
    """One instruction, as it is offered to a probe."""

    code: Code
    pc: int

    @property
    def opcode(self) -> Opcode:
        return self.code.instructions[self.pc].opcode

    @property
    def operands(self) -> dict[str, Any]:
        opcode, given = self.code.instructions[self.pc]
        return dict(zip(opcode.operands, given, strict=True))

    @property
    def linked(self) -> Linked:
        return self.code.linked(self.pc)

    @property
    def line(self) -> int:
        return self.code.lines[max(self.pc, 0)]


class Probe:
    """Does nothing. Its code runs as a hook does: on the script's thread, for as long as it likes.

    It also runs for asides, and may run once more on each thread after it was taken off.
    """

    is_slow = False
    """One more call for each instruction would hardly show beside its own work. So in a long
    function, an instruction may be linked only when it is first run."""

    # Linking asks these, on any thread, maybe locked. They must be quick, and change nothing.

    def covers(self, code: Code) -> bool:
        return True

    def listen(self, site: Site) -> Listener | None:
        """Give what to call when this statement is reached, ahead of any stop at it."""
        return None

    def wrap(self, site: Site, op: Op) -> Op:
        """Give what to run in place of `op`, or `op` itself."""
        return op

    def wrap_bare(self, site: Site, op: Op) -> Op:
        """The same, where `op` is the instruction alone, so that the probe may do its work."""
        return self.wrap(site, op)

    def shorten(self, sites: Sequence[Site], short_cut: Op, stepwise: Op) -> Op:
        """Give what to run for a short cut through instructions of which it has wrapped some."""
        return stepwise

    # The runtime calls these for what no instruction stands for, whatever the probe covers.

    def frame_suspending(self, context: Context, frame: Frame) -> None:
        """It is on top, and an `await` is about to take it off."""

    def frame_resumed(self, context: Context, frame: Frame) -> None:
        """It is back from an `await`, and on top."""

    def frame_failed(self, context: Context, frame: Frame) -> None:
        """It is on top, and an error or an abort is about to end it."""

    def hears(self, name: str) -> bool:
        """Tell whether `named` may do anything for this name. It holds until the next attaching."""
        return False

    def named(self, context: Context, instance: Object, name: str, writes: bool | None) -> After:
        """A member is about to be read or written by name. None: it is a native method to call."""
        return None

    def bound_call(
        self, context: Context, method: Builtin, receiver: Value, args: Sequence[Value]
    ) -> After:
        """A built-in is about to be called through a Callable."""
        return None


class HeardNames(dict[str, bool]):
    """Whether any of some probes hears a name, so that every other name costs them no call."""

    _REMEMBERED = 4096  # A script can make up names without end.

    def __init__(self, probes: Sequence[Probe] = ()) -> None:
        self._probes = probes

    def __missing__(self, name: str) -> bool:
        is_heard = any(each.hears(name) for each in self._probes)
        if len(self) < self._REMEMBERED:
            self[name] = is_heard
        return is_heard


def arrival(ops: list[Op], pc: int, listeners: Sequence[Listener], has_breakpoint: bool) -> Op:
    """Make the op of a statement that has a breakpoint or a listener. It is its own safepoint."""
    listen = listeners[0] if len(listeners) == 1 else partial(_tell_each, listeners)

    def arrive(r: Registers, context: Context) -> int | None:
        if listeners:
            listen(context)
        if has_breakpoint or context.trap:
            context.safepoint(has_breakpoint)
        return ops[pc](r, context)  # Only now: a stop may have brought a probe.

    return arrive


def _tell_each(listeners: Sequence[Listener], context: Context) -> None:
    for listener in listeners:
        listener(context)


_ARRIVE = arrival([], 0, (), False).__code__


def is_arrival(op: Op) -> bool:
    """It has no class of its own, since calling an instance costs thrice what a function does."""
    return getattr(op, "__code__", None) is _ARRIVE
