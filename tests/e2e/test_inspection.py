"""Variables and evaluation. Looking changes nothing, and a failure never ends the stop."""

import pytest

from tests.support import samples
from tests.support.wire import until

VALUES = """
    extends Node2D
    const LIMIT = 3
    static var made := 1
    var reads := 0
    var guarded: int:
        get:
            reads += 1
            return 42

    class Loud:
        var volume := 11
        func _to_string():
            print("ran script")
            return "loud"

    func _ready():
        var huge := []
        huge.resize(1000000)
        huge[999999] = "last"
        var text := "x".repeat(5000000)
        var ring := [1]
        ring.append(ring)
        var gone := Node.new()
        gone.free()
        var loud := Loud.new()
        var table := {"a": Vector2(1, 2), 7: loud}
        var count: int = 1
        if count:
            var inner := 2
            pass  #@inner
        print(count, " ", table.a)  #@outer

    func spin():
        while true:
            pass

    func noisy():
        print("noise")  #@noisy
        breakpoint
        return 9
"""


@pytest.fixture
def values(debug):
    client = debug(VALUES)
    client.run_to("inner", "noisy")
    return client


def children(client, parent, **page):
    found = client.ask("get_children", ref=parent["ref"], **page).children
    return {each["name"]: each for each in found}


def test_locals_members_and_globals(values):
    found = values.variables()
    scopes = {name: found[name].scope for name in ("count", "self", "reads", "LIMIT", "made")}
    assert list(scopes.values()) == ["local", "member", "member", "global", "global"]
    assert found["count"].matches(None, {"type": "int", "value": "1", "ref": 0})
    assert children(values, found["self"])["position"]["value"] == "(0.0, 0.0)"
    assert list(values.variables(scope="local", start=6, count=5)) == ["count", "inner"]


def test_a_local_lasts_to_the_last_line_of_its_block(values):
    assert values.locals()["inner"] == "2"
    assert values.trail("next") == ["outer"]
    assert "inner" not in values.locals()


def test_large_values_are_cut_and_paged_with_their_true_size(values):
    found = values.variables()
    huge, text = found["huge"], found["text"]
    assert (huge.size, text.size) == (1_000_000, 5_000_000)
    assert all(len(each.value) < 1100 and each.value.endswith("…") for each in (huge, text))
    last_page = children(values, huge, start=999_998, count=50)
    assert {name: each["value"] for name, each in last_page.items()} == {
        "999998": "<null>",
        "999999": '"last"',
    }
    assert len(children(values, huge, count=10**9)) == 1000


def test_cycles_and_freed_objects_are_shown_as_such(values):
    found = values.variables()
    assert found["ring"].value == "[1, [...]]"
    assert children(values, found["ring"])["1"]["ref"] == found["ring"].ref
    assert (found["gone"].value, found["gone"].ref) == ("<Freed Object>", 0)


def test_listing_runs_no_getter_and_no_to_string(values):
    found = values.variables()
    table = children(values, found["table"])
    assert children(values, table['"a"'])["y"]["value"] == "2.0"
    assert table["7"]["type"] == "Loud"
    assert table["7"]["value"].endswith("{ volume: 11 }")
    assert (found["guarded"].value, values.evaluate("reads"), values.printed()) == ("0", "0", [])
    assert (values.evaluate("guarded"), values.evaluate("reads")) == ("42", "1")


def test_a_ref_from_an_earlier_stop_is_refused(values):
    ring = values.variables()["ring"]
    values.do("next")
    values.variables()
    assert "earlier stop" in values.refusal("get_children", ref=ring.ref).message


def test_looking_does_not_keep_an_object_alive(debug):
    client = debug("""
        extends Node
        class Mortal:
            var age := 1
            func _notification(what):
                if what == NOTIFICATION_PREDELETE:
                    print("died")
        func _ready():
            var mortal = Mortal.new()
            mortal = null  #@drop
            print("after")
    """)
    client.run_to("drop", condition="mortal != null")
    assert children(client, client.variables()["mortal"])["age"]["value"] == "1"
    client.evaluate("[mortal]")
    assert client.finish() == 0
    assert client.debuggee.stdout == "died\nafter\n"


def test_set_a_variable_with_its_declared_type(values):
    assert values.ask("set_variable", frame=0, name="count", value="2.9 + inner").value == "4"
    assert values.ask("set_variable", frame=0, name="table.a.x", value="5").value == "5.0"
    for name, value in (("count", '"text"'), ("LIMIT", "4"), ("nope", "1"), ("count", "")):
        assert (
            values.refusal("set_variable", frame=0, name=name, value=value).code == "script_error"
        )
    assert values.finish() == 0
    assert values.debuggee.stdout == "4 (5.0, 2.0)\n"


def test_evaluate_and_set_in_an_outer_frame_of_another_thread(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_until({1: "blocked"}, "double")
    ids = [client.evaluate("OS.get_thread_caller_id()", tid) for tid in (client.main, None)]
    assert ids[0] == client.evaluate("OS.get_main_thread_id()") != ids[1]
    assert client.evaluate("worker.is_alive()", client.main) == "true"
    client.ask("set_variable", tid=client.main, frame=0, name="total", value="100")
    assert client.evaluate("count * 10 + i", frame=1) == "30"
    assert client.finish() == 0
    assert client.debuggee.stdout == "result 106\n"


def test_a_failed_evaluation_changes_nothing(values):
    for expression, cause in (
        ("1 +", "xpected"),
        ("nope", "nope"),
        ("huge[count - 5000000]", "ounds"),
        ("await ready", "await"),
    ):
        refusal = values.refusal("evaluate", frame=0, expression=expression)
        assert (refusal.code, cause in refusal.message) == ("script_error", True), refusal
    assert "no frame 5" in values.refusal("evaluate", frame=5, expression="1").message
    assert values.label() == "inner"
    assert values.finish() == 0
    assert values.debuggee.stderr == ""


def test_an_evaluation_hits_no_breakpoint_and_its_prints_come_first(values):
    assert values.evaluate("noisy()") == "9"
    assert values.printed() == ["noise"]
    assert len(values.heard("debug_enter_thread")) == 1


def test_requests_take_effect_in_the_order_sent(values):
    values.send("set_variable", frame=0, name="count", value="7")
    before_step = values.send("get_stack_dump")
    values.send("continue")
    assert values.expect(re=before_step).frames[0]["line"] == values.debuggee.lines["inner"]
    assert values.exit_code() == 0
    assert values.debuggee.stdout.startswith("7 ")


def test_an_endless_evaluation_ends_at_its_deadline(values):
    assert values.refusal("evaluate", frame=0, expression="spin()", timeout=0.05).code == "timeout"
    assert values.evaluate("count") == "1"


def test_the_stand_in_serves_during_an_evaluation_and_cancel_overtakes(values):
    running = values.send("evaluate", frame=0, expression="spin()", timeout=600)
    assert values.locals()["count"] == "1"
    queued = values.send("evaluate", frame=0, expression="count", timeout=600)
    values.ask("cancel", request=queued)
    assert values.expect(re=queued).code == "cancelled"
    assert not values.heard(None, re=running)
    values.ask("cancel")
    assert values.expect(re=running).code == "cancelled"
    assert values.finish() == 0


LOCKED = """
    extends Node
    var shared := Mutex.new()
    var spare := Mutex.new()
    var taken := Semaphore.new()
    var release := false

    func _ready():
        var worker := Thread.new()
        worker.start(hold)
        taken.wait()
        release = true  #@stop
        worker.wait_to_finish()

    func hold():
        shared.lock()
        taken.post()
        while not release:
            pass
        shared.unlock()
        while release:
            pass

    func take_both():
        release = true
        spare.lock()
        shared.lock()
        shared.unlock()
        spare.unlock()
        return "got them"
"""


@pytest.fixture
def locked(debug):
    client = debug(LOCKED)
    client.run_to("stop")
    client.worker = client.expect("thread_paused").tid
    return client


def test_a_watch_moves_no_thread_and_gives_its_mutexes_back(locked):
    refusal = locked.refusal("evaluate", frame=0, expression="take_both()", context="watch")
    assert refusal.code == "timeout"
    assert not locked.heard("thread_continued")
    assert locked.evaluate("spare.try_lock()", locked.worker) == "true"


def test_a_typed_evaluation_lets_the_others_run_says_so_and_has_them_check_in_afresh(locked):
    assert locked.evaluate("take_both()") == '"got them"'
    assert "other threads run" in locked.expect("notice").text
    locked.expect("thread_continued", tid=locked.worker)
    locked.expect("thread_paused", tid=locked.worker)
    assert locked.label() == "stop"


def test_an_evaluation_that_cannot_be_interrupted_leaves_its_thread_native(values):
    expression = "OS.read_string_from_stdin()"
    refusal = values.refusal("evaluate", frame=0, expression=expression, timeout=0.3)
    if "native" in refusal.message:  # Unless this machine was too slow to begin it in time.
        assert values.threads()[1]["state"] == "native"
    assert (refusal.code, values.label()) == ("timeout", "inner")
    values.debuggee.type()
    values.wait_for_states({1: "focused"})
    assert values.finish() == 0


def test_reads_need_a_stop(debug):
    client = debug(samples.SPINNERS)
    client.ask("start")
    until(lambda: len(client.threads()) == 3)
    for name in ("get_stack_dump", "get_stack_frame_vars", "evaluate", "next", "continue"):
        assert client.refusal(name, frame=0, expression="1").code == "not_stopped"


def test_a_stack_at_the_depth_limit_on_a_worker(debug):
    client = debug("""
        extends Node
        func _ready():
            var worker := Thread.new()
            worker.start(down.bind(1))
            worker.wait_to_finish()
        func down(depth):
            [depth + 1].map(down)
    """)
    assert "overflow" in client.do("start").text.lower()
    frames = client.stack()
    assert len(frames) == 2048
    assert client.locals(frame=2047) == {"depth": "1"}
    assert client.finish() == 1


def test_run_control_never_overtakes_a_slow_assignment(debug):
    client = debug("""
        extends Node
        var n := 0
        func _ready():
            var worker := Thread.new()
            worker.start(work)
            worker.wait_to_finish()
        func work():
            print(n)  #@print
    """)
    client.run_until({1: "blocked"}, "print")
    slow = {"name": "n", "value": "int(OS.read_string_from_stdin())"}
    client.send("set_variable", tid=client.main, frame=0, **slow)
    before = client.send("get_stack_dump")
    client.send("continue")
    client.expect("stack_dump", re=before)
    client.debuggee.type("5")
    assert (client.exit_code(), client.debuggee.stdout) == (0, "5\n")


def test_the_target_of_an_assignment_is_evaluated_once(values):
    values.ask("set_variable", frame=0, name="huge[noisy()]", value="3")
    assert (values.printed(), values.evaluate("huge[9]")) == (["noise"], "3")
    assert values.evaluate("count += 2") == "3"


def test_an_evaluation_that_needs_the_focused_threads_mutex_says_so_at_once(locked):
    locked.evaluate("spare.lock()")
    refusal = locked.refusal("evaluate", tid=locked.worker, frame=0, expression="spare.lock()")
    assert refusal.code == "busy"
    assert "held by thread 1), but thread 1 is stopped" in refusal.message
