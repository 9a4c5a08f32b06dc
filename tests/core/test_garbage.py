"""What debugging leaves to the cycle collector, and when that may run."""

import gc
import operator
import signal
import socket
import struct
import weakref
from threading import get_ident

import pytest

from scriptdbg.core import collector
from scriptdbg.core.gil import HAS_GIL
from scriptdbg.languages.python import snapshots
from tests.support.wire import until

GAME = """
    extends Node
    var frames := 0
    func count() -> int:
        return frames
    func _process(_delta):
        frames += 1  #@frame
"""

CENSUS = """
    import gc, os, signal
    KINDS = "Aside", "LeashedHooks", "Outbox", "SocketLink"
    def census(*_):
        found = sorted(type(it).__name__ for it in gc.get_objects() if type(it).__name__ in KINDS)
        os.write(1, f"{found}\\n".encode())
    gc.disable()
    signal.signal(signal.SIGUSR1, census)
"""

SWEEPS = """
    import gc, os, sys
    from scriptdbg.core import sweeper
    def note(phase, info):
        if phase == "stop" and sys._getframe(1).f_code.co_name == "_sweep":
            os.write(1, b"swept\\n")
    sweeper.MIN_REST_SECONDS = 0
    gc.callbacks.append(note)
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_reset", [False, True])
def test_a_client_that_has_gone_leaves_no_cycle_and_nor_do_its_evaluations(debug, plant, is_reset):
    plant(CENSUS)
    client = debug(GAME)
    client.ask("watch_console")
    client.run_to("frame", condition="count() > 2")
    assert client.evaluate("count()") == "3"
    client.set_breakpoints()
    client.ask("continue")
    if is_reset:
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    debuggee = client.debuggee
    other = debuggee.attach()

    def census():
        other.threads()  # With no GIL, the I/O thread frees what others dropped only when it runs.
        told = len(debuggee.stdout)
        debuggee.process.send_signal(signal.SIGUSR1)
        return until(lambda: debuggee.stdout[told:].strip())

    client.close()
    until(lambda: census() == "['Outbox', 'SocketLink']", census)  # The other client's.


@pytest.mark.slow
@pytest.mark.skipif(HAS_GIL, reason="With the GIL, Python collects often enough.")
def test_with_no_gil_a_collection_follows_a_stop(debug, plant):
    plant(SWEEPS)
    client = debug(GAME)
    client.run_to("frame")
    assert client.debuggee.stdout == ""
    client.do("continue")
    client.debuggee.wait_for_stdout("swept")


@pytest.mark.usefixtures("no_collection")
def test_copying_stacks_keeps_no_callers_variables():
    class Variable:
        pass

    def call():
        variable = Variable()
        gc.enable()  # Only then does 3.11 take the path that turns it off.
        snapshots.copy_stacks(operator.attrgetter("f_code"), only=get_ident())
        gc.disable()
        return weakref.ref(variable)

    assert call()() is None


@pytest.mark.parametrize("answers", [[True], [False, True, True]])
def test_the_end_of_one_stop_does_not_let_the_collector_into_the_next(answers):
    keeper, usual = collector._Collector(), gc.get_threshold()
    keeper.put_off(collector.STOP)
    try:
        keeper.catch_up(iter(answers).__next__)
        assert gc.get_threshold()[0] > usual[0]
        keeper.catch_up(iter([False, True, False, False]).__next__)  # That one is over at once.
        assert gc.get_threshold() == usual
    finally:
        gc.set_threshold(*usual)


def test_a_stop_that_comes_and_goes_during_a_release_leaves_the_threshold_as_it_was(monkeypatch):
    keeper, usual = collector._Collector(), gc.get_threshold()
    set_threshold = gc.set_threshold
    # What another thread does just before each of the release's changes.
    meanwhile = iter([keeper.put_off, keeper.allow])

    def set_late(threshold):
        if act := next(meanwhile, None):
            act(collector.STOP)
        set_threshold(threshold)

    keeper.put_off("lock")
    monkeypatch.setattr(collector, "set_threshold", set_late)
    try:
        keeper.allow("lock")
        assert not list(meanwhile)
        assert gc.get_threshold() == usual
    finally:
        set_threshold(*usual)


def test_a_release_does_not_use_the_programs_mock_of_the_collector(monkeypatch):
    keeper, usual = collector._Collector(), gc.get_threshold()
    keeper.put_off(collector.STOP)
    with monkeypatch.context() as patch:
        patch.setattr(gc, "get_threshold", None)
        patch.setattr(gc, "set_threshold", None)
        keeper.allow(collector.STOP)
    assert gc.get_threshold() == usual
