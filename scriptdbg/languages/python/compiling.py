"""Compiling without a word to the program.

The compiler warns through the program's filters, which may print the warning or raise it.
`warnings.catch_warnings` is no way out: it swaps the filters of every thread, and puts stale ones
back over whatever the program set meanwhile.
"""

from __future__ import annotations

import _thread
import _warnings
import ast
import sys
from itertools import starmap
from types import CodeType, SimpleNamespace
from typing import Any, cast


def compile_quietly(
    source: str | bytes | ast.AST, filename: str, mode: str, flags: int = 0
) -> CodeType:
    """As `compile`, with no `__future__` feature but those in `flags` and in the source."""
    return cast(CodeType, _compile(source, filename, mode, flags, True))


def parse_quietly(source: str | bytes, mode: str) -> ast.AST:
    return cast(ast.AST, _compile(source, "<unknown>", mode, ast.PyCF_ONLY_AST, True))


if sys.version_info >= (3, 14):
    _IGNORING = SimpleNamespace(_filters=[("ignore", None, Warning, None, 0)], log=None)

    def _compile(*arguments: Any) -> object:
        """Filters in this context variable come before the global ones, in every build."""
        context = vars(_warnings)["_warnings_context"]
        token = context.set(_IGNORING)
        try:
            return compile(*arguments)
        finally:
            context.reset(token)

else:

    class _OnThisThread(_thread._local):
        """Stands for a filter's pattern. `match` is always C code, which keeps the GIL."""

        match: Any = frozenset[str]().__contains__

    def _compile(*arguments: Any) -> object:
        """Our filter is in the list only while we hold the GIL.

        Threads switch just after a call, so the compiler is reached by unpacking instead. If it
        lets go of the GIL itself, as for an audit hook, the filter matches no other thread.
        """
        pattern = _OnThisThread()
        pattern.match = id
        ignoring = ("ignore", pattern, Warning, None, 0)
        compiling = starmap(compile, [arguments])
        module = sys.modules.get("warnings", _warnings)
        filters = module.filters
        filters[:0] = [ignoring]
        try:
            (result,) = compiling
        finally:
            if ignoring in filters:
                filters.remove(ignoring)
            del pattern.match
        return result
