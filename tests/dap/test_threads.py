"""Stops, steps and threads, as an editor sees them."""

import pytest

from tests.dap.programs import COUNTING, CROWD, SPINNING, in_both_languages
from tests.support.wire import until

pytestmark = pytest.mark.slow


def kinds_since(editor, start):
    told = (each.get("event") or each["command"] for each in editor.log[start:])
    return [each for each in told if each not in ("thread", "output")]


@in_both_languages
def test_steps_are_answered_before_their_stops(debug_in_editor, name):
    editor = debug_in_editor(COUNTING[name], "add", name=name)
    editor.stop(reason="breakpoint", threadId=1, allThreadsStopped=True)
    editor.set_breakpoints()
    for command, label in ("stepIn", "double"), ("next", "return"):
        start = len(editor.log)
        assert editor.do(command, 1)["reason"] == "step"
        assert kinds_since(editor, start) == [command, "continued", "stopped"]
        assert editor.label(1) == label
    editor.do("stepOut", 1)
    assert len(editor.stack(1)) == 1
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "total 30\n")


@in_both_languages
def test_eight_threads_at_one_breakpoint_give_eight_stops(debug_in_editor, name):
    editor = debug_in_editor(CROWD[name], "hit", name=name)
    seen = {}
    for _ in range(8):
        thread = editor.stop(reason="breakpoint")["threadId"]
        assert editor.label(thread) == "hit"
        assert editor.threads()[thread] == f"work #{thread} [at breakpoint]"
        seen[thread] = editor.locals(editor.frame(thread))["n"]
        editor.ask("continue", threadId=thread)
    assert (editor.exit_code(), editor.output()) == (0, "8\n")
    assert (sorted(seen), sorted(seen.values())) == ([*range(2, 10)], [*"01234567"])
    assert len(editor.events("stopped")) == 8
    for reason in "started", "exited":
        told = [each["threadId"] for each in editor.events("thread", reason=reason)]
        assert sorted(told) == [*range(1, 10)]


@in_both_languages
def test_looking_moves_nothing_and_a_step_takes_the_focus(debug_in_editor, name):
    editor = debug_in_editor(SPINNING[name], "main", name=name)
    editor.stop(threadId=1)
    editor.set_breakpoints()
    assert editor.threads()[2] == "spin #2 [paused]"
    before, start = editor.evaluate("counts", editor.frame(1)), len(editor.log)
    assert editor.functions(2) == ["spin"]
    assert editor.evaluate("counts", editor.frame(2)) == before
    assert "[at breakpoint]" in editor.threads()[1]
    assert not {"stopped", "continued"} & set(kinds_since(editor, start))

    line, start = editor.label(2), len(editor.log)
    assert editor.do("next", 2) == {"reason": "step", "threadId": 2, "allThreadsStopped": True}
    assert kinds_since(editor, start) == ["next", "continued", "stopped"]
    assert editor.label(2) != line


def test_a_thread_that_waits_for_the_focus_steps_from_its_breakpoint(launch_in_editor):
    editor = launch_in_editor(CROWD["main.py"])
    # The barrier gives a condition time to end, so that all eight hit.
    editor.set_breakpoints("hit", condition="gate.wait() >= 0")
    editor.configuration_done()
    first = editor.stop()["threadId"]
    other = next(n for n in range(2, 10) if n != first)
    until(lambda: "[at breakpoint]" in editor.threads()[other])
    editor.ask("next", threadId=other, singleThread=True)
    editor.stop(threadId=other, reason="step")
    assert (editor.label(other), editor.label(first)) == ("after", "hit")


@in_both_languages
def test_one_thread_can_step_or_continue_alone(debug_in_editor, name):
    editor = debug_in_editor(SPINNING[name], "main", name=name)
    editor.stop(threadId=1)
    editor.set_breakpoints()
    editor.threads()

    def count(slot, thread):
        return int(editor.evaluate(f"counts[{slot}]", editor.frame(thread)))

    mains, workers = count(0, 1), count(1, 1)
    for _ in range(4):
        editor.do("next", 1, singleThread=True)
    assert (count(0, 1), count(1, 1)) == (mains + 2, workers)
    assert len(editor.events("continued", threadId=1, allThreadsContinued=False)) == 4

    frame, stops = editor.frame(2), len(editor.events("stopped"))
    assert editor.ask("continue", threadId=1, singleThread=True) == {"allThreadsContinued": False}
    until(lambda: count(0, 2) > mains + 1000)
    assert editor.evaluate("counts[1]", frame) == str(workers)
    assert len(editor.events("stopped")) == stops

    editor.set_breakpoints("main")
    editor.stop(threadId=1, reason="breakpoint", allThreadsStopped=True)
    editor.set_breakpoints()
    mains = count(0, 1)
    editor.ask("continue", threadId=2, singleThread=True)
    until(lambda: count(1, 1) > workers + 1000)
    assert count(0, 1) == mains
    editor.ask("pause", threadId=2)
    editor.stop(threadId=2, reason="pause", allThreadsStopped=True)

    editor.ask("continue", threadId=2, singleThread=True)
    assert editor.ask("continue", threadId=1, singleThread=True) == {"allThreadsContinued": True}
    assert editor.fail("stackTrace", threadId=1)["message"] == "notStopped"


@in_both_languages
def test_threads_that_continue_one_by_one_lose_no_stop(debug_in_editor, name):
    editor = debug_in_editor(CROWD[name], "hit", name=name)
    stopped = []
    while len(stopped) < 8:
        stopped.append(editor.stop(reason="breakpoint")["threadId"])
        is_alone = len(stopped) % 2 == 1
        editor.ask("continue", threadId=stopped[-1], singleThread=is_alone)
        if is_alone:
            editor.threads()  # A stop that took the thread's place comes before this response.
            if len(editor.events("stopped")) == len(stopped):  # None had reached the breakpoint.
                editor.ask("continue", threadId=1)
    assert sorted(stopped) == [*range(2, 10)]
    assert editor.exit_code() == 0


def test_a_thread_that_hits_while_another_runs_alone_stops_at_the_next_continue(debug_in_editor):
    source = """
        import os, threading
        (reader, writer), (hear, tell) = os.pipe(), os.pipe()
        def first():
            os.read(hear, 1)
            os.write(writer, b"!")  #@first
        def late():
            os.write(tell, b"!") and os.read(reader, 1)
            print("late")  #@late
        threading.Thread(target=late).start()
        (thread := threading.Thread(target=first)).start()
        thread.join()
    """
    editor = debug_in_editor(source, "first", "late")
    editor.stop(reason="breakpoint", threadId=3)
    editor.ask("continue", threadId=3, singleThread=True)
    until(lambda: "[at breakpoint]" in editor.threads()[2])
    assert len(editor.events("stopped")) == 1
    editor.ask("continue", threadId=1)
    editor.stop(reason="breakpoint", threadId=2)


@in_both_languages
def test_a_running_program_lists_its_threads_and_pauses(debug_in_editor, name):
    editor = debug_in_editor(SPINNING[name], name=name)
    editor.wait_for_output("spinning")
    assert [*editor.threads()] == [1, 2]
    for command in "next", "stackTrace":
        assert editor.fail(command, threadId=1)["message"] == "notStopped"
    editor.ask("continue", threadId=1)
    editor.ask("pause", threadId=2)
    editor.stop(reason="pause", threadId=2, allThreadsStopped=True)
    assert "no thread 7" in editor.fail("next", threadId=7)["message"]
    editor.evaluate("going = 0" if name == "main.py" else "going = false", editor.frame(2), "repl")
    editor.ask("continue", threadId=2)
    assert editor.exit_code() == 0


def test_a_thread_in_native_code_is_shown_stepped_and_followed(debug_in_editor, tmp_path):
    source = """
        import os, threading
        reader, writer = os.pipe()
        def read():
            return os.read(reader, 1)
        def work():
            mine = "kept"
            got = read()  #@read
            os.read(reader, 1)  #@again
            print(got)  #@print
        worker = threading.Thread(target=work, name="work")
        worker.start()
        worker.join()
    """
    editor = debug_in_editor(source, "read")
    editor.stop(threadId=2)
    editor.ask("continue", threadId=2)
    until(lambda: "native" in editor.threads()[2] and "join of thread 2" in editor.threads()[1])
    editor.do("pause", 1)
    if editor.functions(2) != ["read", "work"]:  # It was between two calls.
        editor.ask("continue", threadId=2, singleThread=True)
        until(lambda: editor.functions(2) == ["read", "work"])
        editor.do("pause", 1)
    inner, outer = (frame["id"] for frame in editor.stack(2))

    editor.evaluate("os.write(writer, b'a')", editor.frame(1), "repl")
    assert editor.event("invalidated") == {"areas": ["stacks", "threads"]}
    assert editor.locals(outer) == {"mine": "'kept'", "got": "b'a'"}
    assert "has left that call of read" in editor.fail("scopes", frameId=inner)["message"]

    editor.ask("next", threadId=1)
    editor.event("continued")
    editor.do("pause", 1)
    editor.evaluate("os.write(writer, b'b')", editor.frame(1), "repl")
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "b'a'\n")


def test_stacks_are_paged_and_hide_libraries_unless_asked(debug_in_editor):
    source = """
        import asyncio
        def down(n):
            return down(n - 1) if n else breakpoint()
        async def task():
            down(29)
        async def main():
            await asyncio.create_task(task())
        asyncio.run(main())
    """
    editor = debug_in_editor(source)
    assert editor.stop() == {"reason": "breakpoint", "threadId": 1, "allThreadsStopped": True}
    whole = editor.stack(1)
    names = [*["down"] * 30, "task", "<module>", "awaited by", "main"]
    assert [frame["name"] for frame in whole] == names
    assert whole[-2]["presentationHint"] == "label"
    page = editor.ask("stackTrace", threadId=1, startFrame=20, levels=5)
    assert page == {"stackFrames": whole[20:25], "totalFrames": 34}
    assert editor.locals(whole[20]["id"]) == {"n": "20"}
    assert editor.stack(1, startFrame=99) == []

    editor = debug_in_editor(source, justMyCode=False)
    editor.stop()
    hints = {frame["name"]: frame["presentationHint"] for frame in editor.stack(1)}
    assert (hints["task"], hints["Runner.run"]) == ("normal", "subtle")


LOCKED = {
    "main.py": """
        import threading
        lock, going = threading.Lock(), True
        def hold():
            with lock:
                while going: pass
        threading.Thread(target=hold).start()
        while not lock.locked(): pass
        going = False  #@stop
        lock.acquire()  #@lock
        print("got it")  #@after
    """,
    "main.gd": """
        extends Node
        var lock = Mutex.new()
        var going = null
        func hold():
            lock.lock()
            going = true
            while going: pass
            lock.unlock()
        func _ready():
            var worker = Thread.new()
            worker.start(hold)
            while not going: pass
            going = false  #@stop
            lock.lock()  #@lock
            worker.wait_to_finish()  #@after
    """,
}


@in_both_languages
@pytest.mark.parametrize("singly", [False, True])
def test_a_lone_step_that_blocks_leaves_the_others_to_be_read_and_let_go(
    debug_in_editor, name, singly
):
    editor = debug_in_editor(LOCKED[name], "stop", name=name)
    editor.stop()
    editor.threads()
    editor.do("next", 1, singleThread=True)
    frame = editor.frame(2)
    editor.ask("next", threadId=1, singleThread=True)
    assert editor.evaluate("going", frame).lower() == "false"
    assert editor.fail("next", threadId=1)["message"] == "notStopped"
    assert editor.do("continue", 2, singleThread=singly)["reason"] == "step"
    assert editor.label(1) == "after"


def test_the_editor_hears_when_a_slow_evaluation_has_moved_the_others(debug_in_editor):
    editor = debug_in_editor(SPINNING["main.py"], "main")
    editor.stop()
    editor.threads()
    editor.evaluate("seen = counts[1]\nwhile counts[1] == seen: pass", editor.frame(1), "repl")
    assert "stacks" in editor.event("invalidated")["areas"]


def test_vs_code_is_made_to_list_the_threads_again_once_they_run(debug_in_editor):
    editor = debug_in_editor(
        SPINNING["main.gd"], "main", name="main.gd", abilities={"clientID": "vscode"}
    )
    editor.stop()
    editor.set_breakpoints()
    editor.forget("thread")
    editor.ask("continue", threadId=1)
    editor.event("thread", reason="started", threadId=1)
