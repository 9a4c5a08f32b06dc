"""`Live.begin` and `Live.end`. A section belongs to the function that began it, for as long as that
runs: it is suspended with it, and ends with it on a script error. This loads no debugger."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.profiler import Profiler, coroutines, sections
from scriptdbg.instruments.profiler.recorder import Opened
from scriptdbg_vm.engine.live import place_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import FrameWatcher
from scriptdbg_vm.runtime.interpreter import host_call_of
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.values.errors import Value


class ScriptSections:
    """One machine's."""

    def __init__(
        self, machine: Machine, profiler: Profiler, tell: Callable[[str, str], None]
    ) -> None:
        self.profiler = profiler
        self._tell = tell
        self._machine = machine
        self._era = 0
        # A mod's pair only with each other, so it can end none of its host's.
        self._opener = self if machine.has_host else None

    def begin(self, context: Context, name: Value) -> None:
        self._notice_rewind()
        owner = None
        if context.frames:
            frame = context.frames[-1]
            owner = frame.watcher = getattr(frame, "watcher", None) or _Owner(self)
        self.confine(context)
        report, by_mod = partial(self._report, context), self._machine.is_confined
        sections.begin(self.profiler, name, self._opener, report, owner=owner, by_mod=by_mod)

    def end(self, context: Context, name: Value) -> None:
        self._notice_rewind()
        sections.end(self.profiler, name, self._opener, partial(self._report, context))

    def confine(self, context: Context) -> None:
        """A mod leaves no section open in its host."""
        if self._machine.has_host and (call := host_call_of(context)) and call.on_end is None:
            before = sections.settled(self.profiler).opened.copy()
            call.on_end = partial(self._close_rest, before, place_of(context))

    def _report(self, context: Context, misuse: Misuse) -> None:
        self._tell(str(misuse), place_of(context))

    def _close_rest(self, before: list[Opened], place: str) -> None:
        recorder = sections.settled(self.profiler)
        own = (each for each in recorder.opened if each[3] is self)
        if left := [each for each in own if not any(each is old for old in before)]:
            sections.cut_short(recorder, left)
            text = f"the section {left[-1][0].name!r} is still open as the mod returns to its host"
            self._tell(text, place)

    def _notice_rewind(self) -> None:
        if self._era != self._machine.era and self._machine.is_on_main():
            self._era = self._machine.era
            self.profiler.go_back()
        self.profiler.is_lenient |= self._machine.era > 0


class _Owner(FrameWatcher):
    """It does not hold its frame, so a section keeps none of the program's objects alive."""

    __slots__ = ("_away", "_sections")

    def __init__(self, script_sections: ScriptSections) -> None:
        self._sections = script_sections
        self._away: list[coroutines.Away] = []

    def suspending(self) -> None:
        profiler = self._sections.profiler
        if own := self._own():
            self._away = coroutines.take_away(profiler, profiler.local.recorder, own)

    def resumed(self, context: Context) -> None:
        profiler, away, self._away = self._sections.profiler, self._away, []
        if away:
            self._sections.confine(context)
            coroutines.bring_back(profiler, profiler.local.recorder, away)

    def failing(self) -> None:
        recorder = sections.settled(self._sections.profiler)
        sections.cut_short(recorder, self._own())

    def _own(self) -> list[Opened]:
        return [
            each for each in sections.settled(self._sections.profiler).opened if each[2] is self
        ]
