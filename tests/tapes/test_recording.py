"""`run --record`: however the run ends, its tape replays with the same output and exit code."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from scriptdbg_vm.tapes import files
from tests.support.debuggee import scriptdbg, write_script
from tests.support.wire import until

slow = pytest.mark.slow

WORKERS = """
    extends Node
    var total := 0
    func _ready():
        var threads := [Thread.new(), Thread.new()]
        for thread in threads:
            thread.start(work)
        for thread in threads:
            thread.wait_to_finish()
        print(total, " ", randi(), " ", Time.get_ticks_usec(), " ", OS.get_cmdline_args())
        ENDING
    func work():
        for i in 20:
            total += 1
    func _process(_delta):
        print("frame ", Engine.get_process_frames())
    func greet(who: String, times: int):
        print(who.repeat(times), OS.read_string_from_stdin(), OS.read_string_from_stdin())
"""
ENDLESS = """
    extends Node
    func _ready():
        print("ready")
    func _process(_delta):
        if Engine.get_process_frames() == 5:
            print("five ", randi())
            print(note(), AT_FIVE)  #@five
    func note():
        print("noted")
    func spin():
        while true:
            pass
"""


def assert_replays(tape, stdout, exit_code):
    done = scriptdbg("tape", "replay", tape, input="not what was typed\n")
    assert (done.stdout, done.returncode) == (stdout, exit_code)
    assert "left its tape" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("ending", "options", "args", "exit_code"),
    [
        pytest.param("get_tree().quit()", [], ["--a", "é\udcff"], 0, marks=slow),
        pytest.param("get_tree().quit(-1)", [], [], 255, marks=slow),
        pytest.param("assert(total < 0)", ["--frames=3"], [], 1, marks=slow),
        ("Semaphore.new().wait()", [], [], 3),
        pytest.param("Semaphore.new().wait()", ["--no-threads"], [], 3, marks=slow),
        pytest.param("get_tree().quit(4)", ["--no-threads"], [], 4, marks=slow),
        pytest.param("pass", ["--races", "--frames=0"], [], 3, marks=slow),
        pytest.param("pass", ["--call=greet"], ["ho", "2"], 0, marks=slow),
    ],
)
def test_each_ending_replays(tmp_path, ending, options, args, exit_code):
    script = write_script(tmp_path / "main.gd", WORKERS.replace("ENDING", ending))
    tape = tmp_path / "run.tape"
    done = scriptdbg("run", "--record", tape, *options, script, *args, input="typed\n")
    assert done.returncode == exit_code and done.stdout
    assert assert_replays(tape, done.stdout, exit_code).stderr == done.stderr


@pytest.mark.parametrize(
    ("doing", "number"),
    [
        pytest.param("0", signal.SIGINT, marks=slow),
        pytest.param("spin()", signal.SIGTERM, marks=slow),
        ("OS.read_string_from_stdin()", signal.SIGINT),
        pytest.param("OS.read_string_from_stdin()", signal.SIGHUP, marks=slow),
    ],
)
def test_an_interrupted_run_replays_even_if_the_signal_comes_twice(launch, tmp_path, doing, number):
    tape = tmp_path / "run.tape"
    debuggee = launch(ENDLESS.replace("AT_FIVE", doing), f"--record={tape}", wait=False)
    debuggee.wait_for_stdout("noted")
    debuggee.process.send_signal(number)
    debuggee.process.send_signal(number)
    assert debuggee.wait() == -number
    assert assert_replays(tape, debuggee.stdout, 128 + number).stderr == ""


@slow
@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_run_with_a_client_replays_up_to_where_it_was(debug, tmp_path, is_stopped):
    tape = tmp_path / "run.tape"
    client = debug(ENDLESS.replace("print(note(), AT_FIVE)", 'print("last")'), f"--record={tape}")
    if is_stopped:
        client.run_to("five")
    else:
        client.ask("start")
        client.wait_for_print("last")
    client.debuggee.process.terminate()
    assert client.debuggee.wait() == -signal.SIGTERM
    assert ("last" in client.debuggee.stdout) != is_stopped
    assert_replays(tape, client.debuggee.stdout, 128 + signal.SIGTERM)


@slow
@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="It aims at one thread.")
def test_a_signal_that_goes_to_a_worker_is_not_lost(launch, tmp_path):
    source = """
        extends Node
        func _ready():
            var worker := Thread.new()
            worker.start(func(): print("asking"); OS.read_string_from_stdin())
            worker.wait_to_finish()
    """
    debuggee = launch(source, f"--record={tmp_path / 'run.tape'}", wait=False)
    debuggee.wait_for_stdout("asking")
    pid = debuggee.process.pid

    def worker():
        """The debugger's own threads block signals, once they have begun."""
        texts = {
            int(it.parent.name): it.read_text() for it in Path(f"/proc/{pid}/task").glob("*/status")
        }
        found = {tid for tid, text in texts.items() if re.search(r"SigBlk:\s0+\n", text)} - {pid}
        return len(found) == 1 and found.pop()

    os.kill(until(worker), signal.SIGTERM)  # Linux then prefers that thread.
    assert debuggee.wait() == -signal.SIGTERM
    assert_replays(tmp_path / "run.tape", "asking\n", 128 + signal.SIGTERM)


@slow
def test_a_run_that_never_began_leaves_the_old_tape(launch, tmp_path):
    tape, first = tmp_path / "run.tape", write_script(tmp_path / "first.gd", "extends Node")
    assert scriptdbg("run", "--record", tape, first).returncode == 0
    older = tape.read_bytes()
    debuggee = launch("extends Node", f"--record={tape}")
    debuggee.process.terminate()
    assert debuggee.wait() == -signal.SIGTERM
    broken = write_script(tmp_path / "broken.gd", "func (")
    assert scriptdbg("run", "--record", tape, broken).returncode == 2
    assert tape.read_bytes() == older


@slow
def test_a_tape_that_cannot_be_written_is_refused_first_or_else_rescued(
    launch, tmp_path, monkeypatch
):
    source = "extends Node\nfunc _ready():\n\tprint(OS.read_string_from_stdin())\n"
    script, tape = write_script(tmp_path / "main.gd", source), tmp_path / "out" / "run.tape"
    for bad in tape, tmp_path, script, os.devnull:
        done = scriptdbg("run", "--record", bad, script, input="ran\n")
        assert (done.returncode, done.stdout) == (2, "")

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    tape.parent.mkdir()
    debuggee = launch(source, f"--record={tape}", wait=False)
    shutil.rmtree(tape.parent)
    debuggee.type("kept")
    assert debuggee.wait() == 2
    assert f"cannot write the tape {tape}: No such file" in debuggee.stderr
    rescued = re.search("The tape is in (.*) instead", debuggee.stderr)
    assert files.read(Path(rescued[1])).results == [("stdin", "kept")]
