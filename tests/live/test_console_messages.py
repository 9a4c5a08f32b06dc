"""The console's messages, and the program's listeners."""

import math
import threading

import pytest

from scriptdbg.instruments import listeners
from scriptdbg.instruments.console.messages import MAX_MESSAGES, MAX_TEXT, Filter
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.python_callbacks import PythonCallback


@pytest.fixture
def kit():
    made = Instruments()
    made.told = []
    made.problems.tell = made.told.append
    made.say = lambda text, channel="game", verbosity=1, color="": made.console.say(
        text, channel, verbosity, color
    )
    return made


def shown(kit, **only):
    return [(it.text, it.repeats) for it in kit.console.messages.newest(10**6, Filter(**only))]


def test_repeats_fold_even_when_a_few_take_turns(kit):
    for _ in range(50):
        kit.say("tick")
        kit.say("tock")
        kit.end_frame()
    kit.say("tick", color="Red")
    assert kit.console.newest(2, "", 9) == [
        {"text": "tock", "channel": "game", "verbosity": 1, "color": "", "count": 50, "frame": 49},
        {
            "text": "tick",
            "channel": "game",
            "verbosity": 1,
            "color": "red",
            "count": 1,
            "frame": 50,
        },
    ]
    for number in range(10):
        kit.say(str(number))
    kit.say("tock")
    assert shown(kit, text="tock") == [("tock", 50), ("tock", 1)]


def test_a_filter_goes_by_channel_verbosity_and_text(kit):
    kit.say("Lost", "net", 0)
    kit.say("slow", "net/lag", 3)
    kit.say("lost it", "network", 1)
    assert shown(kit, channels=("net",)) == [("Lost", 1), ("slow", 1)]
    assert shown(kit, channels=("net",), muted=("net/lag",)) == [("Lost", 1)]
    assert shown(kit, verbosity=1) == shown(kit, text="LOST") == [("Lost", 1), ("lost it", 1)]
    assert [each["text"] for each in kit.console.newest(5, "net", 2)] == ["Lost"]
    assert kit.console.newest(0, "", 9) == []


def test_the_console_keeps_the_newest_and_cuts_long_ones(kit):
    for number in range(MAX_MESSAGES + 5):
        kit.say(str(number))
    kit.say("\ud800" + "x" * 10_000)
    kept = [text for text, _ in shown(kit)]
    assert (len(kept), kept[0], len(kept[-1])) == (MAX_MESSAGES, "6", MAX_TEXT)
    assert kept[-1].startswith("\\ud800x")


def test_no_repeat_is_lost_between_threads(kit):
    def repeat():
        for _ in range(500):
            kit.say("same")

    threads = [threading.Thread(target=repeat) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert shown(kit) == [("same", 2000)]


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"text": 5}, "a message must be a string"),
        ({"channel": "a//b"}, "a channel must be printable parts"),
        ({"verbosity": 10}, "from 0 to 9, not 10"),
        ({"verbosity": 1.5}, "from 0 to 9, not 1.5"),
        ({"verbosity": math.nan}, "not NaN"),
        ({"color": "mauve"}, "one of red, green"),
    ],
)
def test_a_bad_message_is_refused(kit, given, why):
    with pytest.raises(Misuse, match=why):
        kit.say(**{"text": "hello"} | given)
    assert shown(kit) == []


def test_a_tied_event_speaks_until_it_is_untied_or_its_owner_goes(kit):
    kit.console.tie("hit", "{name} for {value} {other}", "fight", 2, "")
    kit.console.tie("hit", "ouch", "mod", 2, "", owner="mod")
    for name, value in ("hit", 3), ("hit", 3), ("hit/critical", 9):
        kit.events.emit(name, value)
    kit.drop("mod")
    kit.events.emit("hit", 0.5)
    kit.console.tie("hit", "", "", 0, "")
    kit.events.emit("hit", 4)
    assert shown(kit) == [("hit for 3 {other}", 2), ("ouch", 2), ("hit for 0.5 {other}", 1)]


def test_a_listener_hears_on_main_as_the_frame_ends(kit):
    heard = []

    def listener(name, value):
        heard.append((name, value, threading.current_thread()))
        kit.events.emit("ai/echo", value + 1)

    kit.listeners.set("ai", PythonCallback(listener, ""))
    (thread := threading.Thread(target=kit.events.emit, args=("ai/path", 2))).start()
    thread.join()
    kit.events.emit("aim", 1)
    assert heard == []
    kit.end_frame()
    kit.end_frame()
    kit.listeners.set("ai", None)
    kit.end_frame()
    main = threading.main_thread()
    assert heard == [("ai/path", 2.0, main), ("ai/echo", 3.0, main)]


def test_a_listener_that_fails_or_misses_events_is_reported_once(kit):
    heard = []

    def listener(name, value):
        heard.append(1 / value)

    kit.listeners.set("a", PythonCallback(listener, ""))
    for value in 0, 2, 0:
        kit.events.emit("a", value)
        kit.end_frame()
    for _ in range(listeners.MAX_WAITING + 1):
        kit.events.emit("a", 1)
    kit.end_frame()
    kit.end_frame()
    failure, loss = kit.told
    assert failure.startswith("the listener to 'a' failed: ZeroDivisionError")
    assert failure.endswith(f":{listener.__code__.co_firstlineno + 1})")
    assert "missed events" in loss
    assert (heard[0], len(heard)) == (0.5, listeners.MAX_WAITING + 1)
