import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import Options, Program, UsageError
from tests.support.debuggee import SCRIPTDBG
from tests.support.programs import Journal, run_program, write_script

TICKING = "extends Node\nfunc _process(_delta): print(Engine.get_process_frames())"
CALLABLE = """
    extends Node
    func _ready(): print("ready")
    func go(count: int, ratio: float, on: bool, at: Vector2i, text = "none"):
        print([count, ratio, on, at, text, is_inside_tree()])
        await Engine.get_main_loop().process_frame
        print(OS.get_cmdline_user_args()[0])
"""


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("pass", 0),
        ("push_error('only logged')", 0),
        ("get_tree().quit(7)", 7),
        ("assert(name == 'other')", 1),
        ("get_tree().quit(); get_children()[0].free()", 1),
        ("get_tree().quit(0); get_children()[0].free()", 0),
    ],
)
def test_exit_code(tmp_path, body, code):
    assert run_program(tmp_path, f"extends Node\nfunc _ready(): {body}").code == code


def test_hooks_hear_of_the_program_in_order(tmp_path):
    journal = Journal()
    script = """
        extends Node
        static func _static_init(): print("static")
        func _ready():
            var thread := Thread.new()
            thread.start(work)
            thread.wait_to_finish()
            print("joined")
        func work(): print("working")
        func _exit_tree(): print("exit")
    """
    run_program(tmp_path, script, hooks=journal, frames=2)
    assert journal.events == [
        *("started main", "ready", "printed static"),
        *("started work", "printed working", "ended work", "printed joined"),
        *("frame", "frame", "ending", "printed exit", "ended main"),
    ]


@pytest.mark.parametrize("frames", [0, 3])
def test_frames_limits_the_run(tmp_path, frames):
    assert run_program(tmp_path, TICKING, frames=frames).output == [*map(str, range(frames))]


def test_frames_do_not_catch_up_after_a_pause(tmp_path, monkeypatch):
    now = 100.0
    deadlines = []

    def on_wait(context, wait):
        nonlocal now
        deadlines.append((wait.kind, round((wait.deadline - now) * 60, 3)))
        now = wait.deadline + (60 if len(deadlines) == 2 else 0)

    monkeypatch.setattr(time, "monotonic", lambda: now)
    run_program(tmp_path, TICKING, frames=6, hooks=Journal(on_wait))
    assert deadlines == [("frame", 1)] * 4  # Only the frame that was overdue is not waited for.


def test_call_converts_its_arguments_and_may_await(tmp_path):
    finished = run_program(tmp_path, CALLABLE, call="go", args=["-3", "2", "true", "4,5", "6"])
    assert finished.output == ['[-3, 2.0, true, (4, 5), "6", false]', "-3"]
    assert finished.code == 0


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("func go(): pass", {}, "Use --call NAME.* It has: go"),
        (CALLABLE, {"call": "goo"}, 'no method "goo". Did you mean "go"'),
        (CALLABLE, {"call": "go", "args": ["1"]}, "cannot be called with 1 argument"),
        (CALLABLE, {"call": "go", "args": ["x"] * 4}, '"x" is not a valid int .* "count"'),
        ("extends Node\nfunc _init(size): pass", {}, "_init needs arguments"),
    ],
)
def test_usage_errors_come_before_anything_runs(tmp_path, script, options, message):
    journal = Journal()
    with pytest.raises(UsageError, match=message):
        run_program(tmp_path, script, hooks=journal, **options)
    assert journal.events == []


def test_a_missing_file_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.gd does not exist"):
        Program(Options(tmp_path / "absent.gd")).run()


def test_a_script_that_does_not_compile_raises(tmp_path):
    with pytest.raises(CompileFailed, match=r"main\.gd:2:\d+"):
        run_program(tmp_path, "extends Node\nfunc _ready(:")


def test_autoloads_are_ready_before_the_scene(tmp_path):
    write_script(tmp_path, '[autoload]\nScore="*res://score.gd"\n', "project.godot")
    write_script(tmp_path, "extends Node\nvar points = 0\nfunc _ready(): points = 5", "score.gd")
    script = "extends Node\nfunc _ready(): prints(Score.points, $/root/Score == Score)"
    assert run_program(tmp_path, script).output == ["5 true"]


def test_a_stub_takes_the_place_of_an_autoload(tmp_path):
    (game := tmp_path / "game").mkdir()
    (stubs := tmp_path / "stubs").mkdir()
    write_script(game, '[autoload]\nMusic="*res://music.tscn"\n', "project.godot")
    write_script(stubs, "class_name Music extends Node\nfunc play(): print(get_path())", "m.gd")
    script = "extends Node\nfunc _ready(): Music.play()"
    assert run_program(game, script, stubs=[stubs]).output == ["/root/Music"]


def test_an_input_callback_compiles_only_with_a_stub_of_input_event(tmp_path):
    script = "extends Node\nfunc _input(_event): pass\nfunc _ready(): print(is_processing_input())"
    with pytest.raises(CompileFailed, match=r'"_input".*stub of "InputEvent"'):
        run_program(tmp_path, script)
    write_script(tmp_path, "class_name InputEvent", "event.gd")
    assert run_program(tmp_path, script).output == ["true"]


def test_a_stub_of_the_user_replaces_the_shipped_one(tmp_path):
    (stubs := tmp_path / "stubs").mkdir()
    write_script(stubs, "class_name FastNoiseLite\nvar seed = 'mine'", "noise.gd")
    script = "func go(): print(FastNoiseLite.new().seed)"
    assert run_program(tmp_path, script, call="go", stubs=[stubs]).output == ["mine"]


def test_paths_are_utf8_in_any_locale(tmp_path, monkeypatch):
    write_script(tmp_path, "const X = 3", "été.gd")
    for name, value in ("LC_ALL", "C"), ("PYTHONUTF8", "0"), ("PYTHONCOERCECLOCALE", "0"):
        monkeypatch.setenv(name, value)
    body = 'print(preload("été.gd").X, load("res://été.gd").resource_path == "res://été.gd")'
    with start_process(tmp_path, body) as process:
        assert process.communicate() == ("3true\n", "")


@contextmanager
def start_process(tmp_path, body):
    file = write_script(tmp_path, f"extends Node\nfunc _ready():\n {body}")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SCRIPTDBG, "run", file], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("wait", ["Semaphore.new().wait()", "OS.read_string_from_stdin()"])
def test_ctrl_c_gets_out_of_a_wait(tmp_path, wait):
    body = f"Thread.new().start(func(): while true: pass); print('waiting'); {wait}"
    with start_process(tmp_path, body) as process:
        assert process.stdout.readline() == "waiting\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
        assert process.stderr.read() == ""


def test_a_thread_reading_stdin_does_not_hold_up_the_exit(tmp_path):
    body = (
        "print(OS.read_string_from_stdin()); get_tree().quit(4);"
        "Thread.new().start(OS.read_string_from_stdin)"
    )
    with start_process(tmp_path, body) as process:
        process.stdin.write("typed\n")
        process.stdin.flush()
        assert process.wait() == 4
        assert process.stdout.read() == "typed\n"
        assert len(process.stderr.read().splitlines()) == 1  # The warning.
