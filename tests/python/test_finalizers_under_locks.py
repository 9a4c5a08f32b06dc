"""A finalizer that runs under a lock of the debugger's must not hang the program."""

import pytest

from scriptdbg.core.gil import HAS_GIL

PROGRAM = """
    import _thread, gc
    from scriptdbg import game, live
    from scriptdbg.core import own_threads
    from scriptdbg.process import target
    from scriptdbg.server import outbox

    class Litter:
        def __init__(self):
            self.cycle = self

        def __del__(self):
            {act}

    def hold_debugger():
        with target.current().debugger.lock:
            is_held.release()
            is_collected.acquire()

    def push_and_collect(queue, data):
        if b"test:first" in data:
            own_threads.start(hold_debugger)
            is_held.acquire()
            gc.collect()
            is_collected.release()
        push(queue, data)

    is_held, is_collected = _thread.allocate_lock(), _thread.allocate_lock()
    is_held.acquire(), is_collected.acquire()
    gc.disable()
    push, outbox._Queue.push = outbox._Queue.push, push_and_collect
    Litter()
    game.send_message("test:first")
    print("sent")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "act",
    [
        "game.send_message('test:second')",
        "print('finalized')",
        "live.set_listener('threads', print)",
    ],
)
def test_a_finalizer_may_use_the_debugger(debug_python, act):
    client = debug_python(PROGRAM.format(act=act))
    client.ask("start")
    assert client.exit_code() == 0
    assert client.heard("test:first")
    assert bool(client.heard("test:second")) == ("test:second" in act)
    assert client.debuggee.stdout.endswith("sent\n")


@pytest.mark.slow
def test_a_finalizer_may_wait_for_a_lock_whose_holder_prints_and_sends(debug_python):
    client = debug_python("""
        import gc, threading
        from scriptdbg import game
        from scriptdbg.server import outbox

        class Litter:
            def __init__(self):
                self.cycle = self

            def __del__(self):
                is_finalizing.set()
                with lock:
                    pass

        def collect_and_pop(queue):
            if b"test:first" in queue.frames[0]:
                gc.collect()
            return pop(queue)

        lock, is_finalizing = threading.Lock(), threading.Event()
        gc.disable()
        pop, outbox._Queue.pop = outbox._Queue.pop, collect_and_pop
        Litter()
        with lock:
            game.send_message("test:first")
            is_finalizing.wait()
            print("one")
            game.send_message("test:second")
            print("two")
    """)
    client.ask("start")
    assert client.exit_code() == 0
    assert client.heard("test:second")
    assert client.printed() == ["one", "two"]


@pytest.mark.slow
@pytest.mark.skipif(not HAS_GIL, reason="With no GIL, the collector is not put off for a lock.")
def test_the_collector_never_runs_under_a_lock_of_ours(debug_python):
    client = debug_python("""
        import gc, sys, threading, traceback
        from scriptdbg.process import target

        LOCKED = {"_catch_up", "_flush_ring"}
        lock, places = target.current().debugger.lock, []

        def note(phase, info):
            callers = {frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe())}
            places.append(lock.is_held() or bool(callers & LOCKED))

        gc.callbacks.append(note)
        gc.set_threshold(1)
        for _ in range(30):
            thread = threading.Thread(target=print, args=["line"])
            thread.start()
            thread.join()
        gc.callbacks.clear()
        while gc.get_threshold()[0] != 1:
            pass
        print(set(places))
    """)
    client.ask("start")
    assert client.exit_code() == 0
    assert client.printed()[-1] == "{False}"


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["__enter__", "__exit__"])
def test_a_finalizer_may_print_as_its_thread_joins_the_debugger(debug_python, moment):
    client = debug_python(f"""
        import sys, threading
        from scriptdbg.languages.python.shelter import Shelter

        def finalize_there(*arguments):
            if sys._getframe(1).f_code.co_name == "_join":
                Shelter.{moment} = method
                print("finalized")
            return method(*arguments)

        def work():
            pass  #@work

        method, Shelter.{moment} = Shelter.{moment}, finalize_there
        threading.Thread(target=work, name="worker").start()
    """)
    assert client.run_to("work").tid == client.tid(2)
    assert client.threads()[2]["name"] == "worker"
    assert client.debuggee.stdout == "finalized\n"


@pytest.mark.slow
def test_a_print_wakes_the_io_thread_with_the_programs_own_threshold(debug_python):
    """Other threads run during that send, and would see a raised one."""
    client = debug_python("""
        import threading
        from scriptdbg.core.collector import COLLECTOR
        from scriptdbg.process import target

        class Wire:
            def send(self, data):
                if threading.get_ident() == main:
                    holds.append([it for it in COLLECTOR._reasons.copy() if it[1] == main])
                return wire.send(data)
            def close(self):
                wire.close()

        main, holds = threading.get_ident(), []
        bells = target.current().server._transport._bells
        wire, bells.wire = bells.wire, Wire()
        while not holds:
            print("line")
        print(holds[0])
    """)
    client.ask("start")
    assert client.exit_code() == 0
    assert client.printed()[-1] == "[]"
