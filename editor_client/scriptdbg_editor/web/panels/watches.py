"""Expressions that are evaluated in the chosen frame at each stop."""

from __future__ import annotations

from scriptdbg_editor.names import as_path
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import View, command
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_editor.web.panels.variables import ValuePanel
from scriptdbg_editor.web.value_tree import Walk


class Watches(ValuePanel):
    NAME = "watches"

    def view(self) -> View:
        unread = [
            {"key": _key(each), "name": each, "depth": 0}
            for each in self.bench.notebook.kept.watches
        ]
        return View({"problem": self._problem}, self._rows if self._shown else unread)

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
        for each in self.bench.notebook.kept.watches:
            await walk.evaluate(_key(each), each, each, as_path(each))


def _key(expression: str) -> str:
    return ascii(expression)
