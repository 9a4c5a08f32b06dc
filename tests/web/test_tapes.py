"""The tape strip, recording, and going back."""

import http.client
import json
import os
import re
import signal
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import expect

from scriptdbg_vm.tapes import files
from tests.support.debuggee import scriptdbg, write_script
from tests.support.wire import HANG_SECONDS, until
from tests.web.test_game import GREY, PROJECT, RED, pixel

GAME = """
    extends Node2D
    var frames := 0
    var drops := 0
    var worker := Thread.new()
    var mutex := Mutex.new()

    func _ready():
        name = "World"
        worker.start(work)

    func work():
        mutex.lock()
        while frames < 40:
            OS.delay_msec(50)
        mutex.unlock()

    func _process(_delta):
        frames += 1 #@frame
        if Input.is_action_just_pressed("ui_down"):
            drops += 1 #@drop
        if frames == 30:
            var late := Node.new()
            late.name = "Late"
            add_child(late)
            print("thirty")
        queue_redraw()

    func _draw():
        draw_rect(Rect2(0 if frames < 30 else 100, 0, 20, 20), Color.RED)
"""
DEADLOCK = """
    extends Node
    var gold := 0
    var map := Mutex.new()
    var bag := Mutex.new()
    var has_map := Semaphore.new()

    func _ready():
        var thread := Thread.new() #@first
        bag.lock()
        earn(1) #@one
        print("earned") #@print
        thread.start(save)
        has_map.wait() #@wait
        earn(2) #@two
        OS.delay_msec(50) #@delay
        map.lock() #@stuck

    func earn(amount):
        gold += amount #@earn

    func save():
        map.lock()
        gold = 50 #@set
        has_map.post()
        bag.lock()
"""
IDLE = """
    extends Node
    var frames := 0

    func _process(_delta):
        frames += 1 #@frame
        if frames == 20 and Input.is_action_pressed("ui_up"):
            while true:
                pass
"""


def record(tmp_path, source, *options):
    script, tape = write_script(tmp_path / "project" / "main.gd", source), tmp_path / "run.tape"
    scriptdbg("run", "--seed=1", f"--record={tape}", *options, script)
    return script, tape


def edited(tape, **fields):
    document = json.loads(tape.read_text())
    del document["checksum"]
    for name, value in fields.items():
        document[name] = document[name] | value if isinstance(value, dict) else value
    return json.dumps(document).encode()


def seek(editor, to, frame=None):
    editor.press("Control+g")
    editor.enter("#tape-frame", str(to))
    expect_frame(editor, to if frame is None else frame)


def expect_frame(editor, frame):
    expect(editor("#status span")).to_have_text(f"At frame {frame}")
    expect(editor("#track")).to_have_attribute("aria-valuenow", str(frame))


def upload(editor, name, data):
    content = {"name": name, "mimeType": "application/json", "buffer": data}
    editor("#tape [type=file]").set_input_files(content)


def test_a_game_is_recorded_and_every_panel_follows_a_seek(edit):
    editor = edit(GAME, files={"project.godot": PROJECT})
    editor.press("F5")
    editor("#viewport canvas").click()  # Unlike a key, that waits for it to be shown.
    expect(editor("#viewport small")).to_have_text("keys go to the game")
    editor.press("ArrowUp")
    expect(editor("#tape .names span")).to_have_text(["ui_up"])
    expect(editor("#step-back")).to_have_attribute("title", re.compile("Record restarts it"))
    editor("#track").click(force=True)
    expect(editor("#toast")).to_contain_text("A free run cannot go back")
    name, text = editor.save("tape")
    assert (name, files.decode(text.encode()).inexact) == ("main.tape", ("its threads ran freely",))
    expect(editor("#tape small")).to_contain_text("its threads ran freely")
    editor("#mode").select_option("hold")
    editor("#clear").click()

    editor.enter("#seed", "seven")
    expect(editor("#toast")).to_contain_text("a seed is a whole number")
    editor.enter("#seed", "7")
    expect(editor("#tape strong")).to_have_text("Recording, seed 7")
    expect(editor("#mode")).to_be_disabled()
    expect(editor.row("scene", "Late")).to_be_visible()
    expect(editor("#viewport small")).to_have_text("keys go to the game")
    editor.press("ArrowDown")
    expect(editor("#tape .names span")).to_have_text(["ui_down"])
    editor.row("scene", "World").click()
    editor.enter("#watches header input", "frames")
    editor.tab("findings")

    seek(editor, 10)
    expect(editor.row("scene", "Late")).to_have_count(0)
    expect(editor.value("frames", "inspector")).to_have_text("10")
    expect(editor.value("frames", "watches")).to_have_text("10")
    expect(editor("#locks .row", "mutex")).to_have_count(1)
    expect(editor("#stack .list")).to_have_attribute("data-placeholder", re.compile("two frames"))
    until(lambda: (pixel(editor, 10, 10), pixel(editor, 110, 10)) == (RED, GREY))

    editor.thread(2).click()
    editor.thread(2).locator(".twig").click()
    expect(editor("#threads .row.frame")).to_have_count(1)
    editor.press("f")
    expect(editor("#toast")).to_contain_text("the seed decides")
    editor.page.evaluate(
        """() => {
            window.removed = 0;
            const count = (changes) => changes.forEach((it) => (removed += it.removedNodes.length));
            const rows = document.querySelector("#threads .held");
            new MutationObserver(count).observe(rows, { childList: true });
        }"""
    )
    seek(editor, "+25", 35)
    expect(editor.row("scene", "Late")).to_be_visible()
    until(lambda: (pixel(editor, 10, 10), pixel(editor, 110, 10)) == (GREY, RED))
    editor.press("ArrowLeft", "ArrowLeft")
    expect_frame(editor, 33)
    expect(editor.value("frames")).to_have_text("33")
    expect(editor("#stack small")).to_contain_text("thread 2")
    assert editor.page.evaluate("removed") == 0

    editor.press("End")
    expect(editor.value("drops", "inspector")).to_have_text("1")
    editor.row("inspector", "drops").click()
    editor.move("l", "drop")
    editor.tab("console")
    expect(editor("#console .text", "thirty").last).to_be_visible()
    after_restart = editor("#console .list").inner_text().rpartition("—")[2]
    assert after_restart.count("thirty") == 1

    editor("#stop").click()
    expect(editor("#export")).to_be_enabled()
    name, text = editor.save("tape")
    assert (name, files.decode(text.encode()).seed) == ("main-seed7.tape", 7)
    seek(editor, 12)
    expect(editor("#tape strong")).to_have_text("Replay, seed 7")
    expect(editor.value("frames", "watches")).to_have_text("12")
    editor("#live").click()
    expect(editor("#tape strong")).to_have_text("Flight recorder")
    expect(editor("#mode")).to_have_value("hold")


@contextmanager
def stopped_but_not_ended(edit):
    """A recording of 20 frames that the user has stopped. Its tape is written after the block."""
    editor = edit(IDLE)
    editor.edit_breakpoint("frame", condition="frames == 20")
    editor.enter("#seed", "7")
    editor.expect_stop("frame")
    pid = editor.target_pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        editor("#stop").click()
        editor.expect_state("Ended")
        yield editor
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def test_an_export_just_after_a_stop_waits_for_the_tape(edit):
    with stopped_but_not_ended(edit) as editor, editor.page.expect_request(re.compile("/tape")):
        editor("#export").click()
    download = editor.page.wait_for_event("download")
    assert download.suggested_filename == "main-seed7.tape"
    assert files.decode(download.path().read_bytes()).seed == 7


def test_a_seek_just_after_a_stop_waits_for_the_tape(edit):
    with stopped_but_not_ended(edit) as editor:
        editor.press("Control+g")
        editor.enter("#tape-frame", "12")
    expect(editor("#tape strong")).to_have_text("Replay, seed 7")
    expect_frame(editor, 12)


def test_a_deadlock_on_a_tape_is_walked_backwards(visit, tmp_path):
    script, tape = record(tmp_path, DEADLOCK)
    editor = visit("edit", script, script=script)
    editor.break_at("print")
    expect(editor.dot("print")).to_have_attribute("data-state", "enabled")

    editor = visit("edit", tape, script=script)
    editor.expect_state("Ready")
    editor.move("F5", "print")  # It has its script's breakpoints.
    editor.press("F5")
    expect(editor("#threads [data-stuck]")).to_have_count(2)
    editor.thread(1).dblclick()
    expect(editor.thread(1)).to_have_attribute("data-state", "focused")
    editor.move("Shift+F10", "stuck")
    expect(editor("#threads [data-stuck]")).to_have_count(0)
    editor.move("Shift+F10", "delay")
    editor.move("Control+F11", "earn")
    editor.move("Control+Shift+F11", "two")

    editor.row("variables", "gold").hover()
    editor.row("variables", "gold").locator("[data-act=write]").click()
    editor.expect_stop("set")
    expect(editor("#status span")).to_contain_text(re.compile("Thread 2 .*about to write gold"))
    expect(editor.value("gold")).to_have_text("1")
    editor("#earlier").click()
    editor.expect_stop("earn")
    expect(editor("#threads [data-number]")).to_have_count(1)

    editor.move("F5", "print")
    editor.press("F5")
    expect(editor("#threads [data-stuck]")).to_have_count(2)
    expect(editor("#findings .row", "Deadlock")).to_have_count(1)
    editor.move("Shift+F6", "print")
    editor("#reverse").click()
    expect(editor("#status span")).to_have_text("At the start of the run")
    editor.tab("console")
    expect(editor("#console .text", "earned")).to_have_count(1)


def test_a_long_tape_is_drawn_read_and_dragged_and_pause_ends_a_journey(visit, tmp_path):
    script, tape = record(tmp_path, IDLE, "--frames=36000")
    up = 1 << files.read(tape).actions.index("ui_up")
    tape.write_bytes(edited(tape, input=[[1, up], [1, 0]] * 18_000))
    write_script(script, IDLE.replace("20", "21"))  # So that it never gets past that frame.
    editor = visit("edit", tape, script=script)
    expect(editor("#tape .notice")).to_have_text("Changed since the tape was recorded: main.gd.")
    expect(editor("#tape .position")).to_contain_text("of 36,000")
    assert 500 < editor("#track path").get_attribute("d").count("M") <= 1000

    track = editor("#track").bounding_box()
    editor.page.mouse.move(track["x"] + track["width"] / 2, track["y"] + 5)
    expect(editor("#tape-tip")).to_have_text(re.compile(r"Frame 18,000" r"5:00.00" r"ui_up"))
    editor.page.mouse.down()
    editor.page.mouse.up()
    editor.expect_state("Seeking")
    expect(editor("#status span")).to_contain_text("To frame 18,000")
    editor.press("F6")
    editor.expect_state("Paused")

    editor.page.mouse.move(track["x"] + 1, track["y"] + 5)
    editor.page.mouse.down()
    editor.page.mouse.move(track["x"] - 30, track["y"] + 5, steps=3)
    editor.page.mouse.up()
    expect_frame(editor, 0)
    editor.enter("#tape-frame", "36001")
    expect(editor("#toast")).to_contain_text("ends at frame 36000")


def test_an_import_uses_this_project_and_a_bad_one_loses_nothing(visit, tmp_path, monkeypatch):
    script, tape = record(tmp_path, IDLE, "--frames=5")
    elsewhere = write_script(tmp_path / "elsewhere" / "main.gd", "func _init():\n    print(666)\n")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    editor = visit("edit", script, script=script)
    editor.run_to("frame")
    target, digest = editor("#target").text_content(), "0" * 64
    outside = "../elsewhere/main.gd"
    for data, cause in [
        (tape.read_bytes()[:200], "cannot open the tape b_ad.tape: it is cut short"),
        (b"<b>hello</b>", "it is not a tape"),
        (edited(tape, version=99), "format version 99"),
        (edited(tape, program={"script": outside}, sources={outside: digest}), f"needs {outside}"),
        (edited(tape, program={"stubs": ["../elsewhere"]}), "needs ../elsewhere, which is not in"),
        (edited(tape, program={"call": "missing"}), "missing"),
    ]:
        upload(editor, "b<ad.tape", data)
        expect(editor("#toast")).to_contain_text(cause)
        expect(editor("#import")).not_to_have_attribute("aria-busy", "true")
    expect(editor("#target")).to_have_text(target)
    editor.move("F5", "frame")
    assert list(scratch.glob("*/*.tape")) == []

    upload(editor, "theirs.tape", edited(tape, program={"folders": [str(elsewhere.parent)]}))
    expect(editor("#target")).to_contain_text("theirs.tape")
    expect(editor.value("frames")).to_have_text("0")
    editor.expect_stop("frame")
    [kept] = scratch.glob("*/*.tape")
    assert kept.parent.stat().st_mode & 0o777 == 0o700
    editor.process.terminate()
    editor.process.wait(HANG_SECONDS)
    assert list(scratch.iterdir()) == []


def test_the_tape_route_is_guarded_and_bounded(serve, tmp_path):
    script, tape = record(tmp_path, IDLE, "--frames=5")
    address = urlsplit(serve("edit", script).address)

    def put(path, body, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", address.port, timeout=HANG_SECONDS)
        connection.request("PUT", path, body, headers)
        response = connection.getresponse()
        answer = response.status, response.read().decode()
        connection.close()
        return answer

    path, data = f"{address.path}tape?name=../../x", tape.read_bytes()
    assert put("/tape", data)[0] == 403
    assert put(path, data, Origin="http://evil.example")[0] == 403
    assert put(path, data, Host="evil.example")[0] == 403
    too_large = "the file is too large: a tape has at most 64 MiB"
    assert put(path, bytes(files.MAX_BYTES + 1)) == (400, too_large)
    assert put(path, data) == (204, "")


def test_python_and_a_program_that_was_only_attached_say_why_they_cannot(edit, launch, visit):
    editor = edit("print(1)\n", "main.py")
    for control in "#record", "#import", "#export", "#step-back":
        expect(editor(control)).to_be_disabled()
        expect(editor(control)).to_have_attribute("title", re.compile("Python's own threads"))

    editor = visit("edit", "--attach", launch(IDLE, wait=False).process.pid)
    expect(editor("#tape small")).to_contain_text("Start the program with --seed or --record")
    expect(editor("#export")).to_be_enabled()
    for control in "#record", "#import":
        expect(editor(control)).to_be_disabled()
        expect(editor(control)).to_have_attribute("title", re.compile("did not launch"))


def test_a_tape_that_was_recorded_with_the_check_for_races_shows_it(visit, tmp_path):
    script = write_script(tmp_path / "project" / "main.gd", GAME)
    tape = tmp_path / "races.tape"
    words = "run", "--races", "--seed=1", "--frames=45", f"--record={tape}", script
    assert "Data race" in scriptdbg(*words).stderr
    editor = visit("edit", tape, script=script)
    editor.expect_state("Ready")
    expect(editor("#stack .list")).to_have_attribute("data-placeholder", re.compile("not started"))
    editor.tab("findings")
    expect(editor("#races")).to_be_checked()
    expect(editor("#races")).to_be_disabled()
    editor("#live").click()
    expect(editor("#races")).to_be_enabled()
