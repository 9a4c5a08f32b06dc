"""Functions that no signal handler can cut short before their first `try`."""

from __future__ import annotations

import dis
import functools
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

_AFTER_AWAIT = 3
"""As the argument of RESUME."""

_Hook = TypeVar("_Hook", bound=Callable[..., Any])


def uninterrupted_entry(hook: _Hook) -> _Hook:
    """Python looks for signals as a function begins, before any `try` in it. This has the hook
    begin as a coroutine resumes, with no look. So it can deal with all that a handler raises."""
    hook.__code__ = _patched(hook.__code__)
    return hook


@functools.cache
def _patched(code: CodeType) -> CodeType:
    resume = next(each for each in dis.get_instructions(code) if each.opname == "RESUME")
    patched = bytearray(code.co_code)
    patched[resume.offset + 1] = _AFTER_AWAIT
    return code.replace(co_code=bytes(patched))
