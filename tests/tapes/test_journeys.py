"""What the debugger knows must stay right, however the run goes back and forth."""

import json

import pytest

from tests.support.tracing import told
from tests.support.wire import until

slow = pytest.mark.slow

# Each frame does enough work for checkpoints to fall between the events below.
WORLD = """
    extends Node2D
    class Pet:
        var hp := 5
        var toys := [0]

    var frames := 0
    var pet: Pet
    var grid := [[0, 0], [0, 0]]
    var keys := 0

    func _ready():
        EngineDebugger.register_message_capture("game", answer)

    func answer(_message, _data):
        EngineDebugger.send_message("game:frames", [frames])
        return true

    func _process(_delta):
        frames += 1  #@frame
        for i in 1500:
            pass
        keys += int(Input.is_action_pressed("ui_right"))
        position.x = frames
        queue_redraw()
        if frames == 5:
            pet = Pet.new()
            var child := Node.new()
            child.name = "Late"
            add_child(child)
        if frames in [10, 30, 50]:
            var row = grid[1]
            pet.hp -= 1  #@hp
            pet.toys.append(frames)  #@toys
            row[0] = frames  #@row
            EngineDebugger.send_message("game:tick", [frames])  #@tick
        if frames == 55:
            pet = null
        if frames == 60:
            get_tree().quit()  #@quit

    func _draw():
        draw_circle(Vector2.ZERO, 3, Color.RED)

    func _exit_tree():
        var last := frames  #@leaving
        print(last)  #@left
"""


def seek(client, frame):
    assert client.do("seek", frame=frame).reason == "seek"


def place(client, command, **fields):
    stop = client.do(command, **fields)
    return (
        stop.reason if stop.reason == "start" else (client.label(), int(client.evaluate("frames")))
    )


def test_watchpoints_follow_their_objects_and_count_each_hit_once(debug, tmp_path):
    log = tmp_path / "log.jsonl"
    client = debug(WORLD, "--seed=1", "--watch=Pet.hp", f"--watch-log={log}")
    seek(client, 45)
    client.set_breakpoints("hp", temporary=True)
    client.do("continue")
    for target in "pet.hp", "pet.toys", "row[0]":
        client.ask("add_watchpoint", target=target, frame=0)

    def watchpoints(field):
        return [each.get(field, 0) for each in client.ask("get_watchpoints").watchpoints]

    hits = [(label, frame) for frame in (10, 30, 50) for label in ("hp", "toys", "row")]
    assert [place(client, "continue") for _ in range(3)] == hits[6:]
    seek(client, 58)
    assert watchpoints("state") == ["enabled", "pending", "pending", "enabled"]
    assert [place(client, "reverse_continue") for _ in hits] == hits[::-1]
    assert client.do("go_to_write", expression="pet.hp").reason == "write"
    assert (client.label(), client.evaluate("pet.hp")) == ("hp", "5")
    seek(client, 7)
    assert watchpoints("hits") == [1, 0, 0, 0]
    assert [place(client, "continue") for _ in hits] == hits
    assert watchpoints("hits") == [4, 3, 3, 3]
    assert len(client.ask("get_watch_log").entries) == 13
    assert [json.loads(row)["new"] for row in log.read_text().splitlines()] == ["5", "4", "3", "2"]

    client.do("go_to_write", expression="row[0]")  # The write that has just stopped it.
    assert (client.label(), client.evaluate("row[0]")) == ("row", "30")
    assert place(client, "continue") == ("row", 50)
    assert "nothing has written" in client.do("go_to_write", expression="rotation").text
    assert (client.label(), client.evaluate("row[0]")) == ("row", "50")


@slow
def test_hits_messages_the_trace_and_the_scene_follow_the_run(debug):
    client = debug(WORLD, "--seed=1")
    lines = client.debuggee.lines
    wanted = [
        {"line": lines["hp"], "hit_condition": "2"},
        {"line": lines["toys"], "log": "at {frames}"},
        {"line": lines["quit"]},
    ]
    client.ask("set_breakpoints", path=client.path, breakpoints=wanted)
    client.ask("viewport:watch", enabled=True)

    def looks():
        outline = client.ask("scene:poll_tree")
        return outline.version, outline.names, client.ask("viewport:request_draw_list").commands

    assert place(client, "start") == ("hp", 30)
    at_30 = looks()
    assert place(client, "continue") == ("quit", 60)
    assert place(client, "reverse_continue") == ("hp", 30)
    assert looks() == at_30
    assert client.ask("get_breakpoints").breakpoints[0]["hits"] == 2
    client.send("game:ask", data=[])
    assert client.expect("game:frames").data == [30]
    node = client.ask("scene:poll_tree").node_ids[1]
    client.ask("set_trace", node_ids=[node])
    seek(client, 2)
    assert "Late" not in client.ask("scene:poll_tree", version=at_30[0]).names
    assert told(client) == []
    client.ask(
        "add_breakpoint", path=client.path, line=lines["frame"], node_id=node, temporary=True
    )
    assert place(client, "continue") == ("frame", 2)
    client.do("next")
    assert any("frames = 3" in each for each in told(client))
    client.ask("set_trace")
    assert [place(client, "continue") for _ in range(2)] == [("hp", 30), ("quit", 60)]
    assert client.printed() == ["at 10", "at 30", "at 50"]
    assert [each.data for each in client.heard("game:tick")] == [[10], [30], [50]]

    client.set_breakpoints("left")
    client.do("continue")
    assert client.trail("step_back", "next") == ["leaving", "left"]
    client.do("go_to_write", expression="last")
    assert client.label() == "leaving"
    assert client.finish() == 0
    assert client.debuggee.stdout == "60\n"


@slow
def test_a_frozen_world_stays_frozen_and_recorded_keys_come_before_live_ones(debug):
    client = debug(WORLD, "--seed=1")
    client.ask("viewport:watch", enabled=True)
    seek(client, 0)
    names = [each["name"] for each in client.expect("viewport:state").actions]
    right = 1 << names.index("ui_right")

    def play(frames, mask, to):
        client.ask("viewport:input", mask=mask)
        client.forget("viewport:state")
        client.ask("viewport:advance", frames=frames)
        client.reply("continue")
        client.expect("viewport:state", frozen=True, frame=to)
        return int(client.ask("scene:evaluate", expression="keys").value)

    client.ask("viewport:freeze", frozen=True)
    assert [play(4, right, to=4), play(4, 0, to=8)] == [4, 4]
    seek(client, 2)
    client.expect("viewport:state", frozen=True, frame=2)
    assert [play(3, 0, to=5), play(3, right, to=8), play(3, right, to=11)] == [4, 4, 7]
    assert client.ask("get_tape").runs == [4, right, 4, 0, 3, right]


LOCKS = """
    extends Node
    var a := Mutex.new()
    var b := Mutex.new()
    var threads := [Thread.new(), Thread.new()]
    var frames := 0

    func _ready():
        threads[0].start(take.bind(a, b))
        threads[1].start(take.bind(b, a))

    func take(first, second):
        first.lock()
        OS.delay_msec(500)
        second.lock()  #@second

    func _process(_delta):
        frames += 1  #@frame
        for i in 2000:
            pass
"""


def findings(client):
    return [each.finding["kind"] for each in client.heard("found")]


@slow
def test_a_cycle_beside_a_running_main_stops_each_time_and_is_found_once(debug):
    client = debug(LOCKS, "--seed=1")
    seek(client, 25)
    first = client.do("continue")
    assert first.reason == "deadlock"
    client.do("step_back")
    assert client.label() == "second"
    assert client.do("continue").finding_id == first.finding_id
    seek(client, 100)
    client.set_breakpoints("frame")
    assert client.do("continue").reason == "breakpoint"
    assert client.do("step_back").reason == "step"
    client.set_breakpoints()
    seek(client, 24)
    assert client.do("continue").finding_id == first.finding_id
    assert findings(client) == ["deadlock"]


@slow
def test_a_lock_that_was_abandoned_before_a_checkpoint_is_still_so(debug):
    source = LOCKS.replace("threads[1].start(take.bind(b, a))", "pass")
    client = debug(source + "        if frames == 90:\n            a.lock()  #@want\n", "--seed=1")
    seek(client, 85)
    assert client.do("continue").reason == "deadlock"
    for _ in range(2):
        client.do("step_back")
        stop = client.do("continue")
        assert "thread 2 (take) ended without releasing mutex a" in stop.text
    assert (
        len({each.finding_id for each in client.heard("debug_enter_thread", reason="deadlock")})
        == 1
    )


RACE = """
    extends Node
    static var count := 0

    func _ready():
        count = 1
        var worker := Thread.new()
        worker.start(work)
        OS.delay_msec(50)
        EngineDebugger.claim_write("file")  #@clash
        count = 2  #@race
        worker.wait_to_finish()
        EngineDebugger.release_claim("file")  #@last

    func work():
        count = 3  #@first
        EngineDebugger.claim_write("file")
        OS.delay_msec(100)
        EngineDebugger.release_claim("file")
"""


def test_races_and_clashes_stop_in_both_directions_and_are_found_once(debug):
    client = debug(RACE, "--seed=1", "--races")
    client.set_breakpoints("last")
    assert client.trail("start", "continue", "continue") == ["clash", "race", "last"]
    assert client.trail("reverse_continue", "reverse_continue") == ["race", "clash"]
    assert client.do("reverse_continue").reason == "start"
    assert client.trail("continue", "continue") == ["clash", "race"]
    assert client.do("go_to_write", expression="count").tid == client.tid(2)
    assert client.label() == "first"
    assert client.trail("continue", "continue", "continue") == ["clash", "race", "last"]
    assert findings(client) == ["clash", "race"]
    assert client.finish() == 3


ENDLESS = "extends Node\nvar n := 0\nfunc _process(_delta):\n\tn += 1\n"


@slow
def test_clients_may_come_ask_and_go_in_the_middle_of_a_journey(debug):
    client = debug(ENDLESS, "--seed=1")
    client.ask("seek", frame=1 << 40)
    other = client.debuggee.attach()
    assert other.expect("tape_changed").state["travelling"]
    for kind, fields in ("evaluate", {"expression": "n", "frame": 0}), ("continue", {}):
        assert other.refusal(kind, **fields).code == "not_stopped"
    assert other.refusal("thread", tid=other.main).code == "busy"
    other.ask("seek", frame=1 << 41)
    other.ask("seek", frame=3)
    for each in client, other:
        assert each.stop().text == "frame 3"
        state = each.heard("tape_changed")[-1].state
        assert (state["frame"], state.get("travelling", False)) == (3, False)
    client.ask("seek", frame=1 << 40)
    client.close()
    other.close()

    def is_running():
        late = client.debuggee.attach()
        state = late.expect("tape_changed").state
        return late.close() if state["travelling"] else late

    assert until(is_running).do("break").reason == "pause"


@slow
def test_only_an_attended_run_keeps_pace_with_the_clock(debug):
    client = debug(
        'extends Node\nfunc _ready():\n\tOS.delay_msec(9_000_000)\n\tprint("up")\n', "--seed=1"
    )
    client.ask("start")
    client.wait_for_waits({1: "delay"})
    assert client.do("break").reason == "pause"
    assert client.debuggee.stdout == ""
    client.close()
    assert (client.debuggee.wait(), client.debuggee.stdout) == (0, "up\n")


@slow
def test_going_back_without_threads_and_from_its_deadlock(debug):
    client = debug(
        """
        extends Node
        var gate := Semaphore.new()
        func _ready():
            Thread.new().start(work)  #@start
        func work():
            print("in")  #@print
            gate.wait()  #@wait
        """,
        "--seed=1",
        "--no-threads",
    )
    assert client.do("seek", frame=5).reason == "deadlock"
    assert client.trail("step_back", "step_back", "step_back") == ["wait", "print", "start"]
    assert client.do("continue").reason == "deadlock"
    assert "nothing has written" in client.do("go_to_write", expression="name").text
    assert client.label() == "wait"
    assert (len(findings(client)), client.debuggee.stderr) == (1, "")
    assert client.finish() == 3


@slow
def test_going_back_over_an_await_and_on_a_thread_that_was_given_the_focus(debug):
    client = debug(
        """
        extends Node
        var worker := Thread.new()
        var n := 0
        func _ready():
            worker.start(work)
            var got := 1  #@got
            await get_tree().create_timer(0.1).timeout  #@await
            print(got)  #@after
        func work():
            n = 1  #@one
            OS.delay_msec(5000)  #@sleep
        func _process(_delta):
            pass  #@process
        """,
        "--seed=1",
    )
    client.run_to("after")
    assert client.trail("step_back", "next") == ["await", "after"]
    client.do("step_back", kind="into")
    assert client.label() == "process"
    assert client.trail("continue") == ["after"]
    client.do("thread", tid=client.tid(2))
    stop = client.do("go_to_write", expression="name")
    assert (stop.tid, client.label(), client.label(client.main)) == (
        client.tid(2),
        "sleep",
        "after",
    )
    assert client.trail("step_back", "step_back") == ["sleep", "one"]
    assert client.trail("continue") == ["after"]
    client.do("go_to_write", expression="got")
    assert client.label() == "got"


def test_only_an_evaluation_with_an_effect_counts_as_a_change(debug):
    client = debug(
        """
        extends Node2D
        signal hit
        var mutex := Mutex.new()
        var items := [3, 1, {"a": [2]}]
        var gate := Semaphore.new()
        var worker := Thread.new()
        func _ready():
            add_child(Timer.new())
            add_to_group("all")
            worker.start(gate.wait)
            var local := RefCounted.new()
            gate.post()  #@here
        func guarded():
            mutex.lock()
            var size := items.size()
            mutex.unlock()
            return size
        """,
        "--seed=1",
    )
    client.run_to("here")
    for expression in [
        *("guarded()", "items.duplicate(true)", "items.map(func(x): return str(x))", "str(self)"),
        *("get_children()", "get_path()", 'get_tree().get_nodes_in_group("all")', "get_child(0)"),
        *("local.get_instance_id()", "worker.is_alive()", "worker.get_id()", "global_position"),
        *("Time.get_ticks_msec()", "OS.get_thread_caller_id()", "Engine.get_process_frames()"),
        *('Input.is_action_pressed("ui_up")', "hit.get_connections()", "items.pick_random()"),
        *("WorkerThreadPool", "get_viewport_rect()", "get_script()", 'print("x")', "hit.emit()"),
        *("Vector2(1, 2).length()", "items[0] = 3", "RefCounted.new()", "nonsense", "items[7]"),
    ]:
        client.reply("evaluate", expression=expression, frame=0, context="repl")
        assert not client.heard("notice"), expression
    client.evaluate("items.pop_back()", context="watch")
    assert "exact replay ends" in client.expect("notice").text


def test_no_request_puts_off_the_death_of_an_object(debug):
    """Python's collector is off in a seeded run, so one cycle of ours would change the replay."""
    client = debug(
        """
        extends Node
        class Note:
            static var alive := 0
            var items := [1]
            func _init():
                alive += 1
            func use():
                return items  #@use
            func spin():
                while true:
                    pass
            func _notification(what):
                if what == NOTIFICATION_PREDELETE:
                    alive -= 1
        func _ready():
            while true:
                Note.new().use()
        """,
        "--seed=1",
    )
    here, line = {"frame": 0}, {"path": client.path, "line": client.debuggee.lines["use"]}
    client.run_to("use")
    for kind, fields in [
        *(("evaluate", here | {"expression": it}) for it in ("str(self)", "(", "no", "items[5]")),
        ("evaluate", here | {"expression": "spin()", "timeout": 0.01, "context": "repl"}),
        ("evaluate", {"expression": "1", "frame": 9}),
        ("set_variable", here | {"name": "items", "value": "3"}),
        *(("go_to_write", {"expression": it}) for it in ("no", "(", "items[5]", "[1][0]")),
        *(("add_watchpoint", here | {"target": it}) for it in ("no", "items[5]", "items[0]")),
        ("add_watchpoint", here | {"target": "use"}),
        ("get_stack_frame_vars", {"frame": 9}),
        ("get_stack_frame_vars", here),
        ("scene:evaluate", {"expression": "[][1]"}),
        ("add_breakpoint", line | {"log": "{items[5]}"}),
        ("add_breakpoint", line | {"condition": "items[5]"}),
        ("get_threads", {}),
        ("go_to_write", {"expression": "items"}),
    ]:
        if client.reply(kind, **fields).kind == "ok":
            client.stop()
            client.do("continue")
        client.do("continue")
        assert client.evaluate("alive") == "1", (kind, fields)
