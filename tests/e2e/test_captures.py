"""The scene, and the captures and profilers that scripts register. Only main runs them."""

import pytest

from tests.support import samples
from tests.support.wire import DISCARDABLE, MAIN, until

GAME = """
    extends Node2D
    var lock := Mutex.new()
    var hp := 10:
        set(value):
            hp = mini(value, 50)

    class Meter extends EngineProfiler:
        var samples := 0
        func _toggle(enable, options):
            EngineDebugger.send_message("meter:toggled", [enable, options])
        func _add_frame(data):
            samples += data[0]
        func _tick(frame_time, process_time, physics_time, physics_frame_time):
            EngineDebugger.send_message("meter:tick", [samples, Thread.is_main_thread()])
            samples = 0

    func _ready():
        var child := Node.new()
        child.name = "Child"
        add_child(child)
        EngineDebugger.register_message_capture("game", capture)
        EngineDebugger.register_profiler("meter", Meter.new())
        EngineDebugger.send_message("game:ready", [EngineDebugger.is_active()])

    func _process(delta):
        if EngineDebugger.is_profiling("meter"):
            EngineDebugger.profiler_add_frame_data("meter", [2])
        pass  #@frame

    func capture(message, data):
        match message:  #@capture
            "echo":
                EngineDebugger.send_message("game:echoed", [data, Thread.is_main_thread()])
            "values":
                EngineDebugger.send_message("game:values", [Vector2(1, 2), {3: &"a"}, null])
            "ring":
                data.append(data)
                EngineDebugger.send_message("game:ring", data)
            "lock":
                lock.lock()
            "spin":
                lock.lock()
                while true:
                    pass
            "fail":
                return data[5]
            "join":
                join.call_deferred()
            _:
                return false
        return true

    func join():
        var worker := Thread.new()
        worker.start(work)
        worker.wait_to_finish()

    func work():
        OS.delay_msec(3600000)  # With no end to this wait, the program would stop as stalled.
"""


@pytest.fixture
def game(debug):
    client = debug(GAME)
    client.ask("start")
    assert client.expect("game:ready").data == [True]
    return client


def outline(node):
    return (node["name"], node["type"], [outline(child) for child in node["children"]])


def properties(reply):
    return {each["name"]: each["value"] for each in reply.properties}


def test_the_scene_tree_and_an_objects_properties(game):
    tree = game.ask("scene:request_scene_tree")
    assert tree.came_on == MAIN
    assert outline(tree.root) == ("root", "Window", [("Main", "Node2D", [("Child", "Node", [])])])
    which = {"node_id": tree.root["children"][0]["node_id"]}
    assert properties(game.ask("scene:inspect_object", **which))["hp"] == "10"
    assert "no object 99999" in game.refusal("scene:inspect_object", node_id=99999).message

    def change(name, **how):
        return game.reply("scene:set_object_property", property=name, **which, **how)

    assert properties(change("hp", value=99))["hp"] == "50"
    assert properties(change("position", expression="Vector2(1, 2)"))["position"] == "(1.0, 2.0)"
    assert change("hp", value="many").code == change("nope", value=1).code == "script_error"


def test_a_deep_tree_is_cut_and_can_be_asked_for_from_the_cut(debug):
    client = debug("""
        extends Node
        func _ready():
            var parent: Node = self
            for i in 150:
                parent.add_child(Node.new())
                parent = parent.get_child(0)
            breakpoint
    """)
    client.do("start")

    def deepest(**where):
        node, depth = client.ask("scene:request_scene_tree", **where).root, 1
        while node["children"]:
            node, depth = node["children"][0], depth + 1
        return node, depth

    cut, depth = deepest()
    assert (depth, cut["omitted"]) == (100, 1)
    assert deepest(node_id=cut["node_id"])[1] == 53


@pytest.mark.parametrize("channel", [MAIN, DISCARDABLE])
def test_a_scripts_capture_runs_on_main_and_hits_no_breakpoint(game, channel):
    game.set_breakpoints("capture")
    data = [1, 2.5, "é", None, {"k": [True]}, b"\x00\xff"]
    assert game.ask("game:echo", channel=channel, data=data).kind == "ok"
    assert game.expect("game:echoed").data == [data, True]


def test_script_values_become_plain_data(game):
    game.ask("game:values")
    assert game.expect("game:values").data == [[1.0, 2.0], {"3": "a"}, None]
    game.ask("game:ring")
    assert "contains itself" in game.expect("output").entries[0]["text"]


def test_a_capture_that_fails_costs_the_program_nothing(game):
    assert game.refusal("game:other").code == "unknown_message"
    assert game.refusal("game:echo", data=5).code == "bad_request"
    assert game.refusal("game:fail", data=[]).code == "script_error"
    assert game.refusal("game:spin").code == "timeout"
    game.do("break")
    game.ask("game:lock")  # So the one that was abandoned gave the mutex back.
    game.evaluate("Engine.get_main_loop().quit()")
    assert game.finish() == 0


def test_during_a_stop_a_capture_owns_none_of_mains_locks_and_may_not_wait(game):
    game.set_breakpoints("frame")
    game.stop()
    game.evaluate("lock.lock()")
    assert game.refusal("game:lock").code == "busy"


def test_a_blocked_main_runs_script_captures_only_during_a_stop(game):
    game.ask("game:join")
    until(lambda: game.threads()[1].get("waiting_on") == "join of thread 2")
    assert game.ask("scene:request_scene_tree").root
    waiting = game.send("game:echo", data=[])
    behind_it = game.send("scene:request_scene_tree")
    assert game.ask("scene:request_scene_tree", channel=DISCARDABLE).root
    assert not game.heard(None, re=waiting) and not game.heard(None, re=behind_it)

    assert not game.do("break", tid=game.tid(2)).is_main
    assert game.expect("game:echoed").data == [[], True]
    assert game.expect(re=behind_it).root
    assert game.threads()[1]["waiting_on"] == "join of thread 2"


def test_the_stand_in_never_runs_a_capture(debug):
    client = debug(samples.NATIVE_MAIN)
    client.ask("start")
    client.wait_for_states({1: "native"})
    client.do("break")
    tree = client.send("scene:request_scene_tree")
    assert client.label() == "read"
    assert not client.heard(None, re=tree)
    client.debuggee.type()
    assert client.expect(re=tree).root["name"] == "root"


def test_a_profiler_is_toggled_fed_and_ticked(game):
    game.ask("profiler:meter", data=[True, ["fine"]])
    assert game.expect("meter:toggled").data == [True, ["fine"]]
    game.expect("meter:tick", data=[2, True])
    game.ask("profiler:meter", data=[False])
    assert game.expect("meter:toggled").data == [False, []]
    ticks = len(game.heard("meter:tick"))
    game.set_breakpoints("frame", hit_condition="3")
    game.stop()
    game.ask("game:echo")
    assert len(game.heard("meter:tick")) == ticks
    assert game.refusal("profiler:meter", data=["on"]).code == "bad_request"
    assert game.refusal("profiler:other", data=[True]).code == "unknown_message"


def test_a_capture_still_waiting_at_the_end_is_answered_before_exited(debug):
    client = debug("""
        extends Node
        func _ready():
            OS.read_string_from_stdin()
            get_tree().quit()
        func _exit_tree():
            print("leaving")
            OS.read_string_from_stdin()
            EngineDebugger.send_message("game:bye", [])
    """)
    client.ask("start")
    client.debuggee.type()
    client.wait_for_print("leaving")
    waiting = client.send("game:anything")
    client.threads()
    client.debuggee.type()
    assert client.read_to_end()[-1].kind == "exited"
    assert client.heard("game:bye")
    assert client.heard("error", re=waiting, message="the program has ended")


def test_a_profiler_that_fails_rests_until_it_is_toggled(debug):
    client = debug("""
        extends Node
        class Broken extends EngineProfiler:
            func _tick(a, b, c, d):
                assert(false, "cracked")
        func _ready():
            EngineDebugger.register_profiler("broken", Broken.new())
        func _process(delta):
            pass  #@frame
    """)
    client.run_to("frame", hit_condition="%5")
    for toggles in (1, 2):
        client.ask("profiler:broken", data=[True])
        client.do("continue")
        assert ["cracked" in text for text in client.printed()] == [True] * toggles


def test_a_function_that_a_capture_resumes_goes_on_as_the_programs_own(debug):
    client = debug("""
        extends Node
        signal go
        func _ready():
            EngineDebugger.register_message_capture("game", func(name, data): go.emit())
            await go  #@await
            pass  #@resumed
        func _process(delta):
            pass
    """)
    client.run_to("await")
    client.ask("next")
    client.send("game:go")
    assert (client.stop().reason, client.label()) == ("step", "resumed")
