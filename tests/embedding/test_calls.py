import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from scriptdbg_vm import ModError, Mods
from tests.support.wire import HANG_SECONDS, until


def places(error):
    return [(each.function, each.line) for each in error.stack]


def test_the_host_and_a_mod_call_each_other(game):
    game.open({"double": lambda n: n * 2, "BONUS": 1})
    mod = game.load("""
        const START = BONUS + 9
        var total := START
        func add(n: int) -> int:
            total += double(n)
            return total
        func each(numbers): return numbers.map(double)
    """)
    assert mod.call("add", 4) == 18
    mod.set("total", 100)
    assert (mod.get("total"), mod.get("START")) == (100, 10)
    assert mod.call("each", [1, 2]) == [2, 4]
    assert mod.has_method("add") and not mod.has_method("total")


def test_a_scripts_own_name_hides_the_hosts(game):
    game.open({"pick": lambda: "host"})
    assert game.load('func pick(): return "own"\nfunc f(): return pick()').call("f") == "own"


def test_a_script_error_is_raised_with_its_stack(game):
    mod = game.load("""
        func outer():
            inner(0)
            inner(0)
            print("went on")
        func inner(n):
            return 1 / n
    """)
    with pytest.raises(ModError, match="Division by zero") as caught:
        mod.call("outer")
    error = caught.value
    assert error.mod is mod
    assert places(error) == [("inner", 6), ("outer", 2)]
    assert f"at inner ({mod.path}:6)" in str(error)
    assert f"at outer ({mod.path}:3)" in error.__notes__[0]
    assert game.printed == ["went on"]


def test_a_flood_of_errors_is_counted(game):
    mod = game.load("func bad(): assert(false)\nfunc f():\n\tfor i in 1020: bad()")
    with pytest.raises(ModError, match="Assertion failed") as caught:
        mod.call("f")
    assert caught.value.__notes__[-1].endswith("1,000 more errors followed.")


@pytest.mark.parametrize(
    "statement",
    [
        "fail()",
        "[1].map(func(n): fail())",
        "fail.call()",
        "s.connect(fail); s.emit()",
        "[1].map(fail)",
    ],
)
def test_a_host_functions_exception_is_the_cause(game, statement):
    problem = KeyError("gone")

    def fail(*args):
        raise problem

    game.open({"fail": fail})
    mod = game.load(f"signal s\nfunc f():\n\t{statement}")
    with pytest.raises(ModError, match=r"fail\(\) raised KeyError: 'gone'") as caught:
        mod.call("f")
    assert caught.value.__cause__ is problem
    assert places(caught.value)[-1] == ("f", 3)


def test_an_exit_passes_through_and_frees_the_mutex(game):
    def leave():
        raise SystemExit(3)

    game.open({"leave": leave})
    mod = game.load("""
        var mutex := Mutex.new()
        func f():
            mutex.lock()
            leave()
            print("never")
        func fail():
            mutex.lock()
            assert(false)
        func is_free():
            var got := mutex.try_lock()
            if got: mutex.unlock()
            return got
    """)
    with ThreadPoolExecutor(1) as pool:
        for method, raised in ("f", SystemExit), ("fail", ModError):
            with pytest.raises(raised):
                mod.call(method)
            assert pool.submit(mod.call, "is_free").result()
    assert game.printed == []


def test_bad_calls_say_what_is_wrong(game):
    mod = game.load("var n := 1\nfunc greet(name: String): pass")
    for call, text in [
        (lambda: mod.call("gret"), 'no method "gret". Did you mean "greet"'),
        (lambda: mod.call("greet"), r"Expected 1 argument\(s\), got 0"),
        (lambda: mod.call("greet", 1), "from int to String"),
        (lambda: mod.get("m"), "Invalid access to property or key 'm'"),
        (lambda: mod.set("n", "x"), "Invalid assignment of property or key 'n'"),
    ]:
        with pytest.raises(ModError, match=text):
            call()
    with pytest.raises(TypeError, match="must be a str"):
        mod.call(None)


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda: Mods({"print": print}), "already means something"),
        (lambda: Mods({"Node": 1}), "already means something"),
        (lambda: Mods({"two words": 1}), "not a name"),
        (lambda: Mods([print]), "must map names"),
        (lambda: Mods(budget=0), "positive int"),
        (lambda: Mods(on_error="log"), "must be callable"),
        (lambda: Mods().expose(threading.Thread), "already means something"),
        (lambda: Mods().expose(object()), "takes a class"),
        (lambda: Mods({"Exception": 1}).expose(Exception), "twice"),
        (lambda: Mods().expose(Exception, read=["a"], call=["a"]), "both"),
        (lambda: Mods().frame(-1), "delta"),
        (lambda: Mods().frame(float("nan")), "delta"),
    ],
)
def test_a_bad_set_up_is_refused(make, text):
    with pytest.raises((TypeError, ValueError), match=text):
        make()


def test_any_thread_may_call_and_keeps_its_identity(game):
    mod = game.load("""
        var mutex := Mutex.new()
        var count := 0
        func take(): mutex.lock()
        func give():
            count += 1
            mutex.unlock()
            return OS.get_thread_caller_id()
    """)
    together = threading.Barrier(4)

    def work(_):
        together.wait(HANG_SECONDS)
        return {mod.call("take") or mod.call("give") for _ in range(100)}

    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(work, range(4)))
    assert mod.get("count") == 400
    assert [len(each) for each in ids] == [1] * 4
    assert len(set.union(*ids) - {1}) == 4
    assert game.stderr.getvalue() == ""


def test_only_the_main_thread_drives_the_mods(game):
    mod = game.load("func f(): pass")
    with ThreadPoolExecutor(1) as pool:
        for action in game.mods.frame, game.mods.close, mod.reload, mod.unload:
            with pytest.raises(RuntimeError, match="only for the thread that made the Mods"):
                pool.submit(action).result()


def test_a_frame_drives_processing_timers_and_deferred_calls(game):
    mod = game.load("""
        extends Node
        func _ready():
            await get_tree().create_timer(1.0).timeout
            print("timer")
        func _process(delta): print(delta)
        func later(): print.call_deferred("deferred")
    """)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(mod.call, "later").result()
    assert game.printed == []
    game.mods.frame(0.75)
    game.mods.frame(0.25)
    assert game.printed == ["deferred", "0.75", "0.25", "timer"]


def test_errors_of_frames_and_threads_go_to_on_error(game):
    game.load("extends Node\nfunc _process(delta): assert(false, 'frame')")
    game.load("extends Node\nfunc _process(delta): print('spared')")
    game.mods.frame()
    assert [each.message for each in game.take_errors()] == ["Assertion failed: frame"]
    assert game.printed == ["spared"]
    game.load("""
        func work(): assert(false, "thread")
        func f():
            var thread := Thread.new()
            thread.start(work)
            thread.wait_to_finish()
    """).call("f")
    assert [places(each) for each in game.take_errors()] == [[("work", 1)]]


def test_by_default_such_errors_are_printed(game):
    game.open({"fail": lambda: 1 / 0}, on_error=None)
    mod = game.load("extends Node\nfunc _process(delta): fail.call_deferred()")
    game.mods.frame()
    text = game.stderr.getvalue()
    assert "ZeroDivisionError" in text and "in <lambda>" in text and f"{mod.name}: " in text


AWAITING = """
    extends Node
    signal go(n)
    func inner(): return 10 / await go
    func outer(): return await inner() + 1
    func doomed():
        var node := Node.new()
        node.queue_free()
        await node.renamed
"""


def test_a_call_that_awaits_gives_a_future(game):
    mod = game.load(AWAITING)
    future = mod.call("outer")
    assert not future.done()
    mod.call("emit_signal", "go", 5)
    assert future.result(0) == 3

    async def wait():
        waiting = asyncio.wrap_future(mod.call("inner"))
        mod.call("emit_signal", "go", 2)
        return await waiting

    assert asyncio.run(wait()) == 5


def test_a_future_never_hangs(game):
    mod = game.load(AWAITING)
    failed = mod.call("outer")
    with pytest.raises(ModError, match="Division by zero"):
        mod.call("emit_signal", "go", 0)
    assert "Division by zero" in failed.exception(0).message
    lost, cut_off = mod.call("doomed"), mod.call("outer")
    until(lambda: game.mods.frame() or lost.done())
    assert "will never resume" in lost.exception().message
    mod.unload()
    assert "unloaded" in cut_off.exception(0).message


def test_the_host_hears_signals_and_keeps_callbacks(game):
    heard, kept = [], []
    game.open({"subscribe": kept.append})
    mod = game.load("signal died(who)\nfunc _init(): subscribe(func(who): died.emit(who))")
    mod.call("connect", "died", heard.append)
    kept[0]("orc")
    mod.call("disconnect", "died", heard.append)
    kept[0]("elf")
    assert heard == ["orc"]


def test_endless_recursion_through_the_host_is_an_error(game):
    game.open({"again": lambda: mod.call("f")})
    mod = game.load("func f(): again()")
    with pytest.raises(ModError) as caught:
        mod.call("f")
    error = caught.value
    while error.__cause__:
        error = error.__cause__
    assert "the host and its mods call each other" in error.message
