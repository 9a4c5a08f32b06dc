"""A probe for calls alone. It costs nothing for the statements between, as a `FlowProbe` does."""

from __future__ import annotations

from scriptdbg_vm.bytecode import flow
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import Op
from scriptdbg_vm.bytecode.probe import Probe, Site
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame


def has_begun(frame: Frame) -> bool:
    """Whether it has come to its first statement. Default arguments are found before that."""
    entry = frame.code.entry_safepoint
    return entry is not None and frame.pc >= entry


class CallProbe(Probe):
    """Each is told while the frame is on top. The two usual events are ops of the subclass's own,
    which saves a call."""

    def entering(self, code: Code, op: Op) -> Op:
        """Give what to run in place of the first instruction of its first statement."""
        return op

    def returning(self, code: Code, op: Op) -> Op:
        """Give what to run in place of one that returns."""
        return op

    def resumed(self, code: Code) -> None:
        pass

    def left(self, code: Code) -> None:
        """It is suspended, or has failed."""

    def wrap(self, site: Site, op: Op) -> Op:
        code = site.code
        if (entry := code.entry_safepoint) is None:
            return op
        if site.opcode is flow.return_:
            op = self.returning(code, op)
        return self.entering(code, op) if site.pc == entry else op

    def frame_resumed(self, context: Context, frame: Frame) -> None:
        if self in frame.code.probes and has_begun(frame):
            self.resumed(frame.code)

    def frame_suspending(self, context: Context, frame: Frame) -> None:
        self.frame_failed(context, frame)

    def frame_failed(self, context: Context, frame: Frame) -> None:
        if self in frame.code.probes and has_begun(frame):
            self.left(frame.code)
