"""Hearing of each class that the program defines, after its decorators and before any use of it.

A decorator must find the class as it was written, so nothing may be put on it sooner. And nothing
of ours is on the stack meanwhile: metaclasses and warnings count frames.
"""

from __future__ import annotations

import builtins
import dis
import inspect
import sys
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType
from typing import Any

_CALL = dis.opmap["CALL"]
_STORES = {
    code
    for name, code in dis.opmap.items()
    if name.startswith(("STORE_NAME", "STORE_GLOBAL", "STORE_FAST", "STORE_DEREF"))
}
_GENERIC = "<generic parameters of "


class _Building(partial[object]):
    """The true `__build_class__`. Python drops this as soon as that has returned."""

    on_end: Callable[[FrameType], None]

    def __del__(self) -> None:
        self.on_end(sys._getframe(1))


class Definitions:
    """`is_wanted` says whether a class of this name matters, now that it exists. `on_defined` is
    then called once it is finished. Both run on the program's thread, and neither may raise."""

    def __init__(self, is_wanted: Callable[[str], bool], on_defined: Callable[[str], None]) -> None:
        self._is_wanted = is_wanted
        self._on_defined = on_defined
        self._build: Any = builtins.__build_class__
        self._is_on = False
        self._is_in_place = False
        self._unfinished: dict[object, str] = {}
        self._last_code: tuple[CodeType | None, list[tuple[int, str]]] = None, []

    def listen(self, is_on: bool) -> None:
        """If the program has wrapped us, we stay where we are, and only pass its calls on."""
        self._is_on = is_on
        if is_on and not self._is_in_place:
            self._build, self._is_in_place = builtins.__build_class__, True
            vars(builtins)["__build_class__"] = self
        elif not is_on and vars(builtins).get("__build_class__") is self:
            vars(builtins)["__build_class__"], self._is_in_place = self._build, False

    def unfinished(self) -> set[str]:
        """The names of the classes whose statements are under way."""
        return set(self._unfinished.copy().values())

    @property
    def __call__(self) -> Callable[..., object]:
        """Python calls what this gives, when this frame has gone."""
        if not self._is_on:
            return self._build  # type: ignore[no-any-return]
        statement, building = object(), _Building(self._build)
        building.on_end = partial(self._built, statement)
        self._unfinished[statement] = self._name_defined_in(sys._getframe(1))
        return building

    def _name_defined_in(self, frame: FrameType) -> str:
        code, bodies = self._last_code
        if code is not frame.f_code:
            inner = (each for each in frame.f_code.co_consts if type(each) is CodeType)
            bodies = [
                (each.co_firstlineno, each.co_name)
                for each in inner
                if not each.co_flags & inspect.CO_OPTIMIZED
            ]
            self._last_code = frame.f_code, bodies
        line = frame.f_lineno or 0
        return max((each for each in bodies if each[0] <= line), default=(0, ""))[1]

    def _built(self, statement: object, frame: FrameType) -> None:
        if frame.f_code.co_name.startswith(_GENERIC) and frame.f_back is not None:
            frame = frame.f_back
        if not self._is_wanted(self._unfinished.get(statement, "")):
            self._unfinished.pop(statement, None)
        elif (calls := _decorator_calls(frame)) is None:
            self._finish(statement)
        elif sys.getprofile() is None:
            sys.setprofile(partial(self._await_decorators, statement, frame, calls))
        else:  # A profiler has the hook. The next look at all classes will find this one.
            self._unfinished.pop(statement, None)

    def _await_decorators(
        self,
        statement: object,
        defining: FrameType,
        calls: tuple[int, int, int],
        frame: FrameType,
        event: str,
        argument: object,
    ) -> None:
        start, last_call, store = calls
        is_last = frame is defining or (frame.f_back is defining and defining.f_lasti >= last_call)
        if (event == "return" and is_last) or not start <= defining.f_lasti < store:
            sys.setprofile(None)
            self._finish(statement)

    def _finish(self, statement: object) -> None:
        self._on_defined(self._unfinished.pop(statement, ""))


def _decorator_calls(frame: FrameType) -> tuple[int, int, int] | None:
    """Where the frame is, calls its last decorator and stores the class. None with no decorator."""
    code, start, last_call = frame.f_code.co_code, frame.f_lasti, None
    for offset in range(start + 2, len(code), 2):
        if code[offset] == _CALL and code[offset + 1] == 0:
            last_call = offset
        elif code[offset] in _STORES:
            return None if last_call is None else (start, last_call, offset)
    return None
