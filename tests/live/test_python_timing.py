"""Function timing in Python programs. Nothing here depends on how long anything takes."""

import signal
import sys

import pytest

from scriptdbg.instruments.profiler.tree import Tree, subject
from scriptdbg.languages.python.timing import brief
from tests.support.profiles import calls_of, tree_of
from tests.support.wire import until

HOOKS = """
    import sys, threading
    def hooks():
        tools = map(sys.monitoring.get_tool, range(6)) if hasattr(sys, "monitoring") else ()
        found = [sys.getprofile(), threading.getprofile(), *tools]
        return sum(each not in (None, "scriptdbg") for each in found)
"""


def profile_of(client):
    return client.ask("get_profile")


def time_all(client):
    client.ask("set_profiling", sections=True, functions=True)


def final_profile(client):
    profile = client.expect("final_profile").profile
    assert client.exit_code() == 0
    return profile


def test_the_wait_for_start_is_not_counted(debug_python):
    client = debug_python("print('running', flush=True); input()")
    time_all(client)
    assert profile_of(client).seconds == 0
    client.ask("start")
    client.debuggee.wait_for_stdout("running")
    assert profile_of(client).seconds > 0


def test_every_kind_of_call_is_counted_once_under_its_caller(debug_python):
    client = debug_python("""
        import asyncio, contextlib, json, threading
        from scriptdbg import live
        def leaf(*_): return 0
        def twice(n): return n and twice(n - 1)
        def produce():
            for _ in range(3):
                yield leaf()
        def catch():
            try:
                yield
            except KeyError:
                yield leaf()
        def fail():
            raise ValueError
        async def task():
            with live.section("load"):
                await asyncio.sleep(0)
                leaf()
        @contextlib.asynccontextmanager
        async def scope():
            with live.section("within"):
                yield
        async def both():
            await asyncio.gather(task(), task())
            async with scope():
                leaf()
        def work():
            json.dumps(object(), default=leaf)
        twice(1)
        list(produce())
        thrown = catch(); next(thrown); thrown.throw(KeyError); del thrown
        with contextlib.suppress(ValueError):
            fail()
        [leaf() for _ in range(2)], sum(leaf() for _ in range(3))
        asyncio.run(both())
        thread = threading.Thread(target=work, name="worker"); thread.start(); thread.join()
    """)
    time_all(client)
    client.ask("start")
    profile = final_profile(client)
    calls = {path.removeprefix("<module>/"): n for path, n in calls_of(profile).items() if n}
    assert calls == {
        "<module>": 1,
        "twice": 1,
        "twice/twice": 1,
        "produce": 1,
        "produce/leaf": 3,
        "catch": 1,
        "catch/leaf": 1,
        "fail": 1,
        "leaf": 5,
        "both": 1,
        "task": 2,
        "task/[load]": 2,
        "task/[load]/leaf": 2,
        "both/scope": 1,
        "both/scope/[within]": 1,
        "both/[within]/leaf": 1,
    }
    assert calls_of(profile, "worker") == {"work": 1, "work/leaf": 1}
    assert not profile.get("notes")
    (leaf,) = (each for each in profile["profiled"] if each["name"] == "leaf")
    assert (leaf["path"], leaf["line"]) == (client.path, 3)


@pytest.mark.slow
def test_it_joins_running_threads_keeps_waits_apart_and_leaves_no_hook(debug_python):
    client = debug_python(
        """
        import threading
        from hooks import hooks
        lock, event = threading.Lock(), threading.Event()
        def leaf():
            pass  #@leaf
        def locker():
            with lock:
                leaf()
        def waiter():
            event.wait()
        with lock:
            threads = [threading.Thread(target=it, name=it.__name__) for it in (locker, waiter)]
            for thread in threads:
                thread.start()
            input()
        threads[0].join()
        print("hooks", hooks() > 0, flush=True)
        input()
        print("hooks", hooks() > 0)
        event.set()
        """,
        files={"hooks.py": HOOKS},
    )
    client.ask("start")
    client.wait_for_waits({3: "an event"})
    until(lambda: "held by thread 1" in client.threads()[2].get("waiting_on", ""))
    time_all(client)
    until(lambda: tree_of(profile_of(client), "locker")["locker"].waiting)
    until(lambda: tree_of(profile_of(client), "waiter")["waiter"].waiting)

    client.set_breakpoints("leaf")
    client.debuggee.type()
    client.stop()
    client.evaluate("leaf()")  # What the debugger runs is not counted.
    assert calls_of(profile_of(client), "locker") == {"locker": 1, "locker/leaf": 1}
    parked = tree_of(profile_of(client), "locker")
    assert tree_of(profile_of(client), "locker") == parked
    client.set_breakpoints()
    client.ask("continue")
    client.debuggee.wait_for_stdout("hooks True")
    client.ask("set_profiling")
    client.debuggee.type()
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "hooks True\nhooks False\n"


@pytest.mark.slow
def test_waits_that_begin_while_it_is_on_are_apart(debug_python):
    client = debug_python("""
        import queue, threading
        lock, items = threading.Lock(), queue.Queue()
        def take():
            with lock:
                pass
        def get():
            items.get()
        def join(thread):
            thread.join()
        with lock:
            first = threading.Thread(target=take, name="take")
            first.start()
            threading.Thread(target=get, name="get").start()
            threading.Thread(target=join, args=[first], name="join").start()
            input()
        items.put(1)
    """)
    time_all(client)
    client.ask("start")

    def waiting_threads():
        return {
            each["name"] for each in profile_of(client).get("threads", ()) if any(each["waiting"])
        }

    until(lambda: waiting_threads() >= {"take", "get", "join"})
    client.debuggee.type()
    profile = final_profile(client)
    for name in "take", "get", "join":
        assert calls_of(profile, name) == {name: 1}


@pytest.mark.slow
def test_a_wait_whose_end_nobody_tells_does_not_swallow_the_work_after_it(debug_python):
    client = debug_python("""
        import _thread, threading
        from scriptdbg import live
        answer = _thread.allocate_lock()
        answer.acquire()
        def work():
            live.begin("job")
            answer.acquire()
            print("woke", flush=True)
            input()
        worker = threading.Thread(target=work)
        worker.start()
        input()
        answer.release()
        worker.join()
    """)
    client.ask("start")
    # Only the watcher of locks knows its name.
    until(lambda: "answer" in client.threads().get(2, {}).get("waiting_on", ""))
    client.ask("set_profiling", sections=True)
    client.debuggee.type()
    client.debuggee.wait_for_stdout("woke")
    before, after = (tree_of(profile_of(client), 2)["[job]"] for _ in range(2))
    assert (after.own > before.own, after.waiting) == (True, before.waiting)


@pytest.mark.slow
def test_a_threads_first_event_keeps_none_of_its_variables_alive(debug_python):
    client = debug_python("""
        import gc, sys, time, weakref
        gc.disable()
        class Thing: pass
        def leaf(): pass
        def hold(thing):
            print("holding", flush=True)
            input()
            leaf()
            return weakref.ref(thing)
        watched = hold(Thing())
        while watched():  # A thread of ours may be looking at the call as it ends.
            time.sleep(0.01)
            if not getattr(sys, "_is_gil_enabled", lambda: True)():
                gc.collect()  # A frame that we looked at is freed by our thread, or by this.
    """)
    client.ask("start")
    client.debuggee.wait_for_stdout("holding")
    time_all(client)
    client.debuggee.type()
    assert calls_of(final_profile(client))["<module>/hold/leaf"] == 1


@pytest.mark.slow
def test_the_programs_own_profiler_is_not_disturbed(debug_python):
    client = debug_python(
        """
        import cProfile, pstats, time
        from hooks import hooks
        def leaf(): pass
        def after(): leaf()
        with cProfile.Profile() as theirs:
            for _ in range(7):
                leaf()
            print("profiling", flush=True)
            input()
            leaf()
        print(*(row[0] for key, row in pstats.Stats(theirs).stats.items() if key[2] == "leaf"))
        import sys
        while not (sys.version_info >= (3, 12) or sys.getprofile()):
            time.sleep(0.01)
        after()
        """,
        "--no-track-locks",
        files={"hooks.py": HOOKS},
    )
    time_all(client)
    client.ask("start")
    client.debuggee.wait_for_stdout("profiling")
    client.ask("set_profiling")  # Neither the removal of our hooks nor their return may touch it.
    time_all(client)
    client.debuggee.type()
    profile = final_profile(client)
    assert client.debuggee.stdout == "profiling\n8\n"
    assert calls_of(profile)["<module>/after/leaf"] == 1
    notes = " ".join(profile["notes"])
    assert ("a profiler of its own" in notes) == (sys.version_info < (3, 12))
    assert "locks are not tracked" in notes


@pytest.mark.slow
def test_steps_and_the_trace_go_on_beside_it_and_never_enter_the_instruments(debug_python):
    client = debug_python("""
        from scriptdbg import live
        def leaf():
            return 1  #@leaf
        live.set_command("spawn [kind]", print)  #@command
        with live.section("frame"):  #@section
            live.emit("hp", 1)  #@emit
        live.begin("b")  #@begin
        leaf()  #@call
        live.end("b")  #@end
        live.run_command("spwan")  #@wrong
        pass  #@last
    """)
    time_all(client)
    client.ask("set_step_into_libraries", enabled=True)
    client.run_to("command")
    client.ask("set_trace", paths=[client.path])
    trail = ["section", "emit", "begin", "call", "leaf", "end", "wrong", "last"]
    assert client.trail(*["step"] * len(trail)) == trail
    assert calls_of(profile_of(client)) == {
        "<module>": 1,
        "<module>/[frame]": 1,
        "<module>/[b]": 1,
        "<module>/[b]/leaf": 1,
    }
    assert client.finish() == 0


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals")
def test_recursion_errors_and_signal_handlers_see_nothing_of_it(debug_python):
    client = debug_python("""
        import signal, sys, time, traceback
        def leaf(): pass
        def endless(): endless()
        def step(): pass
        def spin():
            while True:
                step()
        def ring(*_): raise KeyError
        def files_in(error):
            return {it.filename for it in traceback.extract_tb(error.__traceback__)} - {__file__}
        def recover():
            while not (sys.version_info >= (3, 12) or sys.getprofile()):
                time.sleep(0.01)
        def after(): leaf()
        try:
            endless()
        except RecursionError as error:
            print(files_in(error))
        signal.signal(signal.SIGALRM, ring)
        files = set()
        for _ in range(10):
            recover()
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.002)
                spin()
            except KeyError as error:
                files |= files_in(error)
        print(files)
        recover()
        after()
    """)
    time_all(client)
    client.ask("start")
    assert calls_of(final_profile(client))["<module>/after/leaf"] == 1
    assert client.debuggee.stdout == "set()\nset()\n"


@pytest.mark.slow
def test_counts_are_exact_on_busy_threads_after_any_amount_of_switching(debug_python):
    client = debug_python("""
        import threading
        is_over = False
        def leaf(): pass
        def produce():
            yield leaf()
        def counted():
            for _ in range(500):
                list(produce())
        def work():
            while not is_over:
                list(produce())
                helper = threading.Thread(target=leaf); helper.start(); helper.join()
            counted()
        threads = [threading.Thread(target=work, name=f"w{n}") for n in range(3)]
        for thread in threads:
            thread.start()
        print("ready", flush=True)
        input()
        is_over = True
        for thread in threads:
            thread.join()
    """)
    client.ask("start")
    client.debuggee.wait_for_stdout("ready")
    for _ in range(10):
        time_all(client)
        profile_of(client)
        client.ask("reset_profile")
        client.ask("set_profiling")
    time_all(client)
    client.debuggee.type()
    profile = final_profile(client)
    for name in "w0", "w1", "w2":
        calls = calls_of(profile, name)
        assert {path: n for path, n in calls.items() if "counted" in path} == {
            "work/counted": 1,
            "work/counted/produce": 500,
            "work/counted/produce/leaf": 500,
        }


IMPATIENT = """
    from scriptdbg.languages.python.timing import brief
    brief.OWN_SECONDS = brief.WITHIN_SECONDS = float("inf")
    brief.MANY_CALLS = 3000
"""
"""So that the verdict does not depend on the machine's speed."""


def batches_until_too_many(own_seconds, seconds_apart):
    calls, node = brief.BriefCalls(), Tree().callee(Tree().root, subject("function", "f"))
    for batch in range(1, 1000):
        node.calls += brief.BATCH
        node.own += brief.BATCH * own_seconds
        if calls.are_too_many(node, batch * seconds_apart):
            return batch
    return None


def test_only_a_burst_of_brief_calls_is_too_many():
    assert batches_until_too_many(own_seconds=1.9e-6, seconds_apart=0.02) == 100
    assert batches_until_too_many(own_seconds=2.1e-6, seconds_apart=0.02) is None
    assert batches_until_too_many(own_seconds=1.9e-6, seconds_apart=0.021) is None


@pytest.mark.slow
def test_a_function_that_is_too_brief_is_named_and_left_out_until_a_reset(debug_python):
    client = debug_python(
        """
        import impatient, threading
        def leaf(): pass
        def tiny(then=None):
            if then:
                then()
        def hold():
            entered.release()
            gate.wait()
        def inside():
            tiny(hold)
            leaf()
        def burst():
            for _ in range(5000):
                tiny()
            tiny(leaf)
        def few():
            for _ in range(7):
                tiny()
        entered, gate = threading.Semaphore(0), threading.Event()
        thread = threading.Thread(target=inside, name="inside"); thread.start()
        entered.acquire()
        burst()
        gate.set(); thread.join()
        print("burst", flush=True); input()
        few()
        """,
        files={"impatient.py": IMPATIENT},
    )
    time_all(client)
    client.ask("start")
    client.debuggee.wait_for_stdout("burst")
    profile = profile_of(client)
    assert {path: n for path, n in calls_of(profile).items() if "burst" in path} == {
        "<module>/burst": 1,
        "<module>/burst/tiny": pytest.approx(3500, abs=500),  # The hooks may miss a batch.
        "<module>/burst/leaf": 1,
    }
    # That thread was inside the function as its hooks went.
    assert {path: n for path, n in calls_of(profile, "inside").items() if n} == {
        "inside": 1,
        "inside/tiny": 1,
        "inside/tiny/hold": 1,
        "inside/leaf": 1,
    }
    (note,) = profile["notes"]
    assert note.startswith("Called too often and too briefly to time: tiny. ")

    client.ask("reset_profile")
    client.debuggee.type()
    profile = final_profile(client)
    assert calls_of(profile)["<module>/few/tiny"] == 7
    assert not profile.get("notes")
