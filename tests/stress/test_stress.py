"""A short run of the stress script in each language, and a planted fault for each of its checks."""

import sys
from textwrap import dedent

import pytest

from tools.stress import crowd, run
from tools.stress.failure import Failure
from tools.stress.subjects import SUBJECTS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it measures through /proc"),
    pytest.mark.timeout(300),  # Each wait has its own limit.
]

PATCH = """
import _thread, itertools, time
from scriptdbg.core import debugger, thread
from scriptdbg.server.session import Session

kept, calls = [], itertools.count(1)

def before(owner, name):
    '''The function comes before the original, or in its place if it returns true.'''
    original = getattr(owner, name)
    def plant(first):
        def planted(*args, **options):
            return None if first(*args) else original(*args, **options)
        setattr(owner, name, planted)
    return plant
"""

# With the failure that each must bring.
FAULTS = {
    "a hit is passed over": (
        "lost hit: .* stops",
        """
        @before(thread, "check_breakpoints")
        def _(debugger, thread, sites):
            return thread.top().location().function.endswith("mark") and next(calls) % 4 == 0
        """,
    ),
    "a log line is dropped": (
        "lost hit: .* log lines",
        """
        @before(thread.DebugThread, "report")
        def _(self, kind, text, *rest):
            return text.startswith("each") and next(calls) % 4 == 0
        """,
    ),
    "a write goes uncounted": (
        "lost hit: .* hits of the watchpoint",
        """
        from scriptdbg.core.timeline import Timeline
        @before(Timeline, "count")
        def _(self, point):
            if "Watch" in type(point).__name__ and next(calls) % 4 == 0:
                point.hits -= 1
        """,
    ),
    "a variable changes": (
        "changed result: it printed",
        """
        @before(thread.DebugThread, "safepoint")
        def _(self, *sites):
            if self.top().location().function.endswith("mark"):
                self.top().self_value().total += 1
        """,
    ),
    "something is printed": (
        "changed result: it wrote to stderr",
        """
        @before(debugger.Debugger, "remove_thread")
        def _(self, thread):
            os.write(2, b"oops")
        """,
    ),
    "each request leaves pages": (
        "growth in memory",
        """
        @before(Session, "_receive_frame")
        def _(*args):
            kept.append(b"x" * (1 << 19))
        """,
    ),
    "each request leaves small objects": (
        "growth in memory",
        """
        @before(Session, "_receive_frame")
        def _(*args):
            kept.append([object() for _ in range(1000)])
        """,
    ),
    "each client leaves a thread": (
        "growth in [a-z ]*threads",
        """
        @before(Session, "__init__")
        def _(*args):
            _thread.start_new_thread(time.sleep, (1000,))
        """,
    ),
    "each client leaves a file": (
        "growth in [a-z ]*descriptors",
        """
        @before(Session, "__init__")
        def _(*args):
            os.dup(2)
        """,
    ),
}


@pytest.mark.parametrize("language", SUBJECTS)
def test_a_short_run_passes(language):
    tally = run.stress(language, seed=0, commands=1000).tally
    assert tally["commands"] == 1000
    assert min(tally["stops"], tally["passes checked"], tally["threads born"]) > 5
    assert tally["clients"] > 2


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault, monkeypatch):
    failure, code = FAULTS[fault]
    monkeypatch.setattr(run, "SETTLE_SECONDS", 0)
    with pytest.raises(Failure, match=f"^{failure}"):
        run.stress("python", seed=0, commands=200, planted=PATCH + dedent(code))


def test_the_last_search_for_the_names_of_locks_is_not_counted_as_growth():
    code = """
        from scriptdbg.languages.python.feeds.locks import names
        @before(Session, "_receive_frame")
        def _(*args):
            names._last_search[1][next(calls)] = names.Found("lock", True)
        """
    summary = run.stress("python", seed=0, commands=200, planted=PATCH + dedent(code))
    assert summary.warm.objects["Found"] == summary.last.objects["Found"] == 0


def test_a_thread_that_is_never_woken_is_a_hang(monkeypatch):
    monkeypatch.setattr(crowd, "HANG_SECONDS", 2)
    planted = "thread.DebugThread.let_go = thread.DebugThread.post = lambda self: None"
    with pytest.raises(Failure, match=r"^hang: 2 s went by"):
        run.stress("python", seed=0, commands=200, planted=PATCH + planted)
