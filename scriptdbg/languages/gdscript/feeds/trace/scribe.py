"""What the trace's probes share: which scripts are observed, and the making of an entry."""

from __future__ import annotations

import functools
import weakref
from pathlib import Path
from typing import NamedTuple

from scriptdbg.analysis.trace.feed import NO_VALUE, Audience, Feed, Interests
from scriptdbg.core.language import Location
from scriptdbg.core.sources import real_path
from scriptdbg.languages.gdscript.places import location
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame


class _Function(NamedTuple):
    audience: Audience | None
    places: dict[int, Location]
    """By position."""
    reference: weakref.ref[Code]
    """It forgets all this when the code goes, as an unloaded mod's does."""


class Scribe:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.serve(None)

    def serve(self, interests: Interests | None) -> None:
        def audience_of(path: Path) -> Audience | None:
            return None if interests is None else interests.audience(self._feed, real_path(path))

        # In this order, so that no thread keeps an old answer in the new table.
        self._audience_of = functools.cache(audience_of)
        self._functions: dict[int, _Function] = {}

    def observes(self, code: Code) -> bool:
        return self._audience_of(code.script.path) is not None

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
        audience, places, _ = self._functions.get(id(code)) or self._add_function(code)
        if audience is not None and isinstance(hooks, ProgramHooks):
            line = line or frame.line
            if (where := places.get(line)) is None:
                where = places[line] = location(code, line)
            audience.note(hooks.thread, kind, frame, where, name, value)

    def _add_function(self, code: Code) -> _Function:
        functions, key = self._functions, id(code)
        reference = weakref.ref(code, functools.partial(functions.pop, key))
        found = functions[key] = _Function(self._audience_of(code.script.path), {}, reference)
        return found
