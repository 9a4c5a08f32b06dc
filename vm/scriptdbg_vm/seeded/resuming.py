"""Taking up a thread that a checkpoint has put back.

Its script frames are objects, and were copied with the heap. Its Python stack was not, so it must
have been resting where that held nothing: before a statement, before an instruction's one access,
or in a wait that an instruction asked for itself.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode import access, arithmetic, flow
from scriptdbg_vm.bytecode.calling import plain_methods
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.probes.accesses import AccessProbe, Container
from scriptdbg_vm.probes.wrappers import call_of
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.frames import Continuation, Frame
from scriptdbg_vm.seeded.runner import Rest, Runner
from scriptdbg_vm.values.errors import LoggedError

if TYPE_CHECKING:
    from scriptdbg_vm.hooks import Wait
    from scriptdbg_vm.runtime.context import Context

_WAITING_CALLS = {
    "mutex": {"lock"},
    "semaphore": {"wait"},
    "join": {"wait_to_finish", "wait_for_task_completion", "wait_for_group_task_completion"},
    "delay": {"delay_msec", "delay_usec"},
}
_SHALLOW = {
    *(access.get_member, access.set_member, access.add_to_member),
    *(access.get_static, access.set_static),
    *(access.get_attribute, access.set_attribute, access.get_index, access.set_index),
    *(flow.next_, flow.if_true, flow.if_true_once, flow.if_shaped, flow.if_in, arithmetic.unary),
}
"""Where a probe's wrapper tells of an access, these make no other, and call no script."""


def can_be_taken_up(runner: Runner) -> bool:
    context, wait = runner.context, runner.wait
    if context is None or context.dying or context.depth > 1:
        return False
    if not context.frames:
        return runner.rest is Rest.UNSTARTED or (wait is not None and wait.kind == "idle")
    if any(map(_returns_to_a_built_in, context.frames)):
        return False
    top = context.frames[-1]
    if wait is None:
        return runner.rest is Rest.STATEMENT or _is_at_its_only_access(context, top)
    _, name, _ = call_of(Site(top.code, top.pc)) or (None, "", ())
    is_known = wait.kind != "join" or wait.again is not None
    return is_known and name in _WAITING_CALLS.get(wait.kind, ())


def finish_instruction(context: Context, wait: Wait | None) -> None:
    """The thread has the turn again, after this wait, or else at an access."""
    top = context.frames[-1]
    site = Site(top.code, top.pc)
    destination = top.code.instructions[top.pc].destination
    try:
        if wait is not None and (wait.again or wait.kind == "delay"):
            calls.deliver(context, destination, wait.again() if wait.again else None)
        elif (following := _past_the_point(context, site)(top.registers, context)) is not None:
            top.pc = following - 1
    except LoggedError as error:
        calls.deliver(context, destination, calls.logged(context, error))


def _past_the_point(context: Context, site: Site) -> Op:
    """The instruction with every probe but the scheduler's, which is the outermost."""
    assert context.machine.scheduler is not None
    op = site.code.link_alone(site.pc)
    for probe in site.code.probes:
        if probe is not context.machine.scheduler.probe:
            op = probe.wrap(site, op)
    return op


def _returns_to_a_built_in(frame: Frame) -> bool:
    target = frame.target
    while isinstance(target, Continuation):
        if hasattr(target, "steps"):  # A generator, which cannot be copied.
            return True
        target = target.then
    return False


def _is_at_its_only_access(context: Context, top: Frame) -> bool:
    site = Site(top.code, top.pc)
    if site.opcode not in _SHALLOW:
        receiver, name, _ = call_of(site) or (None, "", ())
        if receiver is None or type(top.registers[receiver]) not in plain_methods(name):
            return False
    tally = _Tally()
    tally.wrap(site, _do_nothing)(top.registers, context)
    return tally.count == 1


def _do_nothing(registers: Registers, context: Context) -> None:
    pass


class _Tally(AccessProbe):
    count = 0

    def whole(self, context: Context, container: object, how: int, site: Site | None) -> None:
        self.count += 1

    def variable(
        self, context: Context, holder: object, symbol: object, how: int, site: Site | None
    ) -> None:
        self.count += 1

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> None:
        self.count += 1
