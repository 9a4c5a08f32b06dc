"""The terminal's commands for watching and steering a program that does not stop."""

import json

import pytest

from tests.support.debuggee import labelled_lines, write_script
from tests.support.terminal import driving

# Its statistics' clock moves a hundredth of a second a frame, however long that takes.
GAME = """
    extends Node
    var frames := 0
    var units := []

    func _ready():
        Live.set_command("spawn [kind:orc|elf] [count=1]", spawn, "Add some.")
        Live.set_command("end", func(): get_tree().quit())
        Live.set_taker("army", func(): Live.write("size", units.size()))
        Live.say("ready", "net/lag", 2, "yellow")

    func spawn(kind, count):
        for i in count:
            units.append(kind)
        return "%d units" % units.size()

    func _process(_delta):
        frames += 1
        Live.set_time(frames / 100.0)
        Live.begin("ai")
        Live.emit("load/all told", frames)
        Live.end()
        Live.say("tick", "clock", 5)
        pass  #@ticked
"""

APP = """
    import sys
    from scriptdbg import game, live

    events = "a variable"
    live.set_command("double [n=1]", lambda n: 2 * n)
    for i in range(25):
        live.say(f"line {i}")

    def work():
        live.emit("load", 3)

    print("begun", flush=True)
    sys.stdin.readline()
    breakpoint()
    work()
    for i in range(3):
        live.say("last words")
"""


@pytest.fixture
def game(tmp_path):
    return write_script(tmp_path / "game.gd", GAME)


@pytest.fixture
def do(game):
    with driving("debug", game.name, cwd=game.parent) as driver:
        yield driver


def taken(do, kind):
    found = [each for each in do.events if each["type"] == kind]
    do.events[:] = [each for each in do.events if each["type"] != kind]
    return found


def said(do):
    return [each["message"] for each in taken(do, "console_message")]


def calls(profile):
    return {row["name"]: row["calls"] for row in profile["rows"]}


def switch_on(do):
    assert do("profile on functions")["functions"]
    assert do('graph on "load/all told"')["pending"] == ["load/all told"]
    assert do("events log load")["logged"] == ["load"]
    assert do('events tie "load/all told" color red at {value}')["ties"][0]["color"] == "red"
    assert do("console on mute clock")["muted"] == ["clock"]


def check_three_frames(do):
    assert do("world step 3").items() >= {"type": "world", "frame": 3}.items()
    assert [do.event("event_value")["value"] for _ in range(3)] == [1, 2, 3]
    (series,) = do("graph minute")["series"]
    assert series["overall"] == {"count": 3, "sum": 6, "min": 1, "mean": 2, "max": 3}
    assert calls(do("profile")).items() >= {"_process": 3, "ai": 3}.items()
    assert do("/spawn elf 2")["text"] == "2 units"
    assert [each["text"] for each in said(do)] == ["ready", "at 1", "at 2", "at 3"]


def test_each_part_on_a_game_and_what_is_left_at_its_end(do, game):
    switch_on(do)
    check_three_frames(do)

    _, load = do("events load")["events"]
    assert (load["last"], load["watched"], load["logged"]) == (3, True, True)
    assert do(f"graph {load['id']}")["series"][0]["name"] == "load/all told"
    assert [(it["text"], it["count"]) for it in do("console channel clock")["messages"]] == [
        ("tick", 3)
    ]
    assert do("console commands")["commands"][1]["help"] == "Add some."
    assert "spawn [kind:orc|elf] [count=1]" in do("/spwan")["message"]
    tree = [(it["depth"], it["timing"]["name"]) for it in do("profile tree")["branches"]]
    assert tree[tree.index((0, "_process")) + 1] == (1, "ai")

    do("events log off")
    do("world thaw")
    assert do("snapshot timeout 60")["number"] == 1
    do("/spawn orc")
    assert do("snapshot 2 timeout 60")["snapshot"]["frames"] == 2

    do("/end")
    assert do("wait")["type"] == "exit"
    assert do("snapshot save 1 first.json")["number"] == 1
    (change,) = do("snapshot diff first.json")["diff"]["values"]
    assert (change["name"], change["before"]["value"], change["after"]["value"]) == (
        ("army/size", 2, 3)
    )
    assert do("graph hour")["series"][0]["overall"]["min"] == 1
    assert do("graph frame_time")["code"] == "ended"
    assert calls(do("profile"))["_ready"] == 1
    assert do("profile save out.json")["threads"] == 1
    assert "speedscope" in json.loads((game.parent / "out.json").read_text())["$schema"]


@pytest.mark.slow
def test_what_is_switched_on_outlasts_a_restart(do):
    switch_on(do)
    check_three_frames(do)
    do("/end")
    do("world thaw")
    assert do("wait")["type"] == "exit"
    do.events.clear()
    do("restart")
    check_three_frames(do)
    assert not taken(do, "notice")


@pytest.mark.slow
def test_a_held_count_comes_before_the_stop(do, game):
    do(f"break {labelled_lines(game)['ticked']} if frames == 20")
    assert do("run")["reason"] == "breakpoint"
    ticks = [each["count"] for each in said(do) if each["text"] == "tick"]
    assert ticks[-1] == 20


@pytest.mark.slow
def test_refusals_name_their_cause(do):
    refusals = {
        "/spawn orc": "has not begun",
        "/": "the line is missing",
        "events 9999": "there is no event number 9999",
        "events frame_tim": "did you mean frame_time?",
        "events log a//b": "printable parts",
        "events log off load": "load is not logged",
        "events tie load": "load is not tied",
        "events tie load color pink hello": "not 'pink'",
        "events tie load verbosity 10 hello": "from 0 to 9",
        "graph": "no event is watched",
        "graph work": "did you mean frame_time/work?",
        "graph threads second hour": "only one span",
        "graph threads live": "needs a terminal",
        "graph off threads": "threads is not watched",
        "profile by size": "not 'size'",
        "profile tre": "'tre' is not expected here",
        "profile thread 9": "no thread 9",
        "profile save game.gd": "must end in .json",
        "profile save out.json": "nothing has been timed",
        "console of": "'of' is none of channel",
        "console on channel": "nothing follows `channel`",
        "snapshot 0": "from 1 up",
        "snapshot diff": "no snapshot yet",
        "snapshot show game.gd": "game.gd",
    }
    for line, cause in refusals.items():
        result = do(line)
        assert result["type"] == "error", line
        assert cause in result["message"], line
    state = do("events log")
    assert state["logged"] == state["watched"] == state["ties"] == []


@pytest.mark.slow
def test_attaching_to_python_shows_the_history_and_its_last_words(launch_python):
    program = launch_python(APP, wait=False)
    program.wait_for_stdout("begun")
    with driving("attach", program.process.pid) as do:
        do("profile on functions")
        assert [each["text"] for each in said(do)] == [f"line {i}" for i in range(5, 25)]
        assert "has 5 more" in do.event("notice")["text"]
        program.type()
        assert do("wait")["type"] == "stop"

        assert do("events")["value"]["value"] == "'a variable'"
        assert do("events log load")["type"] == "listening"
        assert do("/double 4")["text"] == "8"
        assert do("continue")["type"] == "exit"
        assert said(do)[-1].items() >= {"text": "last words", "count": 3}.items()
        assert do.event("event_value")["value"] == 3
        assert calls(do("profile"))["work"] == 1
