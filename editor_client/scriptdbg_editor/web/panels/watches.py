"""Expressions that are evaluated in the chosen frame at each stop."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.features.names import as_path
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, View, command, toggle
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_editor.web.panels.variables import ValuePanel
from scriptdbg_editor.web.value_tree import Walk

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Watches(ValuePanel):
    NAME = "watches"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._slow: set[str] = set()
        """A thread evaluates one at a time, so these go last."""

    def view(self) -> View:
        return View({"problem": self._problem}, self._rows if self._shown else self._rows_of({}))

    @command
    async def change(self, old: str | None, new: str | None) -> None:
        """Add, replace or remove one."""
        watches, new = list(self.bench.notebook.kept.watches), (new or "").strip()
        if old in watches:
            watches[watches.index(old)] = new
        else:
            watches.append(new)
        self.bench.notebook.keep(watches=tuple(dict.fromkeys(filter(None, watches))))
        self._tree.version += 1

    async def _walk(self, walk: Walk, session: Session, call: Call) -> None:
        ready: dict[str, list[Json]] = {}
        try:
            async with in_background(partial(self._show_early, call, ready)):
                for each in sorted(self.bench.notebook.kept.watches, key=self._slow.__contains__):
                    began = trio.current_time()
                    try:
                        await walk.evaluate(_key(each), each, each, as_path(each))
                    finally:
                        toggle(self._slow, each, trio.current_time() - began > GRACE_SECONDS)
                    ready[each], walk.rows = walk.rows, []
        finally:
            walk.rows = self._rows_of(ready)

    async def _show_early(self, call: Call, ready: Mapping[str, list[Json]]) -> None:
        """While a slow one keeps the rest waiting. Quick ones are painted once, together."""
        while True:
            await trio.sleep(GRACE_SECONDS)
            self._rows, self._problem, self._shown = self._rows_of(ready, "…"), None, call
            self.bench.changed(self)

    def _rows_of(self, ready: Mapping[str, list[Json]], blank: str | None = None) -> list[Json]:
        rows = []
        for each in self.bench.notebook.kept.watches:
            rows += ready.get(each, [{"key": _key(each), "name": each, "depth": 0, "value": blank}])
        return rows


def _key(expression: str) -> str:
    return ascii(expression)
