"""Every kind of breakpoint in Python, and what loads or runs before and after it is set."""

import sys

import pytest

from tests.support.wire import until

LOOP = """
    class Box:
        __secret = 4
        def is_big(self, n):
            return n > 6
        def fill(self, limit):
            seen = []
            for n in range(10):
                seen.append(n)  #@append
            return lambda: limit
    THRESHOLD = 8
    Box().fill(3)
"""


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"condition": "n == 5"}, 5),
        ({"condition": "n > THRESHOLD"}, 9),
        ({"condition": "len(seen) > limit"}, 4),
        ({"condition": "self.is_big(n)"}, 7),
        ({"condition": "n == self.__secret"}, 4),
        ({"condition": "any(each > limit for each in seen)"}, 5),
        ({"hit_condition": "3"}, 2),
        ({"condition": "n % 2", "hit_condition": "3"}, 5),
    ],
)
def test_conditions_and_hit_counts(debug_python, options, first):
    client = debug_python(LOOP)
    client.run_to("append", **options)
    assert client.evaluate("n") == str(first)


def test_a_condition_that_fails_on_a_later_pass_stops_and_says_why(debug_python):
    client = debug_python(LOOP)
    stop = client.run_to("append", condition="1 / (n - 4) > 5")
    assert "ZeroDivisionError" in stop.text
    assert client.evaluate("n") == "4"
    assert client.finish() == 0


def test_a_condition_with_effects_runs_once_a_pass(debug_python):
    client = debug_python("""
        calls = []
        for n in range(5):
            pass  #@pass
        print(calls)
    """)
    client.run_to("pass", condition="calls.append(n) or n == 3")
    assert client.finish() == 0
    assert client.debuggee.stdout == "[0, 1, 2, 3]\n"


def test_a_changed_condition_holds_at_once(debug_python):
    client = debug_python(LOOP)
    client.run_to("append", condition="n == 2")
    client.set_breakpoints("append", condition="n == 6")
    client.do("continue")
    assert client.evaluate("n") == "6"


def test_a_logpoint_counts_statements_and_not_line_events(debug_python):
    client = debug_python("""
        import threading
        for n in range(2):
            pair = divmod(  #@call
                n,
                2,
            )
            with threading.Lock():  #@with
                squares = [k * k for k in range(3)]  #@comprehension
    """)
    client.set_breakpoints("call", "with", "comprehension", log="n is {n}")
    client.ask("start")
    assert client.exit_code() == 0
    assert client.printed() == ["n is 0"] * 3 + ["n is 1"] * 3


def test_a_function_breakpoint_stops_once_a_call(debug_python):
    client = debug_python("""
        import threading
        class Job:
            def run(self, n):
                '''It begins with a loop.'''
                while n:  #@first
                    n -= 1
        thread = threading.Thread(target=Job().run, args=(3,))
        thread.start()
        thread.join()
        Job().run(2)
    """)
    client.ask("add_breakpoint", function="run")
    client.do("start")
    assert (client.functions()[0], client.label()) == ("Job.run", "first")
    assert client.evaluate("n") == "3"
    client.do("continue")
    assert client.evaluate("n") == "2"
    client.ask("continue")
    assert client.exit_code() == 0


@pytest.mark.parametrize("name", ["Cart.add", "cart.Cart.add", "shop.cart.Cart.add"])
def test_a_function_breakpoint_waits_for_its_module(debug_python, name):
    files = {"shop/cart.py": "class Cart:\n    def add(self):\n        return 1\n"}
    client = debug_python("from shop.cart import Cart\nCart().add()", files=files)
    assert client.ask("add_breakpoint", function=name).breakpoints[0]["state"] == "pending"
    client.do("start")
    assert client.functions() == ["Cart.add", "<module>"]


def test_a_breakpoint_waits_for_its_file_and_moves_to_code(debug_python):
    files = {"late.py": "# A comment.\n\nvalue = 1\n", "twin.py": "# A comment.\n\nvalue = 1\n"}
    client = debug_python("import twin, late", files=files)
    (pending,) = client.ask("add_breakpoint", path="late.py", line=1).breakpoints
    assert pending["state"] == "pending"
    client.do("start")
    top = client.stack()[0]
    assert (top["path"].rpartition("/")[2], top["line"]) == ("late.py", 3)


def test_equal_code_in_two_files_is_told_apart(debug_python):
    same = "def f():\n    return 1\n"
    client = debug_python("import a, b\na.f(); b.f(); a.f()", files={"a.py": same, "b.py": same})
    client.ask("add_breakpoint", path="b.py", line=2)
    client.do("start")
    assert client.stack()[0]["path"].endswith("b.py")
    client.ask("continue")
    assert client.exit_code() == 0


def test_a_reloaded_module_keeps_its_breakpoint(debug_python):
    client = debug_python(
        """
        import importlib, pathlib, mod
        pathlib.Path(mod.__file__).write_text("def f():\\n    # Moved.\\n    return 'newer'\\n")
        importlib.reload(mod).f()
        """,
        files={"mod.py": "def f():\n    return 1\n"},
    )
    client.ask("add_breakpoint", path="mod.py", line=2)
    client.do("start")
    assert client.stack()[0]["line"] == 3
    assert "newer" in client.ask("get_source", path="mod.py").text


def test_a_breakpoint_is_hit_through_a_linked_folder(debug_python, tmp_path):
    client = debug_python("x = 1  #@x")
    (tmp_path / "link").symlink_to(client.debuggee.script.parent)
    client.path = str(tmp_path / "link" / "main.py")
    client.run_to("x")
    assert client.stack()[0]["path"] == client.path


@pytest.mark.parametrize("definition", ["def f(n): return n", "f = lambda n: n"])
def test_a_function_on_one_line_stops_at_every_call(debug_python, definition):
    client = debug_python(f"""
        {definition}  #@one_line
        f(0)  #@ready
        for n in range(3):
            f(n)
    """)
    client.run_to("ready")
    client.set_breakpoints("one_line")
    assert [client.do("continue") and client.evaluate("n") for _ in range(4)] == list("0012")


def test_a_loop_on_one_line_stops_at_every_pass(debug_python):
    client = debug_python("for n in range(50): pass  #@loop")
    client.run_to("loop", condition="globals().get('n') == 7")
    assert client.evaluate("n") == "7"


def test_frames_that_ran_before_the_client_came_hit_breakpoints(launch_python):
    debuggee = launch_python(
        """
        import threading
        def ticks():
            while True:
                yield  #@generator
        def spin():
            for _ in ticks():
                running.set()  #@worker
        running = threading.Event()
        threading.Thread(target=spin, daemon=True).start()
        running.wait()
        print("under way", flush=True)
        input()
        print("end")  #@main
        """,
        wait=False,
    )
    debuggee.wait_for_stdout("under way")
    client = debuggee.attach()
    for label in "worker", "generator":
        client.set_breakpoints(label, temporary=True)
        assert client.stop() and client.label() == label
        client.ask("continue")
    client.set_breakpoints("main")
    debuggee.type()
    assert client.stop().is_main


def test_a_thread_filter_passes_the_other_threads(debug_python):
    client = debug_python("""
        import threading
        def work(name):
            for _ in range(3):
                pass  #@work
        thread = threading.Thread(target=work, args=("worker",))
        thread.start()
        thread.join()
        work("main")
    """)
    assert client.run_to("work", tid=client.main).is_main
    assert client.evaluate("name") == "'main'"


def test_breakpoint_stops_in_its_caller(debug_python):
    client = debug_python("""
        def f(n):
            breakpoint()  #@call
            print(n)  #@after
        f(1)
    """)
    assert client.do("start").reason == "breakpoint"
    assert (client.functions(), client.label()) == (["f", "<module>"], "call")
    client.ask("set_variable", frame=0, name="n", value="2")
    assert client.trail("next") == ["after"]
    assert client.finish() == 0
    assert client.debuggee.stdout == "2\n"


def test_breakpoint_does_nothing_with_no_client(launch_python):
    debuggee = launch_python("input(); breakpoint(); print('on')", wait=False)
    debuggee.type()
    assert (debuggee.wait(), debuggee.stdout, debuggee.stderr) == (0, "on\n", "")


def test_pythonbreakpoint_is_obeyed(debug_python, monkeypatch):
    monkeypatch.setenv("PYTHONBREAKPOINT", "0")
    client = debug_python("breakpoint()")
    client.ask("start")
    assert client.exit_code() == 0


HOOKS = """
    import sys, threading
    def hot():
        return 1  #@hot
    def hooks():
        if sys.version_info < (3, 12):
            trace = sys.gettrace()
            return bool(trace or threading.gettrace()), trace not in (None, getattr)
        tool = next((n for n in range(6) if sys.monitoring.get_tool(n)), None)
        return tool is not None, bool(tool and sys.monitoring.get_local_events(tool, hot.__code__))
    while input():
        hot()
        print(*hooks(), "write" in vars(sys.stdout), flush=True)
"""


def test_a_cost_goes_with_its_cause(launch_python):
    debuggee = launch_python(HOOKS, wait=False)

    def hooks():
        size = debuggee.stdout_size()
        debuggee.type("go")
        until(lambda: debuggee.stdout_size() > size and debuggee.stdout.endswith("\n"))
        return debuggee.stdout.splitlines()[-1]

    assert hooks() == "False False False"
    client = debuggee.attach()
    assert hooks() == "True False True"
    client.set_breakpoints("hot", condition="False")
    assert hooks() == "True True True"
    client.set_breakpoints()
    assert hooks() == "True False True"
    client.close()
    until(lambda: hooks() == "False False False")


@pytest.mark.skipif(sys.version_info < (3, 12), reason="sys.monitoring is new in 3.12")
def test_a_client_is_told_when_no_tool_id_is_free(launch_python):
    debuggee = launch_python(
        """
        import sys
        for tool in 3, 4:
            sys.monitoring.use_tool_id(tool, "greedy")
        print("taken", flush=True)
        input()
        """,
        wait=False,
    )
    debuggee.wait_for_stdout("taken")
    client = debuggee.attach()
    client.ask("add_breakpoint", function="anything")
    assert "greedy took the sys.monitoring tool ids" in client.expect("notice").text


def test_the_programs_own_tracer_goes_on_working(debug_python):
    client = debug_python("""
        import sys
        lines = []
        def trace(frame, event, argument):
            lines.append(event)
            return trace
        def work():
            x = 1  #@work
        previous = sys.gettrace()
        sys.settrace(trace)
        work()
        sys.settrace(previous)
        print(lines)  #@end
    """)
    client.run_to("work", "end")
    if sys.version_info >= (3, 12):
        assert client.label() == "work"
        client.do("continue")
    assert (client.label(), client.finish()) == ("end", 0)
    assert client.debuggee.stdout == "['call', 'line', 'return']\n"


def test_a_module_that_was_reloaded_with_no_breakpoint_set_is_read_again(debug_python):
    client = debug_python(
        """
        import importlib, pathlib, mod
        breakpoint()
        print("on")
        input()
        pathlib.Path(mod.__file__).write_text("value = 'newer'")
        importlib.reload(mod)
        breakpoint()
        """,
        files={"mod.py": "value = 1"},
    )
    client.do("start")
    assert client.ask("get_source", path="mod.py").text == "value = 1"
    client.ask("continue")
    client.wait_for_print("on")
    client.debuggee.type()
    client.stop()
    assert "newer" in client.ask("get_source", path="mod.py").text
