"""Evaluating text as if it were written in a frame.

`scratch` holds the names that the user has made. Its keeper may add names, and must leave alone the
keys that are not identifiers. With no frame, the names are those of `__main__`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from types import CellType, FrameType, FunctionType, TracebackType
from typing import Any, TypeVar

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.languages.python import snippets
from scriptdbg.languages.python.frame_locals import is_function
from scriptdbg.languages.python.frame_names import FrameNames
from scriptdbg.languages.python.interrupts import Interrupted
from scriptdbg.languages.python.snippets import Step
from scriptdbg.languages.python.values import describe_exception, static

T = TypeVar("T")

_EMPTY = object()


def evaluate(frame: FrameType | None, text: str, scratch: dict[str, object]) -> object:
    """Run an expression or statements, and give the value of the last if it is an expression."""
    return contained(_evaluate, frame, text, "exec", scratch)


def assign(
    frame: FrameType | None, target: str, expression: str, scratch: dict[str, object]
) -> object:
    """Give what the target then holds, or None if reading it would run the program's code."""
    return contained(_assign, frame, target, expression, scratch)


def unstarted_call(self_value: object) -> Any:
    """A generator whose frame has only `self`, and the globals of `__main__`."""
    return FunctionType(_method.__code__, vars(sys.modules["__main__"]))(self_value)


def _method(self: object) -> Iterator[None]:
    yield


def contained(work: Callable[..., T], *arguments: object) -> T:
    """Run the program's code. Whatever it raises becomes `ScriptFailed`, and leaves no trace."""
    handled = sys.exception()
    try:
        return work(*arguments)
    except Interrupted:
        raise
    except BaseException as error:
        _unraise(error, handled)
        text = str(error) if type(error) is ScriptFailed else describe_exception(error)
    raise ScriptFailed(text) from None


def _evaluate(frame: FrameType | None, text: str, mode: str, scratch: dict[str, object]) -> object:
    snippet = snippets.compile_snippet(text, *_setting(frame), mode)
    names = FrameNames(frame, scratch, snippet.declared_global)
    value = None
    for step in snippet.steps:
        value = _run(step, names)
    return value


def _assign(
    frame: FrameType | None, text: str, expression: str, scratch: dict[str, object]
) -> object:
    target = snippets.compile_target(text, *_setting(frame))
    names = FrameNames(frame, scratch)
    if target.owner is None and not names.is_defined(target.name):
        name = target.name
        raise ScriptFailed(f"there is no variable {name} here; to make one, evaluate {name} = …")
    value = _evaluate(frame, expression, "eval", scratch)
    if target.owner is None:
        names[target.name] = value
        return value
    owner = _run(target.owner, names)
    if target.key is None:
        setattr(owner, target.name, value)
        return static.attribute(owner, target.name, None)
    key = _run(target.key, names)
    owner[key] = value
    return static.item(owner, key, None)


def _setting(frame: FrameType | None) -> tuple[str, bool]:
    if frame is None:
        return "<module>", False
    code = frame.f_code
    return code.co_qualname, is_function(code)


def _run(step: Step, names: FrameNames) -> Any:
    for name in step.deleted:
        if names.is_slot(name):
            raise ScriptFailed(f"{name} is a function's variable, and cannot be deleted")
    if step.has_scopes:
        return _run_as_closure(step, names)
    return eval(step.code, names.globals, names)  # type: ignore[arg-type]


def _run_as_closure(step: Step, names: FrameNames) -> object:
    """Only what it changes is written back, so that no other thread's write is undone."""
    cells = {name: cell for name in step.names if (cell := names.cell(name, name in step.bound))}
    before = {name: _contents(cell) for name, cell in cells.items()}
    code = step.closure(tuple(cells))
    closure = tuple(cells[name] for name in code.co_freevars)
    try:
        return FunctionType(code, names.globals, closure=closure)()
    except NameError as error:
        if error.name and before.get(error.name) is _EMPTY:  # Its text speaks of free variables.
            problem = "has no value here" if names.is_slot(error.name) else "is not defined"
            error.args = (f"name '{error.name}' {problem}",)
        raise
    finally:
        for name, cell in cells.items():
            if (value := _contents(cell)) is before[name]:
                continue
            if value is _EMPTY:
                del names[name]
            else:
                names[name] = value


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _EMPTY


def _unraise(error: BaseException, handled: BaseException | None) -> None:
    """The exception may be the program's own, as when `future.result()` raises it again. So take
    back what this raise added to it."""
    entry: TracebackType | None = static.attribute_of(BaseException, error, "__traceback__")
    caller = entry.tb_frame.f_back if entry else None
    while entry is not None:
        frame = entry.tb_frame
        if frame.f_back is not caller and frame.f_code.co_filename != snippets.FILENAME:
            break
        caller, entry = frame, entry.tb_next
    BaseException.with_traceback(error, entry)
    if static.attribute_of(BaseException, error, "__context__") is handled:
        vars(BaseException)["__context__"].__set__(error, None)
