"""What is kept of a thread goes when it ends: Python with no GIL seldom collects cycles."""

import collections
import gc
import inspect
import weakref

import pytest

from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.hooks import DebugHooks
from tests.support.programs import run_program
from tests.support.wire import until

CHURN = """
    extends SceneTree
    var lock := Mutex.new()
    var total := 0

    func _init():
        for i in 5:
            var thread := Thread.new()
            thread.start(work)
            thread.wait_to_finish()
        print(total)

    func work():
        lock.lock()
        total += 1
        lock.unlock()
"""


class Remembering(DebugHooks):
    def __init__(self, debugger, entry):
        super().__init__(debugger, Captures(), entry, on_ready=lambda: None)
        self.parts = []

    def thread_started(self, context):
        hooks = super().thread_started(context)
        if not context.is_main:
            self.parts += map(weakref.ref, (context, context.thread, hooks, hooks.thread))
        return hooks


@pytest.mark.parametrize("races", [False, True])
def test_an_ended_script_thread_leaves_no_cycle(tmp_path, races):
    debugger = Debugger(checks=Checks(races=races))
    hooks = Remembering(debugger, tmp_path / "main.gd")
    gc.disable()
    try:
        assert run_program(tmp_path, CHURN, hooks=hooks).output == ["5"]
        debugger.finish()
        assert len(hooks.parts) == 20
        until(lambda: all(part() is None for part in hooks.parts))
    finally:
        gc.enable()


def test_an_ended_script_thread_may_still_be_woken_and_stopped(tmp_path):
    """An unlock wakes a copy of its waiters, and the program's end stops a copy of the roster."""
    hooks, contexts = Remembering(Debugger(), tmp_path / "main.gd"), []
    started = hooks.thread_started
    hooks.thread_started = lambda context: contexts.append(context) or started(context)
    assert run_program(tmp_path, CHURN, hooks=hooks).output == ["5"]
    ended = contexts[-1]
    assert ended.hooks.has_ended
    ended.wake()
    ended.stop()
    assert ended.trap


def test_a_wake_may_come_after_the_end(tmp_path):
    """Whoever unlocks a mutex may be slow to wake a waiter, which has had it and gone by then."""
    contexts = []

    class Keeping(Remembering):
        def thread_started(self, context):
            contexts.append(context)
            return super().thread_started(context)

    run_program(tmp_path, CHURN, hooks=Keeping(Debugger(), tmp_path / "main.gd"))
    for each in contexts[1:]:
        each.wake()
        each.stop()
    assert [each.origin.hooks.number for each in contexts] == [1, 2, 3, 4, 5, 6]


@pytest.mark.slow
def test_an_ended_python_thread_leaves_no_cycle(debug_python):
    client = debug_python("""
        import gc, threading

        def work():
            with lock:
                pass

        gc.disable()
        lock = threading.Lock()
        for _ in range(20):
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        left = sum(type(each).__name__ == "DebugThread" for each in gc.garbage)
        pass  #@end
    """)
    client.run_to("end")
    assert client.evaluate("left") == "0"


@pytest.mark.slow
def test_a_profiled_thread_is_not_seen_again_as_it_ends(debug_python):
    client = debug_python("""
        import gc, threading
        from scriptdbg import live

        def work():
            with live.section("work"):
                pass

        for _ in range(20):
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
        gc.collect()
        left = sum(type(each).__name__ == "DebugThread" for each in gc.get_objects())
        pass  #@end
    """)
    client.ask("set_profiling", sections=True)
    # The profiler calls `_replace` as a thread ends, so the tracer has a line to report there.
    lines, first = inspect.getsourcelines(collections.namedtuple)
    line = first + next(n for n, text in enumerate(lines) if "result = self._make(" in text)
    client.ask("add_breakpoint", path=collections.__file__, line=line, log="replaced")
    client.run_to("end")
    assert client.evaluate("left") == "1"
