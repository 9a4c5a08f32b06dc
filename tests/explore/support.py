"""Searching and replaying in this process."""

import io
from dataclasses import replace
from typing import NamedTuple

from scriptdbg.analysis.findings import Findings
from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.explore import report
from scriptdbg.explore.rig import Rig, Subject
from scriptdbg.explore.search import Found, Search
from scriptdbg.explore.taping import Case, make_case
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram


class Explored(NamedTuple):
    search: Search
    found: Found | None
    case: Case | None

    @property
    def kind(self):
        return self.case and self.case.failure.kind.value

    @property
    def text(self):
        return report.of_case(self.search, self.found, self.case, has_frames=False)


def explored(file, runs=1000, *, races=False, frames=None, **search_options):
    rig = Rig(Subject(file, frames=frames, races=races))
    search = Search(rig, runs, **search_options)
    found = search.run()
    return Explored(search, found, found and make_case(rig, search, found))


class Replay(NamedTuple):
    exit_code: int
    output: str
    races: tuple[str, ...]
    """The first line of each race or clash."""
    left: str | None


def replay(tape):
    """In a program of its own, which has none of the search's hooks."""
    output, hooks, debugger = io.StringIO(), None, None
    options = SeededProgram.options_for(tape)
    if tape.setup.races:
        debugger = Debugger(checks=Checks(races=True))
        debugger.may_start_threads, debugger.machine.is_scheduled = False, True
        hooks = DebugHooks(debugger, Captures(), options.file, on_ready=lambda: None)
    program = replay_of(tape, replace(options, hooks=hooks, stdout=output, stderr=output))
    exit_code = program.run()
    findings = debugger.feature(Findings).story() if debugger else ()
    races = (each.text.partition("\n")[0] for each in findings if each.kind in ("race", "clash"))
    return Replay(exit_code, output.getvalue(), tuple(races), program.take.left)


def check_fails_as_taped(tape, replayed):
    assert (replayed.exit_code, replayed.left) == (tape.end.exit_code, None)
    failure = tape.end.failure
    if failure.startswith(("Data race", "Clash")):
        assert replayed.races[0] == failure
    elif failure.startswith(("Assertion", "Script error")):
        assert failure.removeprefix("Script error: ") in replayed.output
    else:
        assert replayed.exit_code == 3
