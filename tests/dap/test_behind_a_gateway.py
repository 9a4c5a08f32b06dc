"""A target that came to a waiting client has a pid and paths that are not this machine's."""

import signal

import pytest

from scriptdbg_protocol.targets import TOKEN_VARIABLE
from tests.dap.programs import COUNTING
from tests.support.debuggee import write_script
from tests.transports.carriers import calling_words, gateway

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "shared")


def test_it_is_reached_with_mapped_sources_and_a_stale_copy_is_named(launch, editor, tmp_path):
    ours = write_script(tmp_path / "desk" / "main.gd", COUNTING["main.gd"] + "# Edited.\n")
    with gateway("tcp", tmp_path) as waiting:
        debuggee, editor = launch(COUNTING["main.gd"], *calling_words(waiting)), editor()
        mappings = [{"localRoot": str(ours.parent), "remoteRoot": str(debuggee.script.parent)}]
        editor.begin("attach", target=debuggee.record.address, pathMappings=mappings)
        assert editor.set_breakpoints("end", path=ours)[0]["verified"]
        editor.configuration_done()
        process = {"name": "main.gd", "startMethod": "attach", "isLocalProcess": False}
        assert editor.event("process") == process
        assert "desk/main.gd" in editor.event("output", category="important")["output"]
        editor.stop()
        assert editor.stack(1)[0]["source"]["path"] == str(ours)
        ours.unlink()
        reference = editor.stack(1)[0]["source"]["sourceReference"]
        served = editor.ask("source", sourceReference=reference)["content"]
        assert served == debuggee.script.read_text()
        editor.ask("disconnect", terminateDebuggee=True)
        assert debuggee.wait() == -signal.SIGKILL


def test_once_it_has_gone_a_restart_takes_its_pid_for_no_process_here(launch, editor, tmp_path):
    with gateway("tcp", tmp_path) as waiting:
        debuggee, editor = launch(COUNTING["main.gd"], *calling_words(waiting)), editor()
        arguments = {"processId": debuggee.record.pid}
        editor.begin("attach", **arguments)
        editor.ask("restart", arguments=arguments)
    editor.event("terminated")
    refusal = editor.fail("restart", arguments=arguments)["message"]
    assert f"no target has the pid, name or address '{debuggee.record.pid}@" in refusal
    assert debuggee.process.poll() is None
