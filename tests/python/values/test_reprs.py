"""A program's `__repr__`, at its worst."""

import threading
import time

import pytest

from scriptdbg.languages.python import interrupts
from scriptdbg.languages.python.values import (
    describe_exception,
    forget_slow_types,
    preview,
    reprs,
    to_text,
)
from tests.support.wire import until


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """No call is too slow, however busy the machine, until a test says so."""
    monkeypatch.setattr(reprs, "SECONDS", 30)
    yield
    until(lambda: interrupts.enforce() or not reprs._unfinished)
    forget_slow_types()


@pytest.fixture
def impatient(patient, monkeypatch):
    monkeypatch.setattr(reprs, "SECONDS", 0.05)


def with_repr(function, base=object):
    value = type("Odd", (base,), {"__repr__": function, "__str__": function})()
    value.x = 1
    return value


def test_it_runs_on_a_thread_that_the_program_never_sees():
    before = threading.enumerate()
    value = with_repr(lambda self: f"{threading.current_thread().ident}")
    assert int(preview(value).text) != threading.get_ident()
    assert threading.enumerate() == before


@pytest.mark.parametrize("kind", [ValueError, SystemExit, KeyboardInterrupt, GeneratorExit])
def test_whatever_it_raises_the_state_is_shown(kind):
    def fail(self):
        raise kind

    assert preview([with_repr(fail)]).text == f"[<repr() raised {kind.__name__}> <Odd x=1>]"
    assert to_text(with_repr(fail)) == f"<str() raised {kind.__name__}>"
    assert describe_exception(with_repr(fail, Exception)).endswith(f"raised {kind.__name__}>")


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda self: "x" * 1_000_000, "x" * 200 + "…"),
        (lambda self: "two\n    lines \udc80", r"two lines \udc80"),
        (lambda self: 7, "<repr() raised TypeError> <Odd x=1>"),
        (lambda self: repr(self), "<repr() raised RecursionError> <Odd x=1>"),
    ],
    ids=["huge", "lines", "no text", "endless"],
)
def test_whatever_it_gives_one_bounded_line_is_shown(function, text):
    assert preview(with_repr(function)).text == text


def test_a_huge_container_is_not_asked():
    value = with_repr(lambda self: "asked", list)
    assert preview(value).text == "asked"
    value += range(20_000)
    assert preview(value).text.startswith("Odd([0, 1, ")


def test_one_that_waits_for_a_lock_is_asked_once_and_gives_the_lock_back(impatient, monkeypatch):
    lock, calls = threading.Lock(), []

    def locked(self):
        calls.append(self)
        lock.acquire()
        try:
            return "free"
        finally:
            lock.release()

    value = with_repr(locked)
    with lock:
        until(lambda: forget_slow_types() or (preview(value) and calls))
        for _ in range(3):
            assert preview(value).text == "<repr() is too slow> <Odd x=1>"
            forget_slow_types()
        assert len(calls) == 1
    until(lambda: not reprs._unfinished)
    monkeypatch.setattr(reprs, "SECONDS", 30)
    assert preview(value).text == "free"


def test_one_that_spins_is_ended_and_not_asked_again_in_that_stop(impatient):
    calls = []

    def spin(self):
        calls.append(self)
        while True:
            pass

    value = with_repr(spin)
    for _ in range(3):
        assert "too slow" in preview(value).text
        until(lambda: interrupts.enforce() or not reprs._unfinished)
    assert len(calls) <= 1


def test_many_calls_that_are_each_a_little_slow_add_up(impatient):
    calls = []
    value = with_repr(lambda self: calls.append(time.sleep(0.03)) or "slow")
    texts = [preview(value).text for _ in range(20)]
    assert len(calls) <= 3
    assert "too slow" in texts[-1]


def test_stuck_threads_do_not_pile_up(impatient):
    release, calls = threading.Event(), []
    values = [with_repr(lambda self: str(calls.append(1) or release.wait())) for _ in range(20)]
    for value in values:
        assert "too slow" in preview(value).text
        forget_slow_types()
    release.set()
    assert len(calls) <= reprs.MAX_SLOW_TYPES
