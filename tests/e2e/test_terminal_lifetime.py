"""How sessions begin and end, and what becomes of the program."""

import os
import signal
import subprocess
import sys

import pytest

from scriptdbg_protocol.targets import TOKEN_VARIABLE, read_records
from tests.support.debuggee import scriptdbg, write_script
from tests.support.terminal import (
    driving,
    is_running,
    objects,
    only_target,
    process,
)
from tests.support.wire import until

pytestmark = pytest.mark.slow

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

SPINNER = """
    extends Node
    var going := true
    func _ready():
        print("spinning")
        while going:
            OS.delay_msec(1)
        print("stopped")
        get_tree().quit(5)
    func forever():
        print("evaluating")
        while true:
            pass
"""


@pytest.fixture
def spinner(tmp_path):
    return write_script(tmp_path / "game.gd", SPINNER)


@posix_only
@pytest.mark.parametrize("ending", ["end of input", "quit", "kill", "SIGTERM", "SIGKILL"])
def test_debug_never_leaves_its_child(spinner, ending):
    with driving("debug", spinner) as do:
        do("run &")
        pid = only_target().pid
        if ending == "SIGTERM":
            do.process.terminate()
            assert do.process.wait() == 128 + signal.SIGTERM
        elif ending == "SIGKILL":
            do.process.kill()
            until(lambda: not is_running(pid))
        else:
            assert ending == "end of input" or do(ending)["type"] == "ok"
            assert do.finish() == 0
    assert not is_running(pid)


def test_after_detach_debug_shows_the_rest_and_gives_the_code(spinner):
    commands = "tbreak 6\nrun\nset going = false\ndetach\nprint 1\n"
    finished = scriptdbg("debug", "--json", spinner, input=commands)
    *_, detached, printed, ended = objects(finished)
    assert detached["command"] == "detach"
    assert (printed["kind"], printed["text"]) == ("stdout", "stopped")
    assert (ended, finished.returncode) == ({"type": "exit", "code": 5}, 5)


def test_debug_takes_its_options_after_the_file_too(tmp_path):
    text = "extends Node\nfunc _ready():\n\tprint(' '.join(OS.get_cmdline_user_args()))\n"
    write_script(tmp_path / "game.gd", text)
    (tmp_path / "a").write_text("start")
    (tmp_path / "b").write_text("continue")
    words = "-x a game.gd -5 --json -max 2 --frames=1 --level=3 --commands b -- --json -x --"
    shown = objects(scriptdbg("debug", *words.split(), cwd=tmp_path))
    assert [each.get("command") or each["text"] for each in shown] == [
        "start",
        "-5 -max 2 --level=3 --json -x --",
        "continue",
    ]


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("--json nope.gd", "'nope.gd' does not exist"),
        ("game.gd --json -x", "requires an argument"),
        ("--jsno game.gd --json", "No such option"),
    ],
)
def test_bad_usage_is_told_in_json_too(spinner, words, why):
    finished = scriptdbg("debug", *words.split(), cwd=spinner.parent)
    (failure,) = objects(finished)
    assert (finished.returncode, failure["code"]) == (2, "launch_failed")
    assert why in failure["message"]
    assert why in finished.stderr


def test_a_script_that_does_not_compile(tmp_path):
    path = write_script(tmp_path / "game.gd", "extends Node\nfunc _ready(:\n")
    finished = scriptdbg("debug", "--json", path, input="run\n")
    (failure,) = objects(finished)
    assert (finished.returncode, failure["code"]) == (2, "launch_failed")
    assert "game.gd:2" in failure["message"]
    assert "game.gd:2" in finished.stderr


@posix_only
def test_a_killed_program(spinner):
    with driving("debug", spinner, stderr=subprocess.PIPE) as do:
        do("start")
        do('print push_error("shown once")')
        do.send("continue")
        do.event("output", text="spinning")
        os.kill(only_target().pid, signal.SIGKILL)
        assert do.result()["type"] == "lost"
        assert do("threads")["code"] == "ended"
        assert do.finish() == do.event("exit")["code"] == 128 + signal.SIGKILL
        assert do.process.stderr.read() == ""


@posix_only
def test_sigint_pauses_the_program_and_cancels_an_evaluation(spinner):
    with driving("debug", spinner) as do:
        do.send("run")
        do.event("output", text="spinning")
        do.process.send_signal(signal.SIGINT)
        assert do.result()["reason"] == "pause"
        do.send("print forever()")
        do.event("output", text="evaluating")
        do.process.send_signal(signal.SIGINT)
        assert do.result()["code"] == "cancelled"
        assert do.value("going") == "true"


def test_attach_leaves_the_program_running(spinner, monkeypatch):
    with process("run", spinner, stdout=subprocess.PIPE, encoding="utf-8") as program:
        assert program.stdout.readline() == "spinning\n"
        record = only_target()
        listed = scriptdbg("targets", "--json")
        assert objects(listed) == [
            {"pid": program.pid, "name": record.name, "address": record.address}
        ]
        table = scriptdbg("targets").stdout
        assert record.address in table
        assert record.token not in table

        refused = scriptdbg("attach", record.address, env=os.environ | {TOKEN_VARIABLE: "wrong"})
        assert refused.returncode == 1
        assert refused.stderr == f"Error: {record.address} refused the token\n"

        port = record.address.rpartition(":")[2]
        for target in (f"localhost:{port}", "./game.gd"):
            (killed,) = objects(scriptdbg("attach", "--json", target, input="kill\n"))
            assert killed["message"].endswith(f"this one is pid {program.pid}")

        commands = "break 6\ncontinue\nset going = false\n"
        assert scriptdbg("attach", program.pid, input=commands).returncode == 0
        assert (program.stdout.read(), program.wait()) == ("stopped\n", 5)
    assert read_records() == []


def test_a_second_client_is_told_the_stop(spinner):
    with driving("debug", spinner) as first:
        first("break 6")
        first("run")
        with driving("attach") as second:
            assert second.event("stop")["breakpoints"] == [1]
            assert second("continue")["breakpoints"] == [1]
            assert first.event("stop")["breakpoints"] == [1]


def test_the_users_folder_is_not_on_the_childs_import_path(spinner):
    (spinner.parent / "msgpack.py").write_text("raise SystemExit(9)")
    finished = scriptdbg("debug", spinner.name, input="start\n", cwd=spinner.parent)
    assert (finished.returncode, finished.stderr) == (0, "")
