"""Seeded runs and tapes under a client: stops, steps both ways, seeks and changes."""

import pytest

from tests.support.debuggee import Debuggee, scriptdbg, write_script

pytestmark = pytest.mark.slow

COUNTING = """
    extends Node
    var total := 0
    var mutex := Mutex.new()

    func _ready():
        var worker := Thread.new()  #@first
        worker.start(work)
        for i in 3:  #@loop
            add(1)  #@call
            print("main ", i)  #@print
        worker.wait_to_finish()  #@join
        print("total ", total)  #@last

    func work():
        for i in 3:
            add(10)  #@work

    func add(amount):
        mutex.lock()  #@lock
        total += amount  #@add
        mutex.unlock()  #@unlock
"""
GAME = """
    extends Node
    var frames := 0
    var sum := 0
    var worker := Thread.new()
    var mutex := Mutex.new()

    func _ready():
        worker.start(work)

    func work():
        while frames < 400:
            mutex.lock()
            OS.delay_msec(70)
            sum += randi() % 100  #@work
            mutex.unlock()

    func _process(_delta):
        frames += 1  #@frame
        for i in 40:
            sum += i
        if frames % 100 == 0:
            print(frames, " ", sum)  #@hundred
        if frames == 420:
            worker.wait_to_finish()
            get_tree().quit()
"""


@pytest.fixture
def open_tape(tmp_path):
    """Record a script, and give a client of its replay, which has yet to start."""
    opened = []

    def open_tape(source, seed=1):
        script, tape = write_script(tmp_path / "main.gd", source), tmp_path / "run.tape"
        recorded = scriptdbg("run", f"--seed={seed}", f"--record={tape}", script)
        opened.append(replay := Debuggee(script, program=tape))
        replay.recorded = recorded
        return replay.attach()

    yield open_tape
    for each in opened:
        each.close()


def test_steps_back_retrace_the_steps_forward(debug):
    client = debug(COUNTING, "--seed=3")
    client.run_to("call", temporary=True)
    forward = ["call", *client.trail("step", "step", "step", "step", "step", "step")]
    assert forward == ["call", "lock", "add", "unlock", "print", "loop", "call"]
    back = [client.do("step_back", kind="into") and client.label() for _ in range(6)]
    assert back == forward[-2::-1]
    assert client.trail("next", "next") == ["print", "loop"]


def test_a_step_back_goes_over_calls_or_out_of_one(debug):
    client = debug(COUNTING, "--seed=3")
    client.run_to("print", temporary=True)
    assert client.trail("step_back", "step", "step") == ["call", "lock", "add"]
    assert client.do("step_back", kind="out").reason == "step"
    assert client.label() == "call"


def test_a_worker_keeps_its_number_and_its_lock_on_the_way_back(open_tape):
    client = open_tape(GAME)
    client.do("seek", frame=300)
    client.set_breakpoints("work")
    tid = client.do("continue").tid
    assert client.do("step_back").tid == tid == client.tid(2)
    assert client.stack()[0]["line"] == client.debuggee.lines["work"] - 1
    assert "mutex" in str(client.ask("get_locks"))


def test_reverse_continue_visits_the_stops_in_reverse_and_then_the_start(debug):
    client = debug(COUNTING, "--seed=5")

    def state(stop):
        return stop.tid, client.label(), client.evaluate("total"), client.locals()

    forward = [state(client.run_to("add", "last"))]
    while forward[-1][1] != "last":
        forward.append(state(client.do("continue")))
    assert len(forward) == 7
    assert [state(client.do("reverse_continue")) for _ in range(6)] == forward[-2::-1]
    assert client.do("reverse_continue").reason == "start"
    assert [state(client.do("continue")) for _ in range(7)] == forward
    assert client.finish() == 0
    assert client.debuggee.stdout == "main 0\nmain 1\nmain 2\ntotal 33\n"
    assert client.printed() == ["main 0", "main 1", "main 2", "total 33"]


def test_reverse_continue_heeds_conditions_across_checkpoints(open_tape):
    client = open_tape(GAME)
    client.do("seek", frame=410)
    assert client.ask("get_tape").state["indexed"] > 100
    client.set_breakpoints("frame", condition="frames == 7")
    client.ask("reverse_continue")
    client.stop(reason="breakpoint")
    assert client.evaluate("frames") == "7"


def test_a_seek_gives_the_same_state_from_either_side(open_tape):
    client = open_tape(GAME)

    def at(frame):
        assert client.do("seek", frame=frame).reason == "seek"
        return client.evaluate("[frames, sum, Time.get_ticks_msec()]")

    frames = [0, 100, 250, 251, 419]
    forward = [at(frame) for frame in frames]
    assert [at(frame) for frame in reversed(frames)] == forward[::-1]
    assert f"100 {forward[1].split(', ')[1]}" in client.debuggee.recorded.stdout
    assert "ends at frame 420" in client.refusal("seek", frame=421).message


def test_a_tape_stops_at_its_end_and_can_go_back_from_there(open_tape):
    client = open_tape(COUNTING)
    assert client.do("start").reason == "end"
    assert client.trail("step_back", "step_back") == ["last", "join"]
    assert client.do("continue").reason == "end"
    assert client.finish() == 0
    assert client.debuggee.stdout == client.debuggee.recorded.stdout
    assert client.debuggee.stderr == ""


def test_one_can_go_back_from_a_deadlock(debug):
    client = debug(
        """
        extends Node
        var gate := Semaphore.new()
        func _ready():
            print("before")  #@print
            gate.wait()  #@wait
        """,
        "--seed=1",
    )
    assert client.do("start").reason == "deadlock"
    assert client.trail("step_back", "step_back") == ["wait", "print"]
    assert client.do("continue").reason == "deadlock"
    assert client.printed() == ["before"]


def test_an_error_is_told_once_and_stops_each_time(debug):
    client = debug("extends Node\nfunc _ready():\n\tpass\n\tassert(false)  #@bad\n", "--seed=1")
    assert client.do("start").reason == "error"
    assert client.trail("step_back") == ["bad"]
    assert client.do("continue").reason == "error"
    assert client.finish() == 1
    assert client.debuggee.stderr.count("Assertion failed") == len(client.printed()) == 1


def test_going_back_reads_no_input_again(debug):
    client = debug(
        """
        extends Node
        func _ready():
            var line := OS.read_string_from_stdin()  #@read
            print(line)  #@print
        """,
        "--seed=1",
    )
    client.debuggee.type("first\nsecond")
    client.run_to("print")
    assert client.trail("step_back", "next") == ["read", "print"]
    assert client.evaluate("line") == '"first"'


def test_looking_uses_up_no_luck_and_no_id(debug):
    source = """
        extends Node
        var dice := RandomNumberGenerator.new()
        func _ready():
            print(randi(), " ", dice.randi(), " ", RefCounted.new().get_instance_id())  #@print
    """
    client = debug(source, "--seed=9")
    client.run_to("print")
    for expression in "randi()", "dice.randf()", "RandomNumberGenerator.new().randi()", "str(dice)":
        client.evaluate(expression, context="repl")
    assert client.ask("get_tape").state.get("inexact", []) == []
    assert client.finish() == 0
    assert client.debuggee.stdout == scriptdbg("run", "--seed=9", client.path).stdout


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "set_variable", "frame": 0, "name": "total", "value": "500"},
        {"kind": "evaluate", "frame": 0, "expression": "add(500)", "context": "repl"},
    ],
    ids=lambda change: change["kind"],
)
def test_a_change_ends_exact_replay_and_going_back_undoes_it(open_tape, change):
    client = open_tape(COUNTING)
    client.run_to("last")
    client.ask(change["kind"], **{k: v for k, v in change.items() if k != "kind"})
    assert "exact replay ends" in client.expect("notice").text
    assert client.ask("get_tape").state["inexact"]
    assert client.trail("step_back", "next") == ["join", "last"]
    assert client.evaluate("total") == "33"
    assert client.ask("get_tape").state.get("inexact", []) == []


def test_nothing_may_bend_the_schedule(debug):
    client = debug(COUNTING, "--seed=1")
    client.run_to("call")
    for kind, fields in [
        ("freeze", {}),
        ("release", {}),
        ("set_mode", {"mode": "run"}),
        ("next", {"alone": True}),
    ]:
        assert "seeded run" in client.refusal(kind, **fields).message
    assert client.finish() == 0


def test_other_runs_say_why_they_cannot_go_back(debug, debug_python):
    free, python = debug(COUNTING), debug_python("x = 1  #@x\n")
    for client, label, why in (free, "last", "--seed"), (python, "x", "Python's own threads"):
        client.run_to(label)
        for kind, fields in ("step_back", {}), ("reverse_continue", {}), ("seek", {"frame": 0}):
            assert why in client.refusal(kind, **fields).message
    assert "Python's own threads" in python.refusal("dump_tape").message
    assert free.ask("dump_tape").inexact == ["its threads ran freely"]


def test_a_pause_ends_a_long_journey(debug):
    client = debug("extends Node\nfunc _process(_delta):\n\tpass\n", "--seed=1")
    client.ask("seek", frame=1 << 40)
    assert client.do("break").reason == "pause"
    assert not client.ask("get_tape").state.get("travelling")
