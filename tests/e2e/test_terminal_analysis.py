"""Findings, locks, watchpoints, the trace and `restart`, in the terminal, against real programs."""

import json
import subprocess

import pytest

from tests.support.debuggee import SCRIPTDBG, labelled_lines, write_script
from tests.support.terminal import driving
from tests.support.wire import HANG_SECONDS

pytestmark = pytest.mark.slow

PLAYER = """
    class_name Player
    extends Node

    var hp := 10
    var bag := {"a b": 1}
    var ticks := 0

    func _ready():
        name = "Hero"  #@first
        hurt(3)
        hurt(0)
        bag["a b"] = 2  #@bag

    func hurt(amount):
        hp -= amount  #@hurt

    func _process(_delta):
        ticks += 1
        hurt(1)
        if ticks == 2:
            get_tree().quit(7)
"""

DEADLOCK = """
    extends Node

    var a := Mutex.new()
    var b := Mutex.new()
    var has_b := Semaphore.new()

    func _ready():
        var thread := Thread.new()
        a.lock()  #@took_a
        thread.start(work)
        has_b.wait()
        b.lock()  #@wants_b

    func work():
        b.lock()  #@took_b
        has_b.post()
        a.lock()  #@wants_a
"""

RACE = """
    extends Node

    var score := 0

    func _ready():
        var thread := Thread.new()
        thread.start(add)
        add()
        thread.wait_to_finish()
        get_tree().quit()

    func add():
        score = 1  #@write
"""

ACCOUNT = """
    class Account:
        def __init__(self):
            self.balance = 0

        def add(self, amount):
            self.balance += amount  #@add

    one, other = Account(), Account()
    other.add(1)  #@made
    one.add(5)
"""


def ids(report, kind="watchpoints"):
    return [each["id"] for each in report[kind]]


def changes(log):
    return [(each["old"], each["new"]) for each in log["hits"]]


def test_watchpoints_stop_and_take_the_breakpoint_commands(tmp_path):
    script = write_script(tmp_path / "player.gd", PLAYER)
    lines = labelled_lines(script)
    with driving("debug", script) as do:
        assert do("watch hp")["code"] == "not_stopped"
        do(f"break {lines['first']}")
        do("run")
        for line in "watch", "watch hp + 1", "rwatch hp change", "watch hp node", "watchlog x":
            assert do(line)["code"] == "usage", line
        assert do("watch enmy.hp")["type"] == "error"
        (added,) = do("watch -l hp change if new < old")["watchpoints"]
        assert (added["id"], added["on"], added["condition"]) == (2, "change", "new < old")
        assert ids(do('watch bag["a b"]')) == [3]
        assert ids(do("rwatch ticks node Player")) == [4]

        stop = do("continue")
        assert (stop["reason"], stop["watchpoint"]) == ("watch", 2)
        assert stop["frame"]["line"] == lines["hurt"]
        assert do("continue")["watchpoint"] == 3
        listed = do("breakpoints")
        assert ids(listed, "breakpoints") == [1]
        assert [each["hits"] for each in listed["watchpoints"]] == [1, 1, 0]
        assert do("continue")["watchpoint"] == 4
        assert {each["state"] for each in do("disable 3-4")["watchpoints"]} == {"disabled"}
        assert do("condition 2")["watchpoints"][0]["condition"] is None
        assert do("ignore 2 1")["watchpoints"][0]["hit_condition"] == ">2"
        assert do("continue")["watchpoint"] == 2
        assert do.value("hp") == "5"
        assert do("delete")["message"] == "Deleted breakpoint 1 and watchpoints 2, 3, 4."
        assert do("watchpoints")["watchpoints"] == []


def test_the_log_and_the_trace_outlast_the_program_and_are_set_again_by_restart(tmp_path):
    script = write_script(tmp_path / "player.gd", PLAYER)
    with driving("debug", "--watch", "Player.ticks", script, cwd=tmp_path) as do:
        assert ids(do("watch Player.hp log if new != old")) == [2]
        assert do("trace shw")["message"].endswith("did you mean `trace show`?")
        assert do("trace player.gd")["paths"] == [str(script)]
        do("start")
        do("watch bag log")
        do("mode hold")
        assert do("continue")["code"] == 7

        log = do("watchlog 2 watch 2")
        assert changes(log) == [("7", "6"), ("6", "5")]
        last = log["hits"][-1]
        assert (last["where"]["function"], last["caller"]["function"]) == ("hurt", "_process")
        assert changes(do(f"watchlog frame {last['frame']}")) == [("1", "2"), ("6", "5")]
        assert do("watchlog export player.gd")["code"] == "usage"
        assert do("watchlog export no/such.jsonl")["message"].startswith("cannot write")
        saved = do("watchlog export log.jsonl")
        rows = [json.loads(each) for each in (tmp_path / "log.jsonl").read_text().splitlines()]
        assert len(rows) == saved["count"] == log["total"]

        trace = do("trace show 500 thread 1")
        seen = [(each["depth"], each["code"] or each["text"]) for each in trace["entries"]]
        at = seen.index((0, "hurt(3)"))
        assert seen[at + 1 : at + 3] == [(1, "call hurt"), (1, "hp -= amount  #@hurt")]
        assert do("trace show thread 9")["entries"] == []
        assert do("trace export trace.json")["count"] == trace["total"]
        assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]

        do.events.clear()
        assert do("restart")["type"] == "ok"
        assert "watchpoint 3" in do.event("notice")["text"]
        again = [(each["target"], each["condition"]) for each in do("watchpoints")["watchpoints"]]
        assert again == [("Player.ticks", None), ("Player.hp", "new != old")]
        assert do("mode")["mode"] == "hold"
        assert (do("trace")["paths"], do("trace")["entries"]) == ([str(script)], 0)
        assert do("trace off other.gd")["message"] == "other.gd is not traced"
        do("trace autoclear off")
        do("run")
        do("restart")
        assert do("trace off player.gd")["entries"] == trace["total"]
        assert do("trace clear")["entries"] == 0


def test_restart_reads_the_files_anew_and_keeps_the_rest_of_a_script(tmp_path):
    script = write_script(tmp_path / "echo.py", "line = input()\nprint(line)\n")
    (tmp_path / "input").write_text("first\nsecond\n")
    with driving("debug", "--stdin", tmp_path / "input", script) as do:
        do("break 2 if line")
        assert do("run")["reason"] == "breakpoint"
        assert "NameError" in do("res")["message"]
        script.write_text("line = input().upper()\nprint(line)\n")
        do.send("restart\nrun")
        assert [do.result()["type"], do.result()["type"]] == ["ok", "stop"]
        assert do.value("line") == "'FIRST'"


def test_a_python_attribute_is_watched_on_one_object(tmp_path):
    script = write_script(tmp_path / "bank.py", ACCOUNT)
    with driving("debug", script) as do:
        do(f"break {labelled_lines(script)['made']}")
        do("run")
        assert not do("watch one.balance")["watchpoints"][0]["every_instance"]
        assert do("watch Account.balance log")["watchpoints"][0]["every_instance"]
        assert do("continue")["watchpoint"] == 2
        assert changes(do("watchlog watch 3")) == [("0", "1"), ("0", "5")]


def test_a_deadlock_is_told_once_and_a_script_never_waits_on_it(tmp_path):
    script = write_script(tmp_path / "stuck.gd", DEADLOCK)
    lines = labelled_lines(script)
    finished = subprocess.run(
        [*SCRIPTDBG, "debug", script],
        input="run\nlocks\ncontinue\nwait\n",
        capture_output=True,
        encoding="utf-8",
        timeout=HANG_SECONDS,
    )
    before, _, explanation = finished.stdout.partition("Finding 1: ")
    assert before == "(scriptdbg) run\n"
    assert finished.stdout.count(explanation.splitlines()[0]) == 1
    assert "is deadlocked (finding 1)" in finished.stdout
    assert f"taken in work at stuck.gd:{lines['took_b']}" in finished.stdout
    assert " paused " in finished.stdout.partition("(scriptdbg) continue")[2]
    assert finished.returncode == 3


@pytest.mark.parametrize(
    ("source", "options", "kind", "labels"),
    [
        (DEADLOCK, (), "deadlock", ("wants_b", "wants_a")),
        (RACE, ("--races",), "race", ("write", "write")),
    ],
    ids=["deadlock", "race"],
)
def test_a_finding_has_every_party(tmp_path, source, options, kind, labels):
    script = write_script(tmp_path / "main.gd", source)
    with driving("debug", script, *options) as do:
        assert do("findings")["findings"] == []
        stop = do("run")
        found = do.event("finding")["finding"]
        assert (stop["reason"], stop["finding"], found["kind"]) == (kind, found["id"], kind)
        assert do("findings 1")["findings"] == do("findings")["findings"] == [found]
        assert do("findings 2")["code"] == "bad_request"
        places = {each["thread"]: each["frames"][0]["line"] for each in found["parties"]}
        assert [places[1], places[2]] == [labelled_lines(script)[each] for each in labels]
        if kind == "deadlock":
            assert [each["waiting_for"] for each in do("locks")["threads"]] == [[2], [1]]


def test_a_count_passes_the_watchpoint_in_either_direction(tmp_path):
    with driving("debug", "--seed=1", write_script(tmp_path / "player.gd", PLAYER)) as do:
        do("watch Player.hp")
        do("run")
        values = [do.value("hp")]
        for line in "continue 3", "reverse-continue 2":
            assert do(line)["watchpoint"] == 1
            values.append(do.value("hp"))
    assert values == ["10", "6", "7"]
