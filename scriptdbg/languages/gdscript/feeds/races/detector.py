"""Puts the race detector on each machine."""

from __future__ import annotations

import weakref
from collections.abc import Sequence

from scriptdbg.analysis.check_events import ACCESSES, CheckEvents
from scriptdbg.analysis.races.order import Who
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Source
from scriptdbg.core.state import MAIN
from scriptdbg.instruments.tally import Tally
from scriptdbg.languages.gdscript.feeds.races.accepted import Accepted
from scriptdbg.languages.gdscript.feeds.races.recorder import Recorder
from scriptdbg.languages.gdscript.feeds.races.reporter import Reporter
from scriptdbg.languages.gdscript.feeds.races.strands import Crossings, ScriptStrand, Strands
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg.languages.gdscript.sources import ScriptSource
from scriptdbg.telemetry import Telemetry
from scriptdbg_vm.runtime.machine import Machine


class Detector(Feature):
    """All that a program does before its first thread or task comes before all else, so nothing is
    probed until then. A host may call a mod on any thread, so a mod is probed from the start."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._probes = debugger.feature(Probes)
        self._accepted = Accepted()
        self._reporter = Reporter(debugger, self._accepted)
        self._recorder = Recorder(self._reporter.report)
        self._strands = Strands(self._begin_recording)
        self._crossings = Crossings(self._strands)
        self._machines: weakref.WeakSet[Machine] = weakref.WeakSet()
        self._is_recording = False
        self._events = debugger.feature(CheckEvents)
        telemetry = debugger.feature(Telemetry)
        telemetry.add(telemetry.instruments.on_frame_end, self._count_accesses)

    def source_added(self, source: Source) -> None:
        for script in source.scripts if isinstance(source, ScriptSource) else ():
            if self._accepted.add_script(script):
                self._probes.attach(self._accepted)
            if (machine := script.main_class.machine) not in self._machines:
                self._machines.add(machine)
                self._adopt(machine)

    def rewound(self, copies: Sequence[object]) -> None:
        """It is at the start: no other checkpoint is kept, since none would hold what we know."""
        self._strands = Strands(self._begin_recording)
        self._crossings = Crossings(self._strands)
        self._reporter.rewound()
        for script in self._probes.scripts():
            for cls in script.classes:  # They are not copied, and have the histories of statics.
                cls.shadow = None
        for machine in self._machines:
            self._adopt(machine)

    def landed(self) -> None:
        self._recorder.tally = None  # It has counted the whole journey.

    def _count_accesses(self) -> None:
        if not self._events.is_heard(ACCESSES):
            self._recorder.tally = None
        elif (tally := self._recorder.tally) is None:
            self._recorder.tally = Tally()
        else:
            self._events.emit(ACCESSES, float(tally.take()))

    def _adopt(self, machine: Machine) -> None:
        if machine.is_confined:
            machine.host_order = self._crossings
            self._begin_recording()
        else:
            machine.main.strand = ScriptStrand(self._strands, Who(MAIN, machine.main.name))

    def _begin_recording(self) -> None:
        if not self._is_recording:
            self._probes.attach(self._recorder)
            self._is_recording = True
