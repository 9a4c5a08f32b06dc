import contextlib

import pytest

from scriptdbg_vm import BudgetExceeded, ModError

BUDGET = 5000
SPIN = "func spin():\n\twhile true: pass\n"


@pytest.fixture(autouse=True)
def limited(game):
    def call_back(function):
        with contextlib.suppress(ModError):
            function()

    game.open({"call_back": call_back}, budget=BUDGET)


def test_a_loop_is_stopped_where_it_is_and_the_mod_goes_on(game):
    mod = game.load(SPIN + "func f(): spin()\nfunc count(n):\n\tfor i in n: pass\n\treturn n")
    with pytest.raises(BudgetExceeded, match="5,000 steps") as caught:
        mod.call("f")
    assert [(each.function, each.line) for each in caught.value.stack] == [("spin", 2), ("f", 3)]
    assert mod.call("count", 100) == 100
    assert mod.call("count", 10_000, budget=None) == 10_000
    with pytest.raises(BudgetExceeded, match="50 steps"):
        mod.call("count", 100, budget=50)


@pytest.mark.parametrize(
    "body",
    [
        "f(); f()",
        "while true: call_back(spin)",
        "call_back(f); call_back(f); call_back(f)",
        "[1, 2].sort_custom(func(a, b): spin())",
        "while true: (func(): assert(false)).call()",
        "while true: print()",
        "OS.delay_msec(100000)",
        "Semaphore.new().wait()",
        "var t := Thread.new(); t.start(spin); t.wait_to_finish()",
        "WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(spin))",
        "load('res://slow.gd')",
        "Dying.new()",
    ],
)
def test_a_call_cannot_outlast_its_budget(game, body):
    dying = "class Dying:\n\tfunc _notification(what):\n\t\twhile what == 1: pass\n"
    slow = "static func _static_init():\n\twhile true: pass"
    mod = game.load(f"{SPIN}{dying}func f():\n\t{body}", {"slow.gd": slow})
    with pytest.raises(BudgetExceeded):
        mod.call("f")


@pytest.mark.parametrize(
    "source",
    [
        "func _process(delta): spin()",
        "func _ready(): _ready.call_deferred()",
        "func _ready():\n\tawait get_tree().create_timer(0).timeout\n\tspin()",
        "signal s\nfunc _ready(): s.connect(emit_signal.bind('s'), CONNECT_DEFERRED); s.emit()",
    ],
)
def test_a_frame_cannot_and_other_mods_get_theirs(game, source):
    mod = game.load(f"extends Node\n{SPIN}{source}")
    game.load("extends Node\nfunc _process(delta): print('tick')")
    game.mods.frame()
    assert [(type(each), each.mod) for each in game.take_errors()] == [(BudgetExceeded, mod)]
    assert game.printed == ["tick"]


@pytest.mark.parametrize(
    "source",
    ["static var x = spin()", "var x = spin()", "func _init(): spin()", "func _ready(): spin()"],
)
def test_loading_cannot(game, source):
    with pytest.raises(BudgetExceeded):
        game.load(f"extends Node\nstatic {SPIN}{source}")
    assert list(game.mods) == []


def test_unloading_cannot(game):
    game.load(f"extends Node\n{SPIN}func _exit_tree(): spin()").unload()
    assert [type(each) for each in game.take_errors()] == [BudgetExceeded]


def test_an_overrun_fails_the_future_and_leaves_the_tree_usable(game):
    mod = game.load("""
        extends Node
        var branch := Node.new()
        class Stuck extends Node:
            func _enter_tree():
                while true: pass
        func inner():
            await get_tree().process_frame
            add_child(branch)
        func f():
            branch.add_child(Stuck.new())
            await inner()
        func add():
            branch.add_child(Node.new())
            return branch.get_child_count()
    """)
    future = mod.call("f")
    game.mods.frame()
    assert game.take_errors() == [future.exception(0)]
    assert mod.call("add") == 2


def test_a_mods_threads_are_limited_in_number_but_not_in_steps(game):
    mod = game.load("""
        var gate := Semaphore.new()
        func count():
            for i in 20000: pass
            return "done"
        func f():
            var thread := Thread.new()
            thread.start(count)
            return thread
        func flood():
            var started := 0
            while Thread.new().start(gate.wait) == OK: started += 1
            return started
    """)
    assert mod.call("flood") == 64
    mod.reload()
    assert mod.call("f").call("wait_to_finish", budget=None) == "done"
