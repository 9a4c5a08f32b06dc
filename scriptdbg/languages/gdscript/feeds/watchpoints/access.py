"""One read or write by a script."""

from __future__ import annotations

import copy
import functools
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import cast

from scriptdbg.analysis.watching.model import Access
from scriptdbg.core.language import Location
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.compiler.snippets import frame_within
from scriptdbg_vm.probes.accesses import ABSENT
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import inspection
from scriptdbg_vm.values.equality import same, truth
from scriptdbg_vm.values.types import VARIANT

_NAME_CHARACTERS = 60


class ScriptAccess(Access):
    def __init__(
        self,
        thread: DebugThread,
        holder: Object | None,
        is_write: bool,
        old: object,
        new: object,
        old_preview: str | None = None,
    ) -> None:
        """A container that was changed in place has its `old_preview`, and `old` only if wanted."""
        self.is_write = is_write
        self.has_old = old is not ABSENT and old is not None
        self._thread = thread
        self._context = cast(ScriptContext, thread.segments[-1])
        self._holder = holder
        self._old = old
        self._new = new
        self._old_preview = old_preview

    def has_changed(self) -> bool:
        return not is_same(self._old, self._new)

    def previews(self) -> tuple[str | None, str | None]:
        return self._old_preview or preview(self._old), preview(self._new)

    def holder_name(self) -> str | None:
        if self._holder is None or isinstance(self._holder, ScriptClass):
            return None
        return values.brief(self._holder, _NAME_CHARACTERS)

    def stack(self) -> Sequence[Location]:
        running = self._context.vm.frames[:-3:-1]
        if len(running) == 2:
            return [ScriptFrame(self._context, each).location() for each in running]
        return [each.location() for each in self._thread.frames()[:2]]

    def test(self, condition: str, leash: Leash) -> bool:
        """A deferred write has no frame, so its object stands in for one."""
        context, frames, holder = self._context, self._context.vm.frames, self._holder
        frame = frames[-1] if frames else frame_within(holder) if holder is not None else None
        old, new = (None if each is ABSENT else each for each in (self._old, self._new))
        scope = frame and _with_old_and_new(frame, old, new)
        return truth(context.run_snippet(scope, condition, leash, shares_locks=True))

    def blocking(self) -> AbstractContextManager[object]:
        return self._context.vm.host()


def is_same(old: object, new: object) -> bool:
    return old is new or (old is not ABSENT and new is not ABSENT and same(old, new))


def preview(value: object) -> str | None:
    """A long container's ends in its size, which may be all that shows of a change."""
    if value is ABSENT:
        return None
    text = values.brief(value, values.PREVIEW_CHARACTERS)
    size = inspection.size_of(value) if text.endswith("…") else None
    return text if size is None else f"{text} (size {size})"


def _with_old_and_new(frame: Frame, old: object, new: object) -> Frame:
    """A copy that never runs, with two more locals."""
    twin = Frame()
    twin.code = _code_with_old_and_new(frame.code, len(frame.registers))
    twin.registers = [*frame.registers, old, new]
    twin.pc, twin.target = frame.pc, None
    return twin


@functools.lru_cache(64)  # Compiled conditions are kept by their code.
def _code_with_old_and_new(code: Code, register: int) -> Code:
    twin = copy.copy(code)
    twin.locals = [
        *code.locals,
        Local("old", VARIANT, "local", register, 0, sys.maxsize),
        Local("new", VARIANT, "local", register + 1, 0, sys.maxsize),
    ]
    return twin


forget_codes = _code_with_old_and_new.cache_clear
