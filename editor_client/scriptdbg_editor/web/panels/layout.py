"""The sizes, folds and theme that the user chose. They are kept here and not in the browser,
whose storage goes by a port that changes with each launch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_editor.web.panel import Json, Panel, View, command
from scriptdbg_editor.web.store import KeptFile, KeptLayout

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Layout(Panel):
    NAME = "layout"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._file = KeptFile("layout.json", KeptLayout, bench.console.complain)

    def view(self) -> View:
        return View({"layout": self._file.content.layout})

    @command
    async def keep(self, layout: Json) -> None:
        self._file.write(KeptLayout(layout=layout))
