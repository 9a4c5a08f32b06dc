"""Child processes: free of the debugger, or with `--follow-forks` targets of their own."""

import re
import subprocess
import sys

import pytest

from scriptdbg_protocol.targets import read_records
from tests.process.support import greet, outcome_of, record_of, run
from tests.support.wire import until

pytestmark = pytest.mark.slow


def test_a_child_drops_all_that_is_ours_and_runs_past_breakpoints(write, run_in_background):
    source = """
        import os, sys, warnings
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        def is_open(descriptor):
            try:
                return bool(os.fstat(descriptor))
            except OSError:
                return False
        def work():
            return "worked" #@work
        if (child := os.fork()) == 0:
            print(work(), sys.gettrace(), list(filter(is_open, range(256))), flush=True)
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), warnings.filters == filters)
        work()
    """
    debuggee = run_in_background(write("app.py", source), "--wait")
    client = debuggee.attach()
    client.run_to("work")
    assert read_records() == [debuggee.record]
    assert client.finish() == 0
    assert (debuggee.stdout, debuggee.stderr) == ("worked None [0, 1, 2]\n3 True\n", "")


def test_a_fork_among_the_programs_own_threads_still_warns_as_python_does(write):
    source = """
        import os, threading
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        os.fork() or os._exit(0)
        os.wait()
    """
    script = write("app.py", source)
    ours, bare = (re.sub(r"pid=\d+", "", run(*it, script).stderr) for it in ([], ["--no-listen"]))
    assert ours == bare


def test_threads_of_ours_that_are_starting_or_ending_do_not_count_for_that_warning():
    script = """
import _thread
from scriptdbg.core import own_threads
from scriptdbg.process import forks

counts = set()
for _ in range(100):
    locks = [_thread.allocate_lock() for _ in range(6)]
    for lock in locks:
        lock.acquire()
        own_threads.start(lock.release)
    counts.add(forks._count_program_threads())
    for lock in locks:
        lock.acquire()
    counts.add(forks._count_program_threads())
print(max(counts))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def test_a_thread_of_ours_that_is_slow_to_go_does_not_count_however_many_end_after_it():
    script = """
import _thread, os, queue
from scriptdbg.core import own_threads
from scriptdbg.process import forks

class Lingering:
    def __del__(self):  # It runs after the thread's last instruction of ours.
        ended.put(None)
        if self.stays:
            queue.SimpleQueue().get()

def work(stays):
    local.value = Lingering()
    local.value.stays = stays

ended, local = queue.SimpleQueue(), _thread._local()
own_threads._seats.clear()  # So none stays idle.
for stays in [True] + [False] * 200:
    own_threads.start(lambda: work(stays))
    ended.get()
print(forks._count_program_threads(), flush=True)
os._exit(0)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def test_each_kind_of_followed_child_is_a_target(write, run_in_background, cleanup):
    source = """
        import multiprocessing, os, subprocess, sys, time
        def work(kind):
            os.write(1, f"{kind} {os.getpid()}\\n".encode())
            is_released = False
            while not is_released:
                time.sleep(0.005) #@loop
        if __name__ == "__main__":
            for kind in ("fork", "spawn", "forkserver"):
                child = multiprocessing.get_context(kind).Process(target=work, args=[kind])
                child.daemon = True
                child.start()
                child.join()
            subprocess.run([sys.executable, "-c", "import app; app.work('subprocess')"])
    """
    script = write("app.py", source)
    debuggee = run_in_background(script, "--follow-forks")
    for kind in ("fork", "spawn", "forkserver", "subprocess"):
        pid = int(until(lambda: re.search(rf"{kind} (\d+)\n", debuggee.stdout))[1])  # noqa: B023
        child = greet(record_of(pid), cleanup)
        assert {each.name for each in read_records()} == {"app.py", f"app-child-{pid}"}
        child.ask("set_breakpoints", path=str(script), breakpoints=[{"line": 6}])
        child.expect("debug_enter_thread")
        child.ask("set_variable", frame=0, name="is_released", value="True")
        child.ask("continue")
        assert child.expect("exited").code == 0
        child.close()
    assert (debuggee.wait(), debuggee.stderr, read_records()) == (0, "", [])


def test_a_child_that_is_not_followed_can_listen_for_itself(write):
    source = """
        import os, scriptdbg
        parents = scriptdbg.listen()
        if os.fork() == 0:
            print(scriptdbg.listen() != parents)
        else:
            os.wait()
    """
    assert outcome_of(sys.executable, write("app.py", source)) == (0, "True\n", "")
