"""Python functions as callbacks."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from scriptdbg.core.errors import DebugError
from scriptdbg.instruments.callbacks import Bound, Callback, Failed
from scriptdbg.instruments.problems import Misuse, checked_text

_MAX_ITEMS = 1000
_MAX_DEPTH = 4


class PythonCallback(Callback):
    def __init__(self, function: Callable[..., object], registered_at: str) -> None:
        if not callable(function):
            raise Misuse(f"a callback must be callable or None, not a {type(function).__name__}")
        code = getattr(function, "__code__", None)
        self.place = f"{code.co_filename}:{code.co_firstlineno}" if code else registered_at
        self._function = function

    def call(self, bound: Bound | None, *arguments: Any) -> Any:
        work = functools.partial(self._call, arguments)
        if bound is None:  # The program is behind it, so `sys.exit` means what it says.
            return work()
        try:
            return bound.run_python(work)
        except DebugError as error:
            raise Failed(str(error), self.place) from None
        except SystemExit:
            raise Failed("it called sys.exit; set a flag for the loop", self.place) from None

    def _call(self, arguments: tuple[Any, ...]) -> Any:
        try:
            return _plain(self._function(*arguments), _MAX_DEPTH)
        except Exception as error:
            text = "".join(traceback.format_exception_only(error)).strip()
            raise Failed(checked_text(text, "an error"), self._place_of(error)) from None

    def _place_of(self, error: Exception) -> str:
        """The innermost line in the callback's own file, which says more than a library's."""
        lines = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in lines]
        own = self.place.rpartition(":")[0]
        return next((f"{file}:{line}" for file, line in places[::-1] if file == own), self.place)


def _plain(value: object, depth: int) -> Any:
    if type(value) is int:
        str(value)  # One with too many digits raises, and that must be the callback's failure.
    if value is None or type(value) in (bool, int, float):
        return value
    if depth and isinstance(value, Mapping):
        items = islice(value.items(), _MAX_ITEMS)
        return {_plain(key, 0): _plain(each, depth - 1) for key, each in items}
    if depth and isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(each, depth - 1) for each in islice(value, _MAX_ITEMS)]
    return checked_text(str(value), "a result")
