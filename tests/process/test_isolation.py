"""The program and the debugger share an interpreter, and neither may disturb the other."""

import sys

import pytest

from scriptdbg_protocol.message import Request, is_capture
from tests.process.support import greet, outcome_of, record_of, run
from tests.support.wire import HANG_SECONDS, until

UNSHADOWABLE = ["__future__", "collections", "distutils", "threading"]
"""Python itself fails without these, or setuptools does."""
LIBRARIES = ["trio", "msgpack", "attr", "attrs", "outcome", "sniffio", "idna", "protocol", "vm"]


def inspect_and_finish(client):
    """Use all parts of a stop, at which `answer` is 42, and give what the program printed."""
    assert client.locals()["answer"] == "42"
    assert client.evaluate("[answer + 1]") == "[43]"
    client.do("next")
    assert client.finish() == 0
    assert client.debuggee.stderr == ""
    return client.debuggee.stdout


@pytest.fixture
def rivals(write):
    """Give the program a module of its own under each name that the debugger could want."""
    listing = "import sys, _imp; print(*sys.modules, *_imp._frozen_module_names())"
    pythons_own = {*outcome_of(sys.executable, "-c", listing).stdout.split(), *UNSHADOWABLE}
    names = sys.stdlib_module_names - pythons_own - set(sys.builtin_module_names)
    names = sorted({each for each in names if not each.startswith("_")}) + LIBRARIES
    for name in names:
        write(f"{name}.py", "IS_THEIRS = True")
    return names


def test_the_programs_modules_neither_break_us_nor_are_replaced(write, rivals, run_in_background):
    source = f"""
        def work():
            answer = 42
            print([name for name in {rivals} if not hasattr(__import__(name), "IS_THEIRS")]) #@here
            return answer
        work()
    """
    client = run_in_background(write("app.py", source), "--wait").attach()
    client.run_to("here")
    assert inspect_and_finish(client) == "[]\n"


def test_nor_when_it_has_imported_them_before_it_listens(write, rivals):
    source = f"""
        import sys
        theirs = {{name: __import__(name) for name in {rivals}}}
        import scriptdbg
        scriptdbg.listen()
        print([name for name, module in theirs.items() if sys.modules[name] is not module])
    """
    assert outcome_of(sys.executable, write("app.py", source)) == (0, "[]\n", "")


def test_a_program_can_use_trio_and_asyncio_and_no_extension_of_ours_is_loaded(write):
    source = """
        import sys
        print([name for name in ("trio", "msgpack", "attr", "logging") if name in sys.modules])
        files = [str(getattr(each, "__file__", "")) for each in list(sys.modules.values())]
        print([each for each in files if "site-packages" in each and each.endswith(".so")])
        import asyncio, signal, sniffio, trio
        async def main():
            with trio.open_signal_receiver(signal.SIGUSR1) as signals:
                signal.raise_signal(signal.SIGUSR1)
                await anext(signals)
            return sniffio.current_async_library()
        print(trio.run(main), trio.Event.__module__, asyncio.run(asyncio.sleep(0, "asyncio")))
    """
    assert run(write("app.py", source)) == (0, "[]\n[]\ntrio trio asyncio\n", "")


def test_patches_do_not_reach_us_and_a_stop_imports_nothing(write, run_in_background):
    source = """
        import _thread, builtins, os, select, selectors, socket, sys, threading, time
        used = []
        def break_all(module):
            for name, value in list(vars(module).items()):
                if callable(value) and not name.startswith("_") and not name.endswith("hook"):
                    setattr(module, name, lambda *_, name=name, **__: used.append(name))
        def work():
            answer = 42
            names = [each.name for each in enumerate_threads()] #@here
            return names
        enumerate_threads, kept = threading.enumerate, dict(vars(threading))
        for module in (_thread, select, selectors, socket, threading, time):
            break_all(module)
        os.getpid = os.write = os.stat = os.lstat = os.path.isfile = builtins.open = None
        sys.addaudithook(lambda event, args: event == "import" and used.append(args[0]))
        print("patched", flush=True)
        sys.stdin.readline()
        print(work(), used)
        vars(threading).update(kept)
    """
    debuggee = run_in_background(write("app.py", source))
    until(lambda: debuggee.stdout)
    client = debuggee.attach()
    client.set_breakpoints("here")
    debuggee.type()
    client.stop()
    assert inspect_and_finish(client) == "patched\n['MainThread'] []\n"


def test_a_fake_file_system_does_not_reach_us(write, run_in_background):
    source = """
        from pyfakefs.fake_filesystem_unittest import Patcher
        def work():
            answer = 42
            print("faked") #@here
            return answer
        with Patcher():
            work()
    """
    client = run_in_background(write("app.py", source), "--wait").attach()
    client.run_to("here")
    assert inspect_and_finish(client) == "faked\n"


def test_every_built_in_capture_is_served_while_the_import_lock_is_held(write, run_in_background):
    source = """
        import sys
        class Finder:
            def find_spec(self, name, *_):
                if name == "colorsys":
                    pass #@finding
        sys.meta_path.insert(0, Finder())
        import colorsys
    """
    client = run_in_background(write("app.py", source), "--wait").attach()
    client.run_to("finding")
    for name in Request.BY_NAME:
        if is_capture(name):
            client.reply(name)
    assert client.finish() == 0


def test_a_program_that_closes_every_descriptor_runs_on(write, run_in_background):
    source = """
        import os
        os.closerange(3, 256)
        print("ran on") #@here
    """
    client = run_in_background(write("app.py", source), "--wait").attach()
    client.set_breakpoints("here")
    client.send("start")
    debuggee = client.debuggee
    assert (debuggee.wait(), debuggee.stdout, debuggee.stderr) == (0, "ran on\n", "")


@pytest.mark.parametrize("forks", [False, True])
def test_descriptors_that_take_our_numbers_are_the_programs_alone(write, start_bare, forks):
    source = f"""
        import atexit, os, select, socket, sys, time, warnings

        def is_idle_loop(frame):
            return frame.f_code.co_name == "get_events" and frame.f_locals["timeout"] > 0

        def look():
            for each in sockets:
                os.fstat(each.fileno())
            print("readable:", select.select(sockets, [], [], 0)[0], flush=True)

        atexit.register(look)  # First, so that it follows the debugger's end.
        import scriptdbg
        scriptdbg.listen()
        sys.modules["scriptdbg.server.trio_transport"].FLUSH_SECONDS = 3600
        while not any(map(is_idle_loop, sys._current_frames().values())):
            time.sleep(0.001)
        os.closerange(3, 256)
        sockets = [each for _ in range(70) for each in socket.socketpair()]
        warnings.simplefilter("ignore")
        if {forks} and os.fork():
            os.wait()
    """
    process = start_bare(write("app.py", source))
    assert process.communicate(timeout=HANG_SECONDS) == ("readable: []\n" * (1 + forks), "")


def test_a_clock_that_was_patched_before_we_came_is_not_ours(write, start_bare, cleanup):
    source = """
        import scriptdbg, select, sys, time
        time.monotonic = time.perf_counter = select.epoll = select.select = None
        scriptdbg.listen()
        sys.stdin.readline()
    """
    process = start_bare(write("app.py", source))
    client = greet(record_of(process.pid), cleanup)
    client.ask("break")
    client.expect("debug_enter_thread")
    client.close()
    assert process.communicate() == ("", "")
