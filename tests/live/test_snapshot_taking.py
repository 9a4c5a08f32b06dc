"""Snapshots of real processes, in every state.

Where main will come, it has as long as it needs. Only where it never can is the deadline short.
"""

import json
import re

import pytest
import trio

from scriptdbg_editor import attach, snapshots
from scriptdbg_editor.snapshots import taking
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import replies, requests, structs
from scriptdbg_protocol.findings import Locks
from scriptdbg_protocol.snapshots import MAX_FRAMES, Readings
from tests.support import fake_target
from tests.support.debuggee import scriptdbg
from tests.support.wire import until

slow = pytest.mark.slow
PATIENT = 600
BRIEF = 0.1

PYTHON_GAME = """
    import math, os, sys, threading, time
    from scriptdbg import game, live
    from scriptdbg.instruments.shared import instruments

    class Node:
        def __init__(self, name, *children):
            self.name, self.children, self.hp = name, children, 10

    def take():
        live.write("frames", frame, "list")
        live.write("thread", threading.current_thread().name)

    def clumsy():
        live.write("speed", math.nan)  #@nan
        game.poll()
        live.write("rest", 1, "count")
        {}["key"]  #@fail

    def spin():  #@spin
        while True:
            pass

    def stuck():
        print("stuck", flush=True)
        with held:
            pass

    def heard():
        return len(instruments.on_frame_end), len(instruments.events.listeners_of("hits"))

    def fork():
        if (child := os.fork()) == 0:
            game.poll()
            os._exit(heard()[1])
        print("child", os.waitpid(child, 0)[1], flush=True)

    frame, later, held = 0, [], threading.Lock()
    game.set_scene(Node("world", Node("orc")))
    live.set_taker("world", take)
    live.set_command("heard", lambda: str(heard()))
    live.set_command("add [taker]", lambda name: live.set_taker(name, globals()[name]))
    live.set_command("later [code]", later.append)
    print("ready", flush=True)
    while True:
        frame += 1
        live.emit("hits", frame)
        game.poll()
        while later:
            eval(later.pop())  #@later
        time.sleep(0.001)  #@frame
"""

SCRIPT_GAME = """
    extends Node

    var frame = 0

    func _ready():
        Live.set_taker("world", take)
        Live.set_command("cheat", func(): Live.set_taker("cheat", func(): frame = 0))
        print("ready")

    func _process(_delta):
        frame += 1  #@frame
        Live.emit("hits", frame)

    func take():
        Live.write("frames", frame, "list")
"""


def started(client):
    client.ask("start")
    client.debuggee.wait_for_stdout("ready")
    return client


@pytest.fixture
def python_game(debug_python):
    return started(debug_python(PYTHON_GAME))


def run(client, line):
    return client.ask("console:run", line=line, timeout=PATIENT).text


def readings(client, frames=1, timeout=PATIENT):
    return client.ask("take_readings", frames=frames, timeout=timeout)


def values(taken):
    return {each["path"]: each["value"] for each in taken["values"]}


def take(debuggee, *options, timeout=BRIEF):
    pid = debuggee.process.pid
    result = scriptdbg("snapshot", "take", pid, "--json", "--timeout", timeout, *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def calls(thread):
    return [each["function"] for each in thread["stack"] if not each["library"]]


def assert_whole_frames(taken, count):
    frames = values(taken)["world/frames"]
    assert frames == [frames[0] + each for each in range(count)]
    assert (taken["frames"], taken["frame"]) == (count, frames[-1])
    (hits,) = (each for each in taken["events"] if each["name"] == "hits")
    assert (hits["count"], hits["min"], hits["max"]) == (count, frames[0], frames[-1])


def test_takers_run_once_for_each_frame_and_hold_up_nothing(python_game):
    client = python_game
    before = run(client, "heard")
    endless = client.send("take_readings", frames=MAX_FRAMES, timeout=PATIENT)
    both = [client.send("take_readings", frames=count, timeout=PATIENT) for count in (1, 5)]
    for count, request in zip((1, 5), both, strict=True):
        taken = client.expect("readings", re=request)
        assert_whole_frames(taken, count)
        assert (values(taken)["world/thread"], taken.notes) == ("MainThread", [])
    assert client.expect("readings_progress").frames > 0

    client.do("break")
    client.ask("continue")
    for _ in range(2):
        client.send("take_readings", frames=MAX_FRAMES, timeout=PATIENT)
    assert client.refusal("take_readings").code == "busy"
    client.ask("get_sources", own=True)
    client.ask("cancel")
    assert endless in [client.expect("error", code="cancelled").re for _ in range(3)]
    assert run(client, "heard") == before
    for bad in {"frames": 0}, {"frames": MAX_FRAMES + 1}, {"timeout": float("nan")}:
        assert client.refusal("take_readings", **bad).code == "bad_request"

    run(client, "add clumsy")
    taken, lines = readings(client, 3), client.debuggee.lines
    assert (values(taken)["clumsy/rest"], len(values(taken)["world/frames"])) == (3, 3)
    assert "'clumsy/speed' must be finite, not NaN" in taken.notes[0]
    assert taken.notes[1].endswith(f"KeyError: 'key' (at {client.path}:{lines['fail']}).")
    readings(client)
    told = client.debuggee.stderr + "".join(client.printed())
    assert [told.count(f"main.py:{lines[each]})") for each in ("nan", "fail")] == [1, 1]


def test_a_script_before_its_start_running_frozen_and_stopped(debug):
    client = debug(SCRIPT_GAME, "--frames", "1000000")
    assert readings(client).notes == ["No frame was seen: the program has not started."]
    assert_whole_frames(readings(started(client), 2), 2)

    client.ask("viewport:freeze", frozen=True)
    frozen = values(readings(client))
    assert values(readings(client)) == frozen
    client.ask("viewport:freeze", frozen=False)

    client.set_breakpoints("frame")
    stop = client.stop()

    async def take_as_another_client():
        async with attach(client.debuggee.process.pid) as other:
            return await snapshots.visit(other, timeout=PATIENT)

    taken = trio.run(take_as_another_client)
    (main,) = taken.threads
    assert (main.state, main.reason, main.stack[0].function) == (
        "focused",
        "breakpoint",
        "_process",
    )
    frame = client.evaluate("frame")
    assert (taken.values[0].value, taken.notes) == ([int(frame)], ())
    assert ("frame", frame) in [(each.name, each.value) for each in taken.scene[1].properties]
    assert client.do("continue").stop == stop.stop + 1


async def test_a_part_that_cannot_be_had_costs_only_itself(monkeypatch):
    monkeypatch.setattr(taking, "MAX_CALLS", 5)
    frame = structs.StackFrame(function="f", path="m.gd", line=1, language="gdscript")
    rows = [
        structs.ThreadRow(tid=bytes([each]), number=each, name="", is_main=False, state="running")
        for each in (1, 2, 3)
    ]

    def stacks(*groups):
        made = (
            structs.StackGroup(tids=(bytes([number]),), frames=(frame,) * size, omitted=omitted)
            for number, size, omitted in groups
        )
        return replies.Stacks(groups=tuple(made))

    async def behave(peer):
        await peer.expect("get_threads", replies.Threads(threads=tuple(rows)))
        await peer.expect("get_stacks", stacks((1, 1, 0), (2, 2, 4)))  # The third has ended.
        await peer.expect("get_locks", Locks(threads=()))
        await peer.expect("get_stacks", stacks((2, 4, 2)))
        await peer.expect("scene:poll_tree")
        await peer.expect("take_readings")

    async with fake_target.connected(behave) as client:
        taken = await snapshots.take(client, timeout=0.01)
    assert [(len(each.stack), each.omitted) for each in taken.threads] == [(1, 0), (4, 2)]
    assert (taken.scene, taken.values) == (None, None)
    assert taken.notes == (
        "The scene could not be read: main did not answer within 0.01 s.",
        "The takers' values could not be read: the target closed the connection.",
    )


async def test_a_program_with_no_scene_has_an_empty_one():
    async def behave(peer):
        await peer.expect("get_threads", replies.Threads(threads=()))
        await peer.expect("get_stacks", replies.Stacks(groups=()))
        await peer.expect("get_locks", Locks(threads=()))
        await peer.expect("scene:poll_tree", replies.Error(code="bad_request", message="none"))
        await peer.expect("take_readings", Readings(frame=0, frames=0))

    async with fake_target.connected(behave) as client:
        taken = await snapshots.take(client, timeout=PATIENT)
    assert (taken.scene, taken.notes) == ((), ())


@slow
def test_the_command_saves_what_it_prints_and_leaves_nothing_behind(python_game, tmp_path):
    client, path = python_game, tmp_path / "taken.json"
    before = run(client, "heard")
    taken = take(client.debuggee, "--frames", 4, "--out", path, timeout=PATIENT)
    assert taken == json.loads(path.read_text())
    assert_whole_frames(taken, 4)
    assert [(each["depth"], each["name"]) for each in taken["scene"]] == [(0, "world"), (1, "orc")]
    assert {"name": "hp", "value": "10"} in taken["scene"][1]["properties"]

    async def cancel_and_then_leave():
        async def wait_for(is_heard):
            while (run(client, "heard") != before) is not is_heard:
                await trio.sleep(0.002)

        async with attach(client.debuggee.process.pid) as other:
            async with in_background(lambda: snapshots.take(other, MAX_FRAMES, timeout=PATIENT)):
                await wait_for(True)
            await other.request(requests.GetThreads())
            await wait_for(False)

    trio.run(cancel_and_then_leave)
    leaver = client.debuggee.attach()
    leaver.send("take_readings", frames=MAX_FRAMES, timeout=PATIENT)
    leaver.expect("readings_progress")
    run(client, "later fork()")
    client.debuggee.wait_for_stdout("child 0")
    leaver.close()
    until(lambda: run(client, "heard") == before)


@slow
def test_a_program_that_ends_midway_gives_what_was_taken(python_game):
    client = python_game
    request = client.send("take_readings", frames=MAX_FRAMES, timeout=PATIENT)
    client.expect("readings_progress")
    client.send("console:run", line="later sys.exit()", timeout=PATIENT)
    taken = client.expect("readings", re=request)
    assert taken.frames > 0
    assert values(taken)["world/thread"] == "MainThread"
    ended = f"Only {taken.frames:,} of 1,000,000 frames were taken: the program has ended."
    assert taken.notes[-1] == ended


@slow
def test_a_taker_that_hangs_is_left_out_of_later_frames(python_game):
    client = python_game
    run(client, "add spin")
    taken = readings(client, 3)
    place = f"{client.path}:{client.debuggee.lines['spin']}"
    why = "it did not finish within 2 s, and was abandoned"
    assert (taken.frames, taken.notes) == (3, [f"The taker 'spin' failed: {why} (at {place})."])
    assert len(values(taken)["world/frames"]) == 3


@slow
def test_a_taker_that_cannot_be_interrupted_is_named(python_game):
    client = python_game
    run(client, "later held.acquire()")
    run(client, "add stuck")
    taken = readings(client)
    assert "'stuck'" in taken.notes[0]
    assert "did not finish within 2 s" in taken.notes[0]
    client.ask("get_threads")


@slow
def test_a_scripts_takers_that_err_or_hang_leave_the_rest(debug):
    source = (
        SCRIPT_GAME
        + """
    func _enter_tree():
        Live.set_taker("errs", errs)
        Live.set_taker("hangs", hangs)

    func errs():
        Live.write("mood", "calm", "max")  #@string
        return [][frame]  #@error

    func hangs():
        while true:
            pass
    """
    )
    client = started(debug(source, "--frames", "1000000"))
    taken, lines = readings(client, 2), client.debuggee.lines
    assert_whole_frames(taken, 2)
    lost, erred, hung = taken.notes
    assert "'errs/mood' must be a number" in lost
    assert erred.endswith(f"main.gd:{lines['error']}).")
    assert "'hangs' failed: it did not finish within 2 s" in hung
    assert not client.heard("debug_enter_thread")


@slow
def test_a_stop_counts_as_one_of_many_frames(debug):
    client = debug(SCRIPT_GAME, "--frames", "1000000")
    client.run_to("frame")
    request = client.send("take_readings", frames=5, timeout=PATIENT)
    assert client.expect("readings_progress").frames == 1
    client.set_breakpoints()
    client.ask("continue")
    assert values(client.expect("readings", re=request))["world/frames"] == [0, 2, 3, 4, 5]

    client.do("break")
    client.evaluate('Live.set_taker("world", null)')
    assert readings(client, 5, BRIEF).notes == ["No frame was seen: the program is stopped."]


@slow
def test_a_seeded_run_is_changed_only_by_a_taker_that_changes_it(debug):
    client = started(debug(SCRIPT_GAME, "--frames", "1000000", "--seed", "1"))
    assert_whole_frames(readings(client, 3), 3)
    assert client.ask("get_tape").state["inexact"] == []
    run(client, "cheat")
    readings(client)
    assert client.ask("get_tape").state["inexact"] != []


@slow
def test_a_visit_neither_starts_a_program_nor_spoils_its_flight_recorder(launch):
    debuggee = launch(SCRIPT_GAME, "--frames", "1000000")
    assert take(debuggee, timeout=PATIENT)["frames"] == 0
    client = debuggee.attach()
    assert (client.hello.started, debuggee.stdout) == (False, "")
    readings(started(client))
    assert client.ask("get_tape").state["inexact"] == []


@slow
@pytest.mark.parametrize("options", [(), ("--no-threads",)])
def test_a_visit_does_not_keep_a_program_at_a_breakpoint_statement(launch, options):
    source = SCRIPT_GAME.replace("frame += 1", "breakpoint; frame += 1")
    debuggee = launch(source, "--frames", "1000000", *options, wait=False)
    assert_whole_frames(take(debuggee, "--frames", 3, timeout=PATIENT), 3)


@slow
def test_a_script_with_a_deadlock_and_a_tight_loop(launch):
    source = """
        extends Node

        var a = Mutex.new()
        var b = Mutex.new()
        var has_b = Semaphore.new()
        var threads = [Thread.new(), Thread.new()]

        func _ready():
            Live.set_taker("world", func(): Live.write("x", 1))
            threads[0].start(spin.bind(150))
            a.lock()
            threads[1].start(save)
            has_b.wait()
            b.lock()

        func save():
            b.lock()
            has_b.post()
            a.lock()

        func spin(depth):
            if depth:
                spin(depth - 1)
            print("spinning")
            while true:
                pass
    """
    debuggee = launch(source, wait=False)
    until(lambda: "Deadlock" in debuggee.stderr and "spinning" in debuggee.stdout)
    first, second = take(debuggee), take(debuggee)
    main, spinner, saver = first["threads"]
    assert [calls(each) for each in (main, spinner, saver)] == [
        ["_ready"],
        ["spin"] * 151,
        ["save"],
    ]
    assert (main["waiting_on"], main["waiting_for"]) == ("mutex b", [3])
    assert [each["lock"] for each in saver["holds"]] == ["b"]
    assert "values" not in first
    notes = "\n".join(first["notes"])
    # A blocked main does read the scene, and on a loaded machine it may still be at that.
    assert re.search(r"The takers did not run: for 0\.1 s, main is (blocked|busy)", notes)
    assert "Deadlock: threads 1 and 3 wait for each other" in notes
    found = snapshots.diff(
        *(snapshots.decode(json.dumps(it).encode(), "") for it in (first, second))
    )
    assert [each.how for each in found.threads][::2] == ["unmoved", "unmoved"]
    assert (second["threads"][1]["state"], debuggee.process.poll()) == ("running", None)


@slow
def test_python_with_a_deadlock_a_tight_loop_and_main_in_c(launch_python):
    source = """
        import sys, threading
        from scriptdbg import live

        def cross(first, second):
            with first:
                both.wait()
                with second:
                    pass

        def spin():
            print("spinning", flush=True)
            while True:
                pass

        a, b, both = threading.Lock(), threading.Lock(), threading.Barrier(2)
        live.set_taker("world", lambda: live.write("x", 1))
        for name, work, locks in ("ab", cross, (a, b)), ("ba", cross, (b, a)), ("spin", spin, ()):
            threading.Thread(target=work, args=locks, name=name, daemon=True).start()
        print("reading", flush=True)
        print("got", sys.stdin.readline())
    """
    debuggee = launch_python(source, wait=False)
    until(lambda: "spinning" in debuggee.stdout and "reading" in debuggee.stdout)
    until(lambda: "Deadlock" in debuggee.stderr)
    taken = take(debuggee)
    threads = {each["name"]: each for each in taken["threads"]}
    assert {name: calls(each) for name, each in threads.items()} == {
        "MainThread": ["<module>"],
        "ab": ["cross"],
        "ba": ["cross"],
        "spin": ["spin"],
    }
    assert threads["ab"]["waiting_for"] == [threads["ba"]["number"]]
    assert [each["lock"] for each in threads["ab"]["holds"]] == ["a"]
    # Even the answer that there is no scene may come too late.
    assert (taken.get("scene", []), "values" in taken) == ([], False)
    assert any("has never called game.poll()" in each for each in taken["notes"])
    debuggee.type("this")
    assert (debuggee.wait(), "got this" in debuggee.stdout) == (0, True)
