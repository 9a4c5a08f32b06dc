"""The terminal's commands for a game that runs: its frames, its picture and its nodes."""

import signal

import pytest
from PIL import Image

from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.terminal import driving

PROJECT = """
    [display]
    window/size/viewport_width=40
    window/size/viewport_height=20
    [rendering]
    environment/defaults/default_clear_color=Color(0, 0, 1, 1)
"""

GAME = """
    extends Node2D

    class Bee extends Node:
        var trips := 0
        func _process(_delta):
            trips += 1  #@trip

    var frames := 0

    func _ready():
        for title in ["Ann", "Bo Bee"]:
            var bee := Bee.new()
            bee.name = title
            add_child(bee)

    func _process(_delta):
        frames += 1
        position.x = frames
        if frames == 30: print("thirty")

    func _draw():
        draw_rect(Rect2(0, 0, 1, 20), Color.RED)
"""


@pytest.fixture
def game(tmp_path):
    write_script(tmp_path / "project.godot", PROJECT)
    return write_script(tmp_path / "game.gd", GAME)


@pytest.fixture
def do(game):
    with driving("debug", game.name, cwd=game.parent) as driver:
        yield driver


def world(result):
    assert result["type"] == "world", result
    return result["frozen"], result["frame"]


def test_the_world_is_stepped_frozen_and_thawed(do):
    assert world(do("world step 3")) == (True, 3)
    assert world(do("world step")) == (True, 4)
    assert do.value("frames") == "4"
    assert do("print nope")["code"] == "script_error"
    assert do("world step 0")["code"] == "usage"

    assert do("interrupt")["type"] == "stop"
    assert world(do("world step 2")) == (True, 6)

    do.send("continue")
    assert "the world is frozen" in do.event("notice")["text"]
    do.process.send_signal(signal.SIGINT)
    assert do.result()["reason"] == "pause"

    do.send("world step 1000000")
    do.event("output", text="thirty")
    do.process.send_signal(signal.SIGINT)
    assert do.result()["reason"] == "pause"
    _, frame = world(do("world step 2"))
    assert do.value("frames") == str(frame)

    assert world(do("world thaw")) == (False, None)
    do(f"tbreak Bee._process if trips > {frame + 2}")
    assert do("wait")["reason"] == "breakpoint"
    assert world(do("world freeze"))[0]

    do("print get_tree().quit(5)")
    assert do("world step 9") == {"type": "exit", "command": "world step", "code": 5}


def test_a_breakpoint_is_limited_to_a_node(do, game):
    place = f"game.gd:{labelled_lines(game)['trip']}"
    do("world step")
    assert "no node 'Cy'" in do(f"break {place} node Cy")["message"]
    assert do(f"break {place} node 99999")["code"] == "bad_request"
    assert do(f"break {place} node")["code"] == "usage"
    assert do(f"break {place} node Ann node Ann")["code"] == "usage"

    (added,) = do(f'break {place} node "Bo Bee" thread 1 if trips > 1')["breakpoints"]
    assert (added["node"], added["thread"]) == (do('inspect "Bo Bee"')["id"], 1)
    for trips in "2", "3":
        assert do("world step 5")["breakpoints"] == [added["id"]]
        assert (do.value("str(name)"), do.value("trips")) == ('"Bo Bee"', trips)

    (here,) = do("tbreak node Ann")["breakpoints"]
    assert do("continue")["breakpoints"] == [here["id"]]
    assert do.value("str(name)") == '"Ann"'


def test_a_screenshot_is_saved_whole_or_not_at_all(do, tmp_path):
    assert "before the program starts" in do("screenshot early.png")["message"]
    do("world step 5")
    (tmp_path / "a shot.png").write_text("older")
    (tmp_path / "folder.png").mkdir()
    before = sorted(tmp_path.iterdir())

    saved = do('screenshot "a shot.png"')
    assert (saved["frame"], saved["width"], saved["height"]) == (5, 40, 20)
    assert (tmp_path / "a shot.png").samefile(saved["path"])
    with Image.open(saved["path"]) as image:
        red, blue = (255, 0, 0, 255), (0, 0, 255, 255)
        assert [image.getpixel((x, 10)) for x in (4, 5, 6)] == [blue, red, blue]

    for name in "missing/shot.png", "folder.png", "nul\0.png":
        assert do(f"screenshot {name}")["message"].startswith(f"cannot write {name}: ")
    assert do("screenshot game.gd")["code"] == do("screenshot")["code"] == "usage"
    assert sorted(tmp_path.iterdir()) == before


def test_the_text_forms(game):
    commands = "world step 2\nscreenshot shot.png\nbreak _draw node Ann\nworld thaw\n"
    shown = scriptdbg("debug", game.name, cwd=game.parent, input=commands).stdout
    lines = [line for line in shown.splitlines() if not line.startswith("(scriptdbg")]
    assert lines[-4:-2] == [
        "The world is frozen at frame 2.",
        "Saved frame 2 to shot.png (40 by 20)",
    ]
    assert "  node #" in lines[-2]
    assert lines[-1] == "The world is thawed."


def test_a_python_program_has_no_world(tmp_path):
    script = write_script(tmp_path / "app.py", "import threading; threading.Event().wait()")
    with driving("debug", script, cwd=tmp_path) as do:
        do("run &")
        for line in "world freeze", "world thaw", "world step", "screenshot shot.png":
            assert "has no viewport" in do(line)["message"]
        assert do("print 1")["code"] == "not_stopped"
