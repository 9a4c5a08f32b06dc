"""The profiler in real programs, as a client uses it."""

import time

import pytest

from tests.support.profiles import calls_of, tree_of
from tests.support.wire import until

ALL = {"sections": True, "functions": True}

SHAPES = """
    extends Node
    signal go
    func fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)
    func empty():
        pass
    func fails():
        Live.begin("doomed")
        return [][0]
    func waits(x = empty()):
        Live.begin("load")
        await go
        empty()
        Live.end("load")
    func opens():
        Live.begin("across")
    func job():
        fib(1)
    func _ready():
        Live.begin("all")
        fib(3)
        [1, 2].map(func(x): return x)
        fails()
        waits()
        Live.begin("between")
        Live.end()
        go.emit()
        opens()
        empty()
        Live.end("across")
        Live.end("all")
        var thread := Thread.new()
        thread.start(job)
        thread.wait_to_finish()
        for i in 3:
            Live.end()  #@stray
        get_tree().quit()
"""


@pytest.mark.parametrize(
    "option",
    [
        "--listen=127.0.0.1:0",
        pytest.param("--no-threads", marks=pytest.mark.slow),
        pytest.param("--seed=1", marks=pytest.mark.slow),
    ],
)
def test_functions_and_sections_make_one_tree(debug, option):
    client = debug(SHAPES, option)
    client.ask("set_break_on_error", enabled=False)
    client.ask("set_profiling", **ALL)
    client.ask("start")
    client.read_to_end()
    kinds = [each.kind for each in client.log]
    assert kinds.index("final_profile") < kinds.index("exited")
    profile = client.heard("final_profile")[0].profile
    calls = calls_of(profile)
    worker = {"job": 1, "job/fib": 1}
    if option == "--no-threads":
        assert {path: calls.pop(f"_ready/{path}") for path in worker} == worker
    else:
        assert calls_of(profile, 2) == worker
    assert {path.removeprefix("_ready/[all]/"): count for path, count in calls.items()} == {
        "_ready": 1,
        "_ready/[all]": 1,
        "fib": 1,
        "fib/fib": 2,
        "fib/fib/fib": 2,
        "_ready.<anonymous lambda>": 2,
        "fails": 1,
        "fails/[doomed]": 1,
        "empty": 1,
        "waits": 1,
        "waits/[load]": 1,
        "waits/[load]/empty": 1,
        "[between]": 1,
        "opens": 1,
        "opens/[across]": 1,
        "[across]": 0,
        "[across]/empty": 1,
    }
    fib = next(each for each in profile["profiled"] if each["name"] == "fib")
    assert (fib["path"], fib["line"]) == (str(client.debuggee.script), 3)
    (complaint,) = [text for text in client.printed() if "begin" in text]
    assert complaint.startswith("end() has no begin")
    assert complaint.endswith(f"main.gd:{client.debuggee.lines['stray']})")


THREADS = """
    extends Node
    var mutex := Mutex.new()
    var threads := [Thread.new(), Thread.new()]
    func helper():
        Live.begin("left open")
        return true
    func blocked():
        mutex.lock()
        mutex.unlock()
    func spin():
        print("spinning")
        while true:
            pass
    func step():
        OS.delay_msec(1)  #@step
    func _ready():
        mutex.lock()
        threads[0].start(blocked)
        threads[1].start(spin)
        Live.begin("loop")
        while true:
            step()
"""


def profile_of(client):
    return client.ask("get_profile")


def total(client, thread, path):
    node = tree_of(profile_of(client), thread).get(path)
    return node.total if node else 0


def test_calls_under_way_count_and_parked_time_does_not(debug):
    client = debug(THREADS)
    client.ask("start")
    client.wait_for_print("spinning")
    client.wait_for_states({2: "blocked"})
    client.set_breakpoints("step")
    client.stop()
    client.wait_for_states({3: "paused"})
    client.ask("set_profiling", **ALL)
    assert client.expect("profiling_changed").functions
    assert profile_of(client).threads == []

    client.set_breakpoints("step", condition="helper()")
    until(lambda: client.do("continue") and total(client, 3, "spin"))  # It may be slow to wake.
    first = profile_of(client)
    assert calls_of(first, 3) == {"spin": 1}
    blocked = tree_of(first, 2)["blocked"]
    assert (blocked.own, blocked.waiting > 0) == (0, True)
    client.ask("set_mode", mode="hold")  # Or else a slow evaluation would let the others run.
    assert client.evaluate("helper()") == "true"
    time.sleep(0.05)  # Time that must not count.
    second = profile_of(client)
    assert (second.seconds, second.threads) == (first.seconds, first.threads)

    began = time.perf_counter_ns()
    client.do("continue")
    third = profile_of(client)
    passed = time.perf_counter_ns() - began
    for thread, path in (1, "_ready"), (2, "blocked"), (3, "spin"):
        assert 0 <= tree_of(third, thread)[path].total - tree_of(first, thread)[path].total < passed
    assert not any("helper" in path or "left open" in path for path in calls_of(third))

    client.ask("reset_profile")
    assert (profile_of(client).seconds, profile_of(client).threads) == (0, [])


@pytest.mark.slow
def test_only_the_held_threads_stand_still(debug):
    client = debug(THREADS)
    client.ask("set_profiling", **ALL)
    client.ask("start")
    until(lambda: total(client, 3, "spin") and tree_of(profile_of(client), 2))
    client.wait_for_states({2: "blocked"})

    def check(standing, moving):
        before = profile_of(client)
        until(lambda: total(client, *moving) > tree_of(before, moving[0])[moving[1]].total + 1e6)
        after = profile_of(client)
        for thread, path in standing, (2, "blocked"):
            assert tree_of(after, thread)[path] == tree_of(before, thread)[path]

    client.ask("freeze", tid=client.tid(3))
    check(standing=(3, "spin"), moving=(1, "_ready"))
    client.ask("thaw", tid=client.tid(3))
    client.ask("set_mode", mode="run")
    client.set_breakpoints("step")
    client.stop()
    check(standing=(1, "_ready"), moving=(3, "spin"))


@pytest.mark.slow
def test_it_goes_off_with_the_last_client_and_keeps_its_figures(launch):
    debuggee = launch(THREADS)
    first = debuggee.attach()
    first.ask("set_profiling", sections=True)
    first.ask("start")
    until(lambda: total(first, 1, "[loop]"))
    second = debuggee.attach()
    assert second.expect("profiling_changed").sections
    first.close()
    second.close()

    def join_alone():
        client = debuggee.attach()
        profile = profile_of(client)
        client.close()
        return None if client.heard("profiling_changed") else profile

    kept = until(join_alone)
    assert calls_of(kept) == {"[loop]": 1}
    assert join_alone().threads == kept.threads


@pytest.mark.slow
def test_a_journey_is_not_timed_and_brings_no_complaint(debug):
    source = """
        extends Node
        var thread := Thread.new()
        var turn := Semaphore.new()
        func work():
            while true:
                Live.begin("job")
                turn.wait()
                Live.end("job")
        func slow():
            Live.begin("slow")
            for i in 7:
                await get_tree().process_frame
            Live.end("slow")
        func _ready():
            thread.start(work)
        func _process(_delta):
            if Engine.get_process_frames() > 0:
                Live.end("frame")
            Live.begin("frame")
            slow()
            for i in 1500:
                pass
            turn.post()  #@post
    """
    client = debug(source, "--seed=1")
    client.ask("set_profiling", **ALL)
    client.do("seek", frame=35)
    assert client.ask("get_tape").state["indexed"] > 10

    def frames():
        calls = calls_of(profile_of(client))
        return sum(count for path, count in calls.items() if path.endswith("_process"))

    for frame in 30, 12, 33:
        client.ask("reset_profile")
        client.set_breakpoints()
        client.do("seek", frame=frame)
        assert frames() <= 1
    client.set_breakpoints("post")
    for _ in range(10):
        client.do("continue")
    assert frames() in (10, 11)
    assert [each["thread"] for each in profile_of(client).threads] in ([1], [1, 2])
    assert (client.printed(), client.ask("get_tape").state["inexact"]) == ([], [])


@pytest.mark.slow
def test_a_python_hosts_sections_hold_its_mods_functions(debug_python):
    source = """
        import threading
        from pathlib import Path
        from scriptdbg import live
        from scriptdbg_vm import Mods

        def native():
            with live.section("native"):
                is_reading.set()
                input()

        def evaluated():
            live.begin("evaluated")

        is_reading = threading.Event()
        worker = threading.Thread(target=native)
        worker.start()
        is_reading.wait()
        with Mods() as mods:
            mod = mods.load(Path(__file__).parent / "mod")
            live.begin("frame")
            mod.call("tick")
            with live.section("after"):
                pass  #@stop
            live.end("frame")
        worker.join()
    """
    mod = """
        extends Node
        func tick():
            Live.end()
            Live.begin("leaked")
    """
    client = debug_python(source, files={"mod/main.gd": mod})
    client.ask("set_profiling", **ALL)
    client.set_breakpoints("stop", condition="evaluated() or True")
    client.ask("start")
    client.stop(reason="breakpoint")
    first = profile_of(client)
    client.ask("set_mode", mode="hold")  # Or else a slow evaluation would let the others run.
    client.evaluate("evaluated()")
    assert [tree_of(profile_of(client), it) for it in (1, 2)] == [
        tree_of(first, it) for it in (1, 2)
    ]
    client.debuggee.type()
    assert client.finish() == 0
    profile = client.heard("final_profile")[0].profile

    def shape(thread):
        """Without Python's own functions."""
        paths = (path.split("/") for path in calls_of(profile, thread))
        kept = ([part for part in path if part[0] == "[" or part == "tick"] for path in paths)
        return {"/".join(path) for path in kept} - {""}

    within = {path.removeprefix("[frame]") for path in shape(1)}
    assert within == {"", "/tick", "/tick/[leaked]", "/[leaked]", "/[after]"}
    assert shape(2) == {"[native]"}
    stray, leaked = (text for text in client.printed() if "main.gd" in text)
    assert "has no begin" in stray
    assert "'leaked' is still open as the mod returns" in leaked
