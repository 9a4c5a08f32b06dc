"""What the debugger's state asks of Python's hooks. The plan changes only when this does."""

from __future__ import annotations

from types import FrameType
from typing import NamedTuple

from scriptdbg.core.settings import Raises, Settings
from scriptdbg.core.state import State
from scriptdbg.core.stepping import StepKind
from scriptdbg.languages.python.stack import PythonFrame
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.traced import Observed, PythonFeed


class Needs(NamedTuple):
    """All that a plan depends on."""

    is_attached: bool = False
    has_breakpoints: bool = False
    """Even pending ones, which need to hear of each file that loads."""
    breakpoints_version: int = -1
    is_summoning: bool = False
    """Some thread must check in, wherever it is."""
    summoned: frozenset[int] = frozenset()
    """Their idents, unless that is all of them."""
    steps_in: bool = False
    followed: tuple[FrameType, ...] = ()
    settings: Settings = Settings()
    observed: Observed | None = None
    """By the execution trace."""

    @property
    def is_idle(self) -> bool:
        """Nothing but an uncaught exception could stop a thread, and none is traced."""
        is_busy = self.has_breakpoints or self.followed or self.is_summoning or self.steps_in
        return not (is_busy or self.observed) and self.settings.break_on_raise is Raises.NEVER

    @classmethod
    def of(cls, roster: Roster, also_followed: FrameType | None) -> Needs:
        debugger = roster.debugger
        machine, breakpoints = debugger.machine, debugger.breakpoints
        if not machine.attached:
            return cls()
        step = machine.step
        frame = step.frame.frame if step and isinstance(step.frame, PythonFrame) else None
        holds_all = machine.barrier_up() or machine.step_restrains()
        summoned = roster.idents_of(set() if holds_all else _singled_out(machine))
        return cls(
            is_attached=True,
            has_breakpoints=any(breakpoints) or bool(step and step.goal),
            breakpoints_version=breakpoints.version,
            is_summoning=holds_all or bool(summoned),
            summoned=summoned,
            steps_in=bool(step and step.kind is StepKind.INTO and step.thread),
            followed=tuple(each for each in (frame, also_followed) if frame and each),
            settings=debugger.settings,
            observed=debugger.feature(PythonFeed).observed,
        )


def _singled_out(machine: State) -> set[int]:
    """Those that are held for a reason of their own, and have yet to check in."""
    held = {number for number, each in machine.threads.items() if each.frozen}
    held.update(machine.owed)
    held.update(each.thread for each in (machine.focus, machine.mark) if each)
    return {number for number in held if not machine.threads[number].checked_in}
