"""A compiled function.

Its registers are `self`, the parameters, and then locals, temporaries and constants in any order.
A call starts from a copy of `template`, in which the constants already lie.

A safepoint is the first instruction of a statement. It is no instruction of its own, so it costs
nothing: the interpreter looks for one only while a trap is set, and a breakpoint replaces its op.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from scriptdbg_vm.bytecode.opcode import Instruction, Linked, Op, Registers, ShortCut
from scriptdbg_vm.bytecode.probe import Listener, Probe, Site, arrival
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import VARIANT, Type

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.classes import ScriptClass
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.frames import VariableKind
    from scriptdbg_vm.runtime.script import Script
    from scriptdbg_vm.runtime.symbols import Constant

_STRETCH = 32
_LONG = 1000
"""Instructions. Linking more at once would keep a debugger from its other work."""
_patch_lock = threading.Lock()


class Parameter(NamedTuple):
    name: str
    type: Type


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    required: int
    variadic: bool
    returns: Type

    def takes(self, count: int) -> bool:
        return self.required <= count and (self.variadic or count <= len(self.parameters))


@dataclass(slots=True, eq=False)
class Local:
    """A name that is in scope from the instruction `start` up to, but not at, `end`."""

    name: str
    type: Type
    kind: VariableKind
    register: int
    start: int
    end: int
    constant: Constant | None = None
    likely: Type = VARIANT
    """What an untyped one was first given, until it is given something else."""
    line: int = 0
    """Where the script declares it, if it does."""


class Code:
    """Made from its declaration, so that calls can refer to it, and filled in from its body."""

    def __init__(
        self,
        name: str,
        owner: ScriptClass,
        signature: Signature,
        first_line: int,
        *,
        static: bool,
        within: Code | None = None,
    ) -> None:
        self.name = name
        self.qualified_name: str = (
            f"{within.qualified_name}.{name}" if within else owner.qualifier + name
        )
        self.owner = owner
        self.script: Script = within.script if within else owner.script
        self.signature = signature
        self.first_line = first_line
        self.static = static
        self.abstract = False
        self.is_coroutine = False
        self.arity = -1 if signature.variadic else len(signature.parameters)
        """With this many arguments, a call only has to copy them."""
        self.method_arity = -1 if static else self.arity
        """The same, for a call on an instance."""
        self.checks = tuple(
            (register, parameter.type.exact)
            for register, parameter in enumerate(signature.parameters, 1)
            if parameter.type.cls is not None
        )
        """For each typed parameter: its register, and the class that needs no conversion."""
        self.instructions: list[Instruction] = []
        self.lines: list[int] = []
        """The line of each instruction's statement."""
        self.template: list[Value] = []
        self.constants: set[int] = set()
        """The registers that hold constants."""
        self.locals: list[Local] = []
        self.safepoints: dict[int, int] = {}
        """The line of each safepoint, by pc."""
        self.entry_safepoint: int | None = None
        """The one that each call passes first, and only once."""
        self.entries: list[int] = []
        """Where to start when given none of the optional arguments, one, and so on."""
        self.short_cuts: dict[int, tuple[ShortCut, int]] = {}
        """By pc, the short cut through a sequence that starts there, and the sequence's length."""
        self.hasty: dict[int, dict[str, int]] = {}
        """By pc, operands that take an instruction straight past the next safepoint, with the same
        effect. They apply only with no probe, no patch and no trap. It must not wait or call."""
        self.before_body = -1
        self.ops: list[Op] = []
        self.unpatched: list[Op] = []
        """The same without breakpoints, listeners or haste. Both lists change only in place."""
        self.probes: tuple[Probe, ...] = ()
        self.memo = -1
        """A last register, which no instruction uses. A probe may keep there what it knows of the
        frame's callers: it is null in a new frame, and again after an `await`."""
        self._stretches: tuple[list[Local] | None, list[list[Local]]] = None, []
        """The list that was indexed, and those of it in each stretch of instructions."""
        self._plain_ops: list[Op] = []
        self._hasty_ops: dict[int, Op] = {}
        self._listeners: dict[int, tuple[Listener, ...]] = {}
        self._patches: Counter[int] = Counter()

    def locals_at(self, pc: int) -> list[Local]:
        pc = max(pc, 0)
        near = self.locals if len(self.locals) <= _STRETCH else self._locals_near(pc)
        return [local for local in near if local.start <= pc < local.end]

    def _locals_near(self, pc: int) -> list[Local]:
        """A graph has locals for every node, so searching them all would take quadratic time."""
        indexed, stretches = self._stretches
        if indexed is not self.locals:
            stretches = [[] for _ in range(len(self.instructions) // _STRETCH + 1)]
            for local in self.locals:
                for stretch in stretches[local.start // _STRETCH : local.end // _STRETCH + 1]:
                    stretch.append(local)
            self._stretches = self.locals, stretches
        return stretches[pc // _STRETCH]

    def awaits_result_of(self, pc: int) -> bool:
        return self.instructions[pc + 1].opcode.name == "await"

    def link(self) -> None:
        self.before_body = self.entries[-1] - 1
        self.entry_safepoint = min(self.safepoints, default=None)
        self.memo = len(self.template)
        self.template.append(None)
        self._plain_ops = [self._link(pc) for pc in range(len(self.instructions))]
        self.unpatched, self.ops = self._plain_ops.copy(), self._plain_ops.copy()
        if self.hasty:
            leading = (
                start
                for start, (_, length) in self.short_cuts.items()
                if start + length - 1 in self.hasty
            )
            self._hasty_ops = {pc: self._link(pc, hasty=True) for pc in (*self.hasty, *leading)}
            self._install_hasty()

    def instrument(self, probes: tuple[Probe, ...]) -> None:
        """Link it again, with these probes in place of any others. Any thread may do it.

        The last probe's code runs first."""
        with _patch_lock:
            self.probes = probes
            sites = [Site(self, pc) for pc in range(len(self.instructions))]
            outermost_first = probes[::-1]
            self._listeners = {
                pc: listeners
                for pc in self.safepoints
                if (
                    listeners := tuple(filter(None, (p.listen(sites[pc]) for p in outermost_first)))
                )
            }
            link = partial(
                self._link_probed, probes, cache(lambda pc: self._wrap(probes, sites[pc]))
            )
            is_put_off = len(sites) > _LONG and any(each.is_slow for each in probes)
            for pc in range(len(sites)):
                self.unpatched[pc] = _linked_when_run(link, pc) if is_put_off else link(pc)
                self._install(pc)

    def _link_probed(
        self, probes: Sequence[Probe], wrapped: Callable[[int], tuple[Op, list[Probe]]], pc: int
    ) -> Op:
        if not probes:
            return self._plain_ops[pc]
        stepwise, _ = wrapped(pc)
        if pc not in self.short_cuts:
            return stepwise
        span = range(pc, pc + self.short_cuts[pc][1])
        op = self._cut_short(pc, stepwise)
        for probe in probes:
            if any(probe in wrapped(each)[1] for each in span):
                op = probe.shorten([Site(self, each) for each in span], op, stepwise)
        return op

    def _wrap(self, probes: Sequence[Probe], site: Site) -> tuple[Op, list[Probe]]:
        """Also list the probes that wanted it."""
        op = self.link_alone(site.pc)
        wrappers: list[Probe] = []
        for probe in probes:
            inner, op = op, (probe.wrap if wrappers else probe.wrap_bare)(site, op)
            if op is not inner:
                wrappers.append(probe)
        return op, wrappers

    def _link(self, pc: int, hasty: bool = False) -> Op:
        op = self.link_alone(pc, hasty)
        return self._cut_short(pc, op, hasty) if pc in self.short_cuts else op

    def link_alone(self, pc: int, hasty: bool = False) -> Op:
        return self.instructions[pc].opcode.link(*self._operands(pc, hasty).values())

    def _cut_short(self, pc: int, op: Op, hasty: bool = False) -> Op:
        short_cut, length = self.short_cuts[pc]
        sequence = (self.linked(each, hasty) for each in range(pc, pc + length))
        return short_cut(op, *sequence) or op

    def linked(self, pc: int, hasty: bool = False) -> Linked:
        return Linked(opcode=self.instructions[pc].opcode, **self._operands(pc, hasty))

    def _operands(self, pc: int, hasty: bool) -> dict[str, Any]:
        opcode, given = self.instructions[pc]
        operands = {
            name: self._past_jumps(operand) if kind == "Jump" else operand
            for (name, kind), operand in zip(opcode.operands.items(), given, strict=True)
        }
        if opcode.falls_through:
            operands["following"] = self._past_jumps(pc + 1)
        for name, value in self.hasty.get(pc, {}).items() if hasty else ():
            operands[name] = (
                value if opcode.operands.get(name) == "Out" else self._past_jumps(value)
            )
        return operands

    def _past_jumps(self, pc: int) -> int:
        """Most jumps never run. This ends, because every loop holds a safepoint."""
        while self.instructions[pc].opcode.name == "jump" and pc not in self.safepoints:
            (pc,) = self.instructions[pc].operands
        return pc

    def patch(self, pc: int) -> None:
        """Make a safepoint call its hook each time. Patches are counted; any thread may do it."""
        if pc not in self.safepoints:
            raise ValueError(f"{self.qualified_name} has no safepoint at {pc}")
        with _patch_lock:
            is_first = not self._patches
            self._patches[pc] += 1
            if is_first:
                self._install_hasty()
            self._install(pc)

    def unpatch(self, pc: int) -> None:
        with _patch_lock:
            self._patches[pc] -= 1
            if self._patches[pc] <= 0:
                del self._patches[pc]
            self._install(pc)
            if not self._patches:
                self._install_hasty()

    def _install_hasty(self) -> None:
        for pc in self._hasty_ops:
            self._install(pc)

    def _install(self, pc: int) -> None:
        listeners, is_patched = self._listeners.get(pc, ()), pc in self._patches
        if listeners or is_patched:
            self.ops[pc] = arrival(self.unpatched, pc, listeners, is_patched)
        elif self._patches or self.probes:
            self.ops[pc] = self.unpatched[pc]
        else:
            self.ops[pc] = self._hasty_ops.get(pc, self.unpatched[pc])

    def __repr__(self) -> str:
        return self.qualified_name


def _linked_when_run(link: Callable[[int], Op], pc: int) -> Op:
    """It costs a call each time. To put the op in its place, a script's thread would need the
    lock, and a finalizer or a signal handler could stop there while it held that."""
    op: Op | None = None

    def run(r: Registers, context: Context) -> int | None:
        nonlocal op
        if op is None:
            op = link(pc)
        return op(r, context)

    return run
