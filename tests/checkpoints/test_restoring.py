"""A run that is restored from a checkpoint goes on exactly as the straight run did."""

import gc
import io
import os
import pickle
import random
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from scriptdbg_vm import Mods
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.seeded import checkpoints, scheduler
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Audience, Rest
from scriptdbg_vm.tapes import files
from tests.support.debuggee import write_script
from tests.support.retakes import AT_EVERY_FRAME, Newcomer, Retakes, survey

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).parent / "programs"
AT_REST = ["coroutines", "values", "lifetimes", "loading", "waits"]
"""Every frame of these can have a checkpoint."""
MAIN_LOOP = re.compile(r"^extends (Node|Node2D|SceneTree)$", re.MULTILINE)
SUITE = [
    Options(path)
    for path in sorted((ROOT / "tests/vm/scripts").glob("*/[!_]*.gd"))
    if MAIN_LOOP.search(path.read_text(encoding="utf-8"))
]
GROUPS = {
    **{f"suite-{part}": SUITE[part::3] for part in range(3)},
    "programs": [Options(PROGRAMS / f"{name}.gd") for name in AT_REST],
    "demo": [Options(ROOT / "scriptdbg/demo/game/main.gd", frames=16)],
}


@pytest.fixture(autouse=True)
def at_every_frame(monkeypatch):
    for name, value in AT_EVERY_FRAME.items():
        monkeypatch.setattr(checkpoints, name, value)
    gc.freeze()  # Each return collects, and need not look at pytest's objects.
    yield
    gc.unfreeze()


def straight(path, seed=1, **options):
    program = Retakes(Options(path, **options), seed)
    program.pending = []
    program.run()
    return program


def arrive(recorded, sent):
    """Give the frames from which a new machine has gone on as the recorded one did."""
    tape = recorded.tape()
    program = Newcomer(SeededProgram.options_for(tape), tape=tape)
    program.compile()
    for each in sent:
        program.checkpoints.add(each)
    program.pending = sent.copy()
    return program.check(recorded.takes[0].events)


@pytest.mark.parametrize("name", AT_REST)
def test_from_every_frame_on_this_machine_and_on_another(name):
    program = Retakes(Options(PROGRAMS / f"{name}.gd"), seed=1)
    restored = program.check()
    frames = [*range(program.tape().end.frames + 1)]
    assert len(frames) > 5
    assert restored == [None, *frames]
    assert arrive(program, survey(program.tape())) == frames


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(each, marks=pytest.mark.slow) for each in range(1, 5))]
)
def test_busy_workers_are_taken_up_in_the_middle_of_a_statement(seed, monkeypatch):
    monkeypatch.setattr(scheduler, "STATEMENTS_PER_FRAME", 60)
    rests = []

    class Noting(Retakes):
        def restored(self, copies):
            rests.extend(each.rest for each in self.scheduler.runners.values())

    assert len(Noting(Options(PROGRAMS / "busy.gd"), seed).check()) > 12
    assert Rest.ACCESS in rests


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 6))
def test_waits_under_other_schedules(seed):
    assert len(Retakes(Options(PROGRAMS / "waits.gd"), seed).check()) == 17


@pytest.mark.slow
@pytest.mark.parametrize("group", GROUPS)
def test_here_and_from_another_process(group):
    recorded = []
    for options in GROUPS[group]:
        program = Retakes(options, seed=1)
        try:
            program.compile()
        except CompileFailed:
            continue
        program.last_frame = 25
        if len(program.check()) > 2:
            recorded.append(program)
    assert recorded
    tapes = [each.tape() for each in recorded]
    surveyed = subprocess.run(
        [sys.executable, "-m", "tests.support.retakes"],
        input=pickle.dumps(tapes),
        stdout=subprocess.PIPE,
        cwd=ROOT,
        env={**os.environ, "PYTHONHASHSEED": "random"},
        check=True,
    )
    for program, sent in zip(recorded, pickle.loads(surveyed.stdout), strict=True):
        frames = [each.frames for each in program.takes[:0:-1]][1:]
        assert arrive(program, sent) == frames, program.options.file


def test_a_checkpoint_that_does_not_load_gives_way_to_an_earlier_one():
    recorded = straight(PROGRAMS / "lifetimes.gd")
    sent = survey(recorded.tape())[:5]
    sent[3] = replace(sent[3], packed=sent[3].packed[:-9])
    sent[4] = replace(sent[4], shared=sent[4].shared._replace(data=b"nonsense"))
    assert arrive(recorded, sent) == [0, 1, 2, 2, 2]


def test_checkpoints_of_other_sources_are_not_used(tmp_path):
    shutil.copytree(PROGRAMS, tmp_path, dirs_exist_ok=True)
    sent = survey(straight(tmp_path / "loading.gd").tape())
    late = tmp_path / "_late.gd"
    late.write_text(late.read_text().replace("return 10", "return 20"))
    assert arrive(straight(tmp_path / "loading.gd"), sent) == [0, 1, 2, 2, 2, 2, 2]


def test_going_back_leaks_no_thread_and_no_object():
    counts = []

    class Counting(Retakes):
        def restored(self, copies):
            self.takes.clear()
            counts.append((threading.active_count(), len(gc.get_objects())))

        def _go_to_the_next(self):
            self.pending = [self.checkpoints.before_frame(12)] * (len(counts) < 40)
            super()._go_to_the_next()

    Counting(Options(PROGRAMS / "waits.gd"), seed=1).run()
    assert len(counts) == 40
    assert counts[-1][0] <= counts[9][0]
    assert counts[-1][1] - counts[9][1] < 30


class Board:
    def size(self) -> int:
        return random.randrange(100)


MOD = """
    extends Node
    var total := 0
    var held = board
    var dice: Callable = roll
    var worker := Thread.new()

    func _ready():
        worker.start(work)

    func work():
        while total < 1000:
            OS.delay_msec(30)
            total += 1

    func _process(_delta):
        total += dice.call() + held.size() + LIMITS[0] + board.size()
        print(total, " ", held == board)
"""


def test_a_mod_goes_on_from_the_checkpoints_of_another_machine(tmp_path):
    api = {
        "board": Board(),
        "roll": lambda: random.randrange(6),
        "LIMITS": [1],
    }
    printed, path = io.StringIO(), tmp_path / "mod.tape"
    with Mods(api, stdout=printed, stderr=printed) as mods:
        mods.expose(Board, call=["size"])
        mods.load(write_script(tmp_path / "main.gd", MOD), record=path)
        for _ in range(4):
            mods.frame(1 / 60)
    tape = files.read(path)
    sent = survey(tape)
    assert [each.frames for each in sent] == [0, 1, 2, 3, 4]

    class Leaping(Audience):
        def frame_ended(self, frames):
            if frames == 0:
                program.rewind(sent[2])

    replayed = io.StringIO()
    program = replay_of(tape, replace(SeededProgram.options_for(tape), stdout=replayed))
    program.scheduler.audience = Leaping()
    assert (program.run(), program.take.left) == (0, None)
    assert replayed.getvalue().splitlines() == printed.getvalue().splitlines()[2:4]
