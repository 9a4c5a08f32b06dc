"""Every kind of breakpoint, and what the editor is told of it."""

from tests.dap.programs import COUNTING, in_both_languages


def stops_until_the_end(editor, expression):
    """The value of an expression at each stop."""
    values = []
    while True:
        editor.read_until(
            lambda: editor.events("exited") or editor.events("stopped")[len(values) :]
        )
        if editor.events("exited"):
            return values
        thread = editor.stop()["threadId"]
        values.append(editor.evaluate(expression, editor.frame(thread)))
        editor.ask("continue", threadId=thread)


@in_both_languages
def test_conditions_hit_counts_and_logs(launch_in_editor, name):
    editor = launch_in_editor(COUNTING[name], name=name)
    placed = editor.set_breakpoints(
        {"line": "double", "condition": "n > 0", "hitCondition": "%2"},
        {"line": "return", "logMessage": "{n} gives {twice}", "condition": "n == 5"},
        {"line": "add", "hitCondition": "often"},
        {"line": 99},
        {"line": 0},
    )
    assert [each["verified"] for each in placed] == [True, True, False, False, False]
    assert "'often' is not a hit condition" in placed[2]["message"]
    assert (placed[3]["reason"], placed[3]["line"]) == ("failed", 99)
    assert "no line 0" in placed[4]["message"]
    editor.configuration_done()
    assert stops_until_the_end(editor, "n") == ["2", "4"]
    assert {tuple(it["hitBreakpointIds"]) for it in editor.events("stopped")} == {
        (placed[0]["id"],)
    }
    assert sorted(editor.output().splitlines()) == ["5 gives 10", "total 30"]


@in_both_languages
def test_a_breakpoint_moves_to_code_and_keeps_its_id_and_hits(launch_in_editor, name):
    editor = launch_in_editor(COUNTING[name], name=name, stopOnEntry=True)
    lines, source = editor.lines, {"path": str(editor.program)}
    found = editor.ask("breakpointLocations", source=source, line=lines["blank"], endLine=99)
    assert [each["line"] for each in found["breakpoints"]] == [
        *range(lines["first"], lines["end"] + 1)
    ]
    assert (
        editor.ask("breakpointLocations", source=source, line=lines["blank"])["breakpoints"] == []
    )
    moved, counted = editor.set_breakpoints("blank", {"line": "add", "hitCondition": ">=2"})
    assert moved["line"] == lines["first"]
    assert editor.set_breakpoints({"line": "add", "hitCondition": ">=2"}, "first") == [
        counted,
        moved,
    ]
    editor.set_breakpoints("add", hitCondition=">=2")
    editor.configuration_done()
    editor.stop(reason="entry", threadId=1)
    editor.do("continue", 1)
    assert editor.set_breakpoints("add", hitCondition="4") == [counted]
    editor.do("continue", 1)
    assert editor.evaluate("i", editor.frame(1)) == "3"

    editor.set_breakpoints("add", condition="nonsense > 1")
    assert "nonsense" in editor.do("continue", 1)["text"]
    assert "failed" in editor.output("console")


@in_both_languages
def test_function_breakpoints(launch_in_editor, name):
    editor = launch_in_editor(COUNTING[name], name=name)
    wanted = [{"name": "double", "condition": "n == 3"}, {"name": "absent"}]
    found, absent = editor.ask("setFunctionBreakpoints", breakpoints=wanted)["breakpoints"]
    assert (found["line"], found["source"]["path"]) == (editor.lines["double"], str(editor.program))
    assert (absent["verified"], absent["reason"]) == (False, "pending")
    editor.configuration_done()
    editor.stop(reason="function breakpoint", hitBreakpointIds=[found["id"]])
    assert editor.locals(editor.frame(1))["n"] == "3"


def test_a_breakpoint_is_verified_when_its_file_loads(launch_in_editor):
    later = "# It has no code.\ndef work():\n    return 1  #@work\n"
    editor = launch_in_editor("import later\nlater.work()\n", files={"later.py": later})
    path = editor.program.with_name("later.py")
    lines = editor.ask("breakpointLocations", source={"path": str(path)}, line=1, endLine=3)
    assert lines["breakpoints"] == [{"line": 2}, {"line": 3}]
    (pending,) = editor.set_breakpoints("work", path=path)
    assert (pending["verified"], pending["reason"]) == (False, "pending")
    editor.configuration_done()
    editor.stop(hitBreakpointIds=[pending["id"]])
    verified = {"id": pending["id"], "verified": True, "line": 3}
    assert editor.events("breakpoint") == [{"reason": "changed", "breakpoint": verified}]


def test_breakpoints_may_come_before_the_launch_in_any_spelling(editor, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "my link").symlink_to("real")
    program = tmp_path / "my link" / "main.gd"
    program.write_text("extends Node\nfunc _ready():\n\tprint(1)\n")
    editor = editor(linesStartAt1=False, columnsStartAt1=False, pathFormat="uri")
    source = {"path": program.as_uri()}
    (early,) = editor.ask("setBreakpoints", source=source, breakpoints=[{"line": 2}])["breakpoints"]
    assert not early["verified"]
    editor.ask("configurationDone")
    editor.ask("launch", program=str(program))
    assert editor.event("breakpoint")["breakpoint"] == {
        "id": early["id"],
        "verified": True,
        "line": 2,
    }
    editor.stop()
    (frame,) = editor.stack(1)
    assert (frame["source"]["path"], frame["line"], frame["column"]) == (program.as_uri(), 2, 0)


def test_exception_filters_and_what_is_told_of_an_exception(launch_in_editor):
    editor = launch_in_editor("""
        import json, threading
        from concurrent.futures import ThreadPoolExecutor
        for key in 0, "a":
            try:
                [][0] if key == 0 else {}[key]  #@raised
            except LookupError:
                pass
        def task():
            1 / 0  #@task
        ThreadPoolExecutor().submit(task).exception()
        def work():
            try: {}["first"]
            except KeyError: json.JSONDecoder().decode("")  #@work
        worker = threading.Thread(target=work)
        worker.start()
        worker.join()
        raise ValueError("the end")
    """)
    options = [{"filterId": "raised", "condition": "KeyError, OSError"}, {"filterId": "other"}]
    states = editor.ask("setExceptionBreakpoints", filters=[], filterOptions=options)["breakpoints"]
    assert [each["verified"] for each in states] == [True, False]
    editor.configuration_done()

    def told(label, then_filters):
        thread = editor.stop(reason="exception")["threadId"]
        assert editor.label(thread) == label
        info = editor.ask("exceptionInfo", threadId=thread)
        editor.ask("setExceptionBreakpoints", filters=then_filters)
        if thread != 1:
            assert (
                "not stopped at an exception" in editor.fail("exceptionInfo", threadId=1)["message"]
            )
        editor.ask("continue", threadId=thread)
        return info["exceptionId"], info["description"], info["breakMode"], info["details"]

    assert told("raised", ["userUnhandled"])[:3] == ("KeyError", "'a'", "always")
    assert told("task", ["uncaught"])[::2] == ("ZeroDivisionError", "userUnhandled")
    kind, _, mode, details = told("work", [])
    assert (kind, mode) == ("json.decoder.JSONDecodeError", "unhandled")
    assert details["stackTrace"].endswith("in JSONDecoder.raw_decode\n")  # It is `from None`.
    assert (editor.exit_code(), len(editor.events("stopped"))) == (1, 3)
    assert editor.output("stderr").endswith("ValueError: the end\n")


def test_a_script_error_is_an_uncaught_exception(debug_in_editor):
    source = "extends Node\nfunc _ready():\n\tvar items = []\n\tprint(items[3])  #@bad\n"
    editor = debug_in_editor(source, name="main.gd")
    text = editor.stop(reason="exception")["text"]
    info = editor.ask("exceptionInfo", threadId=1)
    assert (info["exceptionId"], info["description"], editor.label(1)) == (
        "Script error",
        text,
        "bad",
    )
    editor.ask("continue", threadId=1)
    assert editor.exit_code() == 1
    assert editor.output("stderr").count(text) == 1


def test_an_exception_is_told_with_its_causes_for_as_long_as_it_stands(debug_in_editor):
    editor = debug_in_editor("""
        import threading
        def work():
            try:
                {}["key"]
            except KeyError:
                raise OSError("second")
        def wrapped():
            try:
                work()
            except OSError as error:
                raise RuntimeError("third") from error
        threading.Thread(target=wrapped).start()
        while True:
            pass
    """)
    editor.stop(threadId=2)
    editor.do("next", 1, singleThread=True)
    trace = editor.ask("exceptionInfo", threadId=2)["details"]["stackTrace"].splitlines()
    assert trace[1:] == ["Caused by OSError('second')", "While handling KeyError('key')"]
