"""A probe for where threads go: calls, statements and returns."""

from __future__ import annotations

from scriptdbg_vm.bytecode import flow
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import Listener, Probe, Site
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.coroutines import Coroutine
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.objects import Signal


class FlowProbe(Probe):
    """Each method is about the top frame, in code that the probe covers.

    A frame that is `called` or `resumed` is later `returning`, `suspending` or `failing`. One that
    ran before the probe came, or that fails in a default argument, has no beginning.
    """

    def called(self, context: Context, frame: Frame) -> None:
        """It has its arguments, and its first statement is next."""

    def reached(self, context: Context, frame: Frame) -> None:
        """It is at the start of a statement, and has yet to stop there."""

    def returning(self, context: Context, frame: Frame, value: Value) -> None:
        pass

    def suspending(self, context: Context, frame: Frame) -> None:
        pass

    def resumed(self, context: Context, frame: Frame) -> None:
        pass

    def failing(self, context: Context, frame: Frame) -> None:
        pass

    def listen(self, site: Site) -> Listener:
        called, reached = self.called, self.reached

        def first(context: Context) -> None:
            called(context, context.frames[-1])
            reached(context, context.frames[-1])

        def later(context: Context) -> None:
            reached(context, context.frames[-1])

        return first if site.pc == site.code.entry_safepoint else later

    def wrap(self, site: Site, op: Op) -> Op:
        if site.opcode not in (flow.return_, flow.await_):
            return op
        a = site.operands["a"]

        def on_return(r: Registers, context: Context) -> int | None:
            self.returning(context, context.frames[-1], r[a])
            return op(r, context)

        def on_await(r: Registers, context: Context) -> int | None:
            if isinstance(r[a], Signal) or (type(r[a]) is Coroutine and not r[a].done):
                self.suspending(context, frame := context.frames[-1])
                try:
                    return op(r, context)
                except Exception:
                    if context.frames[-1:] == [frame]:  # It could not await that after all.
                        self.resumed(context, frame)
                    raise
            return op(r, context)

        return on_return if site.opcode is flow.return_ else on_await

    def frame_resumed(self, context: Context, frame: Frame) -> None:
        if self in frame.code.probes:
            self.resumed(context, frame)

    def frame_failed(self, context: Context, frame: Frame) -> None:
        if self in frame.code.probes:
            self.failing(context, frame)
