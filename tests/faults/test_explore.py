"""`explore` finds each planted fault that can fail a run, and its tapes fail alike."""

import pytest

from scriptdbg_vm.tapes import files
from tests.explore.support import check_fails_as_taped, explored, replay
from tests.faults import corpus
from tests.support.debuggee import scriptdbg

pytestmark = pytest.mark.slow

SCRIPTS = [each for each in corpus.programs() if each.path.suffix == ".gd"]
REPLAYS = 100
MOST_DEPARTURES = 2
RUNS_OF_THE_INNOCENT = {False: 60, True: 5}
"""By whether races are checked. Those show in nearly any schedule."""


def cases(*, failing):
    return [
        pytest.param(each, races, id=each.path.stem + "-races" * races)
        for each in SCRIPTS
        for races in (False, True)
        if bool(each.explored(races)) == failing
    ]


@pytest.mark.parametrize(("program", "races"), cases(failing=True))
def test_a_fault_is_found_and_its_tape_fails_alike(program, races, tmp_path):
    result = explored(program.path, 1000, races=races)
    assert result.kind == program.explored(races)
    assert len(result.case.tape.switches) <= MOST_DEPARTURES
    files.write(result.case.tape, path := tmp_path / "found.tape")
    tape = files.read(path)
    check_fails_as_taped(tape, first := replay(tape))
    if races and result.kind == program.explored(races=False):
        return  # It is the same failure as without.
    assert {replay(tape) for _ in range(REPLAYS - 1)} == {first}
    run = scriptdbg("run", path)
    assert run.returncode == tape.end.exit_code
    assert "left its tape" not in run.stderr
    if result.kind == "deadlock":
        assert all(place in run.stderr for place in program.places), run.stderr
    else:
        assert tape.end.failure.removeprefix("Script error: ") in run.stderr


@pytest.mark.parametrize(("program", "races"), cases(failing=False))
def test_a_program_that_cannot_fail_is_not_accused(program, races):
    runs = RUNS_OF_THE_INNOCENT[races]
    result = explored(program.path, runs, races=races)
    assert result.found is None, result.text
    assert result.search.exit_codes == {0: runs}
