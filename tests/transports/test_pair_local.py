"""`scriptdbg debug --local`."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import scriptdbg, write_script
from tests.support.terminal import driving, objects, process

slow = pytest.mark.slow
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="--local is refused there")

GAME = """
    extends Node
    var going := true
    func _ready():
        print("read <", OS.read_string_from_stdin(), ">")
        var worker := Thread.new()
        worker.start(work)
        worker.wait_to_finish()
    func work():
        print("working")
    func _process(delta):
        if not going:
            print("done")
            get_tree().quit(7)
"""

AUDIT = """
    import os, sys

    def note(name, arguments):
        is_new = name == "socket.__new__" and arguments[1] not in (-1, 1)  # A copy, or AF_UNIX.
        if is_new or name in ("socket.bind", "socket.connect", "socket.getaddrinfo"):
            record(f"{name} {arguments[1:]}")

    def record(text):
        with open(os.path.join(os.path.dirname(__file__), "audit.log"), "a") as log:
            print(text, file=log)

    record("began")
    sys.addaudithook(note)
"""

DEADLOCK = """
    extends Node
    func _ready():
        Semaphore.new().wait()
"""


@pytest.fixture
def game(tmp_path):
    return write_script(tmp_path / "game.gd", GAME)


@pytest.fixture
def audited(tmp_path, monkeypatch):
    """Gives what any Python process that the test starts has done with the network."""
    hook = write_script(tmp_path / "audit" / "sitecustomize.py", AUDIT)
    monkeypatch.setenv("PYTHONPATH", str(hook.parent))
    return lambda: set((hook.parent / "audit.log").read_text().splitlines())


def named_sockets(pid):
    """Those that are no unnamed pair. Only Linux tells."""
    if not os.path.exists("/proc/net/unix"):
        return set()
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            held.add(os.readlink(descriptor))
    rows = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    unnamed = {f"socket:[{row[6]}]" for row in rows if len(row) == 7}
    return {each for each in held if each.startswith("socket:")} - unnamed


def transcript(*words, commands):
    finished = scriptdbg("debug", *words, input=commands)
    return finished.returncode, finished.stdout, finished.stderr


def printed(reports):
    return [each["text"] for each in reports if each["type"] == "output"]


@pytest.mark.parametrize("options", [(), pytest.param(["--no-threads"], marks=slow)])
def test_a_script_is_debugged_and_restarted_with_no_socket(game, audited, options):
    with driving("debug", "--local", *options, game) as do:
        do("break work")
        assert do("run")["reason"] == "breakpoint"
        do.send("restart\nrun")  # It has read the second line by the time that it goes.
        do.result()
        assert do.result()["reason"] == "breakpoint"
        assert (named_sockets(do.process.pid), read_records()) == (set(), [])
        do("set going = false")
        do("detach")
        assert do.finish() == 7
    assert printed(do.events) == ["read <>", "read <>", "working", "done"]
    assert audited() == {"began"}


@slow
def test_the_audit_sees_the_port_of_a_plain_session(game, audited):
    assert transcript(game, commands="")[0] == 0
    assert any(each.startswith("socket.bind") for each in audited())


@slow
def test_python_has_pipes_that_neither_take_low_numbers_nor_reach_its_children(tmp_path, audited):
    app = write_script(
        tmp_path / "app.py",
        """
        import os, subprocess, sys
        COUNT = "sum(os.path.exists(f'/dev/fd/{each}') for each in range(3, %d))"
        print(eval(COUNT % 100), flush=True)
        subprocess.run([sys.executable, "-c", f"import os; print({COUNT % 200})"], close_fds=False)
        if not os.fork():
            print(eval(COUNT % 200), flush=True)
            os._exit(0)
        os.wait()
        breakpoint()
        sys.exit(4)
        """,
    )
    with driving("debug", "--local", app) as do:
        do("run")
        assert named_sockets(int(do.value("os.getpid()"))) == set()
        assert (named_sockets(do.process.pid), read_records()) == (set(), [])
        do("continue")
        assert do.finish() == 4
    assert printed(do.events) == ["0", "0", "0"]
    assert audited() == {"began"}


@slow
@pytest.mark.parametrize(
    ("name", "source", "commands", "code"),
    [
        ("broken.gd", "extends Node\nfunc _ready(:\n", "run\n", 2),
        ("fails.gd", "extends Node\nfunc _ready():\n\tprint([][1])\n", "run\ncontinue\n", 1),
        ("stuck.gd", DEADLOCK, "run\nbt\n", 3),
        ("left.gd", DEADLOCK, "break 3\nrun\ndetach\n", 3),
        ("broken.tape", "{}", "run\n", 2),
        ("broken.py", "def (\n", "run\n", 1),
    ],
    ids=["compile", "error", "deadlock", "deadlock_after_detach", "tape", "python"],
)
def test_a_bad_end_reads_as_it_does_without(tmp_path, name, source, commands, code):
    file = write_script(tmp_path / name, source)
    local = transcript("--local", file, commands=commands)
    assert (local, local[0]) == (transcript(file, commands=commands), code)


@slow
def test_leaving_at_a_stop_writes_the_tape_and_the_profile_and_runs_no_further(game):
    tape, profile = game.with_name("run.tape"), game.with_name("profile.json")
    files = "--record", tape, "--profile", profile
    reports = objects(
        scriptdbg("debug", "--local", "--json", *files, game, input="break work\nrun\n")
    )
    assert "the run is recorded in" in reports[-1]["text"]
    assert json.loads(profile.read_text())["profiles"]
    assert scriptdbg("run", tape).stdout == "read <>\n"
    code, text, _ = transcript("--local", tape, commands="break 5\nrun\nreverse-step\n")
    assert (code, "game.gd:4" in text) == (0, True)


@slow
def test_a_restart_reads_the_script_again_and_goes_on_in_the_file_of_commands(game):
    ours, theirs = os.pipe()
    words = "--local", "-x", f"/dev/fd/{ours}", game
    with (
        open(theirs, "w", buffering=1) as commands,
        driving("debug", *words, pass_fds=[ours]) as do,
    ):
        os.close(ours)
        commands.write("break work\nrun\n")
        do.result(), do.result()
        game.write_text(game.read_text().replace("read <", "again <"))
        commands.write("restart\n")
        do.result()
        do.event("output", text="read <>")
        commands.write("run\n")
        do.event("output", text="again <>")
        do.result()
        game.write_text("func (")
        commands.write("restart\n")
        assert "game.gd:1" in do.event("error", code="launch_failed")["message"]
        assert do.finish() == 2


@slow
def test_ctrl_c_pauses_and_sigterm_ends_it_with_its_profile(game):
    profile = game.with_name("profile.json")
    with driving("debug", "--local", "--profile", profile, game) as do:
        do.send("run")
        do.event("output", text="working")
        do.process.send_signal(signal.SIGINT)
        assert do.result()["reason"] == "pause"
        do.process.terminate()
        assert do.process.wait() == 128 + signal.SIGTERM
    assert "profiles" in json.loads(profile.read_text())


@slow
def test_it_ends_when_nobody_reads_its_output(game):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with process("debug", "--local", game, **pipes, text=True) as started:
        print("break work\nrun", file=started.stdin, flush=True)
        next(line for line in started.stdout if "hit breakpoint" in line)
        started.stdout.close()
        print("bt", file=started.stdin, flush=True)
        assert (started.stderr.read(), started.wait()) == ("", 1)


@slow
def test_what_would_open_a_port_is_refused(tmp_path):
    app = write_script(tmp_path / "app.py", "")
    code, _, complaint = transcript("--local", "--follow-forks", app, commands="")
    assert (code, "cannot go with --local" in complaint) == (2, True)
