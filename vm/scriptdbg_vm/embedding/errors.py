"""How a mod's failures reach its host."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scriptdbg_vm.runtime.console import stack_lines
from scriptdbg_vm.runtime.frames import Place

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.mods import Mod

_SUMMARY_CHARACTERS = 300


class ModError(Exception):
    """A mod did not load, or its script failed. `__cause__` is a host function's exception."""

    def __init__(self, mod: Mod, message: str, stack: Sequence[Place] = ()) -> None:
        super().__init__("\n".join([f"{mod.name}: {message}", *stack_lines(stack)]))
        self.mod = mod
        self.message = message
        self.stack = tuple(stack)
        """Innermost first. Each entry has `function`, `path`, `line` and a graph's `node`."""


class BudgetExceeded(ModError):
    """Script ran out of steps, and was stopped where `stack` says."""


def summarize(error: BaseException) -> str:
    """The type and the first line of its text. This survives a `__str__` that raises."""
    if isinstance(error, ModError):
        heading = f"ModError: {error}"
    else:
        lines = traceback.format_exception_only(error)
        heading = next(line for line in lines if not line.startswith(" "))
    return heading.partition("\n")[0][:_SUMMARY_CHARACTERS]
