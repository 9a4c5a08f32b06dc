"""The client's copy of the trace, and its export."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg.analysis.trace import tracks as trace_tracks
from scriptdbg_editor.connection import event_stream
from scriptdbg_editor.trace.entries import GAP
from scriptdbg_editor.trace.export import chrome_trace
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol.structs import StackFrame
from scriptdbg_protocol.tracing import KINDS, ROW, TraceBatch, TraceRun
from tests.support.tracing import slices_of

FUNCTIONS = "fgh"
PLACES = tuple(StackFrame(function=it, path="/a.gd", line=1, language="any") for it in FUNCTIONS)


def gaps(store):
    return [each for each in store.entries if each.kind == GAP]


def run(first, *rows, thread=1, **fields):
    """Each row is a time, a kind, a depth and a function."""
    packed = (
        ROW.pack(KINDS.index(kind), depth, time, 7, 0, FUNCTIONS.index(function), 1, 0)
        for time, kind, depth, function in rows
    )
    name = f"t{thread}"
    return TraceRun(thread=thread, thread_name=name, first=first, rows=b"".join(packed), **fields)


def batch(*runs, **fields):
    return TraceBatch(places=PLACES, texts=("", "it"), runs=runs, **fields)


def store_with(*runs, **options):
    store = TraceStore(**options)
    for each in runs:
        store.add(batch(each))
    return store


def spans(store, **options):
    found = (span for lane in store.lanes() for span in lane.spans(**options))
    return sorted((it.start, it.end, it.depth, it.name, it.is_partial) for it in found)


def exported(store):
    return json.loads(chrome_trace(store, "game"))["traceEvents"]


def calls(count):
    pairs = ([(10 * n + 10, "call", 0, "f"), (10 * n + 15, "return", 0, "f")] for n in range(count))
    return [row for pair in pairs for row in pair]


def test_the_target_numbers_kinds_as_the_protocol_does():
    assert [getattr(trace_tracks, each.upper()) for each in KINDS] == [*range(len(KINDS))]
    assert f"has {ROW.size} bytes" in " ".join(TraceRun.__doc__.split())


def test_threads_are_merged_by_time_and_calls_and_waits_are_timed():
    main = [(10, "call", 0, "f"), (20, "wait", 0, "f"), (2020, "wake", 0, "f")]
    store = TraceStore()
    store.add(batch(run(0, *main), run(0, (15, "call", 0, "g"), (30, "fail", 0, "g"), thread=2)))
    assert [each.describe() for each in store.entries] == [
        "call f",
        "call g",
        "wait for it",
        "g failed (15 ns)",
        "waited for it (2.0 µs)",
    ]
    assert spans(store, now=3000) == [
        (10, 3000, 0, "f", False),
        (15, 30, 0, "g", False),
        (20, 2020, 1, "it", False),
    ]
    assert store.position_at(16, thread=2) == 3


def test_a_gap_ends_what_was_open_and_later_calls_are_placed_by_their_depth():
    store = store_with(
        run(0, (10, "call", 0, "f"), (20, "call", 1, "g")),
        run(7, (50, "line", 2, "h"), (60, "return", 2, "h"), (70, "return", 1, "f")),
    )
    assert [(each.lost, each.describe()) for each in gaps(store)] == [(5, "gap: 5 entries lost")]
    assert store.lost == 5
    assert spans(store) == [
        (10, 20, 0, "f", True),
        (20, 20, 1, "g", True),
        (21, 49, 0, "gap: 5 entries lost", False),
        (50, 60, 2, "h", True),
        (50, 70, 1, "f", True),
    ]
    assert store.entries[-1].duration is None


def test_an_await_is_a_slice_on_each_thread_that_runs_it():
    store = store_with(
        run(0, (10, "call", 0, "f"), (20, "call", 1, "g"), (30, "suspend", 1, "g")),
        run(0, (40, "resume", 0, "g"), (45, "write", 0, "g"), (50, "return", 0, "g"), thread=2),
    )
    events = exported(store)
    assert slices_of(events) == [(1, 0, "f"), (1, 1, "g"), (2, 0, "g")]
    names = {it.get("tid"): it["args"]["name"] for it in events if it["name"].endswith("_name")}
    assert names == {None: "game", 1: "t1", 2: "t2"}
    assert [(it["name"], it["ts"]) for it in events if it["ph"] == "i"] == [("write it", 0.045)]


def test_it_is_bounded_and_entries_keep_their_positions():
    store = store_with(run(0, (1, "call", 0, "g"), thread=2, ended=True), capacity=80)
    rows = calls(500)
    for first in range(0, len(rows), 10):
        store.add(batch(run(first, *rows[first : first + 10])))
        assert len(store.entries) <= 80
    assert store.first == store.forgotten == 1001 - len(store.entries)
    assert len(spans(store)) <= 41
    assert [each.thread for each in store.lanes()] == [1]


def test_spans_too_short_to_see_come_as_one_and_a_gap_among_them_shows():
    rows = calls(1000)
    (lane,) = store_with(run(0, *rows[:10]), run(12, *rows[12:])).lanes()
    coarse = lane.spans(resolution=1000)
    assert len(coarse) == 10
    assert sum(each.count for each in coarse) == 1000
    assert [each.lost for each in coarse if each.kind == "gap"] == [2]
    assert [each.start for each in lane.spans(512, 530)] == [510, 520, 530]


def test_clearing_makes_no_gap_and_a_new_run_clears_or_follows():
    store = store_with(run(0, *calls(1)))
    store.clear()
    store.add(batch(run(2, (30, "call", 0, "f"))))
    assert (store.first, store.lost, len(store.entries)) == (2, 0, 1)
    store.clears_on_start = False
    store.begin_run()
    store.add(batch(run(0, *calls(1))))
    assert spans(store) == [(30, 30, 0, "f", True), (40, 45, 0, "f", False)]
    store.clears_on_start = True
    store.begin_run()
    assert (list(store.entries), store.lanes(), store.end) == ([], [], 0)


def test_what_cannot_be_read_or_has_no_thread_is_a_gap():
    store = TraceStore()
    store.add(TraceBatch(runs=(run(0, *calls(2)),), lost=3))
    assert sorted(each.lost for each in gaps(store)) == [3, 4]
    assert len(slices_of(exported(store))) == 2


def test_a_reader_that_falls_behind_gets_the_newest_and_an_exact_gap(monkeypatch):
    monkeypatch.setattr(event_stream, "FLOOD_LIMIT", 20)
    events, store, rows = event_stream.EventStream(), TraceStore(), calls(100)
    events._put(batch(run(0, *rows[:4], thread=2, ended=True)))
    for first in range(0, len(rows), 10):
        events._put(batch(run(first, *rows[first : first + 10])))
    for each in iter(events.take_nowait, None):
        store.add(each)
    assert {each.thread: each.lost for each in gaps(store)} == {1: 180, 2: 4}
    assert [each.time for each in store.entries[-20:]] == [row[0] for row in rows[-20:]]


ROWS = st.tuples(st.integers(0, 60), st.sampled_from(KINDS), st.integers(0, 3), st.just("f"))
STEPS = st.tuples(st.integers(0, 2), st.integers(1, 2), st.booleans(), st.lists(ROWS, max_size=8))


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=6))
def test_slices_nest_whatever_comes(steps):
    store, counts = TraceStore(capacity=16), {1: 0, 2: 0}
    for lost, thread, cut, rows in steps:
        store.add(batch(run(counts[thread] + lost, *rows, thread=thread), cut=cut))
        counts[thread] += lost + len(rows)
    assert store.lost == sum(step[0] for step in steps)
    kept = sum(each.kind != "gap" for each in store.entries)
    assert kept + store.forgotten + store.lost == sum(counts.values())
    assert len(slices_of(exported(store))) == len(spans(store))
