"""The built-in events of real programs, as a client sees them."""

import re
import time
from pathlib import Path

import pytest

from scriptdbg_protocol.measuring import POINT
from tests.support.wire import DISCARDABLE, until


def logged(client, name):
    entries = (each for batch in client.heard("debug_event_batch") for each in batch.entries)
    return [each for each in entries if each["name"] == name]


def values(client, name):
    return [each["value"] for each in logged(client, name)]


def last(client, name):
    return client.ask("get_debug_events", under=name).events[0].get("last")


def samples(series):
    return sum(count for count, *_ in POINT.iter_unpack(series["points"]))


HOST = """
    import threading
    from scriptdbg import game, live

    class Node:
        def __init__(self, *children):
            self.children = children

    def clash():
        with game.claim_read("save"):
            live.emit("hits/head", 2)

    live.set_always_on("hits/head")
    game.set_scene(Node(Node(Node()), Node()))
    with game.claim_write("save"):
        worker = threading.Thread(target=clash)
        worker.start()
        worker.join()
    for frame in range(3):
        game.poll()
    game.set_scene(Node(), children=lambda node: 1 / 0)  #@stop
    for frame in range(3):
        game.poll()
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    input()
"""


def test_a_python_host(debug_python):
    client = debug_python(HOST)
    listed = {each["name"]: each["unit"] for each in client.ask("get_debug_events").events}
    page = (Path(__file__).parents[2] / "docs/live.md").read_text()
    page = page.partition("Built-in events")[2].partition("\n#")[0]
    documented = dict(re.findall(r"^\| `([a-z_/]+)` \| (\S+) \|", page, re.MULTILINE))
    assert documented.items() <= listed.items()
    assert all(it in documented or it.rpartition("/")[2] in page for it in listed)

    client.ask("log_debug_events", names=["hits", "nodes", "checks", "frame_time"])
    client.ask("watch_series", names=["threads", "nodes", "connection/round_trip"])
    assert client.do("start").reason == "race"
    assert values(client, "checks/claims") == [1, 1]
    assert values(client, "checks/claims/clash") == [1]
    client.set_breakpoints("stop")
    client.do("continue")
    assert client.heard("debug_event_batch")[0].came_on == DISCARDABLE
    assert [(it["value"], it["thread"], it["frame"]) for it in logged(client, "hits/head")] == [
        (2, 2, 0)
    ]
    assert (values(client, "nodes"), len(values(client, "frame_time"))) == ([4, 4, 4], 2)
    (series,) = client.ask("get_series", names=["hits/head"], span="hour").series
    assert (samples(series), series["step"]) == (1, 60)

    client.ask("pong", number=client.expect("ping").number)
    assert last(client, "connection/round_trip") > 0
    client.ask("continue")
    until(lambda: last(client, "threads") == 2 and len(values(client, "frame_time")) == 5)
    client.debuggee.type()
    assert client.exit_code() == 0
    (failure,) = (each["text"] for each in client.output() if each["kind"] == "error")
    assert "nodes are not counted until the scene is set again: ZeroDivisionError" in failure
    (final,) = client.heard("series_batch")
    by_span = {each["span"]: samples(each) for each in final.series if each["name"] == "nodes"}
    assert (len(by_span), by_span["hour"]) == (3, 3)


GAME = """
    extends Node

    var frames = 0

    func _process(_delta):
        frames += 1
        if frames == 2:
            add_child(Node.new())
        if frames == 3:
            breakpoint
        if frames == 5:
            get_tree().quit()
"""


def frame_times_around_a_stop(client):
    """They must fit in the time that it was not known to be stopped, however slow the machine."""
    began = time.monotonic()
    client.ask("log_debug_events", names=["frame_time", "nodes", "threads"])
    client.do("start")
    client.evaluate("frames")  # So main is parked.
    stopped_at = time.monotonic()
    client.ask("watch_series", names=["connection/bytes_in"], span="second")
    for _ in range(3):
        client.expect("series_batch")
    stopped_for = time.monotonic() - stopped_at
    client.ask("continue")
    client.expect("exited")
    times = values(client, "frame_time")
    assert 0 < sum(times) / 1000 <= time.monotonic() - began - stopped_for
    return times


STOPPING = """
    from scriptdbg import game

    for frames in range(3):
        game.poll()
        if frames == 1:
            frames += 0  #@stop
"""


@pytest.mark.slow
def test_a_host_s_frames_leave_out_the_time_that_it_was_stopped(debug_python):
    client = debug_python(STOPPING)
    client.set_breakpoints("stop")
    assert len(frame_times_around_a_stop(client)) == 2


@pytest.mark.parametrize(
    "options",
    [
        [],
        pytest.param(["--no-threads"], marks=pytest.mark.slow),
        pytest.param(["--seed", "1"], marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_script_s_frames_leave_out_the_time_that_it_was_stopped(debug, options):
    client = debug(GAME, *options)
    times, work = frame_times_around_a_stop(client), values(client, "frame_time/work")
    assert (len(times), len(work)) == (4, 5)
    assert all(part <= whole for part, whole in zip(work[1:], times, strict=True))
    assert (values(client, "nodes"), {*values(client, "threads")}) == ([2, 3, 3, 3, 3], {1})


RACE = """
    extends Node

    var frames = 0
    var shared = 0
    var worker = Thread.new()

    func work():
        shared = 1

    func _process(_delta):
        frames += 1  #@frame
        if frames == 3:
            worker.start(work)
            shared = 2
            worker.wait_to_finish()
        if frames == 5:
            get_tree().quit()
"""


@pytest.mark.slow
def test_the_race_check_and_a_watchpoint(debug):
    client = debug(RACE, "--races")
    client.ask("log_debug_events", names=["checks"])
    client.run_to("frame")
    client.set_breakpoints()
    client.ask("add_watchpoint", target="frames", frame=0, logs=True)
    assert client.do("continue").reason == "race"
    assert values(client, "checks/races") == [1]
    client.ask("continue")
    client.expect("exited")
    assert values(client, "checks/watchpoints") == [1] * 5
    before_any_thread, racing, *_ = values(client, "checks/races/accesses")
    assert (before_any_thread, racing >= 2) == (0, True)


FORKING = """
    import os
    from scriptdbg import game, live
    from scriptdbg.instruments.shared import instruments

    game.set_scene([], children=iter)
    if not (child := os.fork()):
        print("heard:", instruments.events.is_any_heard_within(""), flush=True)
        live.set_listener("nodes", print)
        live.set_always_on("connection/bytes_in")
        game.poll()
        print("threads:", live.graph("threads")["top"], flush=True)
        os._exit(0)
    os.waitpid(child, 0)
"""


@pytest.mark.slow
def test_the_child_of_a_fork_keeps_nothing_of_its_parent_s_clients(debug_python):
    client = debug_python(FORKING)
    client.ask("log_debug_events", names=[""])
    client.ask("watch_series", names=["nodes"])
    client.ask("tie_event", name="threads", text="{value}")
    client.ask("start")
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "heard: False\nthreads: 1.0\n"


LISTENING = """
    import time
    from scriptdbg import game, live

    heard = []
    live.set_listener("connection/bytes_out", lambda name, value: heard.append(name))
    while "connection/bytes_out/other" not in heard:
        game.poll()
        time.sleep(0.001)
"""


@pytest.mark.slow
def test_a_program_may_listen_to_its_connection(debug_python):
    client = debug_python(LISTENING)
    client.ask("start")
    assert client.exit_code() == 0
    assert not client.heard("ping")


MODDED = """
    import os
    from scriptdbg import game
    from scriptdbg_vm import Mods

    with Mods({}) as mods:
        mod = mods.load(os.path.join(os.path.dirname(__file__), "mod.gd"))
        mods.frame(1 / 60)
        mod.call("grow")
        mods.frame(1 / 60)
        mod.call("join")
        game.set_scene([[]], children=iter)
        mods.frame(1 / 60)
        game.set_scene(None)
        mods.frame(1 / 60)  #@last
"""
MOD = """
    extends Node

    var gate = Semaphore.new()
    var worker = Thread.new()

    func grow():
        for i in 5:
            add_child(Node.new())
        worker.start(func(): gate.wait())

    func join():
        gate.post()
        worker.wait_to_finish()
"""


@pytest.mark.slow
def test_mods_are_counted_unless_their_host_has_a_scene(debug_python):
    client = debug_python(MODDED, files={"mod.gd": MOD})
    client.ask("log_debug_events", names=["nodes", "threads"])
    client.run_to("last")
    assert values(client, "nodes") == [2, 7, 2]
    client.evaluate("game.set_scene([], children=iter) or game.poll()")  # Captures do not nest.
    client.evaluate("game.set_scene(None)")
    assert client.finish() == 0
    assert (values(client, "nodes")[-1], max(values(client, "threads"))) == (7, 2)
