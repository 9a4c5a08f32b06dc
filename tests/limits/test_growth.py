"""Work that once grew faster than it should. `benchmarks/scaling.py` measures the rest."""

import sys

import pytest

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python import files
from scriptdbg.languages.python.plan import Needs, Plan
from scriptdbg.languages.python.source import LineSite


def lines_run(action):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.usefixtures("no_collection")
def test_a_python_function_pays_for_no_breakpoint_outside_it():
    code = lines_run.__code__
    path, own = files.of(code).real_path, code.co_firstlineno + 1

    def cost(others):
        sites = [LineSite(path, line) for line in (own, *range(1000, 1000 + others))]
        plan = Plan.make(Needs(), Debugger(), sites)
        count = lines_run(lambda: plan.watch(code))
        assert list(plan.watch(code).lines) == [own]
        return count

    cost(0)  # It fills caches.
    assert cost(1000) == cost(0)
