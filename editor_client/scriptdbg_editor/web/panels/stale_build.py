"""The warning that a target runs other text than the user has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_editor.connection.stale_builds import warning_of
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Panel, View

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class StaleBuild(Panel):
    NAME = "stale_build"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._warning: str | None = None

    def view(self) -> View:
        return View({"warning": self._warning})

    async def follow(self, session: Session) -> None:
        if stale := await session.stale_files():
            self._warning = safe(warning_of(stale))
            self.bench.console.remark(self._warning)
            self.bench.changed(self)

    def part(self) -> None:
        self._warning = None
