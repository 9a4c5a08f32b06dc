"""The scene, the inspector and the viewport."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.support.debuggee import write_script
from tests.support.samples import NATIVE_MAIN
from tests.support.wire import until

PROJECT = """
    [display]
    window/size/viewport_width=200
    window/size/viewport_height=100
"""
WORLD = """
    extends Node2D
    const Box = preload("box.gd")
    var frames := 0

    func _ready():
        name = "World"
        for i in 3:
            spawn(i)

    func spawn(i):
        var box := Box.new()
        box.name = "Box%d" % i
        box.position = Vector2(10 + 40 * i, 40)
        add_child(box)

    func _process(delta):
        frames += 1
        if Input.is_action_just_pressed("ui_down"):
            $Box0.position.y += 30
"""
BOX = """
    extends Node2D
    var colour := Color.RED

    func _process(delta):
        pass

    func _draw():
        draw_rect(Rect2(0, 0, 20, 20), colour)
"""
RED, BLUE, GREY = [255, 0, 0], [0, 0, 255], [77, 77, 77]


def pixel(editor, x, y):
    return editor("#viewport canvas").evaluate(
        """(canvas, [x, y]) => {
            const scale = canvas.width / 200;
            const found = canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1);
            return [...found.data.slice(0, 3)];
        }""",
        [x, y],
    )


def start(edit):
    editor = edit(WORLD, files={"box.gd": BOX, "project.godot": PROJECT})
    editor.press("F5")
    expect(editor("#scene .name")).to_have_text(["root", "World", "Box0", "Box1", "Box2"])
    return editor


def test_the_viewport_takes_keys_freezes_advances_and_saves_a_picture(edit):
    editor = start(edit)
    until(lambda: pixel(editor, 20, 50) == RED)
    assert editor("#viewport .enlarge").bounding_box()["y"] > editor(".stage").bounding_box()["y"]
    editor("#viewport canvas").press("ArrowDown")
    until(lambda: (pixel(editor, 20, 50), pixel(editor, 20, 80)) == (GREY, RED))

    editor.press("F7")
    note = editor("#viewport small")
    expect(note).to_contain_text("frozen at frame")
    frame = int(note.text_content().split()[-1])
    editor.evaluate("frames")
    frames = int(editor.said("result").text_content())
    editor.press("F8")
    expect(note).to_have_text(f"frozen at frame {frame + 1}")
    editor.evaluate("frames")
    expect(editor.said("result")).to_have_text([str(frames), str(frames + 1)])

    editor.row("scene", "Box1").click()
    editor.assign("colour", "Color.BLUE", "inspector")
    until(lambda: pixel(editor, 60, 50) == BLUE)
    with editor.page.expect_download() as download:
        editor("#picture").click()
    picture = Image.open(download.value.path()).convert("RGB")
    assert download.value.suggested_filename == f"frame-{frame + 1}.png"
    assert picture.size == (200, 100)
    assert [list(picture.getpixel(at)) for at in [(20, 80), (60, 50), (150, 5)]] == [
        RED,
        BLUE,
        GREY,
    ]


def test_the_scene_is_live_and_a_breakpoint_can_be_limited_to_an_instance(edit):
    editor = start(edit)
    editor.evaluate("spawn(3)")
    editor.row("scene", "Box3").click()
    expect(editor.value("position", "inspector")).to_have_text("(130.0, 40.0)")
    editor("#inspector select").select_option(label="Box2 in World")
    expect(editor.value("position", "inspector")).to_have_text("(90.0, 40.0)")

    editor("#inspector .bar .link", "box.gd").click()
    expect(editor("#instances")).to_have_text("4 nodes")
    editor.edit_breakpoint(5, node="World/Box1")
    editor.expect_stop(5)
    for _ in range(2):
        editor.move("F5", 5)
        expect(editor.value("self")).to_contain_text("Box1")
        expect(editor.row("scene", "Box1").locator(".tag")).to_have_text("self")

    def is_outlined(left):
        edge = [pixel(editor, left + each / 2, 50) for each in range(-6, 3)]
        return any(green > 150 for _, green, _ in edge)

    assert not is_outlined(90)
    editor.row("scene", "Box2").hover()
    until(lambda: is_outlined(90))
    scale = editor("#viewport canvas").bounding_box()["width"] / 200
    editor("#viewport canvas").click(position={"x": 20 * scale, "y": 50 * scale})
    until(lambda: is_outlined(10) and not is_outlined(90))
    expect(editor("#inspector small")).to_have_text("Box0 in World")

    editor.evaluate('get_node("../Box0").free()')
    expect(editor.row("scene", "Box0")).to_have_count(0)
    expect(editor("#inspector .list")).to_have_attribute("data-placeholder", re.compile("freed"))


def test_the_scene_says_that_it_waits_for_main(launch, visit):
    target = launch(
        NATIVE_MAIN.replace("running = false  #", "#").replace("worker.wait_to_finish()", "pass"),
        wait=False,
    )
    editor = visit("edit", "--attach", target.process.pid)
    expect(editor("#scene .notice")).to_have_text("Waiting for main, which is in native code.")
    expect(editor.thread(1)).to_have_attribute("data-state", "native")
    editor.evaluate("ticks")
    expect(editor.said("failure")).to_contain_text("main")

    target.process.stdin.write(b"\n")
    target.process.stdin.flush()
    expect(editor.row("scene", "root")).to_be_visible()
    expect(editor("#scene .notice")).to_be_hidden()


def test_a_python_game_shows_its_scene_and_evaluates_between_frames(edit, tmp_path):
    write_script(tmp_path / "project" / "things.py", "class Thing:\n    children = ()\n")
    editor = edit(
        """
        import time
        from scriptdbg import game
        from things import Thing

        root, hero = Thing(), Thing()
        root.name, root.children, hero.name, hero.hp = "Level", [hero], "Hero", 5
        game.set_scene(root)
        while True:
            game.poll()
            time.sleep(0.01)
        """,
        "main.py",
    )
    editor.press("F5")
    editor.row("scene", "Hero").click()
    editor.assign("hp", "hero.hp + 1", "inspector")
    expect(editor.value("hp", "inspector")).to_have_text("6")
    expect(editor("#prompt input")).to_have_attribute("placeholder", re.compile("on main"))
    editor.evaluate("hero.hp * 2")
    expect(editor.said("result")).to_have_text("12")


def test_the_demo_opens_on_a_running_game(visit):
    editor = visit("demo")
    editor.expect_state("Running")
    expect(editor("#viewport canvas")).to_be_focused()
    editor.row("files", "surveyors.gd").click()
    expect(editor("#source strong")).to_have_text("surveyors.gd")
    editor.find("try a breakpoint")
    expect(editor("#source-cursor .comment")).to_have_text("# Try a breakpoint here.")
    editor.press("F9")
    expect(editor("#status span")).to_contain_text("(surveyor): breakpoint")
