"""The `replay_tape` fixture, which comes here as it does to users: by its entry point."""

import importlib
import subprocess
import sys

import pytest

from tests.support.debuggee import scriptdbg, write_script
from tests.tapes.support import FORMAT_1, edit, record

slow = pytest.mark.slow

BANK = """
    extends Node
    var gold := 0
    var mutex := Mutex.new()
    func _ready():
        var threads := [Thread.new(), Thread.new()]
        for thread in threads:
            thread.start(earn)
        for thread in threads:
            thread.wait_to_finish()
        assert(gold == 2, "gold was lost")
        print("gold ", gold)
        get_tree().quit(0)
    func earn():
        gold += 1
"""
LOCKED = "mutex.lock(); gold += 1; mutex.unlock()"


def failure(replay_tape, *arguments, **options):
    with pytest.raises(pytest.fail.Exception) as caught:
        replay_tape(*arguments, **options)
    return str(caught.value)


def test_it_gives_the_output_the_exit_code_and_the_hashes(replay_tape):
    replay = replay_tape("format_1/main.tape")
    expected = (FORMAT_1 / "expected.txt").read_text().splitlines()
    assert replay.hashes == [line for line in expected if line.startswith("frame ")]
    assert replay.stdout.splitlines() == [line for line in expected if line not in replay.hashes]
    assert (replay.exit_code, replay.faults, replay.warnings) == (7, [], [])


@slow
def test_a_tape_from_explore_fails_until_the_bug_is_mended(replay_tape, tmp_path):
    script, tape = write_script(tmp_path / "main.gd", BANK), tmp_path / "bug.tape"
    assert scriptdbg("explore", "--out", tape, script).returncode == 3
    message = failure(replay_tape, tape)
    assert "an assert failed" in message and "gold was lost" in message
    assert f"scriptdbg debug {tape}" in message
    edit(script, "var gold", "# No mend.\nvar gold")
    assert "gold was lost" in failure(replay_tape, tape)
    edit(script, "gold += 1", LOCKED)
    replay = replay_tape(tape, races=True)
    assert replay.stdout == "gold 2\n"
    assert replay.warnings[0] == "Changed since the tape was recorded: main.gd."


@slow
def test_a_race_fails_it_and_an_exit_code_of_the_programs_own_does_not(replay_tape, tmp_path):
    tape = record(tmp_path, BANK.replace("gold == 2", "true").replace("quit(0)", "quit(3)"))
    assert replay_tape(tape).exit_code == 3
    assert replay_tape(tape, races=True, check=False).faults == ["it has a data race"]


@slow
@pytest.mark.parametrize("threads", [True, False])
def test_a_deadlock_fails_it_and_the_mended_game_does_not_run_for_ever(
    replay_tape, tmp_path, threads
):
    source = "extends Node\nfunc _process(_delta):\n\tSemaphore.new().wait()\n"
    tape = record(tmp_path, source, threads=threads)
    assert "its threads deadlocked" in failure(replay_tape, tape)
    edit(tmp_path / "main.gd", ".wait()", ".post()")
    assert replay_tape(tape, timeout=30).exit_code == 0


@slow
def test_a_run_that_never_ends_fails_it_until_it_is_mended(replay_tape, tmp_path):
    source = "extends Node\nvar n := 0\nfunc _ready():\n\twhile n < 5:\n\t\tn *= 1\n"
    script, tape = write_script(tmp_path / "main.gd", source), tmp_path / "bug.tape"
    assert scriptdbg("explore", "--runs=2", "--budget=2000", "--out", tape, script).returncode == 3
    assert replay_tape(tape, check=False).faults
    edit(script, "n *= 1", "n *= 2")
    assert "cut off" in failure(replay_tape, tape)
    edit(script, "n *= 2", "n += 1")
    assert replay_tape(tape).exit_code == 0


@slow
def test_what_cannot_be_replayed_fails_it_with_the_cause(replay_tape, tmp_path):
    assert "No such file" in failure(replay_tape, "none.tape", check=False)
    tape = record(tmp_path, "extends Node")
    write_script(tmp_path / "main.gd", "extends Node\nfunc (")
    assert "main.gd:2:" in failure(replay_tape, tape)
    write_script(tmp_path / "main.gd", "extends Node\nfunc _init():\n\twhile true: pass")
    assert "did not end in 0.1 s" in failure(replay_tape, tape, timeout=0.1)


@pytest.mark.parametrize("suffix", ["", "_protocol", "_vm", "_editor"])
def test_pytest_does_not_warn_of_our_packages(suffix):
    """Installed from a wheel, it would of each that a debugged pytest run has imported already."""
    assert "PYTEST_DONT_REWRITE" in importlib.import_module(f"scriptdbg{suffix}").__doc__


@slow
def test_the_plugin_imports_nothing_until_it_is_used():
    code = (
        "import sys, pytest; before = set(sys.modules); import scriptdbg.tapes.pytest_plugin; "
        "print(*sorted(sys.modules.keys() - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert loaded == ["scriptdbg", "scriptdbg.tapes", "scriptdbg.tapes.pytest_plugin"]
