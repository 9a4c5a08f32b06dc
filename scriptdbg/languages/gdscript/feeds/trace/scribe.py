"""What the trace's probes share: which scripts are observed, and the making of an entry."""

from __future__ import annotations

from pathlib import Path

from scriptdbg.analysis.trace.feed import NO_VALUE, Audience, Feed, Interests
from scriptdbg.core.language import Location
from scriptdbg.core.sources import real_path
from scriptdbg.languages.gdscript.language import NAME
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame


class Scribe:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.serve(None)

    def serve(self, interests: Interests | None) -> None:
        # One field, so that no thread caches an old answer beside the new interests.
        self._state: tuple[Interests | None, dict[Path, Audience | None]] = interests, {}

    def audience(self, code: Code) -> Audience | None:
        (interests, audiences), path = self._state, code.script.path
        try:
            return audiences[path]
        except KeyError:
            found = None if interests is None else interests.audience(self._feed, real_path(path))
            return audiences.setdefault(path, found)

    def note(
        self,
        context: Context,
        kind: int,
        frame: Frame,
        name: str = "",
        value: object = NO_VALUE,
        line: int = 0,
    ) -> None:
        """Other hooks than the program's mean that the debugger is behind the script."""
        hooks, code = context.hooks, frame.code
        if isinstance(hooks, ProgramHooks) and (audience := self.audience(code)):
            audience.note(hooks.thread, kind, frame, place(code, line or frame.line), name, value)


def place(code: Code, line: int) -> Location:
    return Location(code.qualified_name, str(code.script.path), line, NAME)
