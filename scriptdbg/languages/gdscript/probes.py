"""The VM's probes, on every script that the debugger knows or will come to know."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Source
from scriptdbg.languages.gdscript.sources import ScriptSource
from scriptdbg_vm.bytecode.probe import Probe
from scriptdbg_vm.probes.probe_set import ProbeSet
from scriptdbg_vm.runtime.script import Script


class Probes(Feature):
    """It must be made before any script is loaded. Any thread may call it, locked or not."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._set = ProbeSet()

    def attach(self, *probes: Probe) -> None:
        """Attach one again whenever it would choose other instructions."""
        with self.debugger.lock:
            self._set.attach(*probes)

    def detach(self, *probes: Probe) -> None:
        with self.debugger.lock:
            self._set.detach(*probes)

    def scripts(self) -> list[Script]:
        with self.debugger.lock:
            return self._set.scripts()

    def source_added(self, source: Source) -> None:
        if isinstance(source, ScriptSource):
            for script in source.scripts:
                self._set.add_script(script)
