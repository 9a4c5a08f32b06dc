"""The target's rings."""

import threading
from types import SimpleNamespace

import pytest

from scriptdbg.analysis.trace import tracks as trace_tracks
from scriptdbg.analysis.trace.tracks import CALL, LINE, WAIT, WAKE, Recording
from scriptdbg.core.language import Location

WHERE = Location("f", "/a", 1, "any")


@pytest.fixture
def recording(monkeypatch):
    monkeypatch.setattr(trace_tracks, "CAPACITY", 1000)
    return Recording(SimpleNamespace(frame_number=0, threads={}))


def add_track(recording, number):
    thread = recording.debugger.threads[number] = SimpleNamespace(number=number, name="t")
    return recording.add_track(thread)


def note(track, count=1, kind=LINE, frame=WHERE):
    for _ in range(count):
        track.note(kind, frame, WHERE, "", "", lambda frame: 0, 0)


def take_all(recording):
    return [run for part in recording.take_all(100) for run in part]


def test_a_busy_thread_keeps_its_newest_and_drowns_no_other(recording):
    quiet, busy = add_track(recording, 1), add_track(recording, 2)
    note(quiet, 10)
    note(busy, 5000)
    recording.share_room()
    numbers = {1: [], 2: []}
    for run in take_all(recording):
        numbers[run.thread] += range(run.first, run.first + len(run.entries))
    assert numbers == {1: [*range(10)], 2: [*range(4010, 5000)]}


def test_each_part_is_older_than_the_next_across_threads(recording):
    first, second = add_track(recording, 1), add_track(recording, 2)
    for _ in range(100):
        note(first, 5)
        note(second)
    parts = [[it[1] for run in part for it in run.entries] for part in recording.take_all(100)]
    assert sum(map(len, parts)) == 600
    assert len(parts) > 3
    times = [time for part in parts for time in sorted(part)]
    assert times == sorted(times)


def test_depth_recovers_from_ends_that_went_unheard(recording):
    track, outer, inner = add_track(recording, 1), object(), object()
    note(track, frame=outer)
    note(track, kind=CALL, frame=inner)
    note(track, frame=outer)
    assert [entry[3] for entry in track.entries] == [0, 1, 0]


def test_threads_that_come_and_go_unread_are_counted_and_let_go(recording, monkeypatch):
    monkeypatch.setattr(trace_tracks, "MAX_ENDED", 5)
    for number in range(50):
        note(add_track(recording, number), 3)
        del recording.debugger.threads[number]
        recording.share_room()
    runs = take_all(recording)
    assert (recording.take_lost(), sum(len(run.entries) for run in runs)) == (135, 15)
    assert sum(run.has_ended for run in runs) == 5
    assert not recording.tracks


def test_taking_while_threads_add_repeats_and_misnumbers_nothing(recording):
    tracks = [add_track(recording, number) for number in range(3)]
    threads = [threading.Thread(target=note, args=(each, 20_000)) for each in tracks]
    for each in threads:
        each.start()
    runs = []
    while any(each.is_alive() for each in threads):
        recording.share_room()
        runs += recording.take(200)
    expected = dict.fromkeys(range(3), 0)
    for run in runs + take_all(recording):
        assert run.first >= expected[run.thread]
        expected[run.thread] = run.first + len(run.entries)
        assert [each[0] for each in run.entries] == [*range(run.first, expected[run.thread])]
    assert set(expected.values()) == {20_000}


def test_a_thread_found_waiting_is_shown_waiting_again_after_it_wakes_in_vain(recording):
    track, again = add_track(recording, 1), object()
    track.add_older_wait(WHERE, "semaphore s")
    track.end_wait(object())
    track.begin_wait(again, "semaphore s")
    track.end_wait(again)
    note(track)
    (run,) = take_all(recording)
    assert [entry[2] for entry in run.entries] == [WAIT, WAKE, WAIT, WAKE, LINE]
