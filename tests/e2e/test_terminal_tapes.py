"""Tapes and going back in the terminal."""

import json
import signal
from dataclasses import replace

import pytest

from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import Input
from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.seeded_programs import BANK, GAME
from tests.support.terminal import driving, is_running, objects, only_target
from tests.support.wire import until


@pytest.fixture
def bank(tmp_path):
    return write_script(tmp_path / "bank.gd", BANK)


@pytest.fixture
def game(tmp_path):
    return write_script(tmp_path / "game.gd", GAME)


def test_every_way_back_in_a_seeded_run(bank):
    lines = labelled_lines(bank)
    labels = {line: label for label, line in lines.items()}
    with driving("debug", bank, "--seed=1") as do:

        def go(command):
            stop = do(command)
            assert stop["type"] == "stop", stop
            return stop["reason"], stop["thread"], labels[stop["frame"]["line"]]

        do(f"tbreak {lines['print']}")
        assert go("run") == ("breakpoint", 1, "print")
        assert go("rs") == ("step", 1, "write")
        assert go("reverse-finish") == ("step", 1, "call")
        assert go("step-back 2") == ("step", 1, "start")
        assert go("next 3") == ("step", 1, "print")
        assert go("last-write total") == ("write", 1, "write")
        assert go("lw") == ("write", 2, "write")
        assert do("last-write nothing")["type"] == "error"
        do(f"break {lines['read']}")
        assert go("rc") == ("breakpoint", 2, "read")
        assert go("rc") == ("start", 1, "first")
        assert [each["number"] for each in do("threads")["threads"]] == [1]
        do("delete")
        assert do("continue")["type"] == "exit"
        assert do.finish() == 0
        assert [each["text"] for each in do.events] == ["total 11"]


def test_leaving_writes_the_tape_and_that_can_be_sought_in(game):
    tape = game.with_name("run.tape")
    with driving("debug", game, "--record", tape) as do:
        assert do("seek 40")["tape_frame"] == 40
        assert do.finish() == 0
        assert "recorded in" in do.event("notice")["text"]
    game.write_text(game.read_text() + "# Changed.\n")
    script = game.with_name("commands")
    script.write_text("seek 10\nseek -3\np frames\nnext\nseek +999\nseek 41\nseek x\ntape\n")
    text = scriptdbg("debug", tape, "-x", script).stdout
    assert "At frame 10. Main is between frames, so it has no stack." in text
    assert "frames: int = 7" in text
    assert f"game.gd:{labelled_lines(game)['frame']} (frame 7)" in text
    assert "error: the tape ends at frame 40" in text
    assert "error: 'x' is no frame" in text
    before, state = text.split("(scriptdbg) tape\n")
    assert ", at frame 40 of 40." in state
    assert before.count("note:") == state.count("note:") == 1


@pytest.mark.slow
def test_ctrl_c_ends_a_journey(game):
    with driving("debug", game, "--seed=1") as do:
        assert do("seek 999999999999 &")["type"] == "running"
        assert do("tape")["travelling"]
        assert do("interrupt")["reason"] == "pause"
        do.send("seek 999999999999")
        with driving("attach", only_target().pid) as other:
            until(lambda: other("tape")["travelling"])
            do.process.send_signal(signal.SIGINT)
            assert do.result()["reason"] == "pause"
        assert not do("tape")["travelling"]


def test_a_free_run_cannot_go_back_but_has_a_flight_recorder(game):
    tape, notes = game.with_name("flight.tape"), game.with_name("no") / "such.tape"
    with driving("debug", game) as do:
        for command in "rn", "rc", "seek 3", "last-write frames":
            assert "--seed" in do(command)["message"]
        do("world step 5")
        assert do("tape")["kind"] == "free"
        assert do(f"tape save {game}")["code"] == "usage"
        assert "cannot write" in do(f"tape save {notes}")["message"]
        saved = do(f"tape save {tape}")
        assert (saved["frames"], saved["inexact"]) == (5, ["its threads ran freely"])
    assert files.read(tape).end.frames == 5


@pytest.mark.slow
def test_a_tape_too_long_for_one_reply_is_summed_up_and_saved_whole(game):
    path, copy = game.with_name("run.tape"), game.with_name("copy.tape")
    scriptdbg("run", "--frames=1", "--record", path, game)
    tape, rounds = files.read(path), 70_000
    runs = [(2, 0b01), (1, 0b11), (1, 0)] * rounds
    end = replace(tape.end, frames=4 * rounds)
    files.write(replace(tape, input=Input(runs), end=end), path)
    with driving("debug", path) as do:
        assert do("tape")["input"] == [
            {"name": tape.actions[0], "presses": rounds, "frames": 3 * rounds},
            {"name": tape.actions[1], "presses": rounds, "frames": rounds},
        ]
        assert do(f"tape save {copy}")["frames"] == 4 * rounds
    assert copy.stat().st_size > 1 << 20
    assert files.read(copy).input.runs() == files.read(path).input.runs()


@pytest.mark.slow
def test_python_says_that_it_cannot_and_keeps_its_variables(tmp_path):
    program = write_script(tmp_path / "app.py", "rc = 7\nbreakpoint()\nprint(rc)\n")
    with driving("debug", program) as do:
        do("run")
        for command in "rs", "seek 0", "lw rc", "tape", f"tape save {tmp_path}/a.tape":
            assert "Python's own threads" in do(command)["message"]
        assert do("rc")["value"]["value"] == "7"


@pytest.mark.slow
def test_a_bad_tape_is_refused_with_its_cause(tmp_path):
    tape = tmp_path / "cut.tape"
    tape.write_text(json.dumps({"format": "scriptdbg-tape", "version": 1})[:-5])
    finished = scriptdbg("debug", tape, "--json", "-x", "/dev/null")
    (failure,) = objects(finished)
    assert (finished.returncode, failure["code"]) == (2, "launch_failed")
    assert "cut.tape" in failure["message"]
    assert "Traceback" not in finished.stderr


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["restart", signal.SIGTERM, signal.SIGKILL])
def test_a_recording_survives_every_end_of_the_debugger(game, ending):
    tape = game.with_name("run.tape")
    with driving("debug", game, "--record", tape) as do:
        do("seek 12")
        pid = only_target().pid
        if ending == "restart":
            do("restart")
            assert do("tape")["frame"] == 0
            do.finish()  # The second run never began, and must not replace the first.
        else:
            do.process.send_signal(ending)
            until(lambda: tape.exists() or not is_running(pid))
    assert files.read(tape).end.frames >= 12
