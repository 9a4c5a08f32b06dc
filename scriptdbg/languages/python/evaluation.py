"""Evaluating text as if it were written in a frame."""

from __future__ import annotations

import sys
from types import FrameType

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.languages.python.frame_locals import read_locals, write_local
from scriptdbg.languages.python.values import describe_exception


def evaluate(
    frame: FrameType | None, text: str, scratch: dict[str, object], *, use_locals: bool = True
) -> object:
    names = frame.f_globals if frame else vars(sys.modules["__main__"])
    try:
        return eval(
            text, names, {**scratch, **(read_locals(frame) if frame and use_locals else {})}
        )
    except (Exception, SystemExit) as error:
        raise ScriptFailed(describe_exception(error)) from None


def assign(
    frame: FrameType | None,
    target: str,
    expression: str,
    scratch: dict[str, object],
    *,
    use_locals: bool = True,
) -> object:
    value = evaluate(frame, expression, scratch, use_locals=use_locals)
    if frame:
        write_local(frame, target, value)
    return value
