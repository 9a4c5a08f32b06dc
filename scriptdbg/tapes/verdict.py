"""What a replay tells the pytest fixture, through a file, since a deadlock ends its process."""

from __future__ import annotations

import json
from pathlib import Path

from scriptdbg.analysis.findings import EXIT_CODE, Finding, Findings
from scriptdbg.languages.gdscript.travel.pilot import Pilot
from scriptdbg.tapes.following import when_stuck
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.tapes.changes import cautions

_DEADLOCK = "its threads deadlocked"
_ENDLESS = "Cut off"
"""How `explore` begins the failure of a run that never ends. Other tapes are cut for no fault."""
_FAULTS = {
    "deadlock": _DEADLOCK,
    "stall": _DEADLOCK,
    "race": "it has a data race",
    "clash": "two claims clashed",
}


class Verdict:
    def __init__(self, program: SeededProgram, path: Path) -> None:
        self.hashes: list[str] = []
        self._program = program
        self._path = path
        when_stuck(program, lambda: self.write(EXIT_CODE))

    def write(self, exit_code: int) -> None:
        program = self._program
        assert program.source is not None
        warnings = [*cautions(program.source), *filter(None, [program.take.left])]
        faults = self._faults(exit_code)
        report = {"faults": faults, "warnings": warnings, "hashes": self.hashes}
        self._path.write_text(json.dumps(report), encoding="ascii")

    def _faults(self, exit_code: int) -> list[str]:
        program, scheduler = self._program, self._program.scheduler
        assert program.source is not None and isinstance(scheduler.audience, Pilot)
        if program.checkpoints is None:
            return ["it could not be started"]
        faults = ["a script erred or an assert failed"] * program.machine.failed
        faults += [_DEADLOCK] * scheduler.is_stuck
        story = scheduler.audience.debugger.feature(Findings).story()
        findings = [each for each in story if isinstance(each, Finding)]
        faults += (_FAULTS[it.kind] for it in findings if it.is_certain and it.kind in _FAULTS)
        end, tree = program.source.end, engine_of(program.machine).tree
        if scheduler.ending is Ending.CUT and (end.failure or "").startswith(_ENDLESS):
            faults.append(f"it was cut off, with no end after {scheduler.statements:,} statements")
        if exit_code == EXIT_CODE and not faults and (tree is None or tree.exit_code != EXIT_CODE):
            faults.append(end.failure or _DEADLOCK)
        return [*dict.fromkeys(faults)]
