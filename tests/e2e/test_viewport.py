"""The viewport over the wire: draw lists, the highlight, keys, and a world that is frozen."""

import socket

import pytest

from tests.support.wire import DISCARDABLE, MAIN, until

pytestmark = pytest.mark.slow

GAME = """
    extends Node2D

    class Ball extends Node2D:
        var radius := 10.0
        func _draw():
            draw_circle(Vector2.ZERO, radius, Color.RED)  #@draw
            pass

    var ball := Ball.new()
    var ticks := 0
    var rang := false
    var delivered := false
    var seen := []
    var go := Semaphore.new()
    var worker := Thread.new()

    func _ready():
        ball.name = "Ball"
        ball.position = Vector2(50, 60)
        add_child(ball)
        var marker := Node2D.new()
        marker.name = "Marker"
        marker.position = Vector2(200, 100)
        add_child(marker)
        if OS.has_feature("threads"):
            worker.start(work)

    func work():
        go.wait()
        set_deferred("delivered", true)
        print("worked")  #@work

    func _physics_process(delta):
        ticks += 1

    func _process(delta):
        ball.position.x += Input.get_axis("ui_left", "ui_right")  #@frame
        if Input.is_action_just_pressed("jump"):
            seen.append("down")
        if Input.is_action_just_released("jump"):
            seen.append("up")

    func _draw():
        draw_rect(Rect2(0, 0, 100, 100), Color.BLUE)
"""
PROJECT = """
    [display]
    window/size/viewport_width=320
    window/size/viewport_height=200
    [input]
    jump={
    "deadzone": 0.2,
    "events": [Object(InputEventKey,"keycode":0,"physical_keycode":87,"script":null)
    ]
    }
    [rendering]
    environment/defaults/default_clear_color=Color(0, 0, 0, 1)
"""
LEFT, RIGHT, JUMP = 1, 2, 64
FLOOR = ["rect", 0, 0, 100, 100, 0x0000FFFF, 0]


def ball(x=50, radius=10):
    return ["circle", x, 60, radius, 0xFF0000FF, 0]


@pytest.fixture
def game(debug):
    def start(*options, frozen=False):
        client = debug(GAME, *options, files={"project.godot": PROJECT})
        client.ask("viewport:watch", enabled=True)
        client.ask("viewport:freeze", frozen=frozen)
        client.ask("start")
        client.first = client.expect("viewport:drawn")
        scene = client.ask("scene:request_scene_tree").root["children"][0]
        client.ids = {each["name"]: each["node_id"] for each in (scene, *scene["children"])}
        return client

    return start


def member(client, name):
    found = client.ask("scene:inspect_object", node_id=client.ids["Main"]).properties
    return next(each["value"] for each in found if each["name"] == name)


def set_property(client, node, name, expression):
    node_id = client.ids[node]
    client.ask("scene:set_object_property", node_id=node_id, property=name, expression=expression)


def commands(client):
    return client.ask("viewport:request_draw_list").commands


def frame(client):
    return client.ask("viewport:request_draw_list").frame


def wait_for_frames(client, count=3):
    wanted = frame(client) + count
    until(lambda: frame(client) >= wanted)


def advance(client, frames=1):
    wanted = frame(client) + frames
    client.ask("viewport:advance", frames=frames)
    client.expect("viewport:state", frozen=True, frame=wanted)


def overlay(client, name):
    """The outline's place and the label, in the next list that has this node lit."""
    *_, outline, _, label = client.expect("viewport:drawn", lit=client.ids[name]).commands
    assert label[3] == name
    return outline[:5]


@pytest.mark.parametrize("options", [(), ("--no-threads",)], ids=["threads", "no threads"])
def test_a_session_of_watching_freezing_and_playing(game, options):
    client = game(*options, frozen=True)
    first = client.first
    assert (first.came_on, first.frame, first.commands) == (DISCARDABLE, 0, [FLOOR, ball()])
    assert (first.width, first.height, first.background, first.omitted) == (320, 200, 0xFF, 0)
    state = client.expect("viewport:state", frozen=True, frame=0)
    assert state.came_on == MAIN
    assert state.actions[0] == {"name": "ui_left", "keys": ["ArrowLeft"]}
    assert state.actions[6] == {"name": "jump", "keys": ["KeyW"]}

    client.ask("viewport:input", mask=RIGHT)
    advance(client, 3)
    assert (commands(client), member(client, "ticks")) == ([FLOOR, ball(53)], "3")
    client.expect("viewport:drawn", frame=3, commands=[FLOOR, ball(53)])

    # A tap lasts a frame.
    client.ask("viewport:input", mask=JUMP)
    client.ask("viewport:input", mask=0)
    advance(client)
    assert member(client, "seen") == '["down"]'
    advance(client)
    assert member(client, "seen") == '["down", "up"]'

    # The inspector's changes show with no frame, and `_draw` is ordinary script even then.
    client.set_breakpoints("draw")
    set_property(client, "Ball", "radius", "20")
    client.stop(reason="breakpoint")
    assert client.functions() == ["Ball._draw"]
    client.ask("viewport:highlight", node_id=client.ids["Ball"])
    assert overlay(client, "Ball") == ["rect", 43, 50, 20, 20]
    client.set_breakpoints("frame")
    client.ask("continue")
    assert overlay(client, "Ball") == ["rect", 33, 40, 40, 40]
    assert commands(client) == [FLOOR, ball(53, 20)]

    client.do("break")
    client.ask("continue")
    client.wait_for_waits({1: "the world to thaw"})
    client.ask("viewport:advance")
    client.stop(reason="breakpoint")
    assert (client.label(), client.evaluate("ticks")) == ("frame", "6")
    client.set_breakpoints()
    client.ask("continue")
    client.expect("viewport:state", frozen=True, frame=6)
    assert [each.get("frame") for each in client.heard("viewport:state")] == [None, 0, 3, 4, 5, 6]

    client.forget("viewport:state")
    client.ask("viewport:freeze", frozen=False)
    assert "frame" not in client.expect("viewport:state", frozen=False)
    wait_for_frames(client)


def test_lists_go_to_watchers_when_they_change_and_clients_take_their_keys_along(game):
    client = game()
    other = client.debuggee.attach()
    wait_for_frames(client)
    assert len(client.heard("viewport:drawn")) == 1

    client.ask("viewport:freeze", frozen=True)
    client.send("viewport:input", channel=DISCARDABLE, id=None, mask=RIGHT)
    client.ask("viewport:highlight", channel=DISCARDABLE)
    other.ask("viewport:input", mask=JUMP)
    advance(client)
    assert (commands(other), member(client, "seen")) == ([FLOOR, ball(51)], '["down"]')
    assert not other.heard("viewport:drawn") + other.heard("viewport:state")

    other.ask("viewport:watch", enabled=True)
    client.ask("viewport:highlight", node_id=client.ids["Ball"])
    assert overlay(client, "Ball") == ["rect", 41, 50, 20, 20]
    assert other.expect("viewport:drawn").commands == [FLOOR, ball(51)]
    other.ask("viewport:watch", enabled=False)
    advance(client)
    assert overlay(client, "Ball") == ["rect", 42, 50, 20, 20]
    assert commands(other) == [FLOOR, ball(52)]
    assert len(other.heard("viewport:drawn")) == 1

    other.close()
    until(lambda: advance(client) or "up" in member(client, "seen"))

    frozen_at = frame(client)
    client.socket.shutdown(socket.SHUT_WR)
    client.read_to_end()
    late = client.debuggee.attach()
    until(lambda: frame(late) > frozen_at)
    before = commands(late)
    wait_for_frames(late)
    assert commands(late) == before


def test_a_frozen_world_holds_timers_and_deferred_calls_but_no_thread(game):
    client = game()
    client.ask("viewport:freeze", frozen=True)
    frozen_at = client.expect("viewport:state", frozen=True).frame
    ring = 'get_tree().create_timer(0).timeout.connect(set.bind("rang", true))'
    client.do("break")
    client.evaluate(ring)
    client.evaluate("go.post()")
    client.set_breakpoints("work")
    assert not client.do("continue").is_main

    # The stop is a worker's, and main still serves the viewport.
    assert client.ask("viewport:highlight", x=52, y=62).node_id == client.ids["Ball"]
    assert overlay(client, "Ball") == ["rect", 40, 50, 20, 20]
    client.ask("viewport:highlight", x=5, y=5)
    assert overlay(client, "Main") == ["rect", 0, 0, 100, 100]
    client.ask("viewport:highlight", node_id=client.ids["Marker"])
    assert overlay(client, "Marker") == ["line", 200, 94, 200, 106]
    client.forget("viewport:drawn")
    client.ask("viewport:highlight", x=300, y=5)
    client.expect("viewport:drawn", lit=None, commands=[FLOOR, ball()])
    set_property(client, "Ball", "position", "Vector2(70, 60)")
    client.expect("viewport:drawn", commands=[FLOOR, ball(70)])

    # Keys that come during a stop make one frame's mask, however many there were.
    for mask in LEFT, 0, LEFT, 0, LEFT, 0:
        client.ask("viewport:input", mask=mask)
    client.ask("continue")
    client.wait_for_print("worked")
    assert frame(client) == frozen_at
    assert [member(client, "rang"), member(client, "delivered")] == ["false", "false"]
    advance(client, 3)
    assert [member(client, "rang"), member(client, "delivered")] == ["true", "true"]
    assert commands(client) == [FLOOR, ball(69)]

    client.ask("viewport:highlight", node_id=client.ids["Ball"])
    assert overlay(client, "Ball")
    client.forget("viewport:drawn")
    client.do("break")
    client.evaluate("ball.free()")
    client.expect("viewport:drawn", lit=None, commands=[FLOOR])

    for name, fields, cause in [
        ("highlight", {"node_id": client.ids["Ball"]}, "may have been freed"),
        ("highlight", {"x": 1}, "x and y"),
        ("highlight", {"x": float("nan"), "y": 1}, "finite"),
        ("highlight", {"node_id": 1, "x": 1, "y": 1}, "node_id, or"),
        ("input", {"mask": 1 << 16}, "16 bits"),
        ("input", {"mask": -1}, "16 bits"),
        ("advance", {"frames": 0}, "1 frame or more"),
        ("watch", {}, "enabled"),
    ]:
        refusal = client.refusal(f"viewport:{name}", **fields)
        assert (refusal.code, cause in refusal.message) == ("bad_request", True), refusal


def test_a_client_that_does_not_read_misses_lists_and_then_gets_the_last(debug):
    client = debug("""
        extends Node2D
        var frames := 0
        var text := "\U0001f40d".repeat(1000)
        func _ready():
            var words := Node2D.new()
            words.draw.connect(func():
                for i in 300:
                    words.draw_string(ThemeDB.fallback_font, Vector2.ZERO, text))
            add_child(words)
        func _process(delta):
            frames += 1
            position.x = frames
            if frames == 60:
                print("done")
                OS.read_string_from_stdin()
                get_tree().quit()
    """)
    client.ask("viewport:watch", enabled=True)
    client.send("start")
    client.debuggee.wait_for_stdout("done")
    client.debuggee.type()
    assert client.exit_code() == 0
    lists = client.heard("viewport:drawn")
    assert len(lists) < 30  # Each is over a megabyte, and only the sockets' buffers hold any.
    assert not client.heard("dropped")
    assert (lists[-1].frame, lists[-1].commands[0][1]) == (60, 60)


def test_a_program_that_never_draws_sends_no_list(debug):
    client = debug("extends Node2D\nfunc _draw(): pass")
    assert "before the program starts" in client.refusal("viewport:request_draw_list").message
    client.ask("viewport:watch", enabled=True)
    client.ask("viewport:freeze", frozen=True)
    client.ask("start")
    client.wait_for_waits({1: "the world to thaw"})
    assert commands(client) == []
    client.send("viewport:freeze", frozen=False)
    assert client.exit_code() == 0
    assert not client.heard("viewport:drawn")


def test_a_python_program_has_no_viewport_but_its_mods_may_draw(debug_python):
    mod = """
        extends Node2D
        func _draw():
            draw_rect(get_viewport_rect(), Color.RED)
            print("drew ", Input.is_action_pressed("ui_left"))
    """
    host = """
        from pathlib import Path
        from scriptdbg_vm import Mods
        mods = Mods()
        mods.load(Path(__file__).parent / "mod")
        mods.frame(0.1)
        input()
    """
    client = debug_python(host, files={"mod/main.gd": mod})
    client.ask("start")
    client.debuggee.wait_for_stdout("drew false")
    client.ask("viewport:watch", enabled=True)
    assert "has no viewport" in client.refusal("viewport:freeze", frozen=True).message
    client.debuggee.type()
    assert client.exit_code() == 0
