"""The adapter, driven by the client that VS Code's authors give for testing one."""

import json
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.dap.node.runner import run_node
from tests.support.debuggee import labelled_lines, write_script
from tests.support.wire import HANG_SECONDS

COMMAND = str(Path(sysconfig.get_path("scripts"), "scriptdbg"))

PROGRAMS = {
    "main.py": """
        import threading

        def double(number):
            twice = number * 2  #@double
            return twice  #@return

        def work():
            print("doubled:", double(21))  #@work

        worker = threading.Thread(target=work, name="work")
        worker.start()
        worker.join()
        raise SystemExit(3)
        """,
    "main.gd": """
        extends Node

        func double(number):
            var twice = number * 2  #@double
            return twice  #@return

        func work():
            print("doubled: ", double(21))  #@work

        func _ready():
            var worker = Thread.new()
            worker.start(work)
            worker.wait_to_finish()
            get_tree().quit(3)
        """,
}


@pytest.fixture
def port():
    with subprocess.Popen([COMMAND, "dap", "--port", "0"], stdout=subprocess.PIPE) as adapter:
        try:
            yield int(adapter.stdout.readline().rpartition(b":")[2])
        finally:
            adapter.terminate()


def check_session(program, **transport):
    lines = labelled_lines(program)
    task = {"program": str(program), "line": lines["double"], "patience": HANG_SECONDS * 1000}
    seen = json.loads(run_node("drive_adapter.js", json.dumps(task | transport)))

    main, worker = seen["threads"]
    assert main["id"] == 1
    assert worker["name"].startswith("work #2")
    stops = [(stop["reason"], stop["threadId"]) for stop in seen["stops"]]
    assert stops == [("breakpoint", worker["id"]), ("step", worker["id"])]
    assert seen["atBreakpoint"]["stack"] == [["double", lines["double"]], ["work", lines["work"]]]
    assert seen["atBreakpoint"]["locals"] == {"number": "21"}
    assert seen["afterStep"]["stack"] == [["double", lines["return"]], ["work", lines["work"]]]
    assert seen["afterStep"]["locals"] == {"number": "21", "twice": "42"}
    assert seen["output"] == "doubled: 42\n"
    assert seen["exitCode"] == 3


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_session_over_stdio(tmp_path, name):
    check_session(write_script(tmp_path / name, PROGRAMS[name]), command=COMMAND)


def test_a_session_over_a_port(tmp_path, port):
    check_session(write_script(tmp_path / "main.py", PROGRAMS["main.py"]), port=port)
