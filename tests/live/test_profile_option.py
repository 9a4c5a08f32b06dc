"""`--profile OUT` writes its file however the program ends."""

import json
import os
import signal

import pytest
from click.testing import CliRunner

from scriptdbg.cli.run import run
from tests.support.debuggee import scriptdbg, write_script

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals or fork")

GDSCRIPT = """
    extends SceneTree
    func work():
        Live.begin("part")
        Live.end()
    func _initialize():
        work()
"""
PYTHON = """
    import os, signal, sys, threading
    from scriptdbg import live
    def work():
        with live.section("part"):
            pass
    work()
"""
WORK = {"work", "part"}


def names_in(path):
    """The frames that each thread has, without their classes."""
    document = json.loads(path.read_text())
    frames = [each["name"].rpartition(".")[2] for each in document["shared"]["frames"]]
    return {
        each["name"]: {frames[event["frame"]] for event in each["events"]}
        for each in document["profiles"]
    }


def has_the_work(path):
    return next(iter(names_in(path).values())) >= WORK


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--profile=no/out.json"], "cannot make a file in"),
        (["--profile=."], "is a directory"),
        (["--profile=other.py"], "names the profile to write"),
        (["--profile=link"], "names the profile to write"),
        (["--profile=kept.json"], "is a tape"),
        (["--profile=x", "--record=x"], "--profile and --record name the same file"),
        (["--profile=x", "--watch=A.b", "--watch-log=x"], "and --watch-log name the same file"),
        (["--profile=tool", "tool"], "would overwrite the program"),
        (["--profile=x", "--no-listen", "tool"], "or --profile"),
    ],
)
def test_a_bad_destination_is_refused_before_the_run(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scriptdbg.cli.run._RUNNERS", {})
    write_script(tmp_path / "main.gd", GDSCRIPT)
    write_script(tmp_path / "tool", "print()")
    write_script(tmp_path / "kept.json", '{"format": "scriptdbg-tape"}')
    (tmp_path / "link").symlink_to("main.gd")
    result = CliRunner().invoke(run, words if "tool" in words else [*words, "main.gd"])
    assert result.exit_code == 2
    assert cause in result.output


def test_a_script_gets_a_profile_for_each_thread_with_no_port(tmp_path):
    threaded = """
        var thread = Thread.new()
        thread.start(work)
        thread.wait_to_finish()
        quit(7)
    """
    script, out = write_script(tmp_path / "main.gd", GDSCRIPT + threaded), tmp_path / "out.json"
    result = scriptdbg("run", "--no-listen", f"--profile={out}", script)
    assert (result.returncode, result.stderr) == (7, "")
    main, worker = names_in(out).values()
    assert main >= {"_initialize", *WORK}
    assert worker == WORK


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "code"),
    [
        ("main.gd", f"{GDSCRIPT}        assert(false)\n        quit()", 1),
        ("main.gd", f"{GDSCRIPT}        Semaphore.new().wait()", 3),
        ("main.py", f"{PYTHON}    sys.exit(5)", 5),
        ("main.py", f"{PYTHON}    raise SystemExit('no')", 1),
        ("main.py", f"{PYTHON}    lock = threading.Lock()\n    with lock, lock: pass", 3),
    ],
    ids=["script error", "stuck script", "exit", "exception", "deadlock"],
)
def test_it_is_written_however_the_program_ends(tmp_path, name, source, code):
    out = tmp_path / "out.json"
    result = scriptdbg("run", f"--profile={out}", write_script(tmp_path / name, source))
    assert result.returncode == code, result.stderr
    assert has_the_work(out)


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize(
    ("name", "number", "options"),
    [
        ("main.gd", signal.SIGINT, []),
        ("main.gd", signal.SIGTERM, ["--no-threads"]),
        ("main.gd", signal.SIGTERM, ["--record=run.tape"]),
        ("main.py", signal.SIGINT, []),
        ("main.py", signal.SIGTERM, []),
    ],
)
def test_a_signal_still_ends_it_once_the_file_is_written(
    launch, tmp_path, monkeypatch, name, number, options
):
    monkeypatch.chdir(tmp_path)
    source = f"{PYTHON}    print('ready', flush=True)\n    while True: pass"
    if name == "main.gd":
        source = f"{GDSCRIPT}        print('ready')\n        while true: pass"
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    debuggee = launch(source, "--profile=out.json", *options, name=name, wait=False)
    debuggee.wait_for_stdout("ready")
    debuggee.process.send_signal(number)
    assert debuggee.wait() == -number
    assert has_the_work(tmp_path / "out.json")
    assert (tmp_path / "run.tape").exists() == ("--record=run.tape" in options)


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize(
    ("name", "source"),
    [("main.gd", f"{GDSCRIPT}        breakpoint"), ("main.py", f"{PYTHON}    breakpoint()")],
    ids=["gdscript", "python"],
)
def test_leaving_the_terminal_at_a_stop_writes_it(tmp_path, name, source):
    script, out = write_script(tmp_path / name, source), tmp_path / "out.json"
    scriptdbg("debug", f"--profile={out}", script, input="run\n")
    assert has_the_work(out)


@pytest.mark.slow
def test_a_tape_is_profiled_and_a_failure_to_compile_keeps_the_older_file(tmp_path):
    script = write_script(tmp_path / "main.gd", f"{GDSCRIPT}        quit()")
    tape, out = tmp_path / "run.tape", tmp_path / "out.json"
    assert scriptdbg("run", "--no-listen", f"--record={tape}", script).returncode == 0
    assert scriptdbg("run", f"--profile={out}", tape).returncode == 0
    script.write_text("func (")
    assert "is left as it was" in scriptdbg("run", f"--profile={out}", script).stderr
    assert has_the_work(out)


@pytest.mark.slow
def test_a_folder_that_has_gone_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (folder := tmp_path / "gone").mkdir()
    script = write_script(tmp_path / "main.py", f"{PYTHON}    os.rmdir(sys.argv[1])")
    result = scriptdbg("run", f"--profile={folder}/out.json", script, folder)
    assert result.returncode == 0
    assert "cannot write the profile" in result.stderr
    (spare,) = tmp_path.glob("scriptdbg-*/rescued.json")
    assert str(spare) in result.stderr
    assert has_the_work(spare)


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize("options", [[], ["--follow-forks"]])
def test_a_forked_child_neither_writes_it_nor_keeps_a_hook(tmp_path, options):
    forking = """
    if not os.fork():
        tool = hasattr(sys, "monitoring") and sys.monitoring.get_tool(5)
        print(sys.getprofile() or threading.getprofile() or tool or None)
        print(signal.getsignal(signal.SIGTERM) == signal.SIG_DFL)
        sys.exit()
    os.wait()
    print(os.path.exists(sys.argv[1]))
    """
    script, out = write_script(tmp_path / "main.py", PYTHON + forking), tmp_path / "out.json"
    result = scriptdbg("run", f"--profile={out}", *options, script, out)
    assert (result.stdout, result.stderr) == ("None\nTrue\nFalse\n", "")
    assert has_the_work(out)
