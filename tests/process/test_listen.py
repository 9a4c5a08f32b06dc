"""`scriptdbg.listen()` in a program that Python itself runs."""

import sys

import pytest

from tests.process.support import MOST_BYTES_ADDED, greet, outcome_of, record_of


def test_the_import_loads_nothing_and_listening_hooks_nothing(write):
    source = """
        import socket, sys
        before = set(sys.modules)
        import scriptdbg
        print(set(sys.modules) - before)
        scriptdbg.trace_this_thread()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for bad in ("nowhere", 70000, 1.5, taken.getsockname()):
                try:
                    scriptdbg.listen(bad)
                except (ValueError, OSError) as error:
                    print(isinstance(error, OSError), str(error).split()[-1])
        print(scriptdbg.listen(0) == scriptdbg.listen(), sys.gettrace())
        tools = range(6) if hasattr(sys, "monitoring") else ()
        print(any(sys.monitoring.get_tool(it) and sys.monitoring.get_events(it) for it in tools))
    """
    code, stdout, stderr = outcome_of(sys.executable, write("app.py", source))
    assert (code, stderr) == (0, "")
    refusals = ["False 65535", "False 65535", "False port", "True use"]
    assert stdout.splitlines() == ["{'scriptdbg'}", *refusals, "True None", "False"]


def test_a_worker_can_listen_and_wait_and_frames_already_running_stop(write, start_bare, cleanup):
    source = """
        import scriptdbg, threading
        worker = threading.Thread(target=lambda: print(scriptdbg.listen(wait=True)))
        worker.start()
        worker.join()
        print("joined")
    """
    script = write("app.py", source)
    process = start_bare(script)
    record = record_of(process.pid)
    client = greet(record, cleanup)
    assert (record.name, client.hello.started) == ("app.py", False)
    client.ask("set_breakpoints", path=str(script), breakpoints=[{"line": 5}])
    client.ask("start")
    client.expect("debug_enter_thread")
    assert [frame["line"] for frame in client.ask("get_stack_dump").frames] == [5]
    client.close()
    assert process.communicate() == (f"{record.address}\njoined\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_the_memory_that_the_debugger_adds_is_bounded(write, run_in_background):
    source = """
        def resident():
            return int(open("/proc/self/status").read().split("VmRSS:")[1].split()[0]) * 1024
        print(resident()) #@here
    """
    script = write("app.py", source)
    client = run_in_background(script, "--wait").attach()
    client.run_to("here")
    client.variables()
    assert client.finish() == 0
    bare = int(outcome_of(sys.executable, script).stdout)
    assert int(client.debuggee.stdout) - bare <= MOST_BYTES_ADDED
