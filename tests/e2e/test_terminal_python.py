"""The terminal on Python programs, through `--json` and through pipes."""

import sys
from contextlib import ExitStack

import pytest

from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.terminal import driving
from tests.support.wire import until

pytestmark = pytest.mark.slow


@pytest.fixture
def session(tmp_path):
    """Gives a driver for a program, with the lines of its labels as `at`."""
    with ExitStack() as stack:

        def begin(text, *options):
            path = write_script(tmp_path / "app.py", text)
            driver = stack.enter_context(driving("debug", *options, path.name, cwd=tmp_path))
            driver.at = labelled_lines(path)
            return driver

        yield begin


def written(do, kind):
    return [each["text"] for each in do.events if each.get("kind") == kind]


def waits(do):
    return [each["waiting_on"] or each["code"] for each in do("threads")["threads"]]


def test_all_output_comes_once_and_ahead_of_the_stop(session):
    do = session("""
        import atexit, os, subprocess, sys
        atexit.register(os.write, 1, b"at exit\\n")
        print("read", repr(sys.stdin.read()))
        os.write(1, b"from C\\n")
        subprocess.run([sys.executable, "-Sc", "print('from a child')"])  #@log
        print("trouble", file=sys.stderr)
        for n in range(2000):
            print(n)
        print("no newline", end="")
        breakpoint()
        sys.exit(3)
    """)
    do(f"log {do.at['log']} logged")
    assert do("run")["reason"] == "breakpoint"
    lines = ["read ''", "from C", "from a child", *map(str, range(2000)), "no newline"]
    pieces = [each for each in do.events if each["kind"] == "stdout"]
    text = "".join(each["text"] + "\n" * ("unfinished" not in each) for each in pieces)
    assert text == "\n".join(lines)
    assert ("".join(written(do, "stderr")), written(do, "log")) == ("trouble", ["logged"])
    assert written(do, "print") == []
    assert do("continue") == {"type": "exit", "command": "continue", "code": 3}
    assert (written(do, "stdout")[-1], do.finish()) == ("at exit", 3)


@pytest.mark.parametrize("options", [("-x", "commands"), ("--stdin", "data")])
def test_the_program_reads_what_the_commands_do_not_come_from(tmp_path, options):
    write_script(tmp_path / "app.py", "import os\nprint(input() + '\\x1b[2J')\nos._exit(4)")
    files = {"commands": "run\n", "data": "Ada\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    del files[options[1]]
    finished = scriptdbg("debug", *options, "app.py", input=files.popitem()[1], cwd=tmp_path)
    assert finished.stdout == "(scriptdbg) run\nAda\\x1b[2J\nThe program ended with code 4.\n"
    assert finished.returncode == 4


def test_a_deadlock_shows_every_thread_and_each_can_be_examined(session):
    text = """
        import threading
        first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)
        def take(mine, other, label):
            with mine:
                both.wait()
                with other:  #@stuck
                    pass
        for arguments in (first, second, "one"), (second, first, "two"):
            thread = threading.Thread(target=take, args=arguments)
            thread.start()
        thread.join()  #@join
    """
    do = session(text, "--no-track-locks")  # Or else it would stop by itself.

    def is_deadlocked():
        rows = do("threads")["threads"]
        lines = [each["where"] and each["where"]["line"] for each in rows]
        return lines == [do.at["join"], *[do.at["stuck"]] * 2] and all(waits(do))

    do("run &")
    until(is_deadlocked)
    stop = do("interrupt")
    assert (stop["frame"]["line"], stop["inside"]["function"]) == (do.at["join"], "Thread.join")
    assert stop["waiting_on"] == "join of thread 3"
    assert [each["has_focus"] for each in stop["threads"]] == [True, False, False]
    assert all(
        each["waiting_on"] or each["code"] == "with other:  #@stuck" for each in stop["threads"]
    )
    assert do("bt")["selected_frame"] == stop["frame"]["index"] > 0

    viewed = do("thread 3")
    assert (viewed["thread"], viewed["frame"]["line"]) == (3, do.at["stuck"])
    assert do("bt")["stacks"][0]["frames"][0]["function"] == "take"
    assert do.value("second.locked()") == "True"
    assert do.value("label") == "'two'"
    assert [each["name"] for each in do("locals")["variables"]] == ["mine", "other", "label"]
    assert "thread 3 is in native code" in do("next")["text"]


def test_a_waiting_thread_is_viewed_until_it_is_stepped_and_a_stall_is_explained(session):
    do = session("""
        import queue, threading
        jobs, results = queue.Queue(), queue.Queue()
        def work():
            while True:
                job = jobs.get()  #@get
                results.put(job)  #@got
        threading.Thread(target=work).start()
        threading.Event().wait()
    """)
    do("run &")
    until(lambda: waits(do) == ["an event", "an item from a queue"])
    do("interrupt")
    viewed = do("thread 2")
    assert (viewed["type"], viewed["focused"]) == ("frame", False)
    assert (viewed["frame"]["line"], viewed["inside"]["function"]) == (do.at["get"], "Queue.get")
    do("freeze 2")
    do("jobs.put(7)")
    do.send("continue")
    assert "frozen (thread 2)" in do.event("notice")["text"]
    with driving("attach") as other:
        other("interrupt")
        assert do.result()["reason"] == "pause"
    do("thaw all")
    do("thread 2")
    assert (do("next")["frame"]["line"], do.value("job")) == (do.at["got"], "7")

    do("continue &")
    until(lambda: waits(do) == ["an event", "an item from a queue"])
    for line in ("interrupt", "thread 2", "jobs.put(8)"):
        do(line)
    stop = do("next")
    assert (stop["thread"], stop["frame"]["line"], do.value("job")) == (2, do.at["got"], "8")


def test_exceptions_libraries_and_code_at_the_prompt(session):
    do = session("""
        import json
        from concurrent.futures import ThreadPoolExecutor
        class Reader:
            def parse(self, text, k=1):
                try:
                    {}[text]  #@handled
                except KeyError:
                    return json.loads(text)  #@loads
        with ThreadPoolExecutor(1) as pool:
            futures = [pool.submit(Reader().parse, text) for text in ("1", "2", "{")]
        futures[-1].result()  #@result
    """)
    assert do("catch LookupError")["catch_types"] == ["LookupError"]
    stop = do("run")
    assert (stop["reason"], stop["text"]) == ("exception", "KeyError: '1'")
    assert stop["frame"]["line"] == do.at["handled"]
    assert (do("catch off")["catch"], do("catch")["stop_on_errors"]) == ("never", True)
    for line in ("catch alway", "catch never KeyError", "catch 1", "python", "libraries maybe"):
        assert do(line)["code"] == "usage", line

    assert do("import os") == {"type": "ok", "command": "python", "message": ""}
    assert [do(line)["command"] for line in ("n = 4", "k += n", "!n *= 2")] == ["python"] * 3
    assert (do("k")["value"]["value"], do.value("n, os.name != ''")) == ("5", "(8, True)")
    assert do("set k //= 2")["value"]["value"] == "2"
    assert do("1 / 0")["code"] == "script_error"
    typo = do("nxet")
    assert (typo["command"], typo["code"]) == ("nxet", "unknown_command")
    assert "did you mean `next`?" in typo["message"]
    assert [each["line"] for each in do("ll")["source"]] == [4, 5, 6, 7, 8]
    assert do("list Reader.parse,4")["source"][0]["line"] == 4

    do("break app.py:Reader.parse, text == '2'")
    assert (do("continue")["breakpoints"], do.value("text")) == ([1], "'2'")
    assert (do("u")["command"], do("d")["command"]) == ("up", "down")
    assert do("clear Reader.parse")["message"] == "Deleted breakpoint 1."
    do(f"until {do.at['loads']}")
    assert do("libraries on")["step_into_libraries"] is True
    inside = do("step")["frame"]
    assert (inside["function"], inside["library"]) == ("loads", True)
    do("libraries off")

    do("catch escaping")
    stop = do("continue")
    assert (stop["frame"]["line"], stop["inside"]["function"]) == (do.at["loads"], "loads")
    do("catch never")
    stop = do("continue")
    assert (stop["reason"], stop["thread"], stop["can_continue"]) == ("error", 1, False)
    assert (stop["frame"]["line"], do.value("text")) == (do.at["loads"], "'{'")
    assert do("up")["frame"]["line"] == do.at["result"]
    assert do("continue")["code"] == 1
    assert written(do, "stderr")[-1].startswith("json.decoder.JSONDecodeError")


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_followed_child_is_announced_and_goes_with_the_program(session):
    text = """
        import os, sys, time
        if os.fork() == 0:
            while True:
                time.sleep(0.01)
        os.wait()
    """
    do = session(text, "--follow-forks")
    do("run &")
    with driving("attach", do.event("child")["pid"]) as child:
        child("interrupt")
        child("print('trouble', file=sys.stderr)")
        child("tbreak 4")
        assert child("continue")["frame"]["line"] == 4
    do.event("output", kind="stderr")
    assert do.finish() == 0
    until(lambda: not read_records())


def test_what_a_user_of_pdb_types(session):
    do = session("""
        def inner(size):
            out = args = [size]
            return out  #@inner
        def outer(count):
            return inner(count)  #@outer
        outer(2)
    """)
    do(f"break {do.at['inner']}")
    do("run")
    assert [do(line)["value"]["value"] for line in ("out", "args", "out + [3]")] == [
        "[2]",
        "[2]",
        "[2, 3]",
    ]
    assert "did you mean `delete 1`?" in do("clear 1")["message"]
    assert do("ptype out")["message"] == "there is no command 'ptype'; `print` shows the type too"
    do("up")
    for line in "a", "args":
        assert [each["name"] for each in do(line)["variables"]] == ["count"]
    assert do("out")["command"] == "finish"
