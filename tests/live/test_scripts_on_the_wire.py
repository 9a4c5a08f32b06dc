"""A script's `Live`, as a client uses it."""

import re
import subprocess
import sys

import pytest

from tests.support.debuggee import Debuggee, scriptdbg, write_script
from tests.support.wire import HANG_SECONDS, until

GAME = """
    extends Node
    var frames := 0
    var gold := 0

    func _ready():
        Live.set_command("give [amount=1]", give)
        Live.set_command("fail", func(): return {}.key)  #@fail
        Live.set_command("spin", spin)
        Live.set_taker("purse", func(): Live.write("gold", gold))
        Live.set_listener("tick", hear)
        Live.tie("tick", "tick {value}")

    func give(amount):
        gold += amount  #@give
        return gold

    func spin():
        while true:
            pass

    func hear(_name, value):
        Live.run_command("give %d" % value)  #@hear

    func _process(_delta):
        frames += 1
        for index in WORK:
            pass
        if frames % 10 == 0 and frames <= 30:
            Live.emit("tick", frames)
            Live.say("frame %d" % frames)
        if frames == 25:
            Live.set_command("spin", null)
            Live.set_command("late", give.bind(0))
        if frames == LAST:
            print(gold)
            get_tree().quit()
"""


def game(work=0, last=-1):
    return f"{GAME}\n    const WORK := {work}\n    const LAST := {last}\n"


def run(client, line):
    return client.ask("console:run", line=line, timeout=60).text


def said(client):
    return [(each["text"], each["count"]) for each in client.ask("get_console").messages]


def patterns(client):
    return [each["pattern"].split()[0] for each in client.ask("get_commands").commands]


def taken(client):
    return {it["path"]: it["value"] for it in client.ask("take_readings", timeout=60)["values"]}


def test_listeners_are_the_programs_code_and_a_clients_commands_are_not(debug):
    client = debug(game())
    client.run_to("give")
    assert client.functions() == ["give", "hear"]
    assert run(client, "give 5") == "5"
    assert taken(client) == {"purse/gold": 5}
    client.evaluate("Live.say(Live.run_command('give'))")
    assert said(client) == [("tick 10", 1), ("frame 10", 1), ("6", 1)]

    failure = client.refusal("console:run", line="fail", timeout=60)
    assert failure.code == "script_error"
    assert failure.message.endswith(f"main.gd:{client.debuggee.lines['fail']})")
    assert client.do("continue").reason == "breakpoint"
    assert client.evaluate("gold") == "16"


def test_going_back_repeats_nothing_and_restores_registrations(debug):
    client = debug(game(work=1500), "--seed=1")
    client.do("seek", frame=35)
    whole = [(f"{word} {number}", 1) for number in (10, 20, 30) for word in ("tick", "frame")]
    assert (said(client), patterns(client)) == (whole, ["fail", "give", "late"])
    assert client.ask("get_tape").state["indexed"] > 10

    client.do("seek", frame=22)
    assert patterns(client) == ["fail", "give", "spin"]
    assert taken(client) == {"purse/gold": 30}
    assert client.ask("get_tape").state["inexact"] == []
    assert run(client, "give") == "31"
    assert "command changed the program" in client.ask("get_tape").state["inexact"][0]

    client.do("seek", frame=5)
    client.do("seek", frame=22)
    assert (said(client), client.evaluate("gold")) == (whole, "30")


@pytest.mark.slow
def test_a_command_that_never_ends_is_abandoned(debug):
    client = debug(game())
    client.run_to("hear")
    assert "did not finish" in client.refusal("console:run", line="spin", timeout=60).message
    assert run(client, "give") == "1"


@pytest.mark.slow
def test_every_way_to_replay_runs_the_scripts_own_commands(tmp_path):
    script, tape = write_script(tmp_path / "main.gd", game(last=700)), tmp_path / "run.tape"
    assert scriptdbg("run", "--seed=1", f"--record={tape}", script).stdout == "60\n"
    replayed = scriptdbg("run", "--no-listen", tape)
    assert (replayed.stdout, replayed.stderr) == ("60\n", "")
    assert re.search(r'"gold": "?60', scriptdbg("tape", "tree", tape, "--at=40").stdout)

    replay = Debuggee(script, program=tape)
    try:
        client = replay.attach()
        until(lambda: client.ask("get_tape").state["indexed"] == 700)  # By another process.
        client.do("seek", frame=690)
        assert (client.evaluate("gold"), run(client, "late")) == ("60", "60")
        assert said(client) == []
    finally:
        replay.close()


@pytest.mark.slow
def test_a_search_runs_them_too_and_is_quiet(tmp_path):
    source = """
        extends Node
        func _ready():
            assert(Live.complete("") == [])
            Live.set_command("add [a=0] [b=0]", func(a, b): return a + b)
            Live.emit("bad", NAN)
            var thread := Thread.new()
            thread.start(func(): Live.say("hello"))
            assert(Live.run_command("add 1 2") == "3")
            thread.wait_to_finish()
    """
    done = scriptdbg("explore", "--runs=20", write_script(tmp_path / "main.gd", source))
    assert done.returncode == 0, done.stdout
    assert "NaN" not in done.stdout + done.stderr


@pytest.mark.slow
def test_a_callback_comes_after_its_registration_and_its_event(tmp_path):
    source = """
        extends Node
        var thread := Thread.new()
        var before := 0
        var between := 0
        func work():
            before = 1
            Live.set_listener("done", hear)
            between = 2
            Live.emit("done")
        func hear(_name, _value):
            print(before + between)
            thread.wait_to_finish()
        func _ready():
            thread.start(work)
    """
    done = scriptdbg("run", "--races", "--no-listen", write_script(tmp_path / "main.gd", source))
    assert (done.returncode, done.stdout, done.stderr) == (0, "3\n", "")


@pytest.mark.slow
def test_a_program_that_waits_for_a_command_is_not_deadlocked(debug):
    client = debug("""
        extends Node
        var go := Semaphore.new()
        var thread := Thread.new()
        func _ready():
            Live.set_command("go", func(): go.post())
            thread.start(go.wait)
        func _exit_tree():
            thread.wait_to_finish()
    """)
    client.ask("start")
    frames = "Engine.get_process_frames()"
    until(lambda: int(client.ask("scene:evaluate", expression=frames).value) > 120)
    client.send("console:run", line="go", timeout=60)
    assert client.exit_code() == 0
    assert not client.heard("debug_enter_thread")


@pytest.mark.slow
def test_a_mod_answers_its_hosts_clients(launch_python):
    host = """
        import os, time
        from scriptdbg_vm import Mods
        mods = Mods(budget=2000)
        mods.load(os.path.join(os.path.dirname(__file__), "mod"))
        while True:
            mods.frame()
            time.sleep(0.001)
    """
    mod = game().replace('set_command("spin", spin)', 'set_command("whirl", spin)')
    client = launch_python(host, files={"mod/main.gd": mod}).attach()
    client.ask("start")
    until(lambda: ("frame 30", 1) in said(client))
    assert (run(client, "late"), taken(client)) == ("60", {"purse/gold": 60})
    assert "budget is spent" in client.refusal("console:run", line="whirl", timeout=60).message


@pytest.mark.slow
@pytest.mark.parametrize(("body", "loaded"), [("pass", "False"), ("Live.say('hi')", "True")])
def test_a_run_with_no_debugger_loads_instruments_only_on_first_use(tmp_path, body, loaded):
    script = write_script(tmp_path / "main.gd", f"extends Node\nfunc _ready(): {body}")
    modules = "scriptdbg.instruments", "scriptdbg.core.debugger"
    program = (
        "import atexit, sys\n"
        f"atexit.register(lambda: print(*(each in sys.modules for each in {modules})))\n"
        "from scriptdbg.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "run", "--no-listen", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert (done.stdout.split(), done.stderr) == ([loaded, "False"], "")
