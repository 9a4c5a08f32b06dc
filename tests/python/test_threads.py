"""The barrier, alerts, modes and pausing, on Python's own threads."""

import signal
import sys

import pytest

from tests.support.wire import until

SPINNERS = """
    import threading
    counts = [0, 0, 0]
    def spin(n):
        while True:
            counts[n] += 1  #@spin
    for n in range(3):
        threading.Thread(target=spin, args=(n,), name=f"spinner {n}", daemon=True).start()
    while not all(counts):
        pass
    a = 1  #@a
    b = 2  #@b
    seen = counts[:]  #@note
    while any(map(int.__eq__, seen[:MOVERS], counts)): pass  #@wait
    print("end")  #@end
""".replace("MOVERS", "2")
ALL_PAUSED = {2: "paused", 3: "paused", 4: "paused"}


def test_a_stop_parks_every_thread_and_a_step_lets_them_run(debug_python):
    client = debug_python(SPINNERS)
    client.run_to("note")
    rows = client.wait_for_states(ALL_PAUSED)
    assert [row["name"] for row in rows.values()] == [
        "MainThread",
        *map("spinner {}".format, "012"),
    ]
    assert client.functions(client.tid(3))[0] == "spin"
    assert client.locals(client.tid(3)) == {"n": "1"}
    assert client.evaluate("counts") == client.evaluate("counts")
    client.set_breakpoints()
    client.do("run_to", path=client.path, line=client.debuggee.lines["end"])
    client.wait_for_states(ALL_PAUSED)
    assert client.finish() == 0


def test_in_run_mode_the_others_go_on(debug_python):
    client = debug_python(SPINNERS)
    client.ask("set_mode", mode="run")
    client.run_to("a")
    before = client.evaluate("counts[0]")
    until(lambda: client.evaluate("counts[0]") != before)


def test_in_hold_mode_a_step_moves_nobody_else(debug_python):
    client = debug_python(SPINNERS)
    client.run_to("a")
    client.wait_for_states(ALL_PAUSED)
    client.ask("set_mode", mode="hold")
    before = client.evaluate("counts")
    assert client.trail("next", "next") == ["b", "note"]
    assert client.evaluate("counts") == before


def test_in_lockstep_each_thread_runs_one_statement(debug_python):
    client = debug_python(SPINNERS)
    client.run_to("a")
    client.wait_for_states(ALL_PAUSED)
    client.ask("set_mode", mode="lockstep")
    before = int(client.evaluate("sum(counts)"))
    for _ in range(2):  # A pass of the loop is two statements.
        client.do("next")
        client.wait_for_states(ALL_PAUSED)
    assert int(client.evaluate("sum(counts)")) == before + 3


def test_a_frozen_thread_stays_parked(debug_python):
    client = debug_python(SPINNERS)
    client.run_to("note", "end")
    client.wait_for_states(ALL_PAUSED)
    client.ask("freeze", tid=client.tid(4))
    before = client.evaluate("counts[2]")
    client.do("continue")
    assert client.evaluate("counts[2]") == before
    assert client.finish() == 0


def test_the_focus_moves_to_another_thread_which_then_steps(debug_python):
    client = debug_python(SPINNERS)
    client.run_to("a")
    client.wait_for_states(ALL_PAUSED)
    client.ask("freeze", tid=client.main)
    assert client.do("thread", tid=client.tid(3)).tid == client.tid(3)
    assert client.do("next").tid == client.tid(3)
    assert client.evaluate("threading.current_thread().name") == "'spinner 1'"


LATE_BIRTH = """
    import _thread, operator, threading, time  # `threading` must take the real starter.
    from functools import partial
    from scriptdbg.core import own_threads
    from scriptdbg.languages.python import snapshots
    start, gate, born = _thread.start_new_thread, _thread.allocate_lock(), []
    def start_late(run, arguments):  # All in C, so that it has no frame while it waits.
        _thread.start_new_thread = start
        gate.acquire()
        born.append(start(list, (map(operator.call, [gate.acquire, partial(run, *arguments)]),)))
    def once_born(look, *arguments):
        if born:
            gate.release()
            ident, deadline = born.pop(), time.monotonic() + 5
            while not own_threads.is_own(ident) and time.monotonic() < deadline:
                time.sleep(0.001)
            print("born with the hooks in place", flush=True)
        return look(*arguments)
    _thread.start_new_thread = start_late
    snapshots.running_frames = partial(once_born, snapshots.running_frames)
    snapshots.running_code = partial(once_born, snapshots.running_code)
"""


def test_a_thread_of_ours_that_first_runs_as_a_client_comes_is_not_the_programs(
    debug_python, plant
):
    plant(LATE_BIRTH)
    client = debug_python(SPINNERS)
    client.run_to("a")
    assert "born with the hooks in place" in client.debuggee.stdout
    names = {number: row["name"] for number, row in client.threads().items()}
    assert names == {1: "MainThread", 2: "spinner 0", 3: "spinner 1", 4: "spinner 2"}


def test_no_hit_is_lost_when_threads_hit_together(debug_python):
    client = debug_python("""
        import threading
        gate = threading.Barrier(6)
        def work(n):
            gate.wait()
            pass  #@hit
        for n in range(6):
            threading.Thread(target=work, args=(n,)).start()
    """)
    client.run_to("hit")
    seen = [client.evaluate("n")]
    seen += [client.do("continue") and client.evaluate("n") for _ in range(5)]
    assert sorted(seen) == list("012345")
    assert client.finish() == 0


DEADLOCK = """
    import threading
    left, right, both_hold = threading.Lock(), threading.Lock(), threading.Barrier(2)
    def take(first, second, name):
        with first:
            both_hold.wait()
            with second:  #@stuck
                pass
    a = threading.Thread(target=take, args=(left, right, "a"))
    b = threading.Thread(target=take, args=(right, left, "b"))
    a.start(); b.start()
    a.join()  #@join
"""


def test_pause_works_in_a_full_deadlock(debug_python):
    client = debug_python(DEADLOCK, "--no-track-locks")  # Or else it would stop by itself.
    client.ask("start")

    def places():
        rows = client.threads().values()
        return [(row["state"], row.get("where", {}).get("line")) for row in rows]

    lines = client.debuggee.lines
    until(lambda: places() == [("native", lines[each]) for each in ("join", "stuck", "stuck")])
    client.wait_for_waits({1: "join of thread 2"})
    assert client.do("break").is_main
    assert client.functions(client.tid(3)) == ["take", *THREAD_BASE]
    assert client.evaluate("left.locked()", client.tid(3)) == "True"
    assert client.locals(client.tid(3))["name"] == "'b'"
    client.evaluate("second.release()", client.tid(3))
    client.ask("set_break_on_error", enabled=False)  # Its owner will release it again.
    assert client.finish() == 0


THREAD_BASE = ["Thread.run", "Thread._bootstrap_inner", "Thread._bootstrap"]


def test_threads_blocked_in_c_say_what_they_wait_for(debug_python):
    client = debug_python("""
        import queue, threading
        from concurrent.futures import Future, ThreadPoolExecutor
        for wait in threading.Event().wait, queue.Queue().get, Future().result:
            threading.Thread(target=wait, daemon=True).start()
        pool = ThreadPoolExecutor()
        pool.submit(int).result()
        input()
    """)
    client.ask("start")
    waits = ["an event", "an item from a queue", "a future", "a pool task to run"]
    client.wait_for_waits(dict(enumerate(waits, 2)))


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "[0 for _ in iter(int, 1) if False]",
        "import collections, fractions; collections.deque(iter(fractions.Fraction, 1), 0)",
    ],
)
def test_pause_works_in_any_endless_loop(debug_python, loop):
    client = debug_python(f"print('looping')\n{loop}")
    client.ask("start")
    client.wait_for_print("looping")
    for _ in range(2):
        client.do("break")
        assert client.wait_for_states({1: "focused"})[1]["where"]["path"] == client.path
        client.ask("continue")


def test_a_wait_that_ends_during_a_stop_moves_nothing(debug_python):
    client = debug_python("""
        import threading
        def read():
            input()
            print("moved")
        threading.Thread(target=read).start()
        x = 1  #@stop
    """)
    client.run_until({2: "native"}, "stop")
    client.debuggee.type()
    assert client.wait_for_states({2: "paused"})[2]["where"]["function"] == "read"
    assert "moved" not in client.printed()


def test_threads_are_announced_as_they_come_change_name_and_go(debug_python):
    client = debug_python("""
        import threading
        def rename():
            threading.current_thread().name = "renamed"
            input()
        for target in int, int, rename:
            thread = threading.Thread(target=target, name="brief")
            thread.start()
            thread.join()
        print([each.name for each in threading.enumerate()])  #@end
    """)
    client.set_breakpoints("end")
    client.ask("start")
    assert client.expect("thread_info", name="renamed").thread_tag == 4
    client.debuggee.type()
    client.stop()
    assert len(client.heard("thread_exited")) == 3
    assert list(client.threads()) == [1]
    assert client.finish() == 0
    assert client.debuggee.stdout == "['MainThread']\n"


def test_a_thread_made_by_native_code_hits_breakpoints(debug_python):
    client = debug_python("""
        import ctypes, sys
        @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
        def routine(_):
            if sys.version_info < (3, 12):
                import scriptdbg
                scriptdbg.trace_this_thread()
            x = 1  #@native
        libc, thread = ctypes.CDLL(None), ctypes.c_void_p()
        libc.pthread_create(ctypes.byref(thread), None, routine, None)
        libc.pthread_join(thread, None)
        print("joined")  #@end
    """)
    assert not client.run_to("native", "end").is_main
    assert client.functions() == ["routine"]
    assert client.do("continue").is_main
    assert list(client.threads()) == [1]


def test_a_bare_thread_is_found(debug_python):
    client = debug_python("""
        import _thread
        def read():
            input()
            x = 1  #@bare
        _thread.start_new_thread(read, ())
        _thread.allocate_lock().acquire() and __import__("time").sleep(1000)
    """)
    client.set_breakpoints("bare")
    client.ask("start")
    client.wait_for_states({2: "native"})
    client.debuggee.type()
    assert client.stop().tid == client.tid(2)


def test_a_step_that_waits_in_c_names_the_threads_that_are_held(debug_python):
    client = debug_python("""
        import threading
        go, done = threading.Event(), threading.Event()
        def work():
            go.wait()
            done.set()
        threading.Thread(target=work).start()
        go.set(); done.wait()  #@wait
        print("end")  #@end
    """)
    client.run_until({2: "native"}, "wait")
    client.ask("freeze", tid=client.tid(2))
    client.ask("next")
    assert client.expect("notice").text.endswith("kept parked: thread 2")
    client.ask("thaw", tid=client.tid(2))
    assert client.stop() and client.label() == "end"


def test_a_stop_needs_none_of_the_programs_locks(debug_python):
    """The stopped thread is inside an import, a log record and a write, all at once."""
    module = """
        import io, logging, sys
        class Raw(io.RawIOBase):
            def writable(self):
                return True
            def write(self, data):
                return len(data)
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(Raw()))
        logging.warning("held")
    """
    client = debug_python("import slow", files={"slow.py": module})
    client.ask("add_breakpoint", function="Raw.write", temporary=True)
    client.do("start")
    assert client.functions()[0] == "Raw.write"
    assert "self" in client.locals()
    assert client.finish() == 0


def test_threads_stop_after_main_has_ended(debug_python):
    client = debug_python("""
        import threading
        def late():
            threading.main_thread().join()
            x = 1  #@late
        threading.Thread(target=late).start()
    """)
    client.run_to("late")
    client.wait_for_waits({1: "the other threads to end"})
    assert client.evaluate("print('for main') or 2", client.main) == "2"
    assert [(it["tid"], it["text"]) for it in client.output()] == [(client.main, "for main")]
    assert client.finish() == 0


SIGNALS = """
    import signal
    class Alarm(Exception):
        pass
    def ring(number, frame):
        print("ring in", frame.f_code.co_name)  #@handler
        raise Alarm
    signal.signal(signal.SIGUSR1, ring)
    def work():
        try:
            x = 1  #@stop
            print("not reached")
        except (Alarm, KeyboardInterrupt) as error:
            print(type(error).__name__, signal.getsignal(signal.SIGUSR1) is ring)  #@caught
    work()
"""


@pytest.mark.parametrize(
    ("number", "output"),
    [(signal.SIGUSR1, "ring in work\nAlarm True\n"), (signal.SIGINT, "KeyboardInterrupt True\n")],
)
def test_a_signal_during_a_stop_is_delivered_on_resume(debug_python, number, output):
    client = debug_python(SIGNALS)
    client.run_to("stop", "caught")
    client.evaluate(f"signal.raise_signal({int(number)})")
    assert (client.label(), client.printed()) == ("stop", [])
    assert client.trail("continue") == ["caught"]
    assert client.finish() == 0
    assert client.debuggee.stdout == output


def test_a_deferred_handler_hits_breakpoints(debug_python):
    client = debug_python(SIGNALS)
    client.run_to("stop", "handler")
    client.evaluate("signal.raise_signal(signal.SIGUSR1)")
    assert client.trail("continue") == ["handler"]
    assert client.functions() == ["ring", "work", "<module>"]


def test_no_signal_is_lost_in_a_hook(debug_python):
    client = debug_python("""
        import signal
        class Alarm(ValueError):
            pass
        def ring(*_):
            raise Alarm
        signal.signal(signal.SIGALRM, ring)
        def spin():
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            n = 0
            while True:
                n += 1  #@gated
                n += 1  #@judged
        for _ in range(200):
            try:
                spin()
            except Alarm:
                pass
        print("end")  #@end
    """)
    lines = client.debuggee.lines
    wanted = [("gated", "n < 0"), ("judged", "bool(n < 0)"), ("end", "True")]
    breakpoints = [{"line": lines[label], "condition": text} for label, text in wanted]
    client.ask("set_breakpoints", path=client.path, breakpoints=breakpoints)
    assert client.trail("start") == ["end"]


@pytest.mark.skipif(sys.version_info < (3, 13), reason="it has no module for them")
def test_other_interpreters_are_left_alone(debug_python):
    client = debug_python("""
        import _interpreters, os, threading
        other, (ours, theirs) = _interpreters.create(), os.pipe()
        code = f'''if True:
            import os, threading
            def nested(depth):
                return nested(depth - 1) if depth else os.write({theirs}, b".") and os.read(0, 1)
            thread = threading.Thread(target=nested, args=(20,))
            thread.start()
            thread.join()
        '''
        caller = threading.Thread(target=_interpreters.exec, args=(other, code))
        caller.start()
        os.read(ours, 1)
        caller.join()  #@join
        _interpreters.destroy(other)
    """)
    client.run_to("join")
    assert client.functions(client.tid(2))[0] == "Thread.run"
    assert list(client.threads()) == [1, 2]
    client.debuggee.type()
    assert client.finish() == 0


def test_nothing_of_an_ended_thread_or_call_is_kept_alive(debug_python):
    client = debug_python("""
        import gc, sys, threading, weakref
        gc.disable()
        class Thing:
            pass
        def work(thing):
            x = 1  #@work
            y = 2
        def run():
            thing = Thing()
            thread = threading.Thread(target=work, args=(thing,))
            thread.start()
            thread.join()
            return weakref.ref(thread), weakref.ref(thing)
        watched = run()
        input()
        while any(each() for each in watched):  # We may be looking at a frame just now.
            if not getattr(sys, "_is_gil_enabled", lambda: True)():
                gc.collect()  # A frame that we looked at is freed by our thread, or by this.
        print(*(each() for each in watched))
    """)
    client.run_to("work")
    client.locals()
    client.do("next")
    client.ask("continue")
    client.expect("thread_exited")
    client.debuggee.type()
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "None None\n"


def test_a_thread_that_was_frozen_in_c_parks_as_it_comes_out(debug_python):
    client = debug_python("""
        import threading
        def helper():
            pass
        def read():
            input()
            print("moved")
        threading.Thread(target=read).start()
        helper()  #@stop
        while True:
            helper()  #@busy
    """)
    client.run_until({2: "native"}, "stop")
    client.ask("freeze", tid=client.tid(2))
    client.set_breakpoints()
    client.ask("continue")
    client.debuggee.type()
    client.wait_for_states({2: "paused"})
    client.set_breakpoints("busy")
    assert client.stop().is_main
    assert "moved" not in client.printed()


@pytest.mark.slow
def test_a_thread_that_was_frozen_in_c_parks_in_what_that_calls(debug_python):
    client = debug_python("""
        import sys, threading
        def shared(line):
            if line:
                print("moved")
        def read():
            list(map(shared, sys.stdin))
        threading.Thread(target=read).start()
        shared("")  #@stop
        for _ in range(2000):
            shared("")
        print("warm", flush=True)
        while True:
            shared("")  #@busy
    """)
    client.run_until({2: "native"}, "stop")
    client.ask("freeze", tid=client.tid(2))
    client.set_breakpoints()
    client.ask("continue")
    client.debuggee.wait_for_stdout("warm")  # Main has passed the same function by.
    client.debuggee.type()
    client.wait_for_states({2: "paused"})
    client.set_breakpoints("busy")
    assert client.stop().is_main
    assert "moved" not in client.printed()


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info < (3, 12), reason="there, line events belong to frames")
def test_a_frozen_thread_parks_if_it_wakes_while_the_hooks_change(debug_python):
    client = debug_python("""
        import sys, threading, time
        from scriptdbg.languages.python import snapshots

        def work():
            gate.acquire()
            moved.append(True)

        def wake_and_look(idents=None):
            if idents and is_armed:
                is_armed.clear()
                gate.release()
                while not moved and sys._current_frames()[worker.ident].f_code is work.__code__:
                    time.sleep(0.001)  # Until it has moved, or is in a hook.
            return look(idents)

        gate, moved, is_armed = threading.Lock(), [], []
        gate.acquire()
        worker = threading.Thread(target=work)
        worker.start()
        look, snapshots.running_code = snapshots.running_code, wake_and_look
        is_armed.append(True)
        print("going")  #@stop
        print("moved:", moved)  #@end
    """, "--no-track-locks")  # fmt: skip
    client.run_until({2: "native"}, "stop")
    client.ask("freeze", tid=client.tid(2))
    client.set_breakpoints("end")
    client.ask("continue")
    assert client.stop().is_main
    assert client.ask("evaluate", expression="(moved, is_armed)", frame=0).value == "([], [])"


def test_threads_come_and_go_while_others_are_in_a_hook(debug_python):
    client = debug_python("""
        import threading
        def work():
            for n in range(20):
                x = n  #@work
        def churn():
            for _ in range(8):
                threads = [threading.Thread(target=work) for _ in range(20)]
                for each in threads:
                    each.start()
                for each in threads:
                    each.join()
        for _ in range(100):
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        for _ in range(2):
            threading.Thread(target=churn).start()
    """)
    client.set_breakpoints("work", condition="bool(0)")
    client.ask("start")
    assert client.exit_code() == 0
    assert len(client.heard("thread_exited")) == 2 + 2 * 8 * 20
    assert client.heard("notice") == []


def test_a_step_in_a_crowd_can_need_every_thread_and_quick_steps_starve_none(debug_python):
    client = debug_python("""
        import threading, time
        counts = [0] * 40
        def nap(n):
            while True:
                counts[n] += 1
                time.sleep(0.001)
        for n in range(40):
            threading.Thread(target=nap, args=(n,), daemon=True).start()
        def wait_for_all(seen):
            while any(map(int.__eq__, seen, counts)):
                time.sleep(0.001)
        wait_for_all(counts[:])  #@wait
        seen = counts[:]  #@after
        while True:
            pass
    """)
    client.run_to("wait")
    client.wait_for_states(dict.fromkeys(range(2, 42), "paused"))
    assert client.trail("next") == ["after"]
    until(
        lambda: (
            client.do("next") and client.evaluate("any(map(int.__eq__, seen, counts))") == "False"
        )
    )
