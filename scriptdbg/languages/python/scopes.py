"""The variables of a frame."""

from __future__ import annotations

from types import FrameType

from scriptdbg.core.language import Scope, Variable
from scriptdbg.languages.python.frame_locals import read_locals


def variables(frame: FrameType, scope: Scope) -> list[Variable]:
    if scope is Scope.MEMBER:
        return []
    names = read_locals(frame) if scope is Scope.LOCAL else frame.f_globals.copy()
    return [Variable(name, value) for name, value in names.items() if not name.startswith("__")]
