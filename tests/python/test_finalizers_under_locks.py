"""The collector may run a finalizer while the debugger holds the lock of a client's queue."""

import pytest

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
