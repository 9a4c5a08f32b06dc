"""One read or write of a Python attribute."""

from __future__ import annotations

import re
from collections.abc import Sequence
from types import FrameType, NoneType
from typing import Any

from scriptdbg.analysis.watching.model import Access
from scriptdbg.core.language import Location
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python import evaluation, interrupts
from scriptdbg.languages.python.feeds.watchpoints.interceptor import UNKNOWN
from scriptdbg.languages.python.stack import PythonContext, PythonFrame
from scriptdbg.languages.python.values import KEY_CHARACTERS, PREVIEW_CHARACTERS, static, text
from scriptdbg.languages.python.values.static import MISSING

_MAX_COMPARED = 10_000
_OLD_OR_NEW = re.compile(r"\b(old|new)\b")
_SCALARS = frozenset(map(id, (NoneType, bool, int, float, complex, str, bytes, range)))
_LEAVES = ("decimal.Decimal", "datetime.date", "datetime.timedelta")
"""These are written in C, and hold nothing of the program's."""
_CLOCKS = ("datetime.datetime", "datetime.time")
"""So are these, but for a time zone."""


class AttributeAccess(Access):
    def __init__(
        self,
        thread: DebugThread,
        context: PythonContext,
        frame: FrameType,
        instance: object,
        values: Sequence[object],
    ) -> None:
        self.is_write = len(values) == 2
        self._old, self._new = values if self.is_write else (MISSING, *values)
        self.has_old = all(self._old is not each for each in (MISSING, UNKNOWN, None))
        self._thread = thread
        self._context = context
        self._frame = frame
        self._instance = instance

    def has_changed(self) -> bool:
        return not _is_same(self._old, self._new)

    def previews(self) -> tuple[str | None, str | None]:
        return _preview(self._old), _preview(self._new)

    def holder_name(self) -> str:
        name = text.cut(static.name(type(self._instance)), KEY_CHARACTERS)
        return f"<{name} at {id(self._instance):#x}>"

    def stack(self) -> Sequence[Location]:
        context = self._context
        calls = context.visible_from(self._frame)[:2]
        found = [PythonFrame(context, each).location() for each in calls]
        for segment in reversed(self._thread.segments[:-1]):
            if len(found) < 2:
                found += (each.location() for each in segment.frames()[:2])
        return found[:2]

    def test(self, condition: str, leash: Leash) -> bool:
        """A function's parameters come before any `old` or `new` that the frame has."""
        language, frame = self._context.language, self._frame
        scratch = language.scratch
        if _OLD_OR_NEW.search(condition):
            old, new = (None if it is MISSING or it is UNKNOWN else it for it in self._values())
            scratch = {**scratch, "_watched_": (old, new)}
            condition = f"(lambda old, new: ({condition}\n))(*_watched_)"
        value = interrupts.run_leashed(
            lambda: evaluation.evaluate(frame, condition, scratch), leash
        )
        return language.is_true(value)

    def _values(self) -> tuple[object, object]:
        return self._old, self._new


def _preview(value: Any) -> str | None:
    if value is MISSING or value is UNKNOWN:
        return None if value is MISSING else "<unknown>"
    if _is_leaf(value):
        return text.cut(repr(value), PREVIEW_CHARACTERS)
    return text.show(value, PREVIEW_CHARACTERS, asks=False)


def _is_leaf(value: Any) -> bool:
    if id(type(value)) in _SCALARS or not static.is_builtin(type(value)):
        return False
    name = static.full_name(type(value))
    return name in _LEAVES or (name in _CLOCKS and static.is_builtin(type(value.tzinfo)))


def _is_same(old: Any, new: Any) -> bool:
    """Built-in values go by their content, and any other by identity: no `__eq__` is called."""
    pairs = [(old, new)]
    for a, b in pairs:
        kind = type(a)
        if a is b:
            continue
        if kind is not type(b):
            return False
        if kind is dict:
            a, b = ([part for item in [*each.items()] for part in item] for each in (a, b))
        if kind is tuple or kind is list or kind is dict:
            if len(a) != len(b) or len(pairs) + len(a) > _MAX_COMPARED:
                return False
            pairs += zip(a, b, strict=False)
        elif not _is_equal_scalar(a, b):
            return False
    return True


def _is_equal_scalar(a: Any, b: Any) -> bool:
    if type(a) is float:
        return bool(a == b or (a != a and b != b))
    if id(type(a)) in _SCALARS:
        return bool(a == b)
    return _is_leaf(a) and _is_leaf(b) and repr(a) == repr(b)
