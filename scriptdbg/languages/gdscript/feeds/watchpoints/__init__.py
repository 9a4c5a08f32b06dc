"""GDScript's watchpoints, which stand on the VM's probes."""

from __future__ import annotations

from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.feeds.watchpoints.watcher import ScriptWatcher


def install(debugger: Debugger) -> None:
    debugger.feature(Watchpoints).add_watcher(ScriptWatcher(debugger))
