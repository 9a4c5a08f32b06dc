"""Stops, alerts, the focus and pausing, against real processes."""

import pytest

from tests.support import samples
from tests.support.wire import until


def test_a_worker_stops_and_serves_every_stack_while_main_joins_it(debug):
    client = debug(samples.JOINED_WORKER)
    stop = client.run_until({1: "blocked"}, "double", condition="n == 2")
    assert stop.matches(None, {"is_main": False, "reason": "breakpoint", "severity": 1, "stop": 1})
    assert client.functions() == ["double", "work"]
    assert client.locals() == {"n": "2"}
    assert client.locals(frame=1) == {"count": "3", "i": "2"}

    client.expect("thread_paused", tid=client.main)
    main, worker = client.wait_for_states({1: "blocked", 2: "focused"}).values()
    assert (main["waiting_on"], main["waiting_for"]) == ("join of thread 2", [stop.tid])
    assert (worker["name"], worker["where"]["function"]) == ("work", "double")
    assert client.stack(client.main) == [
        {
            "function": "_ready",
            "path": client.path,
            "line": client.debuggee.lines["join"],
            "language": "gdscript",
            "awaiting": False,
            "library": False,
        }
    ]
    assert client.finish() == 0
    assert client.debuggee.stdout == "result 6\n"


def test_thread_info_comes_before_any_other_word_of_a_thread(debug):
    client = debug(samples.EIGHT_WORKERS)
    client.run_to("hit")
    client.finish()
    introduced, ended = set(), set()
    for message in client.log:
        if message.kind == "thread_info":
            assert message.tid not in introduced
            introduced.add(message.tid)
        elif "tid" in message:
            assert message.tid in introduced - ended
        if message.kind == "thread_exited":
            ended.add(message.tid)
    assert len(introduced) == 9
    assert ended == introduced


def test_eight_threads_on_one_breakpoint_give_eight_stops(debug):
    client = debug(samples.EIGHT_WORKERS)
    stops = [client.run_to("hit")]
    ids = [client.locals()["id"]]
    for _ in range(7):
        stops.append(client.do("continue"))
        ids.append(client.locals()["id"])
    assert sorted(ids) == list("01234567")
    assert [stop.stop for stop in stops] == [1, 2, 3, 4, 5, 6, 7, 8]
    client.ask("continue")
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "140\n"


@pytest.fixture
def seven_alerts(debug):
    """All eight workers have hit the breakpoint, and the barrier is up."""
    client = debug(samples.EIGHT_WORKERS)
    client.ask("set_mode", mode="run")
    client.first = client.run_to("hit")
    client.alerts = [client.expect("thread_alert", reason="breakpoint") for _ in range(7)]
    client.wait_for_states({1: "blocked"})
    client.ask("set_mode", mode="barrier")
    return client


def test_continue_gives_the_focus_to_the_oldest_alert_and_nothing_moves(seven_alerts):
    client = seven_alerts
    assert all(alert.has_stack_dump for alert in client.alerts)
    assert [client.do("continue").tid for _ in range(7)] == [each.tid for each in client.alerts]
    assert [client.label(client.tid(number)) for number in range(2, 10)] == ["hit"] * 8
    assert client.finish() == 0


def test_alerts_go_with_their_breakpoint(seven_alerts):
    client = seven_alerts
    client.set_breakpoints()
    assert sorted(row["state"] for row in client.threads().values()) == [
        *("blocked", "focused"),
        *["paused"] * 7,
    ]
    assert client.finish() == 0
    assert len(client.heard("debug_enter_thread")) == 1


def test_alerts_outlive_a_resend_of_their_breakpoint(seven_alerts):
    client = seven_alerts
    client.set_breakpoints("hit", "after")
    assert client.do("continue").tid == client.alerts[0].tid


def test_an_alerted_thread_takes_the_focus_with_its_own_reason(seven_alerts):
    client = seven_alerts
    chosen = client.alerts[4].tid
    assert client.do("thread", tid=chosen).matches(None, {"tid": chosen, "reason": "breakpoint"})
    rest = [alert.tid for alert in client.alerts if alert.tid != chosen]
    assert [client.do("continue").tid for _ in range(6)] == rest


def test_a_step_finishes_on_its_own_thread_while_others_are_alerted(seven_alerts):
    client = seven_alerts
    stop = client.do("next")
    while stop.reason != "step":  # Only if this machine stalled the step for half a second.
        stop = client.do("continue")
    assert (stop.tid, client.label()) == (client.first.tid, "after")


def test_two_quick_continues_that_name_one_stop_end_only_that_one(seven_alerts):
    client = seven_alerts
    ids = [client.send("continue", stop=client.first.stop) for _ in range(2)]
    assert [client.expect(re=each).kind for each in ids] == ["ok", "ok"]
    assert client.threads() and len(client.heard("debug_enter_thread")) == 2
    assert "no stop 9 yet" in client.refusal("continue", stop=9).message


def test_the_barrier_stops_running_threads(debug):
    client = debug(samples.SPINNERS)
    client.run_to("visit")
    client.expect("thread_paused", tid=client.tid(3))
    client.wait_for_states({1: "paused", 2: "focused", 3: "paused"})
    before = client.evaluate("counts")
    client.evaluate("OS.delay_msec(20)", context="watch", timeout=30)  # Time to move, if any could.
    assert client.evaluate("counts") == before
    assert client.locals(client.tid(3)) == {"slot": "2"}


def test_the_focus_is_handed_to_a_parked_thread_at_once(debug):
    client = debug(samples.SPINNERS)
    first = client.run_to("visit")
    client.wait_for_states({1: "paused", 3: "paused"})
    before, other = client.evaluate("counts"), client.tid(3)
    start = len(client.log)
    assert client.do("thread", tid=other).reason == "focus"
    assert [(each.kind, each.get("tid")) for each in client.log[start:]] == [
        ("ok", None),
        ("debug_exit_thread", first.tid),
        ("debug_enter_thread", other),
    ]
    assert client.locals() == {"slot": "2"}
    assert client.evaluate("counts") == before


def test_a_wait_that_ends_during_a_stop_moves_nothing(debug):
    client = debug(samples.CONTENDED_LOCK)
    client.ask("set_mode", mode="run")
    client.run_to("holding")
    until(lambda: client.threads()[3].get("waiting_on") == "mutex lock, held by thread 2")
    client.ask("set_mode", mode="barrier")
    client.evaluate("lock.unlock()", context="watch", timeout=30)
    client.evaluate("OS.delay_msec(20)", context="watch", timeout=30)
    assert client.label(client.tid(3)) == "wanting"
    assert client.evaluate("lock.try_lock()") == "true"
    assert client.finish() == 0


def test_a_thread_born_during_a_stop_parks_before_its_first_statement(debug):
    client = debug("""
        extends Node
        var late := Thread.new()
        var ran := false

        func _ready():
            late.wait_to_finish()  #@stop
            print(ran)

        func work():
            ran = true  #@first
    """)
    client.run_to("stop")
    client.evaluate("late.start(work)", context="watch", timeout=30)
    born = client.expect("thread_info", name="work")
    client.expect("thread_paused", tid=born.tid)
    assert (client.label(born.tid), client.evaluate("ran")) == ("first", "false")
    assert client.finish() == 0
    assert client.debuggee.stdout == "true\n"


DYING_NATIVE = """
    extends Node

    func _ready():
        var reader := Thread.new()
        reader.start(read)
        var other := Thread.new()
        other.start(idle)
        reader.wait_to_finish()
        running = false
        other.wait_to_finish()

    var running := true
    func idle():
        while running:
            OS.delay_msec(1)  #@idle

    func read():
        return OS.read_string_from_stdin()
"""


@pytest.fixture
def dying_reader(debug):
    """Thread 3 has the focus. Thread 2 is native, and will end with no further statement."""
    client = debug(DYING_NATIVE)
    client.ask("start")
    client.wait_for_states({1: "blocked", 2: "native"})
    client.set_breakpoints("idle")
    client.stop()
    client.set_breakpoints()
    return client


def test_a_thread_may_die_during_a_stop(dying_reader):
    client = dying_reader
    reader = client.tid(2)
    client.debuggee.type()
    client.expect("thread_exited", tid=reader)
    assert client.wait_for_states({1: "blocked", 3: "focused"}).keys() == {1, 3}
    assert "no thread 2" in client.refusal("get_stack_dump", tid=reader).message
    assert client.finish() == 0


def test_a_frozen_thread_that_ends_leaves_the_settings(dying_reader):
    client = dying_reader
    reader = client.tid(2)
    client.ask("freeze", tid=reader)
    client.debuggee.type()
    client.expect("thread_exited", tid=reader)
    assert [each.frozen for each in client.heard("settings")] == [[], [reader], []]


def test_a_marked_thread_that_never_reaches_a_statement_gives_a_pause_that_says_why(dying_reader):
    client = dying_reader
    client.ask("thread", tid=client.tid(2))
    client.debuggee.type()
    stop = client.stop(reason="pause", is_main=True)
    assert "thread 2 ended before" in stop.text or "thread 2 is in native code" in stop.text


def test_the_end_of_a_native_thread_that_has_the_focus_gives_a_new_stop(dying_reader):
    client = dying_reader
    client.ask("continue")
    assert client.do("break", tid=client.tid(2)).tid == client.tid(2)
    client.debuggee.type()
    assert "thread 2 ended before" in client.stop(reason="pause", is_main=True).text


@pytest.fixture
def native_main(debug):
    client = debug(samples.NATIVE_MAIN)
    client.ask("start")
    client.wait_for_states({1: "native"})
    return client


def test_a_stop_does_not_wait_for_a_native_thread(native_main):
    client = native_main
    client.set_breakpoints("tick")
    client.stop(is_main=False)
    assert client.threads()[1]["state"] == "native"
    assert client.label(client.main) == "read"
    assert "at rest" in client.refusal("evaluate", tid=client.main, frame=0, expression="1").message
    client.debuggee.type()
    client.expect("thread_paused", tid=client.main)
    assert client.label(client.main) == "after_read"


def test_asking_for_a_native_thread_lets_the_rest_run_and_then_says_why_it_paused(native_main):
    client = native_main
    client.set_breakpoints("tick")
    worker = client.stop().tid
    client.set_breakpoints()
    stop = client.do("thread", tid=client.main)
    assert (stop.reason, stop.is_main) == ("pause", True)
    assert "thread 1 is in native code" in stop.text
    assert client.heard("thread_continued", tid=worker)


def test_a_marked_thread_stops_at_its_next_statement(native_main):
    client = native_main
    client.set_breakpoints("tick")
    client.stop()
    client.set_breakpoints()
    client.ask("thread", tid=client.main)
    client.debuggee.type()
    client.stop(is_main=True)
    client.wait_for_states({1: "focused"})
    assert client.label() == "after_read"


def test_a_stand_in_serves_a_pause_while_main_is_native(native_main):
    client = native_main
    assert client.do("break").matches(None, {"is_main": True, "reason": "pause"})
    assert client.label() == "read"
    until(lambda: client.stack(client.tid(2)))
    assert client.evaluate("running", tid=client.tid(2)) == "true"
    client.ask("next")
    client.debuggee.type()
    assert (client.stop().reason, client.label()) == ("step", "after_read")


def test_pause_in_a_tight_loop(debug):
    client = debug("""
        extends Node
        func _ready():
            print("in")
            while true: pass  #@loop
    """)
    client.ask("start")
    client.wait_for_print("in")
    for _ in range(3):
        assert (client.do("break").reason, client.label()) == ("pause", "loop")
        client.ask("continue")


def test_pause_at_start_up(debug):
    client = debug(samples.JOINED_WORKER)
    assert not client.hello.started
    assert client.do("break").is_main
    assert client.stack() == []
    client.ask("start")
    assert client.do("step").reason == "step"
    assert client.finish() == 0


def test_pause_when_idle(debug):
    client = debug("""
        extends Node
        var score := 7
        func _ready():
            await get_tree().create_timer(1000).timeout
    """)
    client.ask("start")
    until(lambda: client.threads()[1].get("waiting_on") == "next frame")
    assert client.do("break").is_main
    assert (client.stack(), client.evaluate("[name, score]")) == ([], '[&"Main", 7]')


def test_pause_in_a_full_deadlock_and_the_threads_go_back_to_their_waits(debug):
    client = debug("""
        extends Node
        var left := Mutex.new()
        var right := Mutex.new()
        var ready_to_clash := Semaphore.new()

        func _ready():
            left.lock()
            var worker := Thread.new()
            worker.start(work)
            ready_to_clash.wait()
            right.lock()  #@main

        func work():
            right.lock()
            ready_to_clash.post()
            left.lock()  #@worker
    """)
    assert client.do("start").reason == "deadlock"
    client.ask("continue")
    deadlock = ["mutex right, held by thread 2", "mutex left, held by thread 1"]
    for _ in range(2):
        until(lambda: [row.get("waiting_on") for row in client.threads().values()] == deadlock)
        client.do("break")
        assert [client.label(), client.label(client.tid(2))] == ["main", "worker"]
        assert client.evaluate("left.try_lock()", tid=client.tid(2)) == "false"
        client.ask("continue")


def test_the_program_does_not_end_under_a_stop(debug):
    client = debug("""
        extends Node
        var worker := Thread.new()

        func _ready():
            worker.start(work)
            OS.read_string_from_stdin()
            get_tree().quit(4)

        func work():
            var local := 5
            breakpoint
    """)
    client.ask("set_mode", mode="run")
    client.do("start")
    client.debuggee.type()
    client.wait_for_states({1: "paused"})
    assert client.locals() == {"local": "5"}
    assert client.finish() == 4
