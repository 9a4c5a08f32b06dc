"""Stops at raised and uncaught exceptions, and the copy of the program's output."""

import pytest

CRASH = """
    import threading
    def inner(n):
        raise ValueError(f"bad {n}")  #@raise
    def outer():
        try:
            inner(7)  #@call
        finally:
            try:
                {}["cleanup"]
            except KeyError:
                pass
"""


def test_an_uncaught_exception_stops_with_the_frames_that_raised_it(debug_python):
    client = debug_python(CRASH + "    outer()  #@top")
    stop = client.do("start")
    assert (stop.reason, stop.text, stop.can_continue) == ("error", "ValueError: bad 7", False)
    assert [client.label(frame=n) for n in range(3)] == ["raise", "call", "top"]
    assert client.locals() == {"n": "7", "__exception__": "ValueError('bad 7')"}
    assert client.evaluate("n * 2, __exception__.args") == "(14, ('bad 7',))"
    assert client.finish() == 1
    assert client.debuggee.stderr.endswith("ValueError: bad 7\n")


def test_one_that_passes_a_finally_in_the_first_frame_is_the_one_shown(debug_python):
    client = debug_python("""
        try:
            with open(__file__):
                1 / 0
        finally:
            try:
                {}["cleanup"]
            except KeyError:
                pass
    """)
    assert client.do("start").text.startswith("ZeroDivisionError")
    assert client.debuggee.stderr == ""  # It is not yet too late.


def test_a_frame_that_has_caught_an_exception_still_hits_new_breakpoints(debug_python):
    client = debug_python("""
        try:
            1 / 0
        except ZeroDivisionError:
            print("caught")
        input()
        x = 1  #@later
    """)
    client.ask("start")
    client.wait_for_print("caught")
    client.set_breakpoints("later")
    client.debuggee.type()
    assert client.stop().reason == "breakpoint"


def test_an_uncaught_exception_on_a_worker_stops_whatever_hook_is_set(debug_python):
    client = debug_python(
        CRASH
        + """
    threading.excepthook = lambda details: print("hook")
    threading.Thread(target=outer).start()
    """
    )
    stop = client.do("start")
    assert (stop.is_main, stop.reason, stop.can_continue) == (False, "error", True)
    assert client.functions()[:3] == ["inner", "outer", "Thread.run"]
    assert client.finish() == 0
    assert client.debuggee.stdout == "hook\n"


def test_an_exception_is_never_asked_for_its_truth(debug_python):
    client = debug_python("""
        import threading
        class Problems(Exception):
            def __len__(self):
                print("asked")
                return 0
        def work():
            try:
                raise Problems  #@raise
            finally:
                first = 1
                second = 2
        threading.excepthook = lambda details: None
        threading.Thread(target=work).start()
    """)
    assert (client.do("start").reason, client.label()) == ("error", "raise")
    assert client.finish() == 0
    assert client.debuggee.stdout == ""


def test_endless_recursion_stops_post_mortem(debug_python):
    client = debug_python("def f(n):\n    return f(n + 1)\nf(0)")
    assert client.do("start").text.startswith("RecursionError")
    assert len(client.stack()) > 900
    assert client.finish() == 1


def test_endless_recursion_on_a_worker_stops_once_ahead_of_the_programs_hook(debug_python):
    client = debug_python("""
        import threading
        def f(n):
            return f(n + 1)
        threading.excepthook = lambda failure: print(failure.exc_type.__name__, flush=True)
        worker = threading.Thread(target=f, args=[0])
        worker.start()
        worker.join()
    """)
    assert client.do("start").text.startswith("RecursionError")
    assert len(client.stack()) > 900
    assert client.debuggee.stdout == ""
    assert client.finish() == 0
    assert client.debuggee.stdout == "RecursionError\n"


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("raise SystemExit(3)", 3),
        ("import sys; sys.exit('why')", 1),
        ("import sys\ntry:\n    sys.exit(4)\nexcept SystemExit:\n    pass", 0),
        ("import sys, threading; threading.Thread(target=sys.exit, args=(5,)).start()", 0),
        ("def broken(:", 1),
    ],
)
def test_an_exit_is_no_error_and_its_code_is_told(debug_python, program, code):
    client = debug_python(program)
    client.ask("start")
    assert client.exit_code() == code


def test_break_on_error_can_be_turned_off(debug_python):
    client = debug_python("1 / 0")
    client.ask("set_break_on_error", enabled=False)
    client.ask("start")
    assert client.exit_code() == 1


HANDLED = """
    import json, queue
    from concurrent.futures import ThreadPoolExecutor
    def parse(text):
        return json.loads(text)  #@parse
    def task():
        for _ in iter([]):
            pass
        try:
            parse("{")
        except ValueError:
            pass  #@handler
        try:
            queue.Queue().get_nowait()  #@empty
        except queue.Empty:
            pass
        raise KeyError("lost")  #@lost
    with ThreadPoolExecutor() as pool:
        pool.submit(task)
"""


@pytest.mark.parametrize(
    ("when", "types", "expected"),
    [
        ("always", [], ["parse", "empty", "lost"]),
        ("always", ["ValueError"], ["parse"]),
        ("always", ["queue.Empty", "LookupError"], ["empty", "lost"]),
        ("escaping", [], ["lost"]),
        ("never", [], []),
    ],
)
def test_raised_exceptions_stop_once_in_the_programs_own_code(debug_python, when, types, expected):
    client = debug_python(HANDLED)
    client.ask("set_break_on_raise", when=when, types=types)
    client.ask("start")
    for label in expected:
        client.stop(reason="exception", is_main=False)
        own = next(frame for frame in client.stack() if not frame["library"])
        assert own["line"] == client.debuggee.lines[label]
        client.ask("continue")
    assert client.exit_code() == 0


def test_a_step_from_a_raise_goes_to_the_handler(debug_python):
    client = debug_python(HANDLED)
    client.ask("set_break_on_raise", when="always", types=["JSONDecodeError"])
    client.do("start")
    assert client.stack()[0]["library"]
    assert client.trail("next", "next")[1] == "handler"


def test_output_is_copied_by_line_and_by_thread(debug_python):
    client = debug_python("""
        import sys, threading
        print("main", end=" ")
        thread = threading.Thread(target=print, args=("one\\ntwo",), kwargs={"file": sys.stderr})
        thread.start()
        thread.join()
        print("again")
        print("unfinished", end="")
        x = 1  #@stop
    """)
    client.run_to("stop")
    client.evaluate("print('typed')")
    heard = [(it["tid"] == client.main, it["kind"], it["text"]) for it in client.output()]
    assert heard == [
        (False, "stderr", "one"),
        (False, "stderr", "two"),
        (True, "print", "main again"),
        (True, "print", "unfinished"),
        (True, "print", "typed"),
    ]
    assert client.finish() == 0
    assert client.debuggee.stdout == "main again\nunfinishedtyped\n"


def test_a_failed_write_shows_no_frame_of_ours(debug_python):
    client = debug_python("import sys; sys.stdout.write(b'bytes')")
    client.do("start")
    assert client.functions() == ["<module>"]
    assert client.finish() == 1
    assert client.debuggee.stderr.count('File "') == 1


def test_output_is_not_copied_once_no_client_wants_that(debug_python):
    client = debug_python("""
        print("unheard")
        x = 1  #@stop
        print("heard")
    """)
    client.ask("set_stream_copies", enabled=False)
    client.run_to("stop")
    other = client.debuggee.attach()
    client.ask("continue")
    other.expect("exited")
    client.expect("exited")
    assert other.printed() == client.printed() == ["heard"]


@pytest.mark.parametrize(
    "runner",
    ["asyncio.run(main())", "unittest.FunctionTestCase(fail).run(unittest.TestResult())"],
)
def test_an_exception_that_a_library_catches_stops_as_it_escapes(debug_python, runner):
    client = debug_python(f"""
        import asyncio, unittest
        def fail():
            with open(__file__):
                raise KeyError("lost")  #@raise
        async def task():
            await asyncio.sleep(0)
            fail()
        async def main():
            await asyncio.wait([asyncio.create_task(task())])
        {runner}
    """)
    client.ask("set_break_on_raise", when="escaping")
    assert (client.do("start").reason, client.label()) == ("exception", "raise")
    client.ask("continue")
    assert client.exit_code() == 0
