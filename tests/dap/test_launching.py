"""How a launched program begins and ends."""

import json
import os
import signal
import subprocess
import sys
import venv

import pytest

from tests.dap.programs import COUNTING, SPINNING, in_both_languages
from tests.support.debuggee import write_script
from tests.support.wire import HANG_SECONDS, until

pytestmark = pytest.mark.slow


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def pid_of(editor):
    return editor.events("process")[-1]["systemProcessId"]


def test_the_arguments_of_a_debugpy_configuration(debug_in_editor, tmp_path, monkeypatch):
    venv.create(tmp_path / "bare")
    monkeypatch.setenv("UNWANTED", "1")
    (tmp_path / ".env").write_text('\ufeffFILED="a b"\r\nexport BOTH=file\r\n', encoding="utf-8")
    write_script(tmp_path / "src" / "click.py", "raise SystemExit('this one is for the program')")
    source = """
        import json, os, sys
        names = "UNWANTED", "FILED", "BOTH", "NUMBER"
        facts = [sys.argv[1:], os.getcwd(), sys.prefix, sys.flags.dev_mode, sys.flags.optimize]
        print(json.dumps([*facts, *map(os.getenv, names), sys.stdin.read()[:6]]))
        print("é", end="", file=sys.stderr)
        sys.exit(7)
    """
    editor = debug_in_editor(
        source,
        args="one 'two words' --wait $NUMBER < src/click.py",
        cwd=str(tmp_path),
        env={
            "UNWANTED": None,
            "BOTH": "env",
            "NUMBER": 5,
            "TMPDIR": str(tmp_path),
            "PYTHONPATH": "src",
        },
        envFile=".env",
        python=["bare/bin/python", "-O"],
        pythonArgs=["-X", "dev"],
        django=True,
    )
    assert editor.exit_code() == 7
    assert json.loads(editor.output()) == [
        *(["one", "two words", "--wait", "5"], str(tmp_path), str(tmp_path / "bare"), True, 1),
        *(None, "a b", "env", "5", "raise "),
    ]
    assert editor.output("stderr") == "é"


def test_the_options_of_a_script(debug_in_editor):
    source = "extends Node\nfunc add(a: int, b: int):\n\tprint(a + b)\n"
    editor = debug_in_editor(source, name="main.gd", call="add", args=["1", 2], python="absent")
    assert editor.exit_code() == 0
    assert editor.output().startswith("3\n")


def test_a_launch_that_fails_names_the_cause_and_another_can_follow(editor, tmp_path):
    editor = editor()
    program = str(write_script(tmp_path / "main.py", "print('ran')"))
    broken = str(write_script(tmp_path / "broken.gd", "extends Node\nfunc _ready():\n\tnope()\n"))
    for arguments, cause in [
        ({}, '"program"'),
        ({"program": program, "module": "json"}, "either"),
        ({"program": "absent.py"}, f"{tmp_path / 'absent.py'} does not exist"),
        ({"program": program, "cwd": "nowhere"}, "no such folder"),
        ({"program": program, "args": [{}]}, '"args[0]" must be a string, not an object'),
        ({"program": program, "args": "'"}, "No closing quotation"),
        ({"program": program, "args": ["\0"]}, "cannot be passed to a program"),
        ({"program": program, "env": {"A=B": ""}}, "cannot name a variable"),
        ({"program": program, "console": "tty"}, "internalConsole"),
        ({"program": program, "stopOnEntry": "yes"}, "true or false"),
        ({"program": program, "python": "absent"}, "no Python at 'absent'"),
        ({"program": program, "pythonArgs": ["-uI"]}, "With -uI"),
        ({"program": broken}, "broken.gd:3"),
    ]:
        assert cause in editor.fail("launch", **arguments)["message"]
    assert not editor.events("initialized") + editor.events("terminated")
    editor.begin("launch", program=program)
    assert "already" in editor.fail("launch", program=program)["message"]
    editor.configuration_done()
    assert (editor.exit_code(), editor.output()) == (0, "ran\n")
    assert editor.threads() == {}
    assert editor.fail("stackTrace", threadId=1)["message"] == "the program has ended"


@in_both_languages
def test_with_no_debugging_nothing_stops(debug_in_editor, name):
    editor = debug_in_editor(COUNTING[name], "add", name=name, noDebug=True, stopOnEntry=True)
    assert not editor.breakpoints[0]["verified"]
    assert (editor.exit_code(), editor.output(), editor.events("stopped")) == (0, "total 30\n", [])


@in_both_languages
def test_a_restart_keeps_the_breakpoints_and_takes_new_arguments(debug_in_editor, name):
    editor = debug_in_editor(COUNTING[name], "end", name=name)
    hit = editor.stop()["hitBreakpointIds"]
    first, frame = pid_of(editor), editor.frame(1)
    editor.program.write_text(editor.program.read_text().replace("range(6)", "range(3)"))
    editor.ask("restart")
    editor.stop(hitBreakpointIds=hit)
    assert not is_alive(first)
    assert editor.evaluate("total", editor.frame(1)) == "6"
    assert "earlier stop" in editor.fail("scopes", frameId=frame)["message"]
    assert "does not exist" in editor.fail("restart", arguments={"program": "x"})["message"]
    editor.ask("restart", arguments={"program": str(editor.program), "stopOnEntry": True})
    editor.stop(reason="entry")
    assert not editor.events("terminated") + editor.events("exited")


def test_terminate_lets_a_stopped_program_clean_up(debug_in_editor):
    source = """
        import signal, sys
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(5))
        try:
            while True:
                pass  #@loop
        finally:
            print("cleaned")
    """
    editor = debug_in_editor(source, "loop")
    editor.stop()
    editor.ask("terminate")
    assert (editor.exit_code(), editor.output()) == (5, "cleaned\n")


WITH_CHILD = """
    import signal, subprocess, sys
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    print("child", child.pid, flush=True)
    child.wait()
"""


@pytest.mark.parametrize("no_debug", [False, True])
@pytest.mark.parametrize("how", ["disconnect", "editor dies", "adapter is killed"])
def test_a_launched_program_ends_with_the_session(debug_in_editor, family, how, no_debug):
    editor = debug_in_editor(WITH_CHILD, noDebug=no_debug)
    editor.wait_for_output("\n")
    pids = pid_of(editor), int(editor.output().split()[1])
    assert all(map(is_alive, pids))
    if how == "disconnect":
        editor.ask("terminate")
        editor.ask("disconnect")
        assert editor.exit_code() == 128 + signal.SIGKILL
        assert editor.process.wait(HANG_SECONDS) == 0
    elif how == "editor dies":
        editor.close()
    else:
        editor.process.kill()
    until(lambda: not any(map(is_alive, pids)))
    family.wait()


def test_a_launched_program_can_be_left_to_run_and_to_print(debug_in_editor, tmp_path):
    source = """
        import os, time
        pass  #@here
        while not os.path.exists("go"):
            time.sleep(0.01)
        print("x" * 200_000)
        open("finished", "w").close()
    """
    editor = debug_in_editor(source, "here", cwd=str(tmp_path))
    editor.stop()
    editor.ask("disconnect", terminateDebuggee=False)
    editor.event("terminated")
    editor.process.wait(HANG_SECONDS)
    (tmp_path / "go").touch()
    until((tmp_path / "finished").exists)


def test_a_flood_loses_nothing_and_comes_before_the_stop(debug_in_editor):
    editor = debug_in_editor("for n in range(100_000): print(f'{n:40}')\npass  #@end\n", "end")
    editor.stop()
    assert editor.output().split() == [*map(str, range(100_000))]


@pytest.fixture
def in_terminal(editor, family, cleanup, tmp_path):
    """Launch a program, and be the editor's terminal: a job of its own, with streams."""

    def launch(source, *labels, name="main.py", **arguments):
        session = editor()
        session.program = write_script(tmp_path / name, source)
        arguments |= {"program": str(session.program), "console": "integratedTerminal"}
        launching = session.send("launch", **arguments)
        request = session.reverse_request("runInTerminal")
        session.asked = request["arguments"]
        session.terminal = cleanup.enter_context(
            subprocess.Popen(
                session.asked["args"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=family.environment() | {"SCRIPTDBG_TARGETS_DIR": os.devnull},
                start_new_session=True,
            )
        )
        cleanup.callback(session.terminal.kill)
        session.answer(request)
        assert session.response(launching)["success"]
        session.set_breakpoints(*labels)
        session.ask("configurationDone")
        return session

    return launch


def test_a_recording_in_a_terminal_is_written_before_it_is_killed(in_terminal, tmp_path):
    source = "extends Node\nvar hp := 1\nfunc _process(_delta):\n\thp += 1  #@frame\n"
    editor = in_terminal(source, "frame", name="game.gd", record="run.tape")
    editor.stop()
    editor.ask("disconnect")
    assert (tmp_path / "run.tape").exists()


def test_a_program_in_a_terminal_has_its_streams(in_terminal):
    source = """
        import os, sys
        typed = input()
        print(typed, os.environ["SECRET"])  #@print
        sys.exit(3)
    """
    editor = in_terminal(source, "print", env={"SECRET": "hush"})
    assert (editor.asked["kind"], editor.asked["args"][0]) == ("integrated", sys.executable)
    editor.terminal.stdin.write("hello\n")
    editor.terminal.stdin.flush()
    editor.stop()
    token = editor.evaluate("os.environ['SCRIPTDBG_TOKEN']", editor.frame(1)).strip("'")
    assert token not in str(editor.asked) and "hush" not in str(editor.asked)
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (3, "")
    assert (editor.terminal.stdout.read(), editor.terminal.wait()) == ("hello hush\n", 3)
    late = subprocess.run(editor.asked["args"], capture_output=True, text=True, check=False)
    assert "has ended" in late.stderr


@pytest.mark.parametrize("how", ["terminate", "disconnect", "adapter is killed"])
def test_a_program_in_a_terminal_ends_with_the_session(in_terminal, how):
    editor = in_terminal(SPINNING["main.gd"], name="main.gd", redirectOutput=True)
    editor.wait_for_output("spinning\n")
    if how == "adapter is killed":
        editor.process.kill()
    else:
        editor.ask(how)
        assert editor.exit_code() == 128 + (
            signal.SIGTERM if how == "terminate" else signal.SIGKILL
        )
    until(lambda: not is_alive(pid_of(editor)))


def test_a_terminal_that_is_refused_absent_or_silent(editor, debug_in_editor, tmp_path):
    arguments = {"console": "externalTerminal", "program": str(write_script(tmp_path / "a.py", ""))}
    session = editor()
    launching = session.send("launch", **arguments)
    session.answer(session.reverse_request("runInTerminal"), error="no xterm")
    assert "no xterm" in session.response(launching)["message"]

    launching = session.send("launch", **arguments)
    session.reverse_request("runInTerminal")
    session.ask("disconnect")
    assert session.response(launching)["message"] == "cancelled"

    abilities = {"supportsRunInTerminalRequest": False}
    session = debug_in_editor("print(1)", console="externalTerminal", abilities=abilities)
    assert (session.exit_code(), session.output()) == (0, "1\n")


def test_a_second_restart_waits_for_a_slow_first(debug_in_editor, tmp_path):
    slow = write_script(tmp_path / "python", f'#!/bin/sh\nsleep 0.6\nexec {sys.executable} "$@"\n')
    slow.chmod(0o700)
    editor = debug_in_editor("", noDebug=True)
    editor.exit_code()
    program = write_script(tmp_path / "held.py", "pass")
    arguments = {"program": str(program), "python": str(slow), "stopOnEntry": True}
    restarts = [editor.send("restart", arguments=arguments) for _ in range(2)]
    assert all(editor.response(each)["success"] for each in restarts)
    assert len(editor.events("terminated")) == 1


def test_a_child_that_outlives_terminate_is_killed(debug_in_editor):
    source = WITH_CHILD.replace(
        "    print(", "    signal.signal(signal.SIGTERM, signal.SIG_DFL)\n    print("
    )
    editor = debug_in_editor(source)
    editor.wait_for_output("\n")
    editor.ask("terminate")
    assert editor.exit_code() == 128 + signal.SIGTERM
    until(lambda: not is_alive(int(editor.output().split()[1])))
