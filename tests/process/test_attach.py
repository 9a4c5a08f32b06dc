"""`scriptdbg attach PID`, on a process that never imported us."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from scriptdbg_protocol.targets import FOLDER_VARIABLE, read_records
from tests.support.debuggee import SCRIPTDBG, scriptdbg
from tests.support.wire import until

needs_remote_exec = pytest.mark.skipif(sys.version_info < (3, 14), reason="It came in Python 3.14.")

BLOCKED = "import sys; print('ready'); sys.stdin.readline(); print('scriptdbg' in sys.modules)"
LOOPING = """
    import ctypes, sys, time
    if sys.platform == "linux":  # Where only a parent may trace, let anyone: PR_SET_PTRACER_ANY.
        ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)
    is_released = False
    print("ready")
    while not is_released:
        time.sleep(0.005)
    print("released")
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder, where `attach` must leave nothing."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


def ready(process):
    assert process.stdout.readline() == "ready\n"
    return process


def refusal(process, *options):
    result = scriptdbg("attach", *options, process.pid, input="")
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: cannot attach to process {process.pid}: ")
    return result


@needs_remote_exec
def test_it_debugs_a_python_that_lacks_us_and_keeps_its_records_elsewhere(
    write, venv, start_bare, scratch, monkeypatch
):
    process = ready(start_bare(write("app.py", LOOPING), python=venv.python))
    monkeypatch.setenv(FOLDER_VARIABLE, "elsewhere")
    commands = "break app.py:7\ncontinue\nprint is_released\nset is_released = True\ndetach\n"
    result = scriptdbg("attach", "--timeout=30", process.pid, input=commands)
    assert (result.returncode, "False" in result.stdout) == (0, True), result
    assert process.communicate() == ("released\n", "")


@needs_remote_exec
def test_a_request_that_is_noticed_too_late_does_nothing(start_bare, scratch):
    process = ready(start_bare("-c", BLOCKED))
    assert "ran no Python code in 0.1 s" in refusal(process, "--timeout=0.1").stderr
    assert process.communicate("\n") == ("False\n", "")


@needs_remote_exec
def test_nor_does_one_whose_sender_was_terminated(start_bare, scratch):
    process = ready(start_bare("-c", BLOCKED))
    with subprocess.Popen([*SCRIPTDBG, "attach", "--timeout=60", str(process.pid)]) as sender:
        until(lambda: list(scratch.glob("*/script.py")))
        sender.send_signal(signal.SIGTERM)
    assert process.communicate("\n") == ("False\n", "")


@needs_remote_exec
def test_remote_debugging_may_be_disabled(start_bare, scratch):
    process = ready(start_bare("-X", "disable-remote-debug", "-c", BLOCKED))
    assert "has remote debugging disabled" in refusal(process).stderr


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="This Python is new enough.")
def test_an_older_python_is_named(start_bare, scratch):
    process = ready(start_bare("-c", BLOCKED))
    assert f"runs Python {sys.version.split()[0]}, and only 3.14" in refusal(process).stderr
    assert process.communicate("\n") == ("False\n", "")


def test_a_program_that_is_not_python_is_named_in_json_too(start_bare, scratch):
    process = start_bare(python=shutil.which("cat"))
    report = json.loads(refusal(process, "--json").stdout)
    assert (report["code"], "it is not Python" in report["message"]) == ("cannot_connect", True)
    assert not read_records()
