"""The program's code can run in the middle of the debugger's: finalizers, signal handlers, fork
hooks and asynchronous exceptions. None of them may hang either one."""

import sysconfig

import pytest

from tests.support.wire import until

pytestmark = pytest.mark.slow

IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))

GUARDED = """
    import gc, threading
    from scriptdbg.core.collector import COLLECTOR, STOP
    lock = threading.RLock()
    class Connection:
        def __init__(self, is_in_cycle):
            self.cycle = is_in_cycle and self
        def __del__(self):
            with lock:
                pass
        def __repr__(self):
            with lock:
                return "Connection"
    def helper():
        pass
    with lock:
        gc.set_threshold(500)
        helper()  #@a
        helper()  #@b
        helper()  #@c
    assert not COLLECTOR.is_put_off(STOP)
    while (threshold := gc.get_threshold()[0]) > 500:  # The I/O thread may be holding a lock.
        pass
    print(threshold)
"""


def test_the_debugger_collects_no_garbage_during_a_stop(debug_python):
    client = debug_python(GUARDED)
    client.run_to("a")
    client.evaluate("gc.collect(); Connection(is_in_cycle=True); None")
    for n in range(400):  # Each leaves objects behind, as the collector counts them.
        client.ask("add_breakpoint", function=f"absent{n}")
    assert client.finish() == 0
    assert client.debuggee.stdout == "500\n"


def test_a_result_whose_repr_and_finalizer_need_a_parked_threads_lock(debug_python):
    client = debug_python(GUARDED)
    client.run_to("a")
    assert "too slow" in client.evaluate("Connection(is_in_cycle=False)")
    assert client.trail("next", "next") == ["b", "c"]
    assert client.finish() == 0


def test_an_evaluation_that_cannot_be_ended_holds_up_no_other_thread(debug_python):
    client = debug_python("""
        import queue, threading
        def helper():
            pass
        never = queue.Queue()
        threading.Thread(target=never.get, daemon=True).start()
        helper()  #@stop
    """)
    client.run_until({2: "native"}, "stop")
    client.wait_for_waits({2: "an item from a queue"})
    text = "__import__('__main__').never.get()"
    refusal = client.refusal("evaluate", tid=client.tid(2), frame=0, expression=text, timeout=0.1)
    assert refusal.code == "timeout"
    assert client.finish() == 0


def test_a_handler_that_interrupts_a_print_can_stop(debug_python):
    client = debug_python("""
        import signal
        def handler(*_):
            signal.setitimer(signal.ITIMER_REAL, 0.0007)  #@handler
        signal.signal(signal.SIGALRM, handler)
        handler()
        while True:
            print("x")
    """)
    client.run_to("handler")
    for _ in range(60):
        client.forget("output")
        assert client.do("continue").reason == "breakpoint"


def test_a_handler_that_raises_in_a_print_or_a_call_of_script_leaves_no_trace(debug_python):
    client = debug_python(
        """
        import pathlib, signal, threading
        from scriptdbg_vm import Mods
        class Tick(BaseException):
            pass
        def handler(*_):
            raise Tick
        signal.signal(signal.SIGALRM, handler)
        mod = Mods({"add": lambda n: n + 1}).load(pathlib.Path(__file__).parent / "mod")
        def spin(n):
            signal.setitimer(signal.ITIMER_REAL, 0.0003 + n / 1_000_000)
            while True:
                mod.call("f", 1)
                if n % 2:
                    print(n)
        for n in range(1000):
            try:
                spin(n)
            except Tick:
                pass
        other = threading.Thread(target=mod.call, args=("f", 1))
        other.start()
        other.join()
        x = 1  #@end
        """,
        files={"mod/main.gd": "func f(n):\n\treturn add(n)\n"},
    )
    client.run_to("end")
    assert client.functions() == ["<module>"]


def test_a_child_that_is_forked_during_a_stop_runs_on(debug_python):
    client = debug_python("""
        import os, threading
        gate = threading.Lock()
        gate.acquire()
        os.register_at_fork(before=gate.acquire)
        def fork():
            if not (pid := os.fork()):  #@fork
                os._exit(7)
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        threading.Thread(target=fork).start()
        input()
        x = 1  #@stop
    """)
    client.set_breakpoints("stop")
    client.ask("start")
    line = client.debuggee.lines["fork"]
    until(lambda: client.threads().get(2, {}).get("where", {}).get("line") == line)
    client.debuggee.type()
    client.stop()
    client.evaluate("gate.release()")
    client.wait_for_states({2: "paused"})
    assert client.finish() == 0
    assert client.debuggee.stdout == "7\n"


def test_an_exception_sent_to_a_parked_thread_waits_until_it_goes_on(debug_python):
    client = debug_python("""
        import ctypes, sys, threading
        def work():
            try:
                x = 1  #@stop
            except ValueError:
                print("timed out")
        thread = threading.Thread(target=work)
        thread.start()
        input()
        while sys._current_frames()[thread.ident].f_code.co_name != "sleep":
            pass
        send = ctypes.pythonapi.PyThreadState_SetAsyncExc
        send(ctypes.c_ulong(thread.ident), ctypes.py_object(ValueError))
        print("sent")
    """)
    client.ask("set_mode", mode="run")
    client.run_to("stop")
    client.debuggee.type()
    client.wait_for_print("sent")
    assert [client.label(), client.label()] == ["stop", "stop"]
    assert client.finish() == 0
    assert client.debuggee.stdout == "sent\ntimed out\n"


def test_a_suspended_generator_hits_a_breakpoint_that_was_set_meanwhile(debug_python):
    client = debug_python("""
        def pair(name):
            yield 1
            yield 2  #@second
        a, b = pair("a"), pair("b")
        next(a), next(b)
        next(a), next(b)  #@again
    """)
    client.ask("set_break_on_raise", when="always")
    client.run_to("again")
    client.ask("set_break_on_raise", when="never")
    client.set_breakpoints("second", condition="name == 'b'")
    assert client.trail("continue") == ["second"]


def test_a_client_that_leaves_a_stop_frees_nothing_under_the_debuggers_lock(debug_python):
    client = debug_python(GUARDED)
    client.run_to("a")
    client.evaluate("kept = Connection(is_in_cycle=False); Connection(is_in_cycle=True); None")
    client.evaluate("many = [[] for _ in range(1000)]; None")
    client.close()
    assert client.debuggee.wait() == 0


def test_an_endless_condition_ends_when_its_client_leaves(debug_python):
    client = debug_python("""
        def spin():
            print("spinning", flush=True)
            while True:
                pass
        x = 1  #@stop
    """)
    client.set_breakpoints("stop", condition="spin()")
    client.ask("start")
    client.debuggee.wait_for_stdout("spinning")
    client.close()
    assert client.debuggee.wait() == 0


def test_plans_change_beside_a_thread_whose_generators_come_and_go(debug_python):
    client = debug_python("""
        import threading
        def nested(depth):
            if depth:
                yield from nested(depth - 1)
            yield depth
        def work():
            while running:
                sum(nested(6))
        def never():
            pass  #@never
        running = True
        threading.Thread(target=work).start()
        running = input()
    """)
    client.ask("start")
    for _ in range(600 if IS_FREE_THREADED else 5):  # With no GIL, a walk of its stack could crash.
        client.set_breakpoints("never")
        client.set_breakpoints()
    client.debuggee.type()
    assert client.exit_code() == 0


@pytest.mark.skipif(not IS_FREE_THREADED, reason="only a free-threaded Python switches its GIL")
def test_a_free_threaded_python_that_has_turned_its_gil_on(debug_python, monkeypatch):
    """It does so while it imports any C module, and for good if that module needs it."""
    monkeypatch.setenv("PYTHON_GIL", "1")
    client = debug_python("""
        import sys, threading
        def listen():
            print("gil:", sys._is_gil_enabled(), flush=True)
            input()
        def done():
            pass  #@done
        worker = threading.Thread(target=listen)
        worker.start()
        worker.join()
        done()
    """)
    client.ask("start")
    client.debuggee.wait_for_stdout("gil: True")

    def functions():
        groups = client.ask("get_stacks").groups
        return {frame["function"] for group in groups for frame in group["frames"]}

    until(lambda: {"<module>", "listen"} <= functions())
    client.set_breakpoints("done")
    client.debuggee.type()
    client.stop(reason="breakpoint")
    client.ask("continue")
    assert client.exit_code() == 0


def test_a_list_has_the_threads_that_have_only_just_begun(debug_python):
    client = debug_python("""
        import _thread, time
        def sleep(count):
            begun.append(count)
            time.sleep(1000)
        begun = []
        while count := input():
            _thread.start_new_thread(sleep, (count,))  # It has no event of its own.
            while count not in begun:
                time.sleep(0.001)
            print("begun", count, flush=True)
    """)
    client.ask("start")
    for count in range(2, 8):
        client.debuggee.type(str(count))
        client.wait_for_print(f"begun {count}")
        if count % 2:
            assert len(client.threads()) == count
        else:
            assert sum(len(it["tids"]) for it in client.ask("get_stacks").groups) == count


def test_listing_the_threads_takes_over_no_finalizer(debug_python):
    client = debug_python("""
        import _thread, sys, threading, time, traceback
        sys.setswitchinterval(1e-5)  # So that calls return in the middle of a listing.
        _thread.start_new_thread(time.sleep, (3600,))  # It has no frame, so it stays unknown.
        foreign = []
        class Resource:
            def __del__(self):
                callers = traceback.walk_stack(sys._getframe())
                if any(frame.f_code.co_name == "_get_threads" for frame, _ in callers):
                    foreign.append(1)
        def use():
            resource = Resource()
            time.sleep(0.0002)
        def loop():
            while True:
                use()
        for _ in range(10):
            threading.Thread(target=loop, daemon=True).start()
        print("begun")
        input()
        print("foreign", len(foreign))
    """)
    client.ask("start")
    client.wait_for_print("begun")
    assert {len(client.threads()) for _ in range(30)} == {11}
    client.debuggee.type()
    assert client.exit_code() == 0
    assert client.printed()[-1] == "foreign 0"
