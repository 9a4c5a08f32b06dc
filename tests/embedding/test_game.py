"""What a program registers through `scriptdbg.game`, and what its mods register beside it."""

import subprocess
import sys

import pytest

from scriptdbg import game
from tests.support.wire import HANG_SECONDS, until

GAME = """
    import threading, time
    from scriptdbg import game

    class Thing:
        def __init__(self, name, *children):
            self.name, self.children, self.hp = name, list(children), 10

    def capture(name, data):
        if name == "exit":  #@capture
            raise SystemExit(1)
        if name == "odd":
            game.send_message("game:odd", [object()])
        game.send_message("game:echo", [data, threading.current_thread().name])
        return name != "unknown"

    def idle():
        global idles
        idles += 1
        1 / hero.hp

    idles, hero = 0, Thing("Hero")
    game.set_capture("game", capture)
    game.set_profiler(
        "fps",
        lambda seconds: game.send_message("fps:tick", [seconds >= 0]),
        lambda on, options: game.send_message("fps:toggled", [on, options]),
    )
    game.set_scene(Thing("World", hero))
    game.set_idle(idle)
    while hero.hp != 99:
        game.poll()
        time.sleep(0.002)  #@frame
"""


def names(node):
    return {node["name"]: [names(each) for each in node["children"]]}


def test_the_poll_serves_captures_profilers_and_the_scene(debug_python):
    client = debug_python(GAME)
    client.set_breakpoints("capture")
    client.ask("start")
    until(lambda: client.reply("game:hello", data=[1]).kind == "ok")
    assert client.expect("game:echo").data == [[1], "MainThread"]
    assert client.refusal("game:unknown", data=[]).code == "unknown_message"
    failure = client.refusal("game:exit", data=[])
    assert (failure.code, failure.message[:13]) == ("script_error", "SystemExit: 1")
    client.ask("game:odd", data=[])
    assert "'game:odd' was not sent" in client.expect("output").entries[0]["text"]

    client.ask("profiler:fps", data=[True, ["fine"]])
    assert client.expect("fps:toggled").data == [True, ["fine"]]
    assert client.expect("fps:tick").data == [True]

    root = client.ask("scene:request_scene_tree").root
    assert names(root) == {"World": [{"Hero": []}]}
    hero = {"node_id": root["children"][0]["node_id"]}
    changed = client.ask("scene:set_object_property", **hero, property="hp", expression="2 ** 5")
    assert {each["name"]: each["value"] for each in changed.properties}["hp"] == "32"
    misspelt = client.refusal("scene:set_object_property", **hero, property="hq", value=1)
    assert "no attribute 'hq'" in misspelt.message
    assert "no node 5" in client.refusal("scene:inspect_object", node_id=5).message
    client.ask("scene:set_object_property", **hero, property="hp", value=99)
    assert client.exit_code() == 0


def test_the_idle_callback_runs_in_a_stop_until_it_fails(debug_python):
    client = debug_python(GAME)
    client.run_to("frame")
    until(lambda: int(client.evaluate("idles")) >= 3)
    client.ask("game:hello", data=[])
    client.ask("set_variable", frame=0, name="hero.hp", value="0")
    text = client.expect("output").entries[0]["text"]
    assert "idle callback is not called again: ZeroDivisionError" in text
    client.ask("set_variable", frame=0, name="hero.hp", value="99")
    assert client.finish() == 0


def test_the_mods_frame_polls_and_mods_bring_captures_and_trees(debug_mod):
    session = debug_mod(
        """
        import time
        from scriptdbg import game

        class Player:
            hp = 10
            @property
            def luck(self):
                raise SystemExit("a getter ran")

        mods = Mods({"player": Player()})
        mods.expose(Player, read=["hp", "luck"])
        mod = mods.load(MOD)
        game.set_capture("game", lambda name, data: getattr(mod, name)())
        while True:
            mods.frame()
            time.sleep(0.002)
        """,
        """
        extends Node
        var level := 1
        var friend = player
        func _ready():
            EngineDebugger.register_message_capture("game", func(name, data): return false)
            EngineDebugger.register_message_capture("mod", capture)
            pass  #@ready
        func capture(name, data):
            EngineDebugger.send_message("mod:state", [level, player.hp])
        """,
    )
    session.run_to("ready", temporary=True)
    shown = session.ask("get_children", ref=session.variables()["friend"].ref).children
    assert [each["value"] for each in shown] == ["10", '"<computed by the host>"']
    session.ask("continue")
    root = session.ask("scene:request_scene_tree").root
    assert names(root) == {"mods": [{"mod": [{"Main": []}]}]}
    main = root["children"][0]["children"][0]["node_id"]
    session.ask("scene:set_object_property", node_id=main, property="level", expression="player.hp")
    session.ask("mod:state", data=[])
    assert session.expect("mod:state").data == [10, 10]
    session.ask("game:reload", data=[])
    session.ask("mod:state", data=[])
    assert session.expect("mod:state").data == [1, 10]
    assert session.refusal("scene:inspect_object", node_id=main).code == "bad_request"
    session.ask("game:unload", data=[])
    assert session.refusal("mod:state", data=[]).code == "unknown_message"


def test_with_no_debugger_it_loads_none():
    program = """if True:
        import sys
        from scriptdbg import game
        game.set_idle(print), game.set_scene(object()), game.send_message("a:b", [1]), game.poll()
        heavy = "scriptdbg.core.debugger", "scriptdbg.languages", "scriptdbg_"
        print([name for name in sys.modules if name.startswith(heavy)])
    """
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert (result.stdout, result.stderr) == ("[]\n", "")


def test_mistakes_are_refused_with_or_without_one():
    for mistake, text in [
        (lambda: game.set_capture("scene", print), "belongs to the debugger"),
        (lambda: game.set_capture("a:b", print), "no colon"),
        (lambda: game.set_idle(1), "must be callable"),
        (lambda: game.send_message("hello"), "PREFIX:NAME"),
        (lambda: game.send_message("a:b", "text"), "is a list"),
    ]:
        with pytest.raises((TypeError, ValueError), match=text):
            mistake()
