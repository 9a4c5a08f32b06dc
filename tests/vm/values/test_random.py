import threading

from scriptdbg_vm.values.numbers import float32
from scriptdbg_vm.values.random import Pcg32


def test_the_first_draw_is_the_one_in_godots_manual():
    assert Pcg32(4).randi() == 2879024997


def test_a_saved_state_repeats_the_sequence():
    generator = Pcg32(-7)
    generator.randi()
    state, expected = generator.state, generator.randf()
    generator.state = state
    assert generator.randf() == expected
    assert generator.seed == -7


def test_draws_stay_in_range():
    generator = Pcg32(1)
    assert {generator.randi_range(2, -1) for _ in range(200)} == {-1, 0, 1, 2}
    assert all(0 <= (x := generator.randf()) <= 1 and x == float32(x) for _ in range(200))
    assert {generator.rand_weighted([1.0, 0.0, 3.0]) for _ in range(200)} == {0, 2}


def test_threads_share_one_sequence_without_losing_a_draw():
    shared, alone = Pcg32(9), Pcg32(9)
    draws = [[] for _ in range(4)]
    threads = [
        threading.Thread(target=each.extend, args=((shared.randi() for _ in range(2000)),))
        for each in draws
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(n for each in draws for n in each) == sorted(alone.randi() for _ in range(8000))
