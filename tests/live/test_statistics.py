"""Series, their clock, who keeps them recording, and the lines that a game draws."""

import gc
import math
import sys
import threading
from types import FunctionType, ModuleType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg.captures import node_count
from scriptdbg.instruments import statistics
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.statistics import no_lines

SPANS = "second", "minute", "hour"
LARGEST = sys.float_info.max


def recording(*names):
    kit = Instruments()
    kit.statistics.set_time(0)
    for name in names:
        kit.statistics.set_always_on(name, True)
    return kit


@pytest.fixture
def kit():
    return recording("hp")


def emit_at(kit, seconds, *values):
    kit.statistics.set_time(seconds)
    for value in values:
        kit.events.emit("hp", value)


def points(kit, span="minute", name="hp"):
    """Those that have samples, by how many steps ago they were."""
    window = kit.statistics.window(name, span).points
    assert len(window) == 60
    return {ago: point for ago, point in enumerate(reversed(window)) if point[0]}


def samples(kit, name="hp"):
    return sum(point[0] for point in points(kit, "hour", name).values())


def test_a_point_has_count_sum_minimum_and_maximum_and_ages_out_of_each_span(kit):
    emit_at(kit, 0, 3, -1)
    emit_at(kit, 0.5, 7)
    emit_at(kit, 1.25, 2)
    assert points(kit, "second") == {0: (1, 2, 2, 2), 45: (1, 7, 7, 7)}
    assert points(kit, "minute") == {0: (1, 2, 2, 2), 1: (3, 9, -1, 7)}
    assert points(kit, "hour") == {0: (4, 11, -1, 7)}
    assert [kit.statistics.window("hp", it).time for it in SPANS] == pytest.approx([1.25, 1, 0])
    emit_at(kit, 60, 5)  # In the place of the oldest.
    assert points(kit) == {0: (1, 5, 5, 5), 59: (1, 2, 2, 2)}
    emit_at(kit, 3600)
    assert [points(kit, span) for span in SPANS] == [{}, {}, {59: (1, 5, 5, 5)}]


@pytest.mark.parametrize("start", [0, 86_400, 1_800_000_000])
def test_a_clock_that_goes_in_sixtieths_gives_each_point_one_sample(kit, start):
    for frame in range(120):
        emit_at(kit, start + frame / 60, 1)
    assert [point[0] for point in points(kit, "second").values()] == [1] * 60


def test_a_clock_that_goes_back_carries_on_from_where_it_was(kit):
    emit_at(kit, 10, 1)
    emit_at(kit, 0, 2)
    emit_at(kit, 10, 3)
    assert points(kit) == {0: (1, 3, 3, 3), 10: (2, 3, 1, 2)}
    assert kit.statistics.window("hp", "minute").time == 10
    for _ in range(100):  # Jitter adds no time.
        emit_at(kit, 9.7)
        emit_at(kit, 10)
    assert points(kit).keys() == {0, 10}


def test_a_clock_that_is_replaced_or_talks_nonsense_loses_nothing(kit):
    emit_at(kit, 5, 1)
    reading = 1e9
    kit.statistics.clock.replace(lambda: reading)
    for reading in 1e9, math.nan, math.inf, -1e300, 1e9 + 1:  # noqa: B007
        kit.events.emit("hp", 1)
    assert samples(kit) == 6
    kit.statistics.clock.real = lambda: 7.0
    emit_at(kit, -1, 1)
    assert (samples(kit), kit.statistics.window("hp", "minute").time) == (7, 7)


FINITE = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([LARGEST, -LARGEST])


@settings(max_examples=50)
@given(st.lists(st.tuples(st.floats(0, 2) | st.floats(0, 1e12), st.lists(FINITE, min_size=1))))
def test_whatever_the_times_and_values_all_is_finite_and_within_the_box(steps):
    kit = recording("hp")
    for seconds, values in steps:
        emit_at(kit, seconds, *values)
        assert points(kit, "second")[0][0] >= len(values)
    for span in SPANS:
        assert all(math.isfinite(part) for point in points(kit, span).values() for part in point)
        lines = kit.statistics.lines("hp", span, 200, 50)
        for low, mean, high in zip(lines["min"], lines["mean"], lines["max"], strict=True):
            assert 0 <= mean[0] <= 200
            assert 0 <= high[1] <= mean[1] <= low[1] <= 50


def test_lines_have_now_at_the_right_and_y_downwards(kit):
    assert kit.statistics.lines("hp", "minute", 118, 100) == no_lines()
    emit_at(kit, 0, 10, 30)
    emit_at(kit, 59, 40)
    assert kit.statistics.lines("hp", "minute", 118, 100) == {
        "min": [(0, 75), (118, 0)],
        "mean": [(0, 50), (118, 0)],
        "max": [(0, 25), (118, 0)],
        "bottom": 0,
        "top": 40,
    }
    emit_at(kit, 200, -4)
    lines = kit.statistics.lines("hp", "minute", 1, 1)
    assert (lines["mean"], lines["bottom"], lines["top"]) == ([(1, 1)], -4, 0)


def test_a_series_records_once_for_all_who_want_it_and_only_while_one_does():
    kit = recording()
    stats, mod = kit.statistics, object()

    def is_recording():
        before = samples(kit)
        kit.events.emit("hp", 1)
        kit.events.emit("hp/child", 1)
        assert samples(kit) - before == len(kit.events.find("hp").listeners())
        return samples(kit) > before

    assert not is_recording()
    stats.watch(["hp"], "first")
    stats.watch(["hp", "other"], "second")
    stats.set_always_on("hp", True, mod)
    stats.watch([], "first")
    assert is_recording()
    kit.drop(mod)
    assert (is_recording(), stats.always_on()) == (True, set())
    stats.watch(["other"], "second")
    assert not is_recording()

    stats.real_time = lambda: now
    for now in 0, 4:  # noqa: B007
        stats.lines("hp", "second", 1, 1)
    now = 8
    assert is_recording()
    now = 9
    assert not is_recording()
    stats.lines("hp", "second", 1, 1)
    stats.set_always_on("hp", True)
    now = 99
    assert (is_recording(), samples(kit)) == (True, 4)


def test_series_are_bounded_and_only_idle_ones_make_way(kit, monkeypatch):
    monkeypatch.setattr(statistics, "MAX_SERIES", 3)
    kit.statistics.real_time = lambda: now
    now = 0
    emit_at(kit, 0, 1)
    for name in "abcd":
        kit.statistics.watch([name], "client")
        kit.events.emit(name, 1)
    assert [samples(kit, name) for name in ("hp", *"abcd")] == [1, 0, 0, 1, 1]
    kit.statistics.lines("e", "second", 1, 1)
    with pytest.raises(Misuse, match="at most 3 series record at once, and this would be 4"):
        kit.statistics.watch(["x", "y"], "client")
    kit.events.emit("d", 1)
    assert samples(kit, "d") == 2
    now = 60
    kit.statistics.watch(["x", "y"], "client")


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("set_time", [math.nan], "must be finite, not NaN"),
        ("set_time", [1e300], "at most 1e\\+12 seconds"),
        ("set_always_on", ["a//b", True], "printable parts"),
        ("set_always_on", ["a", "off"], "true or false, not a str"),
        ("lines", ["a", "day", 1, 1], "second, minute or hour, not 'day'"),
        ("lines", ["a", "hour", "wide", 1], "width must be a number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(kit, method, arguments, cause):
    with pytest.raises(Misuse, match=cause):
        getattr(kit.statistics, method)(*arguments)


def size_of(root):
    """Of all the data that it reaches, but for code, through which it reaches the whole process."""
    seen, pending, code = {}, [root], type | FunctionType | ModuleType
    while pending:
        if id(thing := pending.pop()) not in seen and not isinstance(thing, code):
            seen[id(thing)] = thing
            pending += gc.get_referents(thing)
    return sum(map(sys.getsizeof, seen.values()))


def test_memory_is_the_same_after_a_day_as_after_an_hour(kit):
    moments = [*range(0, 3540, 60), *range(3540, 3599), *(3599 + n / 60 for n in range(60))]
    sizes = []
    for hour in range(24):
        for moment in moments:
            emit_at(kit, hour * 3600 + moment, moment / 7)
        sizes.append(size_of(kit))
    assert [len(points(kit, span)) for span in SPANS] == [60, 60, 60]
    assert sizes[-1] == pytest.approx(sizes[0], abs=2000)  # Python shares its small integers.
    assert sizes[-1] == sizes[-12] < 200_000


def test_no_sample_is_lost_or_counted_twice_among_threads(kit):
    count, each = 8, 3000
    start = threading.Barrier(count + 1)

    def work(value):
        start.wait()
        for _ in range(each):
            kit.events.emit("hp", value)

    threads = [threading.Thread(target=work, args=[n + 1.0]) for n in range(count)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        start.wait()
        seen = 0
        while any(thread.is_alive() for thread in threads):
            assert seen <= (seen := samples(kit))
    finally:
        sys.setswitchinterval(interval)
    whole = count * each, each * sum(range(count + 1)), 1, count
    assert [points(kit, span) for span in SPANS] == [{0: whole}] * 3


def test_a_thread_that_is_held_while_it_records_holds_up_no_other(kit):
    is_inside, may_go = threading.Event(), threading.Event()

    def clock():
        if threading.current_thread() is held:
            is_inside.set()
            may_go.wait()
        return 0.0

    held = threading.Thread(target=lambda: [kit.events.emit("hp", LARGEST) for _ in "ab"])
    kit.statistics.clock.replace(clock)
    held.start()
    is_inside.wait()
    for _ in range(2):
        kit.events.emit("hp", -LARGEST)
    may_go.set()
    held.join()
    ((count, total, low, high),) = points(kit).values()
    assert (count, math.isfinite(total), low, high) == (4, True, -LARGEST, LARGEST)


def test_the_vitals_cost_nothing_until_heard_and_need_no_debugger():
    kit, heard = recording(), []
    vitals = kit.statistics.vitals
    vitals.running_time = vitals.count_threads = vitals.count_nodes = pytest.fail
    vitals.begin_work()
    kit.end_frame()

    vitals.running_time, vitals.count_threads, vitals.count_nodes = lambda: now, lambda: 3, int
    kit.events.subscribe("test", "", lambda it, value: heard.append((it.name, value)), below=True)
    now = 1
    kit.end_frame()
    now = 1.25
    vitals.begin_work()
    now = 1.5
    kit.end_frame()
    vitals.skip_frame()
    now = 99
    kit.end_frame()
    counts = [("threads", 3), ("nodes", 0)]
    assert heard == [*counts, ("frame_time", 500), ("frame_time/work", 250), *counts, *counts]


def test_a_graph_counts_the_threads_of_a_program_with_no_frames():
    lines = recording().statistics.lines("threads", "second", 1, 1)
    assert (lines["mean"], lines["top"] >= 1) == ([(1, 0)], True)


def test_a_large_scene_is_counted_a_little_on_each_frame_and_each_node_once():
    root = [[[] for _ in range(99)] for _ in range(300)]
    root[0].append(root)
    asked = []
    nodes = node_count.NodeCount(root, lambda node: asked.append(1) or node)
    while nodes.last is None:
        asked.clear()
        nodes.walk_on()
        assert len(asked) <= node_count.NODES_A_FRAME
    assert nodes.last == 30_001
    del root[1:]
    nodes.walk_on()
    assert nodes.last == 101
