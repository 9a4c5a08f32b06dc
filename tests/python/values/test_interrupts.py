import gc
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest

from scriptdbg.core.errors import Cancelled, TimedOut
from scriptdbg.core.leash import Leash
from scriptdbg.core.parking import Parker
from scriptdbg.languages.python import interrupts
from scriptdbg.languages.python.interrupts import run_leashed, shielded
from tests.support.wire import until


@pytest.fixture(autouse=True)
def no_code_of_other_tests():
    """A collection runs Hypothesis's callback, and the finalizers of earlier tests' garbage, in the
    middle of the work. A hit that lands there is unraisable, and then lands in pytest's hook."""
    gc.collect()
    callbacks, gc.callbacks[:] = gc.callbacks.copy(), []
    yield
    gc.callbacks[:0] = callbacks


def leash_of(seconds=60):
    return Leash(Parker(), seconds)


def spin():
    while True:
        pass


@contextmanager
def repeating(action):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            action()
            time.sleep(0)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def pulling_once(leash, began):
    return repeating(lambda: began and leash.pull(Cancelled("enough")))


def test_work_that_ends_in_time_gives_its_own_outcome():
    assert run_leashed(lambda: 7, leash_of()) == 7
    with pytest.raises(ZeroDivisionError):
        run_leashed(lambda: 1 / 0, leash_of())


def test_a_pull_ends_a_loop_and_its_cleanup_runs(monkeypatch):
    monkeypatch.setattr(interrupts, "CLEANUP_SECONDS", 60)
    leash, began, cleaned = leash_of(), [], []

    def work():
        try:
            began.append(True)
            spin()
        finally:
            cleaned.append(True)

    with pulling_once(leash, began), pytest.raises(Cancelled, match="enough"):
        run_leashed(work, leash)
    with pytest.raises(Cancelled):
        run_leashed(work, leash)
    assert cleaned == [True]


def swallow_for_ever():
    while True:
        try:  # noqa: SIM105
            time.sleep(0.001)
        except BaseException:
            pass


def swallow_and_return():
    try:
        spin()
    except BaseException:
        return "a wrong answer"


def swallow_and_keep():
    kept = []
    while len(kept) < 2:
        try:
            spin()
        except BaseException as error:
            kept.append(error)
    spin()


def wait_in_turns():
    while not threading.Event().wait(0.001):
        pass


@pytest.mark.parametrize(
    "work", [spin, swallow_for_ever, swallow_and_return, swallow_and_keep, wait_in_turns]
)
def test_the_deadline_ends_it(work):
    if work is swallow_for_ever and sys.version_info[:2] == (3, 12):
        pytest.skip("3.12 counts the jump out of the handler as inside the `try`")
    with repeating(interrupts.enforce), pytest.raises(TimedOut):
        run_leashed(work, leash_of(0.01))


def test_an_outer_run_is_ended_through_an_inner_one():
    with repeating(interrupts.enforce), pytest.raises(TimedOut, match=r"0\.01 s"):
        run_leashed(lambda: run_leashed(spin, leash_of()), leash_of(0.01))
    assert interrupts._runs == {}


def test_no_tracer_sees_the_work_and_it_sees_what_follows():
    seen = []
    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: seen.append(frame.f_code.co_name))
    try:
        with repeating(interrupts.enforce), pytest.raises(TimedOut):
            run_leashed(spin, leash_of(0.01))
        seen_then = list(seen)
        leash_of()
    finally:
        sys.settrace(previous)
    assert "spin" not in seen_then
    assert "leash_of" in seen[len(seen_then) :]


@pytest.mark.filterwarnings("error")
def test_a_hit_never_lands_after_the_work(quick_switches, monkeypatch):
    monkeypatch.setattr(interrupts, "CLEANUP_SECONDS", 0)

    def work(length):
        if length % 10 == 0:
            time.sleep(0)  # On a busy machine, the other thread may otherwise seldom run.
        return [abs(n) for n in range(length)]

    outcomes = {"finished": 0, "ended": 0}
    with repeating(interrupts.enforce):
        passes = 0
        while min(outcomes.values()) < 100:
            passes += 1
            try:
                run_leashed(partial(work, passes % 100), leash_of(0))
                outcomes["finished"] += 1
            except TimedOut:
                outcomes["ended"] += 1
            for _ in range(20):  # A stray hit would land here, and fail the test.
                leash_of()
    assert interrupts._runs == {}


@pytest.mark.parametrize("style", ["acquire", "with", "condition"])
def test_work_that_was_waiting_for_a_lock_does_not_keep_it(style):
    lock, leash, outcome = threading.Lock(), leash_of(), []

    def by_acquire():
        lock.acquire()
        try:
            spin()
        finally:
            lock.release()

    def by_with():
        with lock if style == "with" else condition:
            spin()

    def run():
        with pytest.raises(Cancelled):
            run_leashed(by_acquire if style == "acquire" else by_with, leash)
        outcome.append("ended")

    def is_waiting():
        frame = sys._current_frames().get(thread.ident)
        offset = frame.f_lasti
        time.sleep(0.01)
        is_there = frame.f_code.co_name in ("by_acquire", "by_with", "__enter__")
        return is_there and frame.f_lasti == offset

    condition = threading.Condition(lock)
    thread = threading.Thread(target=run)
    with lock:
        thread.start()
        until(is_waiting)
        leash.pull(Cancelled("enough"))
    until(lambda: lock.locked() or outcome)
    until(lambda: interrupts.enforce() or outcome)
    assert not lock.locked()


def test_shielded_code_runs_to_its_end():
    leash, steps = leash_of(), []

    def delicate():
        steps.append("began")
        until(lambda: leash.failure)
        interrupts.enforce()
        steps.append("whole")

    def work():
        shielded(delicate)
        steps.append("went on")

    with pulling_once(leash, steps), pytest.raises(Cancelled):
        run_leashed(work, leash)
    assert steps == ["began", "whole"]
