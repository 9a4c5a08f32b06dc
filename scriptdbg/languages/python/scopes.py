"""The variables of a frame."""

from __future__ import annotations

from collections.abc import Container
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from scriptdbg.core.language import Scope, Variable
from scriptdbg.languages.python.frame_locals import is_function, namespace, read_locals, slot_names
from scriptdbg.languages.python.values import members, static

_DECLARING_MODULES = ("__future__", "typing")
"""Their objects, such as `annotations` and `Optional`, are never a program's state."""


def variables(frame: FrameType, scope: Scope) -> list[Variable]:
    """Runs none of the program's code."""
    if scope is Scope.MEMBER:
        names = read_locals(frame) if is_function(frame.f_code) else {}
        owner = next((name for name in ("self", "cls") if name in names), None)
        return [
            each._replace(access=f"{owner}{each.access}" if each.access else "")
            for each in ([] if owner is None else members(names[owner]))
        ]
    if scope is Scope.GLOBAL or namespace(frame) is frame.f_globals:
        entries = (
            read_locals(frame).items() if scope is Scope.LOCAL else dict.items(frame.f_globals)
        )
        hidden = _own_names(frame) if scope is Scope.GLOBAL else ()
        return [
            Variable(name, value, f"globals()[{name!r}]" if name in hidden else None)
            for name, value in list(entries)
            if _is_state(name, value)
        ]
    return [
        Variable(name, value)
        for name, value in read_locals(frame).items()
        if name.isidentifier() and (is_function(frame.f_code) or not static.is_dunder(name))
    ]


def _own_names(frame: FrameType) -> Container[str]:
    """Those that do not mean a global in this frame."""
    if is_function(frame.f_code):
        return slot_names(frame.f_code)
    return () if namespace(frame) is frame.f_globals else read_locals(frame)


def _is_state(name: object, value: Any) -> bool:
    """Whether a global is more than an import or a definition."""
    if type(name) is not str or not name.isidentifier() or static.is_dunder(name):
        return False
    cls = type(value)
    if issubclass(cls, ModuleType):
        return False
    if issubclass(cls, type):
        return static.name(value) != name
    if cls is FunctionType or cls is BuiltinFunctionType:
        return str.__str__(value.__name__) != name
    return static.module_name(cls) not in _DECLARING_MODULES
