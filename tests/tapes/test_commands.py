"""`scriptdbg tape replay`, `tree`, `diff` and `info`."""

import json

import pytest
from PIL import Image

from tests.support.debuggee import scriptdbg, write_script
from tests.tapes.support import FORMAT_1, copy_of_format_1, edit, record, tape_command, unsummed

TAPE, HASHES = FORMAT_1 / "main.tape", FORMAT_1 / "expected.txt"
STUCK = """
    extends Node
    func _process(_delta):
        if Engine.get_process_frames() == 2:
            Semaphore.new().wait()
"""


def cart_x(frame):
    scene = json.loads(tape_command("tree", "--at", frame, TAPE).stdout)
    assert scene["frame"] == frame
    return scene["root"]["children"][1]["children"][0]["properties"]["position"][0]


def test_frame_n_is_when_n_frames_have_ended():
    assert [cart_x(frame) for frame in (0, 5, 6, 71)] == [40, 40, 42, 94]


def test_a_replay_draws_a_frame_and_logs_writes_for_a_diff(tmp_path):
    tape = copy_of_format_1(tmp_path)
    watch = "--watch", "Cart.position", "--watch-log"
    done = scriptdbg("tape", "replay", "--png", 50, tape, *watch, "a.jsonl", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (7, "scriptdbg: Drew frame 50 in frame-50.png.\n")
    with Image.open(tmp_path / "frame-50.png") as picture:
        assert picture.size == (160, 90)
        assert picture.getpixel((117, 62))[:3] == (255, 165, 0) != picture.getpixel((119, 62))[:3]

    edit(tape.with_name("main.gd"), "position.x += 2", "# Faster.\n\t\tposition.x += 3")
    done = scriptdbg("tape", "replay", tape, *watch, "b.jsonl", cwd=tmp_path)
    assert "Changed since the tape was recorded: main.gd." in done.stderr
    assert "left its tape in frame 70, on thread 1 at " in done.stderr
    done = tape_command("diff", tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    _, before, before_at, after, after_at = done.stdout.splitlines()
    assert before.endswith("(40.0, 60.0) -> (42.0, 60.0)") and before_at.endswith("main.gd:11")
    assert after.endswith("(40.0, 60.0) -> (43.0, 60.0)") and after_at.endswith("main.gd:12")
    assert done.exit_code == 1


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("var ore", "# A comment.\nvar ore", "No frame differs, from 0 to 71."),
        ("+= 2 *", "+= 3 *", "Frame 6 is the first that differs, in state and in drawing."),
        ("Color.ORANGE", "Color.RED", "Frame 1 is the first that differs, in drawing."),
        ("range(1, 9)", "range(11, 19)", "Frame 5 is the first that differs, in state."),
    ],
)
def test_diff_names_the_first_frame_that_differs(tmp_path, old, new, told):
    tape = copy_of_format_1(tmp_path)
    edit(tape.with_name("main.gd"), old, new)
    done = tape_command("diff", tape, "--against", HASHES)
    assert done.stdout.splitlines()[:2] == [told, "Changed since the tape was recorded: main.gd."]
    assert done.exit_code == told.startswith("Frame")


def test_diff_of_runs_of_other_lengths(tmp_path):
    lines, saved = HASHES.read_text().splitlines(), tmp_path / "hashes"
    saved.write_text("\r\n".join(lines[:3]), encoding="utf-16")
    assert "Frame 2 is the first that differs: the hashes end" in (
        tape_command("diff", TAPE, saved).stdout
    )
    saved.write_text("\n".join([*lines, f"frame 72 state {0:016} draw {0:016}"]))
    done = tape_command("diff", TAPE, saved)
    assert "The replay ended at frame 71, and so has no frame 72." in done.stdout
    assert done.exit_code == 1


def test_info_needs_no_project(tmp_path):
    (tmp_path / "lone.tape").write_text(json.dumps(unsummed(TAPE) | {"inexact": ["\x1b[2J"]}))
    lines = tape_command("info", tmp_path / "lone.tape").stdout.splitlines()
    assert {
        "Program  main.gd",
        "Changed  ledger.gd (missing), main.gd (missing), project.godot (missing)",
        "Frames   71 (1.2 s)",
        "Input    ui_left, ui_right, ui_accept, ui_cancel",
        r"Exact    no: \x1b[2J",
    } <= set(lines)


def test_bad_usage_exits_2_with_the_cause(tmp_path):
    python, empty = write_script(tmp_path / "game.py", "print(1)"), tmp_path / "empty.tape"
    empty.touch()
    twice = write_script(tmp_path / "twice", HASHES.read_text() * 2)
    cannot = "Python's own threads cannot be seeded"
    for words, cause in [
        *(([command, python], cannot) for command in ("replay", "tree", "info")),
        *(([command, empty], "it is empty") for command in ("replay", "tree", "info")),
        (["diff", python, "--against", HASHES], cannot),
        (["dump", python, "--out", empty], cannot),
        (["dump", "--out", python], "cannot be one"),
        (["replay", FORMAT_1 / "main.gd"], "is a script"),
        (["replay", TAPE, "--png", 72], "the tape ends at frame 71"),
        (["replay", TAPE, "--png", 1, "--out", python], "would overwrite"),
        (["replay", TAPE, "--png", 1, "--out", tmp_path / "no" / "a.png"], "cannot make a file"),
        (["replay", TAPE, "--out", "a.png"], "needs a --png"),
        (["replay", TAPE, "--watch", "a.b", "--watch-log", FORMAT_1], "is a directory"),
        (["tree", TAPE, "--at", 72], "the tape ends at frame 71"),
        (["tree", TAPE, "--project", tmp_path], "main.gd is not in"),
        (["diff", TAPE], "--against HASHES"),
        (["diff", empty, HASHES], "it is empty"),
        (["diff", TAPE, empty], "has no hashes"),
        (["diff", TAPE, twice], "the whole of one replay"),
        (["diff", TAPE, tmp_path / "none"], "No such file"),
    ]:
        done = tape_command(*words)
        assert (done.exit_code, done.stdout) == (2, ""), words
        assert cause in done.stderr, words


def test_a_tape_that_deadlocks_has_its_frames_up_to_there(tmp_path):
    tape = record(tmp_path, STUCK)
    done = scriptdbg("tape", "replay", tape, "--hashes")
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 3)
    (tmp_path / "hashes").write_text(done.stdout)
    assert tape_command("diff", tape, tmp_path / "hashes").exit_code == 0
    edit(tmp_path / "main.gd", "== 2", "== 1")
    done = tape_command("tree", tape)
    assert "ended at frame 1, and so has no frame 2" in done.stderr
    assert (done.exit_code, done.stdout) == (2, "")


INTRUDER = """
    class_name Intruder
    extends Node
    static func _static_init():
        print("intruder ran")
"""
WAYS_IN = {
    "autoload": ("project.godot", '[autoload]\nExtra="*res://intruder.gd"\n'),
    "preload": ("main.gd", 'extends Node\nconst It = preload("intruder.gd")\n'),
    "extends": ("main.gd", 'extends "intruder.gd"\n'),
    "class_name": ("main.gd", "extends Node\nvar it := Intruder.new()\n"),
    "stub": ("main.gd", "extends Node\nvar it := Stubbed.new()\n"),
    "load": ("main.gd", 'extends Node\nfunc _ready():\n\tload("res://intruder.gd")\n'),
}


@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=[pytest.mark.slow] * (way != "autoload")) for way in WAYS_IN]
)
def test_only_scripts_that_the_tape_names_are_run(tmp_path, way):
    project, stubs = tmp_path / "project", tmp_path / "stubs"
    write_script(stubs / "intruder.gd", INTRUDER.replace("Intruder", "Stubbed"))
    write_script(project / "intruder.gd", INTRUDER)
    tape = record(project, "extends Node", stubs=[stubs])
    name, text = WAYS_IN[way]
    write_script(project / name, text)
    done = scriptdbg("tape", "replay", tape)
    assert (done.returncode, done.stdout) == (0 if way == "load" else 2, "")
    assert "intruder.gd, so it is not run. --new-scripts allows it." in done.stderr
    assert tape_command("tree", tape, "--new-scripts").exit_code == 0
    if way != "autoload":
        assert scriptdbg("tape", "replay", tape, "--new-scripts").stdout == "intruder ran\n"
