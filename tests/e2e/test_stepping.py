"""Steps, as whole trails of stops, and what the other threads do meanwhile."""

import pytest

from tests.support import samples
from tests.support.wire import until

JOINING = {1: "blocked"}


def test_step_over_stops_on_every_pass_of_a_loop(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("loop", temporary=True)
    assert client.trail(*["next"] * 7) == [*["body", "loop"] * 3, "done"]


def test_step_into_a_call_and_back(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("body", temporary=True)
    trail = client.trail("step", "step", "step", "step", "step", "out")
    assert trail == ["double", "doubled", "loop", "body", "double", "loop"]


def test_a_step_with_no_caller_left_stops_on_the_thread_that_joins(debug):
    client = debug("""
        extends Node
        func _ready():
            var middle := Thread.new()
            middle.start(relay)
            middle.wait_to_finish()
            pass

        func relay():
            var inner := Thread.new()
            inner.start(work)
            inner.wait_to_finish()
            pass  #@relayed

        func work():
            pass  #@last
    """)
    client.run_until({1: "blocked", 2: "blocked"}, "last")
    assert client.do("next").matches(None, {"tid": client.tid(2), "reason": "step"})
    assert client.label() == "relayed"


def test_a_step_with_no_caller_and_no_joiner_stops_at_mains_next_statement(debug):
    client = debug("""
        extends Node
        func _ready():
            pass  #@ready
        func _process(delta):
            pass  #@process
    """)
    client.run_to("ready")
    assert client.trail("out", "next") == ["process", "process"]


def test_a_step_that_finds_no_statement_pauses(debug):
    client = debug("""
        extends Node
        func _ready():
            get_tree().create_timer(1000).timeout.connect(print)  #@last
    """)
    client.run_to("last")
    stop = client.do("next")
    assert (stop.reason, stop.is_main) == ("pause", True)
    assert "no caller" in stop.text


def test_step_over_a_recursive_call_stays_in_its_frame(debug):
    client = debug("""
        extends Node
        func _ready():
            down(3)
        func down(n):
            if n > 0:
                down(n - 1)  #@call
            return n  #@back
    """)
    client.run_to("call", temporary=True)
    assert client.trail("next") == ["back"]
    assert client.locals() == {"n": "3"}


def test_a_breakpoint_where_a_step_ends_gives_one_stop(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("double", "doubled")
    assert client.do("next").reason == "breakpoint"
    assert client.trail("continue") == ["double"]


def test_a_breakpoint_inside_a_call_ends_the_step_over_it(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("body", "doubled")
    assert client.trail("next") == ["doubled"]
    assert client.finish() == 0
    assert len(client.heard("debug_enter_thread")) == 2


def test_step_through_callbacks_and_accessors(debug):
    client = debug("""
        extends Node
        var hp := 1:
            set(value):
                hp = value  #@setter
        func _ready():
            hp = 2  #@assign
            var doubled = [1, 2].map(func(x):  #@map
                return x * 2)  #@lambda
            pass  #@end
    """)
    client.run_to("assign")
    assert client.trail(*["step"] * 5) == ["setter", "map", "lambda", "lambda", "end"]


AWAITING = """
    extends Node
    class Bus:
        signal go(value)
    var bus := Bus.new()

    func _ready():
        outer()
        var worker := Thread.new()
        worker.start(func(): bus.go.emit(5))
        worker.wait_to_finish()

    func outer():
        var mine := "outer"
        var got = await inner()  #@outer
        print(got)  #@printing

    func inner():
        var value = await bus.go  #@await
        return value  #@resumed
"""


def test_a_step_follows_its_frame_across_await_to_another_thread(debug):
    client = debug(AWAITING)
    assert client.run_to("await").is_main
    assert client.do("next").matches(None, {"is_main": False, "reason": "step"})
    assert (client.label(), client.locals()) == ("resumed", {"value": "5"})
    assert client.trail("next") == ["printing"]


def test_awaiting_callers_are_shown_last_with_their_variables(debug):
    client = debug(AWAITING)
    client.run_to("resumed")
    frames = client.stack()
    assert [frame["awaiting"] for frame in frames] == [False, False, True]
    assert (frames[0]["function"], frames[2]["function"]) == ("inner", "outer")
    assert (client.label(frame=2), client.locals(frame=2)) == ("outer", {"mine": '"outer"'})


def test_run_to_a_line(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("loop", temporary=True)
    lines = client.debuggee.lines
    assert "no loaded code" in client.refusal("run_to", path=client.path, line=999).message
    assert client.do("run_to", path=client.path, line=lines["doubled"]).reason == "step"
    assert client.locals() == {"n": "0", "twice": "0"}
    client.do("run_to", path=client.path, line=lines["done"])
    assert (client.label(), client.evaluate("total")) == ("done", "6")


def test_stop_on_entry(debug):
    client = debug("""
        extends Node
        func _ready():
            print("first")  #@first
    """)
    assert (client.do("start", stop_on_entry=True).reason, client.label()) == ("entry", "first")


def test_a_step_after_an_error_goes_on_in_the_caller(debug):
    client = debug("""
        extends Node
        func _ready():
            fail([])
            pass  #@after
        func fail(items):
            return items[0]
    """)
    client.do("start")
    assert client.trail("next") == ["after"]


@pytest.fixture
def wanting(debug):
    """Thread 3 has the focus just before it locks. Thread 2 is parked, holding the mutex."""
    client = debug(samples.CONTENDED_LOCK)
    client.ask("set_mode", mode="run")
    client.run_to("holding", "wanting")
    client.expect("thread_alert")
    client.wait_for_states(JOINING)
    client.ask("set_mode", mode="barrier")
    client.do("thread", tid=client.tid(2))
    client.do("thread", tid=client.tid(3))
    client.set_breakpoints()
    client.forget("thread_paused")
    return client


def test_the_others_run_during_a_step_so_that_it_gets_their_lock(wanting):
    client = wanting
    assert client.do("next").matches(None, {"tid": client.tid(3), "reason": "step"})
    assert client.label() == "got"
    client.expect("thread_paused", tid=client.main)
    assert client.finish() == 0


def test_an_alert_that_a_step_waits_on_takes_the_focus_and_the_step_stays_armed(wanting):
    client = wanting
    client.set_breakpoints("unlock")
    assert client.do("next").matches(None, {"tid": client.tid(2), "reason": "breakpoint"})
    assert client.do("continue").matches(None, {"tid": client.tid(3), "reason": "step"})
    assert client.label() == "got"


def test_an_alert_takes_the_focus_from_a_slow_step(debug):
    client = debug("""
        extends Node
        var go := Semaphore.new()
        func _ready():
            var worker := Thread.new()
            worker.start(work)
            slow()  #@slow
            worker.wait_to_finish()  #@after
        func slow():
            go.post()
            OS.read_string_from_stdin()
        func work():
            go.wait()
            pass  #@work
    """)
    client.run_to("slow", "work")
    assert client.do("next").matches(None, {"is_main": False, "reason": "breakpoint"})
    client.ask("continue")
    client.debuggee.type()
    assert (client.stop().reason, client.label()) == ("step", "after")


def test_hold_mode_names_the_thread_that_a_step_waits_on(wanting):
    client = wanting
    client.ask("set_mode", mode="hold")
    stop = client.do("next")
    assert (stop.reason, stop.tid) == ("pause", client.tid(3))
    assert stop.text == "the step waits for thread 2, which hold mode keeps parked"
    assert client.label(client.tid(2)) == "holding"
    assert client.finish() == 0


def test_a_step_that_waits_on_a_frozen_thread_names_it(wanting):
    client = wanting
    client.ask("freeze", tid=client.tid(2))
    assert client.do("next").text == "the step waits for thread 2, which is frozen"
    client.ask("thaw", tid=client.tid(2))
    assert client.trail("next") == ["got"]


def test_a_frozen_thread_is_not_stepped(wanting):
    client = wanting
    client.ask("freeze")
    assert "thread 3 is frozen" in client.refusal("next").message
    assert client.threads()[3]["state"] == "focused"


@pytest.fixture
def spinners(debug):
    client = debug(samples.SPINNERS)
    client.run_to("visit", temporary=True)
    client.wait_for_states({1: "paused", 3: "paused"})
    client.count = lambda slot: int(client.evaluate(f"counts[{slot}]"))
    return client


def test_hold_mode_moves_only_the_focused_thread(spinners):
    client = spinners
    client.ask("set_mode", mode="hold")
    before = [client.count(slot) for slot in range(3)]
    assert client.trail(*["next"] * 4) == [
        "spin",
        "count",
        client.debuggee.lines["count"] + 1,
        "visit",
    ]
    assert [client.count(slot) for slot in range(3)] == [before[0], before[1] + 1, before[2]]


def test_lockstep_mode_moves_each_thread_one_statement(spinners):
    client = spinners
    client.ask("set_mode", mode="lockstep")
    before = [client.count(0), client.count(2)]
    for _ in range(6):  # Twice round their loop of three statements.
        client.do("next")
        client.wait_for_states({1: "paused", 3: "paused"})
    assert [client.count(0), client.count(2)] == [count + 2 for count in before]


def test_run_mode_lets_the_others_go_on_and_a_frozen_one_stays(spinners):
    client = spinners
    client.ask("freeze", tid=client.tid(3))
    frozen_at, main_at = client.count(2), client.count(0)
    client.ask("set_mode", mode="run")
    until(lambda: client.count(0) > main_at + 1000)
    assert client.count(2) == frozen_at
    assert client.stack(client.main) == []
    assert "is running" in client.refusal("get_stack_frame_vars", tid=client.main, frame=0).message
    client.ask("thaw", tid=client.tid(3))
    until(lambda: client.count(2) > frozen_at)


def test_a_frozen_thread_stays_through_continue(spinners):
    client = spinners
    client.ask("freeze", tid=client.tid(3))
    frozen_at = client.count(2)
    client.set_breakpoints("visit", hit_condition="1000")
    client.do("continue")
    assert client.count(2) == frozen_at
    assert client.threads()[3]["frozen"]


def test_hold_mode_says_who_is_parked_while_a_step_awaits(debug):
    client = debug("""
        extends Node
        signal never
        func _ready():
            Thread.new().start(func(): Semaphore.new().wait())
            await never  #@await
    """)
    client.run_to("await")
    client.ask("set_mode", mode="hold")
    client.ask("next")
    assert client.expect("notice").text.endswith("hold mode keeps parked: thread 2")


def test_threads_that_wait_in_line_for_the_interpreter_are_paused_and_step_like_any(debug):
    client = debug("""
        extends Node
        var gate := Semaphore.new()
        func _ready():
            for i in 20:
                Thread.new().start(spin)
            gate.post(20)
        func spin():
            gate.wait()
            var turns := 0
            while true:  #@loop
                turns += 1  #@count
                if turns == 20000:
                    print("busy")
    """)
    client.ask("start")
    while len(client.printed()) < 20:
        client.expect("output")
    client.do("break")
    crowd = dict.fromkeys(range(2, 22), "paused")
    rows = client.wait_for_states(crowd)
    client.ask("set_mode", mode="hold")
    for number in crowd:
        client.do("thread", tid=rows[number]["tid"])
        before = int(client.locals()["turns"])
        assert {"loop", "count"} < set(client.trail("next", "next", "next"))
        assert int(client.locals()["turns"]) == before + 1


def test_a_suspended_step_in_hold_mode_pauses_when_no_thread_can_move(debug):
    client = debug("""
        extends Node
        signal never
        var posted := Semaphore.new()
        func _ready():
            listen()
            var helper := Thread.new()
            helper.start(func(): posted.post())
            posted.wait()  #@waiting
            helper.wait_to_finish()
        func listen():
            await never  #@await
    """)
    client.run_to("await")
    client.ask("set_mode", mode="hold")
    stop = client.do("next")
    assert stop.text == "the step waits for the other threads, which hold mode keeps parked"
    assert (client.label(), client.finish()) == ("waiting", 0)


def test_a_pause_during_a_step_stays_with_its_thread(debug):
    client = debug("""
        extends Node
        func _ready():
            Thread.new().start(work)
        func work():
            Semaphore.new().wait()  #@stuck
    """)
    worker = client.run_to("stuck").tid
    client.ask("next")
    assert (client.do("break").tid, client.label()) == (worker, "stuck")
