"""What another thread may ask of a seeded run at any moment."""

import io
import threading

import pytest

from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.seeded import checkpoints
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Audience, Ending, Rest
from scriptdbg_vm.seeded.strategies import Shuffling
from tests.support.debuggee import write_script
from tests.support.retakes import AT_EVERY_FRAME

CHANCE_SECONDS = 0.1
"""How long a thread is held, to let another do what it must not. No passing depends on it."""

WORKER = """
    extends Node
    var posts := Semaphore.new()
    var worker := Thread.new()
    var frames := 0

    func work():
        for i in 3:
            posts.wait()
        return 7

    func _ready():
        worker.start(work)

    func _process(_delta):
        frames += 1
        posts.post()
        if frames == 3:
            get_tree().quit(worker.wait_to_finish())
"""


@pytest.fixture
def seeded(tmp_path):
    def make(source):
        script, quiet = write_script(tmp_path / "main.gd", source), io.StringIO()
        program = SeededProgram(Options(script, stdout=quiet, stderr=quiet), seed=1)
        program.compile()
        return program

    return make


def test_a_rewind_spoils_no_checkpoint_that_is_being_taken(seeded, monkeypatch):
    for name, value in AT_EVERY_FRAME.items():
        monkeypatch.setattr(checkpoints, name, value)
    program = seeded(WORKER)
    program.keeps_checkpoints, take = True, program.copier.take
    client = threading.Thread(target=program.rewind, args=[program.checkpoints.before(0)])

    def take_as_a_client_rewinds(frames):
        if frames == 1 and client.ident is None:
            client.start()
            client.join(CHANCE_SECONDS)
        return take(frames)

    class Returning(Audience):
        returns = 0

        def frame_ended(self, frames):
            if frames == 1:
                client.join()

        def restored(self, copies):
            self.returns += 1
            if self.returns == 1:
                program.rewind(program.checkpoints.before_frame(1))

    program.copier.take, program.scheduler.audience = take_as_a_client_rewinds, Returning()
    assert (program.run(), program.scheduler.audience.returns) == (7, 2)


class Lingering(Audience):
    """Holds the first thread that ends, as it passes the turn on, and unwinds the run meanwhile."""

    def __init__(self, program, unwind):
        self.thread, self.outlived, self._unwind = None, [], unwind
        self._is_restored = threading.Event()
        program.scheduler.audience = self

    def switching(self, runner, chosen, default):
        if runner.rest is Rest.ENDED and self.thread is None:
            self.thread = threading.current_thread()
            self._unwind()
            self._is_restored.wait(CHANCE_SECONDS)

    def restored(self, copies):
        self.outlived.append(self.thread.is_alive())
        self._is_restored.set()


def test_a_rewind_waits_for_a_thread_that_was_just_ending(seeded):
    program = seeded(WORKER)
    audience = Lingering(program, lambda: program.rewind(program.checkpoints.before(0)))
    assert (program.run(), audience.outlived) == (7, [False])


def test_the_next_run_waits_for_it_too(seeded):
    program = seeded(WORKER)
    audience = Lingering(program, lambda: program.scheduler.unwind(Ending.CUT))
    program.run()
    assert (program.run_again(1, Shuffling(1)), audience.outlived) == (7, [False])


def test_a_tape_can_be_made_while_its_logs_grow(seeded):
    """Only a Python with no GIL can fail it."""
    program = seeded("""
        extends Node
        func work():
            for i in 2000:
                print(i)
        func _ready():
            var thread := Thread.new()
            thread.start(work)
            work()
            thread.wait_to_finish()
    """)
    run, lengths = threading.Thread(target=program.run), []
    run.start()
    while run.is_alive():
        latest = program.tape()
        lengths.append(len(latest.prints))
    whole = program.tape()
    assert (program.exit_code, len(whole.prints), sorted(lengths)) == (0, 4000, lengths)
    assert whole.prints[: lengths[-1]] == latest.prints


def test_a_worker_may_be_what_ends_the_teardown(seeded):
    program = seeded("""
        extends Node
        var posts := Semaphore.new()
        var worker := Thread.new()
        func work():
            posts.wait()
            OS.delay_msec(1)
            free()
        func _ready():
            worker.start(work)
            get_tree().quit()
        func _exit_tree():
            posts.post()
            worker.wait_to_finish()
    """)
    assert program.run() == 0
    assert 'Thread "work" had not finished' in program.options.stderr.getvalue()
