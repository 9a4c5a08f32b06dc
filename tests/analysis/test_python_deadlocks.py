"""Hangs of Python programs, in real processes."""

import signal
import subprocess
import sys
import sysconfig

import pytest

from tests.support.debuggee import Debuggee, write_script
from tests.support.wire import HANG_SECONDS, until

pytestmark = pytest.mark.slow

PRELUDE = """
        import logging, os, queue, signal, sys, threading, time
        from concurrent.futures import ThreadPoolExecutor, as_completed, wait
        def start(work, *arguments, daemon=True):
            thread = threading.Thread(target=work, args=arguments, daemon=daemon, name="t")
            thread.start()
            return thread
        def cross(first, second, meeting):
            with first:  #@first
                meeting.wait()
                with second:  #@second
                    pass
"""


@pytest.fixture
def run(tmp_path):
    """With no client."""
    started = []

    def start(text, *options):
        script = write_script(tmp_path / f"main{len(started) or ''}.py", PRELUDE + text)
        started.append(Debuggee(script, (*options, "--python", sys.executable)))
        return started[-1]

    yield start
    for each in started:
        each.close()


def wait_to_hear(debuggee, *texts):
    try:
        until(lambda: all(each in debuggee.stderr for each in texts))
    except AssertionError:
        pytest.fail(f"{[it for it in texts if it not in debuggee.stderr]} in:\n{debuggee.stderr}")


def test_a_stall_names_every_kind_of_wait_and_ends_the_program(run):
    debuggee = run("""
        class Shop:
            def __init__(self):
                self.orders, self.opened = queue.Queue(), threading.Condition()
            def wait_to_open(self):
                with self.opened:
                    self.opened.wait_for(lambda: False)
        shop, ready, seats = Shop(), threading.Event(), threading.Semaphore(0)
        gate, full, notes = threading.Barrier(2), queue.Queue(1), [queue.SimpleQueue()]
        full.put(1)
        def read(index):
            notes[index].get(True, timeout=None)
        def drain(feed=queue.SimpleQueue()):
            for _ in iter(feed.get, None): pass
        class Backlog(queue.Queue):
            def get(self): super().get()
        start(ready.wait, daemon=False), start(drain), start(Backlog().get)
        for work in seats.acquire, gate.wait, shop.orders.get, full.join, shop.wait_to_open:
            start(work)
        start(full.put, 2), start(read, 0)
        print("the end")
    """)
    assert (debuggee.wait(), debuggee.stdout) == (3, "the end\n")
    assert debuggee.stderr.startswith("scriptdbg: Stall: every thread waits")
    wait_to_hear(
        debuggee,
        "for thread 2 to end, so that the program can exit.",
        *("for event ready to be set.", "for semaphore seats.", "to reach barrier gate."),
        *("for an item from queue Shop.orders.", "for the tasks of queue full to be done."),
        *("for condition Shop.opened to be notified.", "for room in queue full."),
        *("for an item from queue notes[0].", "from queue feed.", "from queue Backlog."),
    )


def test_a_blocked_event_loop_ends_whatever_else_it_would_catch(run):
    debuggee = run("""
        import asyncio
        lock = threading.Lock()
        async def use():
            with lock:
                await asyncio.sleep(0)
        async def main():
            await asyncio.gather(use(), use())
        try: int("x")
        except: pass
        try: asyncio.run(main())
        except (OSError, queue.Empty): pass
        except Exception as error: pass
        finally: print()
    """)
    assert debuggee.wait() == 3
    assert debuggee.stderr.startswith("scriptdbg: Deadlock: thread 1 (MainThread) waits for itself")


def test_a_lock_that_another_thread_may_release_is_not_called_certain(run):
    debuggee = run("""
        import contextlib
        stacked, wrapped, turn = threading.Lock(), threading.Lock(), threading.Lock()
        stack = contextlib.ExitStack()
        class Guard:
            def __enter__(self): wrapped.__enter__()
        def hand_on():
            stack.enter_context(stacked), Guard().__enter__()
        def use(lock):
            with lock: pass
        def await_turn():
            with turn: turn.acquire()
        start(hand_on).join()
        waiters = start(use, stacked), start(use, wrapped), start(await_turn)
        input()
        stack.close(), wrapped.release(), turn.release()
        for each in waiters: each.join()
    """)
    wait_to_hear(debuggee, "lock stacked", "lock wrapped", "handed to another", "its own Lock")
    debuggee.type()
    assert debuggee.wait() == 0
    headings = [it for it in debuggee.stderr.splitlines() if it[0] != " "]
    assert [it.startswith("scriptdbg: Possibl") for it in headings] == [True] * 3, debuggee.stderr


def test_main_is_left_waiting_for_what_none_of_its_threads_shows(run):
    for_ctrl_c = run("""
        try: queue.Queue().get()
        except OSError: pass
        except: pass
    """)
    for_callback = run("""
        import _thread
        jobs = queue.Queue()  # The thread has no frame until it calls `put`.
        _thread.start_new_thread(next, (map(jobs.put, map(os.read, [0], [1])),))
        jobs.get()
    """)
    wait_to_hear(for_ctrl_c, "Possible stall", "may be waiting for Ctrl-C")
    wait_to_hear(for_callback, "Possible stall", "native code has threads of its own")
    for_ctrl_c.process.send_signal(signal.SIGINT), for_callback.type()
    assert [each.wait() for each in (for_ctrl_c, for_callback)] == [0, 0]


@pytest.mark.skipif(
    sysconfig.get_config_var("Py_GIL_DISABLED") == 1, reason="our threads allocate too little"
)
def test_main_is_left_waiting_for_a_finalizer_that_runs_on_a_thread_of_ours(run):
    debuggee = run("""
        import gc
        lock, main = threading.Lock(), threading.get_ident()
        def finalize(*_):
            if threading.get_ident() != main:
                gc.callbacks.clear(), gc.disable()
                with lock: os.read(0, 1)
        gc.callbacks.append(finalize), gc.set_threshold(1, 0)
        while not lock.locked(): time.sleep(0.01)
        with lock: pass
    """)
    wait_to_hear(debuggee, "Possible stall", "such as a finalizer")
    debuggee.type()
    assert debuggee.wait() == 0


def test_cycles_are_told_while_main_runs_on_and_correct_code_is_not_accused(run):
    debuggee = run("""
        import collections, dataclasses
        def crossed(one, other, work=cross):
            meeting = threading.Barrier(2)
            start(work, one, other, meeting), start(work, other, one, meeting)
        forks = [threading.RLock() for _ in range(3)]
        crossed(forks[1], forks[2])

        @dataclasses.dataclass
        class Account:
            lock: object = dataclasses.field(default_factory=threading.Lock)
        account, by_name = Account(), collections.defaultdict(threading.Lock)
        crossed(account.lock, by_name["ada"])

        def by_hand(first, second, meeting):
            first.acquire(), meeting.wait(), second.acquire()
        left, right = threading.Lock(), threading.Lock()
        crossed(left, right, by_hand)

        handler, state = logging.NullHandler(), threading.Condition()
        logging.Handler.createLock(handler)
        crossed(handler.lock, state)

        def hand_in():
            with desk:
                pool.submit(check).result()
        def check():
            with desk: pass
        desk, pool = threading.Lock(), ThreadPoolExecutor(2)
        start(hand_in)

        def outer(meeting):
            meeting.wait()
            wait([small.submit(inner), small.submit(inner)])
        def inner(): pass
        small, meeting = ThreadPoolExecutor(2), threading.Barrier(2)
        small.submit(outer, meeting), small.submit(outer, meeting)

        def await_signal():
            innocent_signal.acquire(), innocent_signal.acquire()
        def with_patience(first, second, meeting):
            with first:
                meeting.wait()
                second.acquire(timeout=1000)
        innocent_signal, innocent_a, innocent_b = (threading.Lock() for _ in range(3))
        signalled = start(await_signal)
        crossed(innocent_a, innocent_b, with_patience)
        input()
        innocent_signal.release()
        signalled.join()
        os._exit(0)
    """)
    wait_to_hear(
        debuggee,
        *("for lock forks[1], which", "for lock forks[2], which"),
        *("for lock Account.lock, which", "for lock by_name['ada'], which"),
        "not certain, since another thread may release a Lock that was taken with acquire().",
        *("for lock state, which", "for lock second, held by thread"),
        *("for the future of task check, which thread", "for lock desk, which"),
        "task inner, which is queued in a starved pool (all 2 workers of small are waiting)",
    )
    debuggee.type()
    assert debuggee.wait() == 0
    headings = [it.split(":")[1] for it in debuggee.stderr.splitlines() if it[0] != " "]
    assert sorted(headings) == [" Deadlock"] * 4 + [" Possible deadlock"] * 2, debuggee.stderr
    assert "innocent" not in debuggee.stderr


def test_a_program_that_something_may_wake_is_left_running(run):
    for_ctrl_c = run("""
        threading.Event().wait()
    """)
    server = run("""
        stop = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        pool = ThreadPoolExecutor()
        pool.submit(print, "ready", flush=True)
        stop.wait()
    """)
    with_handler = run("""
        jobs = queue.SimpleQueue()
        signal.signal(signal.SIGTERM, lambda *_: jobs.put(None))
        jobs.get()
    """)
    with_foreign_thread = run("""
        import ctypes
        libc = ctypes.CDLL(None)
        libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
        queue.Queue().get()
    """)
    server.wait_for_stdout("ready")
    wait_to_hear(for_ctrl_c, "Possible stall", "main may be waiting on its event for Ctrl-C")
    wait_to_hear(with_handler, "Possible stall", "the program has a handler for SIGTERM")
    wait_to_hear(with_foreign_thread, "Possible stall", "native code has threads of its own")
    for_ctrl_c.process.send_signal(signal.SIGINT)
    server.process.terminate(), with_handler.process.terminate()
    assert [each.wait() for each in (for_ctrl_c, server, with_handler)] == [-signal.SIGINT, 0, 0]
    assert server.stderr == ""


def test_a_timeout_counts_though_its_variable_has_changed_since(run):
    debuggee = run("""
        class Patience:
            def __bool__(self):  # As `block`, so it runs once the call has its timeout.
                global patience
                patience = None
                return True
        patience, block, jobs = 0.8, Patience(), queue.SimpleQueue()
        try: jobs.get(block, patience)
        except queue.Empty: print(patience)
    """)
    assert (debuggee.wait(), debuggee.stdout, debuggee.stderr) == (0, "None\n", "")


def test_a_client_is_stopped_at_a_cycle_and_sees_plain_locks(debug_python):
    client = debug_python(
        PRELUDE
        + """
        def main():
            door, gate, meeting = threading.Lock(), threading.RLock(), threading.Barrier(2)
            with door:  #@enter
                gate.acquire()  #@inside
            gate.release()  #@after
            start(cross, door, gate, meeting), start(cross, gate, door, meeting)  #@start
            input()
        main()
    """
    )
    client.run_to("enter")
    client.ask("set_step_into_libraries", enabled=True)
    assert client.trail("step", "step") == ["inside", "after"]
    seen = client.variables(scope="local")
    assert (seen["door"].type, seen["door"].value) == ("lock", "<Lock unlocked>")
    assert client.evaluate("[gate]") == "[<RLock locked by 'MainThread'>]"
    assert client.evaluate("door.acquire(), door.release()") == "(True, None)"
    assert client.do("continue").reason == "deadlock"
    assert (client.label(), client.functions()[0]) == ("second", "cross")
    rows = client.threads()
    assert rows[2]["waiting_on"] == "lock gate, held by thread 3"
    assert rows[3]["waiting_for"] == [rows[2]["tid"]]
    assert client.evaluate("first.acquire(False), second.acquire(False)", rows[2]["tid"]) == (
        "(False, False)"
    )


def test_a_client_is_stopped_at_a_hang_whose_thread_is_busy_in_a_signal_handler(debug_python):
    client = debug_python(
        PRELUDE
        + """
        lock, taken, is_busy = threading.RLock(), threading.Event(), False
        def spin(*_):
            global is_busy
            while True:
                is_busy = True
        def leave_locked():
            lock.acquire(), taken.set(), input()
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            while not is_busy:
                pass
        signal.signal(signal.SIGUSR1, spin)
        start(leave_locked), taken.wait()
        lock.acquire()
    """
    )
    client.ask("start")
    until(lambda: "held by thread 2" in (client.threads()[1].get("waiting_on") or ""))
    client.debuggee.type()
    assert client.stop().reason == "deadlock"
    assert client.functions()[0] == "spin"


def test_followed_children_are_tracked_and_know_what_the_fork_left_locked(run):
    debuggee = run(
        """
        import subprocess, warnings
        warnings.simplefilter("ignore")
        mine, theirs, taken = threading.Lock(), threading.Lock(), threading.Event()
        def keep():
            with theirs:
                taken.set(), input()
        start(keep), taken.wait()
        with mine:
            child = os.fork()
        if not child:
            with mine, theirs: pass
        text = "import threading\\nlock = threading.Lock()\\nwith lock, lock: pass"
        code = subprocess.run([sys.executable, "-c", text]).returncode
        print(os.waitstatus_to_exitcode(os.wait()[1]), code, flush=True)
        os._exit(0)
    """,
        "--follow-forks",
    )
    assert (debuggee.wait(), debuggee.stdout) == (0, "3 3\n")
    wait_to_hear(debuggee, "without releasing lock theirs", "before the fork", "over lock.")


def test_listen_tracks_only_if_asked_and_infers_the_holders_of_older_locks(tmp_path, run):
    tracked = run("\n        print(type(threading.Lock()) is type(queue.Queue().mutex)), input()")
    off = run(
        "\n        print(type(threading.Lock()) is type(queue.Queue().mutex)), input()",
        "--no-track-locks",
    )
    text = """
        import scriptdbg
        scriptdbg.listen()
        old = threading.Lock()
        assert type(old) is type(queue.Queue().mutex)
        scriptdbg.listen(track_locks=True)
        new, meeting = threading.Lock(), threading.Barrier(2)
        start(cross, old, new, meeting)
        cross(new, old, meeting)
    """
    script, log = write_script(tmp_path / "own.py", PRELUDE + text), tmp_path / "log"
    with log.open("w") as stderr, subprocess.Popen([sys.executable, script], stderr=stderr) as own:
        try:
            until(lambda: "for lock old, held by thread 2" in log.read_text())
            own.send_signal(signal.SIGINT)
            assert own.wait(HANG_SECONDS) == -signal.SIGINT
        finally:
            own.kill()
    assert log.read_text().startswith("scriptdbg: Deadlock: threads 1 and 2")
    for debuggee, is_real in (tracked, False), (off, True):
        debuggee.type()
        assert (debuggee.wait(), debuggee.stdout) == (0, f"{is_real}\n")
