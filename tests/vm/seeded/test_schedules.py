"""What a seed decides: the order of threads, the clock and luck."""

import io
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.spans import Spans
from scriptdbg_vm.seeded.strategies import Shuffling, Strategy
from tests.support.debuggee import write_script

MIXED = """
    extends Node
    var trail := ""
    var mutex := Mutex.new()

    func mark(letter: String) -> void:
        mutex.lock()
        trail += letter
        mutex.unlock()

    func work(letter: String) -> void:
        for i in 4:
            mark(letter)
        OS.delay_msec(20)
        mark(letter.to_upper())

    func _ready():
        var threads := [Thread.new(), Thread.new()]
        threads[0].start(work.bind("a"))
        threads[1].start(work.bind("b"))
        var group := WorkerThreadPool.add_group_task(func(i): mark(str(i)), 4)
        await get_tree().process_frame
        mark("m")
        WorkerThreadPool.wait_for_group_task_completion(group)
        for thread in threads:
            thread.wait_to_finish()
        print(trail, " ", randi() % 1000, " ", RefCounted.new().get_instance_id() & 0xFF)
"""


class Runs:
    """One script, compiled once."""

    def __init__(self, path, **options):
        self.stream = io.StringIO()
        self.program = SeededProgram(
            Options(path, stdout=self.stream, stderr=self.stream, **options)
        )

    def __call__(self, seed, strategy=None):
        self.stream.seek(0)
        self.stream.truncate()
        self.exit_code = self.program.run_again(seed, strategy or Shuffling(seed))
        return self.stream.getvalue().strip()

    def replayed(self):
        tape, stream = self.program.tape(), io.StringIO()
        options = replace(SeededProgram.options_for(tape), stdout=stream, stderr=stream)
        replay = replay_of(tape, options)
        assert (replay.run(), replay.take.left) == (self.exit_code, None)
        return stream.getvalue().strip()


@pytest.fixture
def runs(tmp_path):
    return lambda source, **options: Runs(write_script(tmp_path / "main.gd", source), **options)


def test_a_seed_gives_this_very_run_on_every_python(runs):
    run = runs(MIXED)
    assert [run(seed) for seed in (1, 2, 3)] == [
        "aaa0bbb1am3b2BA 319 8",
        "m2bb3a1bb0aaaBA 47 8",
        "m13bba20bbaaaBA 435 8",
    ]


def test_seeds_differ_and_each_repeats_and_replays(runs):
    run = runs(MIXED)
    outputs = []
    for seed in range(12):
        outputs.append(run(seed))
        assert run.replayed() == outputs[-1]
    assert [run(seed) for seed in range(12)] == outputs
    assert len({output.split()[0] for output in outputs}) > 9


@pytest.mark.parametrize("place", ["n", "self.n", "items[0]", "table.n", "shared"])
def test_an_update_can_be_torn_between_its_read_and_its_write(runs, place):
    run = runs(f"""
        extends Node
        static var shared := 0
        var n := 0
        var items := [0]
        var table := {{"n": 0}}
        func bump():
            {place} += 1
        func _ready():
            var thread := Thread.new()
            thread.start(bump)
            bump()
            thread.wait_to_finish()
            print({place})
    """)
    assert "1" in (run(seed) for seed in range(1000))
    assert run(0, Strategy()) == "2"


def test_time_is_frames_and_nobody_waits_for_it(runs, monkeypatch):
    run = runs("""
        extends Node
        func _process(_delta):
            if Engine.get_process_frames() in [3, 60]:
                print(Time.get_ticks_msec())
            if Engine.get_process_frames() == 60:
                OS.delay_msec(3_600_000)
                print(Time.get_datetime_string_from_system(), " ", OS.get_processor_count())
                get_tree().quit()
    """)
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    time.tzset()
    try:
        assert run(1).split("\n") == ["50", "1000", "2024-01-01T01:00:01 8"]
    finally:
        monkeypatch.undo()
        time.tzset()


@pytest.mark.parametrize("strategy", [Strategy(), None], ids=["default", "shuffled"])
def test_a_spinning_thread_starves_neither_threads_nor_frames_nor_the_clock(runs, strategy):
    run = runs("""
        extends Node
        var is_go := false
        var thread := Thread.new()
        func spin():
            while not is_go:
                pass
            var until := Time.get_ticks_msec() + 20
            while Time.get_ticks_msec() < until:
                pass
        func _ready():
            thread.start(spin)
            await get_tree().create_timer(0.03).timeout
            is_go = true
            while thread.is_alive():
                pass
            thread.wait_to_finish()
            print("done")
    """)
    assert run(4, strategy) == run.replayed() == "done"


def test_a_program_that_is_stuck_ends_with_3(runs):
    run = runs("""
        extends Node
        var thread := Thread.new()
        func _ready():
            thread.start(Semaphore.new().wait.call)
            Semaphore.new().wait()
    """)
    run(1)
    assert run.exit_code == 3


def test_a_result_dies_when_its_joiner_drops_it(runs):
    """And not whenever the OS thread that made it gets round to ending."""
    run = runs("""
        extends Node
        class Loud:
            func _notification(what):
                if what == NOTIFICATION_PREDELETE:
                    print("died on ", OS.get_thread_caller_id())
        func _ready():
            var loud := [Loud.new()]
            var thread := Thread.new()
            thread.start(func(): return loud.pop_back())
            thread.wait_to_finish()
            print("joined")
    """)
    assert {run(seed) for seed in range(30)} == {"died on 1\njoined"}


def test_without_threads_a_seed_still_decides_luck_and_time(runs):
    run = runs(MIXED, threads=False)
    assert run(1).startswith("aaaaAbbbbB0123m ")
    assert run(1) == run.replayed() != run(2)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 12))))
def test_spans_are_a_set(steps):
    spans, plain = Spans(), set()
    for is_added, number in steps:
        if is_added:
            assert spans.add(number) == (number not in plain)
            plain.add(number)
        else:
            spans.forget_from(number)
            plain = {each for each in plain if each < number}
