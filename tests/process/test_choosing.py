"""Which Python runs the program, which words are the program's, and bad usage."""

import socket
import sys

import pytest
from click.testing import CliRunner

from scriptdbg.cli import main
from scriptdbg.cli.debug import debug
from scriptdbg.process import launch
from tests.process.support import greet, record_of, run
from tests.support.debuggee import SCRIPTDBG


def test_the_active_environment_runs_it_though_it_lacks_scriptdbg(write, venv, monkeypatch):
    script = write("app.py", "import sys, scriptdbg; print(sys.prefix, bool(scriptdbg.listen()))")
    monkeypatch.setenv("VIRTUAL_ENV", str(venv.root))
    monkeypatch.setenv("CONDA_PREFIX", "/usr")
    assert run(script) == (0, f"{venv.root} True\n", "")
    assert "No module named 'scriptdbg'" in run("--no-listen", script).stderr


def test_an_old_python_is_refused(write, venv):
    (venv.packages / "old.pth").write_text("import sys; sys.version_info = (3, 10, 0)\n")
    result = run("--python", venv.root, write("app.py", "print('ran')"))
    assert (result.code, result.stdout) == (2, "")
    assert f"needs Python 3.11 or later, and {venv.python} is" in result.stderr


def test_a_python_that_cannot_load_the_debugger_is_named(write, venv):
    (venv.packages / "lacking.pth").write_text("import sys; sys.modules['atexit'] = None\n")
    result = run("--python", venv.root, write("app.py", "print('ran')"))
    assert (result.code, result.stdout) == (2, "")
    assert f"cannot start in {venv.python}: ModuleNotFoundError" in result.stderr


def test_a_busy_port_is_named_and_the_program_runs_unless_it_would_wait_for_ever(write):
    script = write("app.py", "print('ran')")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        running, waiting = (run("--listen", address, *wait, script) for wait in ([], ["--wait"]))
    assert (running[:2], waiting[:2]) == ((0, "ran\n"), (2, ""))
    for result in running, waiting:
        assert f"cannot listen on {address}: Address already in use" in result.stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("run missing.py", "'missing.py' does not exist"),
        ("run -m", "Missing argument 'FILE'"),
        ("run --python nowhere app.py", "no Python at 'nowhere'"),
        ("run --python . app.py", "not a virtual environment"),
        ("run --python app.py app.py", "app.py is not executable"),
        ("run --frames 0 app.py", "--frames is for GDScript"),
        ("run --follow-forks main.gd", "--follow-forks is for Python"),
        ("run --no-listen --follow-forks app.py", "cannot go with"),
        ("run --debugpy 5678 main.gd", "--debugpy is for Python"),
        ("run --debugpy 0.0.0.0:5678 app.py", "not a valid integer"),
        ("debug --stdin app.py main.gd", "--stdin is for Python"),
        ("debug main.gd --python python3", "--python is for Python"),
    ],
)
def test_bad_usage(write, line, complaint):
    write("app.py", ""), write("main.gd", "")
    result = CliRunner().invoke(main, line.split())
    assert (result.exit_code, complaint in result.output) == (2, True), result.output


@pytest.mark.parametrize(
    ("line", "json", "program"),
    [
        ("-m pytest -x --json", False, "pytest -x --json"),
        ("--json -mpytest -x", True, "pytest -x"),
        ("--json app.py --json -- -x", True, "app.py --json -- -x"),
        ("main.gd -max --json -m -- --json", True, "main.gd -max -m --json"),
        ("-- main.gd --json", False, "main.gd --json"),
    ],
)
def test_debug_leaves_all_after_a_python_program_to_it(line, json, program):
    given = debug.make_context("debug", line.split()).params
    assert (given["json"], [given["file"], *given["args"]]) == (json, program.split())


@pytest.mark.parametrize(("module", "first"), [("tool", "tool/__main__.py"), ("runpy", "app.py")])
def test_a_module_is_the_programs_own_code_unless_it_is_installed(
    write, tmp_path, start_bare, cleanup, module, first
):
    write("tool/__main__.py", "import app"), write("app.py", "pass")
    process = start_bare(*SCRIPTDBG[1:], "run", "--wait", "-m", module, "app")
    record = record_of(process.pid)
    client = greet(record, cleanup)
    known = client.ask("get_sources").paths[:1] == [str(tmp_path / first)]
    client.ask("start", stop_on_entry=True)
    client.expect("debug_enter_thread")
    own = [each["path"] for each in client.ask("get_stack_dump").frames if not each["library"]]
    assert (record.name, known, own) == (module, module == "tool", [str(tmp_path / first)])


@pytest.mark.parametrize("receipt", ["uv-receipt.toml", "pipx_metadata.json", "pyvenv.cfg"])
def test_a_tools_own_environment_is_not_taken_for_the_projects(
    write, tmp_path, monkeypatch, capfd, receipt
):
    write(f"tool/{receipt}", "")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "tool"))
    assert (launch._find_python(None), capfd.readouterr().err) == (sys.executable, "")
    write(".venv/bin/python", "")
    assert launch._find_python(None) == sys.executable
    assert ("--python .venv" in capfd.readouterr().err) == (receipt != "pyvenv.cfg")


@pytest.mark.parametrize(
    ("text", "is_told"),
    [("pass", True), pytest.param("import scriptdbg_vm", False, marks=pytest.mark.slow)],
)
def test_races_says_when_it_had_nothing_to_check(write, text, is_told):
    result = run("--races", write("app.py", text))
    assert (result.code, "--races checked nothing" in result.stderr) == (0, is_told)
