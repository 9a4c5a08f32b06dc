"""The debugger's own threads."""

import _thread
import signal
import subprocess
import sys
from pathlib import Path

from scriptdbg.core import own_threads


def blocked():
    return signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_one_is_born_with_signals_blocked_and_its_starter_keeps_its_own(monkeypatch):
    """Blocking them as its first act would leave a moment in which it could be sent one."""
    at_birth, has_run = [], _thread.allocate_lock()
    has_run.acquire()

    def first_act(worker):
        at_birth.append(blocked())
        has_run.release()

    monkeypatch.setattr(own_threads._Worker, "_serve", first_act)
    before = blocked()
    own_threads._Worker(None)
    with has_run:
        assert {signal.SIGUSR1, signal.SIGINT, signal.SIGTERM} <= at_birth[0]
    assert blocked() == before


def test_those_of_a_busy_moment_end_again():
    script = """
import _thread, sys
from scriptdbg.core import own_threads
from tests.support.wire import until

gate = _thread.allocate_lock()
def pass_gate():
    with gate:
        pass
with gate:
    for _ in range(10):
        own_threads.start(pass_gate)
    until(lambda: len(own_threads._idents) == 10)
until(lambda: len(sys._current_frames()) == 1 + own_threads._MOST_IDLE)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
