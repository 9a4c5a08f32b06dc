"""`scriptdbg explore`, as a user runs it."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from scriptdbg.cli.explore import explore
from tests.support.debuggee import SCRIPTDBG, scriptdbg, write_script
from tests.support.wire import HANG_SECONDS, until

SHOP = """
    extends Node
    var coins := 0
    func trade(price):
        print("the program's own output", OS.read_string_from_stdin())
        var thread := Thread.new()
        thread.start(earn.bind(int(price)))
        earn(int(price))
        thread.wait_to_finish()
        assert(coins == 2 * int(price), "lost %s" % price)
    func earn(price):
        coins += price
"""
BUSY = """
    extends Node
    func _ready():
        var thread := Thread.new()
        thread.start(func(): for i in 2000: pass)
        thread.wait_to_finish()
        {ending}
"""


def test_it_tells_a_failure_and_writes_a_tape_that_fails_alike(tmp_path):
    write_script(tmp_path / "shop.gd", SHOP)
    (tmp_path / "shop.tape").write_text("someone's notes")
    words = "explore", "shop.gd", "5", "--call", "trade", "--runs=200"
    result = scriptdbg(*words, cwd=tmp_path, input="typed\n")
    assert (result.returncode, result.stderr) == (3, "")
    assert "shop.gd:11  coins += price" in result.stdout
    assert "Assertion failed: lost 5" in result.stdout
    assert "scriptdbg debug shop-2.tape" in result.stdout and "own output" not in result.stdout
    assert scriptdbg(*words, cwd=tmp_path).stdout == result.stdout
    assert sorted(each.name for each in tmp_path.glob("*.tape")) == ["shop-2.tape", "shop.tape"]
    assert (tmp_path / "shop.tape").read_text() == "someone's notes"
    replay = scriptdbg("run", "shop-2.tape", cwd=tmp_path)
    assert (replay.returncode, replay.stdout) == (1, "the program's own output\n")
    assert "lost 5" in replay.stderr and "scriptdbg:" not in replay.stderr


def test_with_no_failure_it_says_how_many_ran_and_writes_nothing(tmp_path):
    write_script(tmp_path / "main.gd", BUSY.format(ending="get_tree().quit(4)"))
    result = scriptdbg("explore", "--runs", 7, "--out", "found.tape", "main.gd", cwd=tmp_path)
    assert result.returncode == 0 and not (tmp_path / "found.tape").exists()
    assert result.stdout.startswith("No failure in 7 runs.\n")
    assert "7 of them quit with exit code 4" in result.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("main.py", "Python's own threads cannot be seeded"),
        ("-m pytest", "Python's own threads cannot be seeded"),
        ("missing.gd", "does not exist"),
        ("old.tape", "is a tape"),
        ("main.gd --out notes.txt", "notes.txt, which is not a tape"),
        ("main.gd --out old.tape", "old.tape, which is not a tape"),
        ("main.gd --out main.gd", "cannot be one"),
        ("main.gd --out nowhere/a.tape", "cannot make a file in nowhere"),
        ("main.gd --runs 0", "--runs"),
        ("main.gd --jobs 0", "--jobs"),
    ],
)
def test_bad_usage_is_refused_before_any_run(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    for name in "main.py", "main.gd", "notes.txt", "old.tape":
        Path(name).write_text("kept")
    result = CliRunner().invoke(explore, words.split())
    assert result.exit_code == 2 and cause in result.output
    assert {each.read_text() for each in tmp_path.iterdir()} == {"kept"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "words", "cause"),
    [("extends Node\nfunc f(:\n", (), "main.gd:2"), (SHOP, ("--call", "steal"), '"steal"')],
)
def test_a_program_that_cannot_start_exits_2(tmp_path, source, words, cause):
    result = scriptdbg("explore", write_script(tmp_path / "main.gd", source), *words, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.slow
def test_the_result_is_the_same_on_any_number_of_cores(tmp_path):
    write_script(tmp_path / "main.gd", BUSY.format(ending="assert(randi() % 400 != 0)"))
    results = set()
    for jobs in 1, 3:
        words = "explore", "main.gd", "--runs=100000", f"--jobs={jobs}", "--seed=3", "--out=a.tape"
        result = scriptdbg(*words, cwd=tmp_path)
        results.add((result.returncode, result.stdout, (tmp_path / "a.tape").read_bytes()))
    ((exit_code, told, _),) = results
    assert exit_code == 3 and int(told.split()[1].replace(",", "")) > 200, "too soon for workers"


def _children(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def _has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.slow
@pytest.mark.skipif(
    not os.path.exists(f"/proc/self/task/{os.getpid()}/children"), reason="it lists children"
)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_end_with_the_search(tmp_path, number):
    script = write_script(tmp_path / "main.gd", BUSY.format(ending=""))
    command = [*SCRIPTDBG, "explore", "--runs=100000000", "--jobs=2", str(script)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: len(_children(process.pid)) == 2)
            workers = _children(process.pid)
            process.send_signal(number)
            told, _ = process.communicate(timeout=HANG_SECONDS)
        finally:
            process.kill()
    until(lambda: all(map(_has_ended, workers)))
    if number == signal.SIGINT:
        assert process.returncode == 130 and told.startswith("Interrupted after ")
