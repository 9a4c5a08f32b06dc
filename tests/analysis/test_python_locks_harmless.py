"""A program whose locks are tracked behaves as it does without the debugger."""

import subprocess
import sys

from tests.support.debuggee import SCRIPTDBG, write_script
from tests.support.wire import HANG_SECONDS

PLAIN, TRACKED = [sys.executable], [*SCRIPTDBG, "run", "--python", sys.executable]


def output(command, tmp_path, text):
    words = [*command, write_script(tmp_path / "main.py", text)]
    result = subprocess.run(words, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_locks_pass_for_real_ones(tmp_path):
    text = """
        import _thread, collections, contextlib, copy, os, pickle, queue, re, sys, threading
        import traceback, warnings, weakref
        from unittest import mock
        def show(source):
            try:
                print(source, re.sub("0x[0-9a-f]+|owner=[0-9]+", "", repr(eval(source))))
            except Exception as error:
                names = [each.name for each in traceback.extract_tb(error.__traceback__)]
                print(source, repr(error), names)
        def subclass(base):
            class Mine(base): pass
            return Mine().acquire()
        def elsewhere(work):
            thread = threading.Thread(target=show, args=[work])
            thread.start(), thread.join()
        for make, real in (threading.Lock, _thread.allocate_lock), (threading.RLock, _thread.RLock):
            lock = make()
            for source in '''
                lock; hex(id(lock)) in repr(lock); type(lock); type(lock).__name__; dir(lock)
                lock.__class__; isinstance(lock, type(real())); isinstance(real(), type(lock))
                issubclass(type(real()), type(lock)); subclass(type(lock)); type(lock)()
                isinstance(lock, contextlib.AbstractContextManager); weakref.ref(lock)() is lock
                lock.release(); lock.__exit__(None, None, None); lock.release(1); lock.nothing
                lock.acquire(False, 1); lock.acquire(timeout=-2); lock.acquire(timeout="1")
                lock.acquire(timeout=1e100); lock.acquire(timeout=float("nan")); lock.acquire(x=1)
                lock.acquire(1, 2, 3); lock.acquire(True, blocking=True); setattr(lock, "x", 1)
                pickle.dumps(lock); copy.deepcopy(lock); vars(lock); len(lock); lock.locked()
                lock.acquire(timeout=1); lock; lock.acquire(False); lock.acquire(timeout=0.001)
                lock.locked(); lock._is_owned(); elsewhere("lock.acquire(timeout=0.001)")
                threading.Condition(lock).wait(0); lock; elsewhere("lock.release()"); lock
                lock._at_fork_reinit(); lock; lock.__enter__(); lock.release(); lock._release_save()
                threading.Condition(lock).notify(); type("Has", (), {"make": real})().make()
                pickle.loads(pickle.dumps(collections.defaultdict(make)))[0]
                isinstance(mock.Mock(spec=lock), type(lock))
            '''.replace("\\n", ";").split(";"):
                if source.strip():
                    show(source.strip())
        show('type("Has", (), {"make": threading.Lock})().make()'), show("threading.Lock(1)")
        if sys.version_info >= (3, 13):
            show("[isinstance(it, threading.Lock) for it in (threading.Lock(), lock, 1)]")
            show("isinstance(queue.Queue().mutex, threading.Lock | None), threading.Lock")

        with mock.patch("threading._CRLock", None):  # As gevent does.
            show("type(threading.RLock())")
        gone = weakref.ref(once := threading.Lock())
        with once: del once
        show("gone()")

        warnings.simplefilter("ignore")
        guard = threading.Lock()
        os.register_at_fork(before=guard.acquire, after_in_parent=guard.release,
                            after_in_child=guard._at_fork_reinit)
        if not os.fork():
            pickle.dumps(make)  # As `from threading import RLock` leaves it.
            with guard, threading.Lock(): os._exit(7)
        print(os.wait()[1], guard.locked())

        def audit(event, arguments):
            with guard: pass
            threading.RLock()
        sys.addaudithook(audit)
        with lock, threading.Lock(): pass

        class Last:
            def __init__(self):
                self.locks = threading.Lock(), threading.Condition(), threading.Lock, os.write
            def __del__(self):
                lock, condition, make, write = self.locks
                with lock, condition, make():
                    write(1, b"finalized")
        sys.stdout.flush()
        sys.last = Last()
    """
    assert output(TRACKED, tmp_path, text) == output(PLAIN, tmp_path, text)


def test_signal_handlers_and_finalizers_find_locks_as_they_would(tmp_path):
    text = """
        import faulthandler, gc, signal, threading, traceback
        faulthandler.dump_traceback_later(25, exit=True)  # So that a hang says where.
        lock, rlock, ticks = threading.Lock(), threading.RLock(), 0

        def count(*_):
            global ticks
            with lock:  # Python calls no handler inside the `with` below, which makes no call.
                ticks += 1
        class Garbage:
            __del__ = count
        signal.signal(signal.SIGALRM, count)
        signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
        gc.set_threshold(7)
        while ticks < 5000:
            garbage = Garbage()
            garbage.cycle = garbage
            with rlock, lock:
                pass
        signal.setitimer(signal.ITIMER_REAL, 0)
        del Garbage.__del__

        def disarm():
            return signal.setitimer(signal.ITIMER_REAL, 0)[1]
        def interrupt(*_):
            if disarm():
                raise KeyboardInterrupt
        def interrupted(work, seconds):
            try:  # It repeats, since Python misses a signal that comes just before a wait begins.
                signal.setitimer(signal.ITIMER_REAL, seconds, 0.05)
                work()
            except KeyboardInterrupt as error:
                return {each.filename for each in traceback.extract_tb(error.__traceback__)}
        def spin():
            while True:
                with lock, rlock, rlock:
                    pass
        signal.signal(signal.SIGALRM, interrupt)
        for turn in range(1000):
            assert interrupted(spin, 0.00002 + turn % 50 / 1e6) == {__file__}
            assert not lock.locked() and not rlock._is_owned()
        lock.acquire()
        assert interrupted(lock.acquire, 0.01) == {__file__} and lock.locked()
        signal.signal(signal.SIGALRM, lambda *_: disarm() and lock.release())
        assert interrupted(lock.acquire, 0.01) is None
    """
    assert output(TRACKED, tmp_path, text) == ""
    if sys.version_info < (3, 14):  # That one may call a handler as soon as it has a real lock.
        assert output(PLAIN, tmp_path, text) == ""
