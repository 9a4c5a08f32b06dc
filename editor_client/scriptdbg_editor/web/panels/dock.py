"""The area under the source: what its tabs count, and which one a stop brings up."""

from __future__ import annotations

from scriptdbg_editor.web.panel import Panel, Tab, View


class Dock(Panel):
    NAME = "dock"

    def view(self) -> View:
        tabs = [each for each in self.bench.panels.values() if isinstance(each, Tab)]
        stop = self.bench.session and self.bench.session.model.stop
        wanted = stop and next((each.NAME for each in tabs if each.explains(stop)), None)
        return View(
            {
                "tallies": {each.NAME: each.tally()._asdict() for each in tabs},
                "wanted": {"tab": wanted, "stop": stop.stop} if stop and wanted else None,
            }
        )
