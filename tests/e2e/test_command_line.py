"""`run`, `check` and `disasm`: streams, exit codes and bad input."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from scriptdbg_protocol.targets import read_records, records_folder
from tests.support import samples
from tests.support.debuggee import scriptdbg, write_script


@pytest.fixture
def run(tmp_path):
    def run(source, *options, args=()):
        write_script(tmp_path / "main.gd", source)
        return scriptdbg("run", *options, "main.gd", *args, cwd=tmp_path)

    return run


def ready(*statements):
    return "extends Node\nfunc _ready():\n" + "".join(f"\t{each}\n" for each in statements)


@pytest.mark.parametrize("options", [(), ("--no-listen",), ("--no-threads",)])
def test_a_run_prints_only_what_the_script_does_and_leaves_no_record(run, options):
    result = run(samples.JOINED_WORKER, *options)
    assert (result.returncode, result.stdout, result.stderr) == (0, "result 6\n", "")
    assert not list(records_folder().glob("*"))


@pytest.mark.parametrize(
    ("source", "code", "complaint"),
    [
        (ready("get_tree().quit(7)"), 7, ""),
        (ready("push_error('logged')"), 0, "ERROR: logged"),
        (ready("var items = []", "print(items[0])"), 1, "main.gd:4"),
        (ready("var x = 1 +"), 2, "main.gd:3:13: error"),
        (ready("var body = RigidBody2D.new()"), 2, "RigidBody2D"),
        ("func helper():\n\tpass\n", 2, "--call"),
    ],
)
def test_exit_codes(run, source, code, complaint):
    result = run(source)
    assert (result.returncode, result.stdout) == (code, "")
    assert complaint in result.stderr


def test_call_takes_arguments_even_ones_like_options(run):
    source = "func add(a: int, b):\n\tprints(a + 1, b)\n"
    assert run(source, "--call", "add", args=["-2", "--frames"]).stdout == "-1 --frames\n"


def test_frames(run):
    source = "extends Node\nfunc _process(delta):\n\tprint(Engine.get_process_frames())\n"
    assert run(source, "--frames", "3").stdout == "0\n1\n2\n"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["run", "missing.gd"], "missing.gd"),
        (["run", "--listen", "nowhere", __file__], "is not HOST:PORT"),
        (["run", "--wait", "--no-listen", __file__], "cannot go with"),
        (["disasm", "missing.gd"], "missing.gd"),
        (["check", "missing"], "missing"),
        (["check", Path(__file__).parent], "no scripts in"),
        (["fly"], "fly"),
    ],
)
def test_bad_usage(words, complaint):
    result = scriptdbg(*words)
    assert (result.returncode, complaint in result.stderr) == (2, True), result.stderr


def test_a_busy_port_is_named_and_the_program_runs_unless_it_would_wait_for_ever(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        running = run(ready("print('ran')"), "--listen", address)
        waiting = run(ready("print('ran')"), "--listen", address, "--wait")
    assert (running.returncode, running.stdout) == (0, "ran\n")
    assert (waiting.returncode, waiting.stdout) == (2, "")
    for result in running, waiting:
        assert f"cannot listen on {address}: Address already in use" in result.stderr


def test_a_record_that_cannot_be_written_does_not_stop_the_program(run):
    records_folder().write_text("a file in the way")
    result = run(ready("print('ran')"))
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert "will not find this target" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_stopped_program_cleanly(debug, number):
    client = debug(samples.JOINED_WORKER)
    client.run_to("body")
    client.debuggee.process.send_signal(number)
    assert (client.debuggee.wait(), client.debuggee.stderr) == (-number, "")
    assert not read_records()


def test_check_lists_everything_at_once_and_stubs_supply_what_is_missing(tmp_path):
    write_script(tmp_path / "game/a.gd", ready("var curve = Curve.new()", "print(Curve.new())"))
    write_script(tmp_path / "game/deep/b.gd", "extends Gradient\n")
    result = scriptdbg("check", "game", cwd=tmp_path)
    places = [line.split(": ")[0] for line in result.stdout.splitlines() if ": error: " in line]
    assert places == ["game/a.gd:3:14", "game/a.gd:4:8", "game/deep/b.gd:1:9"]
    assert (result.returncode, result.stdout.splitlines()[-1]) == (2, "3 problems in 2 files.")

    for name in ("Curve", "Gradient"):
        write_script(tmp_path / f"stubs/{name}.gd", f"class_name {name}\n")
    result = scriptdbg("check", "--stubs", "stubs", "game", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "No problems.\n")


def test_text_that_stdout_cannot_encode_is_escaped(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    script = write_script(tmp_path / "main.gd", ready("print(地図)"))
    assert r"\u5730\u56f3" in scriptdbg("check", script).stdout


def test_disasm(tmp_path):
    script = write_script(tmp_path / "sum.gd", "func sum(a: int, b: int):\n\treturn a + b\n")
    listing = scriptdbg("disasm", script).stdout
    assert "sum" in listing and "return" in listing and "add" in listing


def test_the_debugged_process_loads_none_of_the_clients_libraries(tmp_path):
    script = write_script(tmp_path / "main.gd", ready("pass"))
    program = (
        "import sys; from scriptdbg.cli import main\n"
        f"try: main(['run', {str(script)!r}])\n"
        "finally: print(*sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    loaded = set(result.stdout.split())
    assert {"trio", "msgpack"} <= loaded
    unwanted = {"rich", "prompt_toolkit", "pygments", "platformdirs", "scriptdbg_editor"}
    assert not loaded & {*unwanted, "scriptdbg.server.handlers.scene"}
