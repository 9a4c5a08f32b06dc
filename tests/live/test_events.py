"""Debug events and the funnel, which any thread may enter, at any moment, and again."""

import os
import signal
import sys
import threading
import warnings
import weakref

import pytest

from scriptdbg.instruments import events as events_module
from scriptdbg.instruments import funnel as funnel_module
from scriptdbg.instruments.events import Events
from scriptdbg.instruments.funnel import Funnel
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.takers.summaries import Summaries
from scriptdbg.instruments.tally import Tally


@pytest.fixture
def events():
    return Events()


@pytest.fixture
def together():
    """Runs `work(number)` on several threads at once, which switch often."""

    def together(work, count=6):
        start = threading.Barrier(count)
        threads = [threading.Thread(target=lambda: work(start.wait())) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield together
    sys.setswitchinterval(interval)


def listen(events, name, *, below=True):
    heard = []
    events.subscribe(name, name, lambda it, value: heard.append((it.name, value)), below=below)
    return heard


def test_events_are_named_numbered_and_nested(events):
    below, exact, everything = (
        listen(events, "a"),
        listen(events, "a/b", below=False),
        listen(events, ""),
    )
    for name, value in ("a/b/c", 1), ("a/b", True), ("ab", 2.5):
        events.emit(name, value)
    listed = [(each.number, each.name, each.last) for each in events.all()]
    assert listed == [(1, "a", None), (2, "a/b", 1), (3, "a/b/c", 1), (4, "ab", 2.5)]
    assert (below, exact, len(everything)) == ([("a/b/c", 1), ("a/b", 1)], [("a/b", 1)], 3)
    assert {type(value) for _, value in everything} == {float}
    events.unsubscribe("")
    events.unsubscribe("a")
    events.emit("a/b/c", 9)
    assert (len(below), len(everything)) == (2, 3)
    assert [*map(events.is_any_heard_within, ("a", "a/b", "a/b/c", "ab"))] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("a", float("nan"), "the event 'a' must be finite, not NaN"),
        ("a", -float("inf"), "not infinity"),
        ("a", 10**400, "not infinity"),
        ("a", "1", "must be a number, not a str"),
        ([], 1, "must be a string, not a list"),
        ("", 1, "printable parts"),
        ("a/", 1, "printable parts"),
        ("a\x1b[2J", 1, "printable parts"),
        ("a" * 401, 1, "401 characters"),
    ],
    ids=lambda each: f"{each!r:.12}",
)
def test_a_bad_event_is_refused_and_heard_by_nobody(events, name, value, cause):
    heard = listen(events, "")
    with pytest.raises(Misuse, match=cause):
        events.emit(name, value)
    assert not heard


@pytest.mark.parametrize("below", [False, True])
def test_a_listener_that_has_gone_is_not_kept_alive(events, below):
    events.subscribe("key", "a", listener := lambda *_: None, below=below)
    reference = weakref.ref(listener)
    del listener
    for name in "a", "a/b":
        events.emit(name, 1)
    events.unsubscribe("key")
    assert reference() is None


def test_events_are_bounded_but_the_debugger_finds_room_for_its_own(events, monkeypatch):
    monkeypatch.setattr(events_module, "MAX_EVENTS", 2)
    events.emit("a/b", 1)
    with pytest.raises(Misuse, match="there are 2 events, so 'c' is not made"):
        events.emit("c", 1)
    events.emit("a", 2)
    events.built_in("connection/drops", "messages")
    assert [each.last for each in events.all()] == [2, 1, None, None]


def test_threads_that_make_events_and_subscribe_at_once_miss_nothing(events, together):
    heard, tally, missed = listen(events, "n"), Tally(), []

    def work(number):
        own = []
        for turn in range(300):
            events.subscribe(number, "n", lambda _, value: own.append(value), below=True)
            events.emit(f"n/{turn // 3}/leaf", mine := float(turn * 10 + number))
            events.unsubscribe(number)
            tally.add_one()
            if own.count(mine) != 1:
                missed.append(mine)

    together(work)
    assert (missed, len(set(heard)), len(heard)) == ([], 1800, 1800)
    assert (tally.take(), tally.take()) == (1800, 0)
    place = {each.name: at for at, each in enumerate(events.all())}
    assert len({each.number for each in events.all()}) == len(place) == 201
    assert all(place.get(name.rpartition("/")[0], -1) < at for name, at in place.items())


def test_the_funnel_does_each_item_once_in_order_and_one_at_a_time(together):
    done, busy = [], []

    def work(item):
        busy.append(item)
        done.append((*item, len(busy)))
        busy.pop()

    funnel = Funnel(work)
    together(lambda number: [funnel.put((number, turn)) for turn in range(1500)])
    for number in range(6):  # With no `drain`: nothing is left behind by the last to leave.
        assert [it[1:] for it in done if it[0] == number] == [(turn, 1) for turn in range(1500)]


def in_a_signal_handler(action):
    before = signal.signal(signal.SIGUSR1, lambda *_: action())
    try:
        signal.raise_signal(signal.SIGUSR1)
    finally:
        signal.signal(signal.SIGUSR1, before)


def in_a_finalizer(action):
    type("Dying", (), {"__del__": lambda _: action()})()


@pytest.mark.parametrize("interrupt", [in_a_signal_handler, in_a_finalizer])
def test_an_event_may_be_emitted_again_at_every_line_of_its_own_emitting(interrupt):
    kit, count = Instruments(), 1
    kit.statistics.set_time(0)
    kit.statistics.set_always_on("hp", True)
    kit.console.tie("hp", "hit", "game", 1, "")

    def at_each_line(frame, event, argument):  # Python traces nothing within this.
        nonlocal count
        if count < 2000:
            count += 1
            interrupt(lambda: kit.events.emit("hp", 1.0))
        return at_each_line

    tracer = sys.gettrace()
    sys.settrace(at_each_line)
    try:
        kit.events.emit("hp", 1.0)
    finally:
        sys.settrace(tracer)
    assert count > 50
    assert kit.statistics.window("hp", "hour").points[-1] == (count, count, 1, 1)
    assert [each.repeats for each in kit.console.messages.all()] == [count]


def overtaken(action, within):
    """As when other threads run at each line of that function. Gives how often it was done."""
    count = 1

    def at_each_line(frame, event, argument):
        nonlocal count
        if frame.f_code.co_name == within and count < 50:
            count += 10
            for _ in range(10):
                action()
        return at_each_line

    tracer = sys.gettrace()
    sys.settrace(at_each_line)
    try:
        action()
    finally:
        sys.settrace(tracer)
    assert count > 10
    return count


def test_a_snapshot_counts_every_value_however_far_a_thread_is_overtaken(events, monkeypatch):
    monkeypatch.setattr(funnel_module, "MAX_WAITING", 3)
    summaries = Summaries()
    events.subscribe("snapshot", "", summaries.hear, below=True)
    events.emit("hp", -1.0)
    count = overtaken(lambda: events.emit("hp", 2.0), within="_add")
    assert [each for _, each in summaries.all()] == [(count + 1, 2 * count - 1, -1, 2)]


def test_the_console_says_how_many_messages_it_lost(monkeypatch):
    monkeypatch.setattr(funnel_module, "MAX_WAITING", 3)
    console = Instruments().console
    count = overtaken(lambda: console.say("hit", "game", 1, ""), within="_keep")
    said, lost = console.newest(10, "", 9)
    assert (said["text"], lost["channel"], "was lost" in lost["text"]) == ("hit", "console", True)
    assert said["count"] + lost["count"] == count


def test_the_funnel_outlives_an_interrupt():
    done = []

    def work(item):
        if item == "first":
            funnel.put("second")
            raise KeyboardInterrupt
        done.append(item)

    funnel = Funnel(work)
    with pytest.raises(KeyboardInterrupt):
        funnel.put("first")
    funnel.put("third")
    assert done == ["second", "third"]


def test_a_held_worker_holds_up_no_thread_and_no_child_of_a_fork(monkeypatch):
    monkeypatch.setattr(funnel_module, "MAX_WAITING", 3)
    done, is_inside, may_go = [], threading.Event(), threading.Event()

    def work(item):
        if item == "slow":
            is_inside.set()
            may_go.wait()
        done.append(item)

    funnel = Funnel(work)
    held = threading.Thread(target=funnel.put, args=["slow"])
    held.start()
    try:
        is_inside.wait()
        for number in range(5):
            funnel.put(number)
        assert not done
        with warnings.catch_warnings(action="ignore"):  # Of forking with threads.
            child = os.fork()
        if not child:
            try:
                funnel.put("child")
            finally:
                os._exit(done != [3, 4, "child"])
        assert os.waitpid(child, 0)[1] == 0
    finally:
        may_go.set()
        held.join()
    assert done == ["slow", 2, 3, 4]
