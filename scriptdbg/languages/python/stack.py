"""A run of Python frames on a thread, as the core sees it."""

from __future__ import annotations

import _thread
import dis
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from types import CodeType, FrameType
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from scriptdbg.core.gil import HAS_GIL
from scriptdbg.core.language import Context, Frame, Location, Scope, StackCopy, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.wait import Wait
from scriptdbg.languages.python import (
    evaluation,
    files,
    glance,
    interrupts,
    scopes,
    snapshots,
    thread_states,
    waits,
)
from scriptdbg.languages.python.awaiters import awaiting_frames
from scriptdbg.languages.python.frame_locals import has_slot, is_function, read_slot
from scriptdbg.languages.python.language import NAME, PythonLanguage
from scriptdbg.languages.python.snapshots import outwards

if TYPE_CHECKING:
    from scriptdbg.languages.python.threads import Roster

EXCEPTION_NAME = "__exception__"
_SWITCH_POINTS = {
    code
    for name, code in dis.opmap.items()
    if name.startswith(("RESUME", "POP_JUMP_BACKWARD", "JUMP_BACKWARD"))
}
"""Where a thread that is running lets go of the GIL, other than after a call."""
_CORE = "scriptdbg.core."

_Call = TypeVar("_Call", FrameType, glance.Place)


class Visit(NamedTuple):
    """Where a thread left the program for the debugger."""

    frame: FrameType
    is_chosen: bool = False
    """The stop is about this frame, even if it is a library's."""
    error: BaseException | None = None
    unwound: tuple[tuple[FrameType, int], ...] = ()
    """The frames that the error has left, innermost first, each with the line where it did."""


class PythonFrame(Frame):
    context: PythonContext

    def __init__(
        self, context: PythonContext, frame: FrameType, line: int = 0, awaiting: bool = False
    ) -> None:
        self.context = context
        self.frame = frame
        self.awaiting = awaiting
        self._line = line

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PythonFrame) and other.frame is self.frame

    def __hash__(self) -> int:
        return id(self.frame)

    def location(self) -> Location:
        return location(self.frame.f_code, self._line or self.frame.f_lineno)

    def variables(self, scope: Scope) -> Sequence[Variable]:
        found = scopes.variables(self.frame, scope)
        visit = self.context.visit
        if scope is Scope.LOCAL and visit is not None and visit.error is not None:
            return [*found, Variable(EXCEPTION_NAME, visit.error)]
        return found

    def self_value(self) -> object:
        with suppress(KeyError):
            if is_function(self.frame.f_code) and has_slot(self.frame, "self"):
                return read_slot(self.frame, "self")
        return None

    def follow(self) -> None:
        """The plan follows the step's frame by itself."""


class PythonContext(Context):
    """The thread's frames from `base` to `ceiling`. Only the thread itself changes the fields."""

    evaluates_on_any_thread = thread_states.can_be_alone()
    copies_while_running = True
    language: PythonLanguage

    def __init__(self, roster: Roster, ident: int, number: int = 0) -> None:
        self.language = roster.language
        self.number = number
        """Its thread's. To refer to the thread would make a cycle, which outlasts it."""
        self.base: FrameType | None = None
        """The frame that called into this segment, unless it is the thread's first."""
        self.ceiling: FrameType | None = None
        """The frame that called into a guest, while that runs."""
        self.visit: Visit | None = None
        self._roster, self._ident = roster, ident

    def thread_ident(self) -> int:
        return self._ident

    def trap(self) -> None:
        """Python's hooks are not a thread's own, so the plan sees to this."""

    def in_host(self) -> bool:
        if not self._roster.is_traced:
            return True
        if self._ident == _thread.get_ident():
            return False
        stack = glance.stack_of(self._ident)
        if not stack:
            return True
        if not glance.once(_may_be_in_call, stack):
            return False
        if HAS_GIL:
            return True
        # With no GIL it runs as we look, and is rarely at the same place twice unless it waits.
        top, now = stack[0], glance.stack_of(self._ident, again=True)
        return bool(now) and now[0].f_code is top.f_code and now[0].f_lasti == top.f_lasti

    def wait_in_host(self) -> Wait | None:
        found = glance.once(waits.find, self._visible_places())
        plain = found and found(self._ident, self._roster.number_of)
        return self._roster.refine_wait(self.number, plain)

    def whereabouts(self) -> Location | None:
        roster, is_visiting = self._roster, self.visit is not None
        return glance.once(_whereabouts, self._visible_places(), roster, is_visiting)

    def running_code(self) -> list[CodeType]:
        """Outermost first. The thread may be running."""
        return [each.f_code for each in reversed(self._visible_places())]

    def copy_stack(self) -> StackCopy:
        if self._roster.debugger.machine.is_readable(self.number) and self._known_top():
            return super().copy_stack()
        return glance.once(_copy, self._visible_places())

    def top(self) -> Frame | None:
        if (visit := self.visit) is not None and visit.is_chosen:
            return PythonFrame(self, visit.frame)
        return self.heir() or next((PythonFrame(self, each) for each in self._visible()), None)

    def heir(self) -> Frame | None:
        return self.first_steppable(self._visible())

    def frames(self) -> list[Frame]:
        visit, running = self.visit, self._visible()
        unwound = visit.unwound if visit else ()
        awaiting = awaiting_frames(running) if visit or self.ceiling else []
        return [
            *(PythonFrame(self, frame, line) for frame, line in unwound),
            *(PythonFrame(self, frame) for frame in running),
            *(PythonFrame(self, frame, awaiting=True) for frame in awaiting),
        ]

    def evaluate(self, frame: Frame | None, expression: str, leash: Leash) -> object:
        return self._run(evaluation.evaluate, frame, leash, expression)

    def evaluate_as_capture(self, self_value: object, expression: str, leash: Leash) -> object:
        if self_value is None:
            return self.evaluate(None, expression, leash)
        call = evaluation.unstarted_call(self_value)
        return self.evaluate(PythonFrame(self, call.gi_frame), expression, leash)

    def assign(self, frame: Frame | None, target: str, expression: str, leash: Leash) -> object:
        return self._run(evaluation.assign, frame, leash, target, expression)

    def first_steppable(self, frames: Sequence[FrameType]) -> PythonFrame | None:
        found = (each for each in frames if _is_steppable(each.f_code, self._roster))
        return next((PythonFrame(self, each) for each in found), None)

    def visible_from(self, top: FrameType | None) -> list[FrameType]:
        """Innermost first, without the debugger's frames and the library calls that they make."""
        outside = set(map(id, self._walk(self.base))) if self.base else set()
        return _shown([*takewhile(lambda each: id(each) not in outside, self._walk(top))])

    def is_ours(self, frame: FrameType) -> bool:
        """Whether it works for the debugger or the VM, which may hold a lock meanwhile."""
        for each in takewhile(lambda each: each is not self.base, outwards(frame)):
            file = files.of(each.f_code)
            if file.is_own or file.is_hidden:
                return file.is_hidden
        return False

    def _known_top(self) -> FrameType | None:
        return visit.frame if (visit := self.visit) else self.ceiling

    def _visible(self) -> list[FrameType]:
        return self.visible_from(self._known_top() or snapshots.top_frame(self._ident))

    def _visible_places(self) -> glance.Stack:
        """It holds no frame, so the thread may be running."""
        stack = glance.stack_from(self, "visit", "frame") if self.visit else ()
        if not stack and self.ceiling:
            stack = glance.stack_from(self, "ceiling")
        outside = len(glance.stack_from(self, "base")) if self.base else 0
        return glance.once(_shown_above, stack or glance.stack_of(self._ident), outside)

    def _walk(self, top: FrameType | None) -> Iterable[FrameType]:
        is_caller = self._ident == _thread.get_ident()
        return outwards(top) if is_caller else snapshots.stack_from(top)

    def _run(
        self, action: Callable[..., object], frame: Frame | None, leash: Leash, *texts: str
    ) -> object:
        scratch, visit = self.language.scratch, self.visit
        thread = self._roster.debugger.threads.get(self.number)
        real = cast(PythonFrame, frame).frame if frame else None
        if visit is not None and visit.error is not None:
            scratch[EXCEPTION_NAME] = visit.error
        try:
            return interrupts.run_leashed(lambda: action(real, *texts, scratch), leash)
        finally:
            scratch.pop(EXCEPTION_NAME, None)
            if thread is not None:
                self._roster.streams.flush(thread)  # Its prints come before its result.


def location(code: CodeType, line: int | None) -> Location:
    file = files.of(code)
    line = line or code.co_firstlineno
    return Location(code.co_qualname, file.path, line, NAME, library=not file.is_own)


def _is_steppable(code: CodeType, roster: Roster) -> bool:
    anywhere = roster.debugger.settings.step_into_libraries
    return roster.is_traced and (anywhere or files.of(code).is_own)


def _may_be_in_call(stack: glance.Stack) -> bool:
    top = stack[0]
    if str(top.f_globals.get("__name__")).startswith(_CORE):  # On its way to check in.
        return False
    return top.f_lasti >= 0 and top.f_code.co_code[top.f_lasti] not in _SWITCH_POINTS


def _whereabouts(stack: glance.Stack, roster: Roster, is_visiting: bool) -> Location | None:
    place = next((each for each in stack if _is_steppable(each.f_code, roster)), None)
    if place is None and not is_visiting:
        place = next(iter(stack), None)
    return place and location(place.f_code, place.f_lineno)


def _copy(stack: glance.Stack) -> StackCopy:
    return StackCopy(tuple(location(each.f_code, each.f_lineno) for each in stack))


def _shown_above(stack: glance.Stack, outside: int) -> glance.Stack:
    return tuple(_shown(stack[: max(len(stack) - outside, 0)]))


def _shown(stack: Sequence[_Call]) -> list[_Call]:
    shown: list[_Call] = []
    is_ours = False
    for call in reversed(stack):
        file = files.of(call.f_code)
        is_ours = file.is_hidden or (is_ours and not file.is_own)
        if not is_ours:
            shown.append(call)
    return shown[::-1]
