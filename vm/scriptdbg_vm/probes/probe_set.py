"""Keeps some probes on some scripts, as either come and go."""

from __future__ import annotations

import weakref

from scriptdbg_vm.bytecode.probe import HeardNames, Probe
from scriptdbg_vm.runtime.script import Script


class ProbeSet:
    """Any thread may use it while scripts run, but only one at a time."""

    def __init__(self) -> None:
        self._probes: tuple[Probe, ...] = ()
        self._scripts: weakref.WeakSet[Script] = weakref.WeakSet()  # An unloaded mod's may go.

    def scripts(self) -> list[Script]:
        return list(self._scripts)

    def add_script(self, script: Script) -> None:
        if script not in self._scripts:
            self._scripts.add(script)
            self._relink(script)

    def attach(self, *probes: Probe) -> None:
        """Attach one again whenever it would choose other instructions. Several at once cost one
        linking."""
        self._probes += tuple(each for each in probes if each not in self._probes)
        for script in self.scripts():
            self._relink(script, probes)

    def detach(self, *probes: Probe) -> None:
        self._probes = tuple(each for each in self._probes if each not in probes)
        for script in self.scripts():
            self._relink(script)

    def _relink(self, script: Script, changed: tuple[Probe, ...] = ()) -> None:
        machine = script.main_class.machine
        # A switch of threads comes first, so that the others see an access when it really happens.
        points = () if machine.scheduler is None else (machine.scheduler.probe,)
        heard = (*points, *self._probes)
        machine.heard_names, machine.probes = HeardNames(heard), heard
        for code in script.codes:
            probes = (*(each for each in self._probes if each.covers(code)), *points)
            if probes != code.probes or any(each in probes for each in changed):
                code.instrument(probes)
