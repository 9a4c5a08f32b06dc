"""A long tape gets its checkpoints from another process."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.debuggee import Debuggee, scriptdbg, write_script
from tests.support.wire import until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it finds the child with ps")

GAME = """
    extends Node
    var frames := 0
    var sum := 0
    var worker := Thread.new()

    func _ready():
        worker.start(work)

    func work():
        while frames < 690:
            OS.delay_msec(70)
            sum += randi() % 100  #@work

    func _process(_delta):
        frames += 1
        for i in 20:
            sum += i
        if frames == 300:
            print(load("res://late.gd").new().word)
        if frames % 100 == 0:
            print(frames, " ", sum)
        if frames == 700:
            worker.wait_to_finish()
            get_tree().quit()
"""
ENDLESS = "extends Node\nfunc _process(_delta):\n\twhile true:\n\t\tpass\n"


@pytest.fixture
def open_tape(tmp_path):
    script, tape, opened = tmp_path / "main.gd", tmp_path / "run.tape", []
    write_script(tmp_path / "late.gd", 'var word := "late"')
    write_script(script, GAME)
    recorded = scriptdbg("run", "--no-listen", "--seed=1", f"--record={tape}", script)

    def open_tape(*options):
        opened.append(Debuggee(script, ("--wait", *options), program=tape))
        opened[-1].sums = dict(line.partition(" ")[::2] for line in recorded.stdout.splitlines())
        return opened[-1].attach()

    yield open_tape
    for each in opened:
        each.close()


def living(column):
    """Each process that has not ended, with this column of `ps`."""
    listing = subprocess.check_output(["ps", "-A", "-o", f"pid=,{column}=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(pid): value for pid, value, state in rows if state[0] != "Z"}


def children(client):
    ours = str(client.debuggee.process.pid)
    return [pid for pid, parent in living("ppid").items() if parent == ours]


def wait_until_indexed(client):
    while client.expect("tape_changed").state.get("indexed") != 700:
        pass


def test_it_is_indexed_before_it_has_run_and_stays_so_after_a_change(open_tape):
    client = open_tape()
    wait_until_indexed(client)
    assert client.ask("get_tape").state["frame"] == 0
    client.do("seek", frame=600)
    assert client.evaluate("sum") == client.debuggee.sums["600"]
    client.set_breakpoints("work")
    assert client.do("reverse_continue").tid == client.tid(2)
    client.do("seek", frame=100)
    client.ask("set_variable", frame=0, name="sum", value="0")
    assert client.ask("get_tape").state["indexed"] == 700
    client.do("seek", frame=400)
    assert client.evaluate("sum") == client.debuggee.sums["400"]
    until(lambda: not children(client))
    assert (client.debuggee.stdout, client.debuggee.stderr) == ("", "")


@pytest.mark.slow
def test_a_seek_past_the_place_where_it_left_its_tape_says_so(open_tape, tmp_path):
    write_script(tmp_path / "main.gd", GAME.replace("in 20", "in 21"))
    client = open_tape()
    wait_until_indexed(client)
    client.do("seek", frame=650)
    warnings = client.ask("get_tape").state["warnings"]
    assert sum("left its tape in frame 60" in each for each in warnings) == 1


@pytest.mark.slow
def test_the_child_is_humble_and_dies_with_its_parent(open_tape, tmp_path, monkeypatch):
    write_script(tmp_path / "main.gd", ENDLESS)
    write_script(tmp_path / "pickle.py", "open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    client = open_tape()
    (child,) = until(lambda: children(client))
    until(lambda: int(living("nice")[child]) > os.nice(0))
    client.debuggee.process.kill()
    until(lambda: child not in living("ppid"))
    assert not (tmp_path / "imported").exists()


@pytest.mark.slow
def test_losing_the_child_costs_only_speed(open_tape):
    client = open_tape()
    for child in children(client):
        os.kill(child, signal.SIGKILL)
    client.do("seek", frame=600)
    assert client.evaluate("sum") == client.debuggee.sums["600"]
    assert client.debuggee.stderr == ""


@pytest.mark.slow
def test_a_run_with_the_race_detector_has_no_child(open_tape):
    client = open_tape("--races")
    client.do("seek", frame=1)
    assert children(client) == []
    assert client.ask("get_tape").state.get("indexed", 0) == 0
