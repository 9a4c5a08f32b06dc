"""`--no-threads`: main polls the socket and debugs itself."""

import sys
from pathlib import Path

import pytest

from tests.support import samples


def test_a_thread_runs_in_place_on_mains_stack(debug):
    client = debug(samples.JOINED_WORKER, "--no-threads")
    assert client.run_to("double", temporary=True).is_main
    assert client.functions() == ["double", "work", "_ready"]
    assert client.evaluate("worker.is_started()", frame=2) == "true"
    assert client.ask("scene:request_scene_tree").root["children"][0]["name"] == "Main"
    assert client.trail("out", "out") == ["loop", "join"]
    assert list(client.threads()) == [1]
    assert (client.finish(), client.debuggee.stdout) == (0, "result 6\n")


BUSY = """
    extends Node
    var running := true
    func _ready():
        while running: pass  #@loop
    func spin():
        while true: pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_the_process_has_one_thread(debug):
    client = debug(BUSY, "--no-threads")
    client.run_to("loop")
    assert client.refusal("evaluate", frame=0, expression="spin()", timeout=0.3).code == "timeout"
    assert len(list(Path(f"/proc/{client.hello.pid}/task").iterdir())) == 1


def test_a_busy_main_can_be_attached_to_paused_and_asked_for_captures(launch):
    client = launch(BUSY, "--no-threads", wait=False).attach()
    client.set_breakpoints("loop", temporary=True)
    client.stop()
    client.ask("continue")
    assert client.ask("scene:request_scene_tree").root["name"] == "root"
    assert (client.do("break").reason, client.label()) == ("pause", "loop")
    endless = client.send("evaluate", frame=0, expression="spin()", timeout=600)
    client.threads()
    client.ask("cancel")
    assert client.expect(re=endless).code == "cancelled"
    client.evaluate("running = false")
    assert client.finish() == 0


def test_a_wait_that_nothing_can_end_is_a_deadlock(debug):
    source = """
        extends Node
        func _ready():
            Semaphore.new().wait()  #@wait
    """
    client = debug(source, "--no-threads")
    stop = client.do("start")
    assert stop.matches(None, {"reason": "deadlock", "severity": 4, "can_continue": False})
    assert client.label() == "wait"
    assert client.finish() == 3


def test_a_thread_that_an_evaluation_starts_is_on_its_leash(debug):
    client = debug(BUSY + "    func nap():\n        OS.delay_msec(1)  #@nap\n", "--no-threads")
    client.run_to("loop", "nap")
    assert client.evaluate("Thread.new().start(nap)") == "0"
    endless = {"expression": "Thread.new().start(spin)", "timeout": 0.1}
    assert client.refusal("evaluate", frame=0, **endless).code == "timeout"
    assert client.functions() == ["_ready"]
    client.evaluate("running = false")
    assert client.finish() == 0
