"""The flight recorder, and `tape dump`."""

import io
import sys
from dataclasses import replace

import pytest

from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files, flight
from tests.support.debuggee import scriptdbg, write_script
from tests.tapes.support import Keys, tape_command

GAME = """
    extends Node2D
    var dice := RandomNumberGenerator.new()
    func _ready():
        print(OS.get_name(), " ", OS.get_processor_count())
    func _process(delta):
        position += Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * delta * 60
        if Input.is_action_just_pressed("ui_accept"):
            print(Engine.get_process_frames(), position, randi(), " ", dice.randf())
"""


def fly(folder, source, keys=(), **options):
    script, stdout = write_script(folder / "main.gd", source), io.StringIO()
    program = Program(Options(script, hooks=Keys(keys), stdout=stdout, **options))
    program.run()
    return program.machine.chance, stdout.getvalue()


def test_a_game_on_one_thread_replays_exactly_from_its_keys(tmp_path):
    recorder, printed = fly(tmp_path, GAME, [2, 2, 18, 8, 16, 0, 17], frames=8)
    tape, stdout = files.decode(files.encode(recorder.tape())), io.StringIO()
    program = replay_of(tape, replace(SeededProgram.options_for(tape), stdout=stdout))
    assert (program.run(), program.take.left, tape.inexact) == (0, None, ())
    assert stdout.getvalue() == printed and len(printed.splitlines()) == 4


def test_the_ring_keeps_the_last_ten_minutes_in_72_kb_and_says_when_it_wraps(tmp_path):
    recorder, _ = fly(tmp_path, "extends Node", frames=0)
    for frame in range(flight.FRAMES):
        recorder.actions(frame % 7)
    assert recorder.tape().inexact == ()
    for frame in range(flight.FRAMES, flight.FRAMES + 1000):
        recorder.actions(frame % 7)
    tape = files.decode(files.encode(recorder.tape()))
    assert tape.inexact == ("the ring wrapped, and lost the input of the first 1,000 frames",)
    assert tape.end.frames == 37_000
    assert [*map(tape.input.at, range(37_000))] == [0] * 1000 + [n % 7 for n in range(1000, 37_000)]
    assert sys.getsizeof(recorder._ring) < 77_000


@pytest.mark.parametrize(
    ("statement", "threads", "inexact"),
    [
        ("var t = Thread.new(); t.start(str); t.wait_to_finish()", True, "its threads ran freely"),
        ("WorkerThreadPool.add_task(get_name)", True, "its threads ran freely"),
        ("var t = Thread.new(); t.start(get_name); t.wait_to_finish()", False, None),
        ("Time.get_ticks_msec()", True, "it read the wall clock"),
        ("Time.get_date_string_from_system()", True, "it read the wall clock"),
        ("for i in 300: randomize()", True, "it seeded more than 256 random generators"),
    ],
)
def test_what_a_replay_cannot_repeat_is_said(tmp_path, statement, threads, inexact):
    source = f"extends Node\nfunc _ready():\n\t{statement}\n"
    recorder, _ = fly(tmp_path, source, threads=threads)
    assert recorder.tape().inexact == ((inexact,) if inexact else ())


def test_dump_saves_the_keys_that_a_client_pressed(debug, tmp_path):
    client, tape = debug(GAME), tmp_path / "dumped.tape"
    client.ask("start")
    client.ask("viewport:input", mask=0b10010)
    while len(client.printed()) < 2:
        client.expect("output")
    done = tape_command("dump", client.debuggee.process.pid, "--out", tape)
    assert done.exit_code == 0 and "exactly" not in done.output
    replayed = scriptdbg("tape", "replay", tape)
    assert (replayed.stdout, replayed.stderr) == (client.debuggee.stdout, "")


@pytest.mark.slow
def test_dump_of_a_python_program_says_that_it_cannot(launch_python, tmp_path):
    debuggee = launch_python("input()", wait=False)
    done = tape_command("dump", debuggee.process.pid, "--out", tmp_path / "run.tape")
    assert done.exit_code == 2 and "Python" in done.stderr
    assert not (tmp_path / "run.tape").exists()
