"""Attaching to a program, sharing it with another client, and leaving it."""

import shutil
import signal
import subprocess
import sys

import pytest

from scriptdbg_protocol.targets import FOLDER_VARIABLE
from tests.dap.programs import COUNTING, SPINNING, in_both_languages
from tests.support.wire import until

pytestmark = pytest.mark.slow


@pytest.fixture
def attach(editor):
    def attach(debuggee, *labels, **arguments):
        session = editor()
        session.program = debuggee.script
        session.begin("attach", **arguments)
        session.breakpoints = session.set_breakpoints(*labels)
        session.configuration_done()
        return session

    return attach


@in_both_languages
def test_an_attached_program_runs_on_when_the_editor_leaves_or_dies(launch, attach, name):
    debuggee = launch(SPINNING[name], name=name, wait=False)
    pid, port = debuggee.process.pid, int(debuggee.record.address.rpartition(":")[2])
    editor = attach(debuggee, "main", connect={"host": "localhost", "port": port})
    editor.stop(threadId=1)
    assert editor.event("process") == {
        "name": name,
        "systemProcessId": pid,
        "startMethod": "attach",
    }
    editor.ask("restart")
    editor.stop(threadId=1)
    editor.ask("disconnect")
    editor.event("terminated")

    editor = attach(debuggee, processId=str(pid), stopOnEntry=True)
    editor.stop(reason="pause")
    editor.evaluate("going = 0" if name == "main.py" else "going = false", editor.frame(1), "repl")
    editor.close()
    assert (debuggee.wait(), debuggee.stdout) == (0, "spinning\ndone\n")


@pytest.mark.parametrize(
    ("command", "killer"), [("terminate", signal.SIGTERM), ("disconnect", signal.SIGKILL)]
)
def test_an_attached_program_is_ended_only_on_request(launch, attach, command, killer):
    debuggee = launch(SPINNING["main.gd"], wait=False)
    editor = attach(debuggee, "main")
    editor.stop()
    editor.ask(command, terminateDebuggee=True)
    editor.event("terminated")
    assert debuggee.wait() == -killer


@in_both_languages
def test_a_program_that_is_elsewhere(launch, editor, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    debuggee = launch(COUNTING[name], name=name)
    local = shutil.copytree(debuggee.script.parent, tmp_path / "checkout" / "project0") / name
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "no records"))
    editor, address = editor(), debuggee.record.address
    for arguments, cause in [
        ({}, "no target is running"),
        ({"target": address}, "no token"),
        ({"target": address, "token": "wrong"}, "refused the token"),
        ({"target": address, "processId": 5}, "only one"),
        ({"connect": {}}, '"connect.port" is missing'),
        ({"listen": {"port": 1}}, "not supported"),
        ({"pathMappings": [{"localRoot": "/"}]}, '"pathMappings[0].remoteRoot" is missing'),
    ]:
        assert cause in editor.fail("attach", **arguments)["message"]
    mappings = [{"localRoot": str(tmp_path / "checkout"), "remoteRoot": "."}]
    editor.begin("attach", target=address, token=debuggee.record.token, pathMappings=mappings)
    assert editor.set_breakpoints("end", path=local)[0]["verified"]
    editor.configuration_done()
    editor.stop()
    assert editor.stack(1)[0]["source"] == {"name": name, "path": str(local)}

    text = local.read_text()
    local.unlink()
    source = editor.stack(1)[0]["source"]
    assert editor.ask("source", sourceReference=source["sourceReference"])["content"] == text
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "total 30\n")


def test_another_client_may_stop_step_and_keep_breakpoints(launch, attach):
    debuggee = launch(COUNTING["main.gd"])
    other = debuggee.attach()
    other.run_to("first")
    editor = attach(debuggee, "end")
    editor.stop(reason="breakpoint", threadId=1)
    other.do("next")
    editor.event("continued", allThreadsContinued=True)
    editor.stop(reason="step")

    lines = [each["line"] for each in other.ask("get_breakpoints").breakpoints]
    assert lines == [debuggee.lines["first"], debuggee.lines["end"]]
    other.set_breakpoints()
    gone = editor.event("breakpoint")["breakpoint"]
    assert (gone["verified"], gone["message"]) == (False, "another client has removed it")

    debuggee.process.kill()
    editor.event("terminated")
    assert "connection" in editor.output("console")
    assert not editor.events("exited")


def test_a_plain_python_is_attached_to_by_pid(editor, cleanup):
    source = "import time\nprint(flush=True)\nwhile True: time.sleep(0.01)"
    plain = subprocess.Popen([sys.executable, "-S", "-c", source], stdout=subprocess.PIPE)
    cleanup.enter_context(plain)
    cleanup.callback(plain.kill)
    plain.stdout.readline()
    editor = editor()
    if sys.version_info < (3, 14):
        assert "3.14 or later" in editor.fail("attach", processId=plain.pid)["message"]
        return
    editor.begin("attach", processId=plain.pid)
    editor.configuration_done()
    editor.do("pause", 1)
    assert until(lambda: editor.functions(1)) == ["<module>"]
