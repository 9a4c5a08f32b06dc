"""`run --connect` and `--mailbox` with `attach --listen` and `--mailbox`, as users type them."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from scriptdbg_protocol.targets import TOKEN_VARIABLE, read_records
from tests.e2e.test_terminal_prompt import CTRL_D, DRAWING, Terminal
from tests.support.debuggee import scriptdbg, write_script
from tests.support.terminal import driving, process
from tests.support.wire import HANG_SECONDS, until
from tests.transports.carriers import Cable, calling_words, gateway, waiting_words

pytestmark = pytest.mark.slow

GAME = """
    extends Node
    var frames := 0
    func _process(delta):
        frames += 1
"""
ONCE = """
    extends Node
    func _ready():
        print("ran")
"""


@pytest.fixture
def token(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "shared")


@pytest.mark.parametrize("carrier", ["tcp", "mailbox"])
def test_the_command_that_is_shown_reaches_the_terminal_which_warns_of_a_stale_copy(
    tmp_path, carrier
):
    theirs = write_script(tmp_path / "device" / "main.gd", GAME)
    ours = write_script(tmp_path / "desk" / "main.gd", GAME + "    # Edited.\n")
    with driving("attach", *waiting_words(carrier, tmp_path), cwd=ours.parent) as debug:
        waiting = debug.event("waiting")
        settings, _, words = waiting["command"].partition("scriptdbg run")
        variables = dict(each.split("=") for each in settings.split())
        assert variables.get(TOKEN_VARIABLE) == waiting["token"]
        words = shlex.split(words.replace("FILE", theirs.name))
        with process("run", *words, cwd=theirs.parent, env=os.environ | variables) as game:
            assert [each["own_path"] for each in debug.event("stale_build")["files"]] == [str(ours)]
            debug("break main.gd:4")
            assert debug("run")["frame"]["line"] == 4
            (listed,) = map(json.loads, scriptdbg("targets", "--json").stdout.splitlines())
            assert (listed["pid"], listed["via"]) == (game.pid, carrier)
            assert (debug.finish(), game.poll()) == (0, None)


def test_waiting_ends_at_a_signal_or_a_timeout_and_shows_no_token_that_was_given(token):
    with driving("attach", "--listen", ":0") as debug:
        waiting = debug.event("waiting")
        assert waiting["place"].startswith("127.0.0.1:") and "shared" not in str(waiting)
        taken = scriptdbg("attach", "--listen", waiting["place"])
        assert (taken.returncode, "in use" in taken.stderr) == (1, True)
        debug.process.send_signal(signal.SIGINT)
        assert debug.finish() == 128 + signal.SIGINT
    late = scriptdbg("attach", "--listen", ":0", "--timeout", "0.01")
    assert (late.returncode, late.stderr) == (1, "Error: no target came within 0.01 s\n")


@contextmanager
def prompting(folder):
    """`attach --listen` at a prompt, and a cable to it."""
    ours, theirs = pytest.importorskip("pty").openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | {"HOME": str(folder), "XDG_STATE_HOME": str(folder), "TERM": "xterm"}
    with (
        open(ours, "rb"),
        open(theirs, "rb"),
        process("attach", "--listen", ":0", env=env, **streams) as front,
    ):
        screen = Terminal(ours, front)
        screen.expect("--wait FILE")
        port = int(screen.everything.partition(b"127.0.0.1:")[2].partition(b".")[0])
        with closing(Cable(port)) as cable:
            yield screen, cable


@contextmanager
def stopped_behind_a_cable(folder, *options):
    script = write_script(folder / "main.gd", GAME)
    with driving("attach", "--listen", ":0", *options) as debug:
        port = int(debug.event("waiting")["place"].rpartition(":")[2])
        with (
            closing(Cable(port)) as cable,
            process("run", "--connect", cable.address, "--wait", script) as game,
        ):
            debug("break main.gd:4")
            assert debug("run")["frame"]["line"] == 4
            yield debug, cable, game


def test_a_prompt_joins_again_after_a_break_and_after_a_restart(tmp_path, token):
    script = write_script(tmp_path / "main.gd", GAME)
    with prompting(tmp_path) as (screen, cable):
        command = "run", "--connect", cable.address, "--wait", script
        with process(*command) as first:
            screen.enter("break main.gd:4", "Breakpoint 1")
            screen.enter("run", "frames += 1")
            cable.cut()
            screen.expect(f"main.gd (pid {first.pid})")
            screen.expect("frames += 1")
        screen.expect("waiting for main.gd to come back")
        with process(*command) as second:
            screen.expect(f"main.gd (pid {second.pid}) waits")
            screen.enter("run", "frames += 1")
            screen.enter("quit", "")
            assert screen.process.wait(HANG_SECONDS) == 0


def test_a_prompt_that_lingers_says_that_it_waits_and_ends_at_ctrl_d(tmp_path, token):
    script = write_script(tmp_path / "main.gd", ONCE + "        get_tree().quit()\n")
    with prompting(tmp_path) as (screen, cable):
        for commands in ["profile on functions", "run"], ["run"]:
            with process("run", "--connect", cable.address, "--wait", script) as game:
                screen.expect(f"main.gd (pid {game.pid}) waits")
                screen.enter("\r".join(commands), "Waiting for main.gd to come back. Until then")
                assert game.wait(HANG_SECONDS) == 0
        screen.expect(DRAWING)
        screen.press(CTRL_D)
        assert screen.process.wait(HANG_SECONDS) == 0


def test_a_pipe_keeps_its_breakpoints_and_commands_through_a_break_amid_joining(tmp_path, token):
    with stopped_behind_a_cable(tmp_path, "--timeout", HANG_SECONDS) as (debug, cable, _):
        second_break = cable.cut_at(b"add_breakpoint")
        cable.cut()
        assert second_break.wait(HANG_SECONDS)
        debug.event("lost")
        debug.event("lost")
        debug.event("notice", text="main.gd is back")
        assert [each["line"] for each in debug("breakpoints")["breakpoints"]] == [4]
        assert debug("continue")["frame"]["line"] == 4
        debug("delete")
        debug("print get_tree().quit(5)")
        assert debug("continue")["type"] == "exit"
        assert debug("bt")["code"] == "ended"
        assert debug.finish() == 0


def test_breakpoints_and_watchpoints_that_outlasted_the_break_are_not_set_twice(tmp_path, token):
    """The target has not noticed that the old connection is dead."""
    with stopped_behind_a_cable(tmp_path, "--timeout", HANG_SECONDS) as (debug, cable, _):
        debug("watch main.frames log")
        cable.cut_unnoticed()
        debug.event("lost")
        listed = debug("breakpoints")
        assert [[it["id"] for it in listed[k]] for k in ("breakpoints", "watchpoints")] == [
            [1],
            [2],
        ]


def test_a_pipe_takes_no_other_run_and_gives_up(tmp_path, token):
    with stopped_behind_a_cable(tmp_path) as (debug, cable, game):
        game.kill()
        debug.event("lost")
        with process("run", "--connect", cable.address, "--wait", tmp_path / "main.gd"):
            assert debug("bt")["code"] == "ended"
            debug.event("notice", text="main.gd has not come back")
            assert debug.finish() == 1


@pytest.mark.parametrize("last_words", ["", "# Enough.\nquit"])
def test_a_pipe_with_nothing_left_to_do_does_not_wait(tmp_path, token, last_words):
    with stopped_behind_a_cable(tmp_path, "--timeout", 3600) as (debug, _, game):
        game.kill()
        debug.event("lost")
        debug.send(last_words)
        assert (debug.process.wait(HANG_SECONDS) if last_words else debug.finish()) == 1


@pytest.mark.parametrize("name", ["main.gd", "main.py"])
def test_a_program_runs_though_nobody_answers_and_though_its_mailbox_is_off(tmp_path, token, name):
    script = write_script(tmp_path / name, ONCE if name == "main.gd" else "print('ran')")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        call = "--connect", f"127.0.0.1:{silent.getsockname()[1]}"
        off = "--mailbox", tmp_path / "box"
        for words in call, off, (*off, "--profile", tmp_path / "profile"):
            finished = scriptdbg("run", *words, script)
            assert (finished.returncode, finished.stdout) == (0, "ran\n")
    assert {each.name for each in tmp_path.iterdir()} == {name, "profile"}


@pytest.mark.parametrize("name", ["main.gd", "main.py"])
def test_a_mailbox_that_cannot_open_stops_only_a_program_that_would_wait(tmp_path, name):
    script = write_script(tmp_path / name, ONCE if name == "main.gd" else "print('ran')")
    box = write_script(tmp_path / "box" / "debug", "").parent
    box.chmod(0o777)
    ran, held = (scriptdbg("run", "--mailbox", box, *wait, script) for wait in ((), ["--wait"]))
    assert (ran.returncode, ran.stdout, "without the debugger" in ran.stderr) == (0, "ran\n", True)
    assert (held.returncode, held.stdout, str(box) in held.stderr) == (2, "", True)


def test_followed_children_call_as_their_parent_does(tmp_path, token):
    source = """
        import os, subprocess, sys
        spawned = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"])
        os.fork()
        sys.stdin.read()
    """
    script = write_script(tmp_path / "app.py", source)
    with gateway("ws", tmp_path) as waiting:
        words = "run", *calling_words(waiting), "--follow-forks", script
        with process(*words, stdin=subprocess.PIPE):
            found = until(lambda: len(records := read_records()) >= 3 and records)
    assert sorted((it.name.rstrip("0123456789"), it.via) for it in found) == [
        ("app-child-", "ws"),
        ("app-child-", "ws"),
        ("app.py", "ws"),
    ]


@pytest.mark.parametrize("carrier", ["tcp", "mailbox"])
def test_a_program_can_choose_its_own_door(tmp_path, token, carrier):
    with driving("attach", *waiting_words(carrier, tmp_path)) as debug:
        option, place = calling_words(debug.event("waiting"))
        source = f"""
            import sys, scriptdbg
            assert scriptdbg.listen(mailbox={str(tmp_path / "off")!r}) == ""
            assert "scriptdbg.core" not in sys.modules
            scriptdbg.listen({option.removeprefix("--")}={place!r}, wait=True)
            sys.exit(4)
        """
        with subprocess.Popen([sys.executable, write_script(tmp_path / "app.py", source)]) as app:
            try:
                debug("break app.py:5")
                assert debug("run")["frame"]["line"] == 5
                assert (debug.finish(), app.wait(HANG_SECONDS)) == (0, 4)
            finally:
                app.kill()
