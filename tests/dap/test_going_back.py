"""Tapes and going back in an editor."""

import pytest

from scriptdbg_vm.tapes import files
from tests.support.debuggee import Debuggee, scriptdbg, write_script
from tests.support.seeded_programs import BANK, GAME
from tests.support.wire import until

FAR = 2**31 - 1


def console(editor, text):
    return editor.ask("evaluate", expression=text, context="repl")["result"]


def thread_news(editor):
    return [(each["reason"], each["threadId"]) for each in editor.events("thread")]


def offers(editor):
    return [each["capabilities"]["supportsStepBack"] for each in editor.events("capabilities")]


def test_every_way_back_in_a_seeded_run(debug_in_editor):
    editor = debug_in_editor(BANK, "print", name="bank.gd", seed=1)
    editor.stop(reason="breakpoint")
    assert "supportsStepBack" not in editor.capabilities
    assert offers(editor) == [True]
    order = [each.get("event") or each["command"] for each in editor.log]
    assert order.index("capabilities") < order.index("launch")  # Or VS Code has no button.
    frame, news = editor.frame(1), thread_news(editor)
    members = editor.scopes(frame)["Members"]

    assert editor.do("stepBack", 1)["reason"] == "step"
    assert editor.label(1) == "call"
    assert thread_news(editor) == news  # The worker came and went on the way.
    assert "earlier stop" in editor.fail("scopes", frameId=frame)["message"]
    assert "earlier stop" in editor.fail("variables", variablesReference=members)["message"]

    members = editor.scopes(editor.frame(1))["Members"]
    editor.ask("scriptdbg/lastWrite", variablesReference=members, name="total")
    editor.stop(reason="goto", threadId=2, allThreadsStopped=True)
    assert editor.label(2) == "write"
    assert thread_news(editor) == [*news, ("started", 2)]
    assert editor.threads().keys() == {1, 2}

    assert editor.do("stepBack", 1)["threadId"] == 1  # Not the focused one.
    editor.do("reverseContinue", 1)
    assert editor.label(1) == "first"
    assert editor.threads().keys() == {1}
    assert thread_news(editor) == [*news, ("started", 2), ("exited", 2)]

    editor.do("continue", 1)
    for command, label in (".reverse-step", "write"), (".reverse-finish", "call"):
        assert console(editor, command) == ""
        editor.stop(reason="step")
        assert editor.label(1) == label
    assert ".seek FRAME" in editor.fail("evaluate", expression=".x", context="repl")["message"]
    editor.set_breakpoints()
    editor.ask("continue", threadId=1)
    assert editor.exit_code() == 0
    assert editor.output() == "total 11\n"


def test_a_recording_is_written_at_a_restart_and_opens_as_a_tape(debug_in_editor):
    editor = debug_in_editor(GAME, name="game.gd", record="run.tape", stopOnEntry=True)
    editor.stop(reason="entry")
    editor.ask("scriptdbg/seek", frame=40)
    editor.stop(reason="goto", description="Paused at frame 40")
    assert editor.functions(1) == ["(outside any script, at frame 40)"]
    assert editor.scopes(editor.frame(1)) == {}
    assert editor.evaluate("frames", editor.frame(1)) == "40"
    assert "between frames" in editor.output("console")

    editor.program.write_text(editor.program.read_text() + "# Changed.\n")
    tape = editor.program.with_name("run.tape")
    tape.touch()
    editor.ask("restart", arguments={"program": str(tape)})
    editor.stop(reason="pause", description="Paused at the end")
    console(editor, ".seek -30")
    editor.stop(reason="goto")
    assert console(editor, "frames") == "10"
    assert editor.threads().keys() == {1, 2}
    assert (editor.output("console") + editor.output("stderr")).count("game.gd") == 1
    state = editor.ask("scriptdbg/tape")
    assert (state["kind"], state["frame"], state["frames"]) == ("tape", 10, 40)
    assert "at frame 10 of 40" in console(editor, ".tape")
    for frame, why in (41, "ends at frame 40"), (-1, "negative"), ("x", "no frame"), ([], "string"):
        assert why in editor.fail("scriptdbg/seek", frame=frame)["message"]

    data_id = editor.ask("dataBreakpointInfo", name="game.frames")["dataId"]
    (watch,) = editor.ask("setDataBreakpoints", breakpoints=[{"dataId": data_id}])["breakpoints"]
    stop = editor.do("reverseContinue", 1)
    assert (stop["reason"], stop["hitBreakpointIds"]) == ("data breakpoint", [watch["id"]])
    assert editor.label(1) == "frame"


@pytest.mark.slow
def test_a_long_journey_shows_progress_and_can_be_ended(debug_in_editor):
    abilities = {"supportsProgressReporting": True, "clientID": "vscode"}
    editor = debug_in_editor(GAME, name="game.gd", seed=1, stopOnEntry=True, abilities=abilities)
    editor.stop()
    for end in "pause", "cancel":
        editor.ask("scriptdbg/seek", frame=FAR)
        shown = editor.event("progressStart", cancellable=True)["progressId"]
        editor.event("progressUpdate", progressId=shown)
        assert editor.threads()[1] == "main #1 [seeking]"
        editor.ask(end, **{"threadId": 1} if end == "pause" else {"progressId": shown})
        editor.stop(reason="pause")
        editor.event("progressEnd", progressId=shown)


@pytest.mark.slow
def test_a_free_run_says_why_it_cannot_go_back_and_can_be_saved(debug_in_editor):
    editor = debug_in_editor(GAME, "frame", name="game.gd", seed=1)
    editor.stop()
    editor.ask("restart", arguments={"program": str(editor.program)})
    editor.stop()
    assert offers(editor) == [True, False]
    for command in "stepBack", "reverseContinue", "scriptdbg/seek", "scriptdbg/lastWrite":
        assert "--seed" in editor.fail(command, threadId=1, frame=0, name="frames")["message"]
    assert "is no tape" in editor.fail("scriptdbg/saveTape", path="game.gd")["message"]
    saved = editor.ask("scriptdbg/saveTape", path="flight.tape")
    assert saved["path"] == str(editor.program.with_name("flight.tape"))
    assert saved["inexact"] == ["its threads ran freely"]
    assert "may differ" in console(editor, ".tape save flight.tape")


@pytest.mark.slow
def test_what_cannot_be_launched_says_why(editor, tmp_path):
    (tmp_path / "cut.tape").write_text('{"format": "scriptdbg-tape"')
    python, session = write_script(tmp_path / "app.py", "pass\n"), editor()
    assert "cut.tape" in session.fail("launch", program=str(tmp_path / "cut.tape"))["message"]
    assert "Python's own threads" in session.fail("launch", program=str(python), seed=1)["message"]
    assert '"seed" must be' in session.fail("launch", program=str(python), seed="1")["message"]


@pytest.mark.slow
def test_a_tape_takes_its_scripts_from_a_project(editor, tmp_path):
    tape, script = tmp_path / "run.tape", write_script(tmp_path / "old/bank.gd", BANK)
    scriptdbg("run", "--record", tape, script)
    script.parent.rename(tmp_path / "new")
    session = editor()
    session.program = tmp_path / "new/bank.gd"
    session.begin("launch", program=str(tape), project="new", newScripts=True)
    session.set_breakpoints("print")
    session.configuration_done()
    session.stop(reason="breakpoint")
    assert session.label(1) == "print"


@pytest.mark.slow
def test_an_attached_recording_can_go_back_and_keeps_its_tape_when_killed(editor, tmp_path):
    tape = tmp_path / "run.tape"
    debuggee = Debuggee(write_script(tmp_path / "game.gd", GAME), ["--wait", f"--record={tape}"])
    try:
        session = editor()
        session.begin("attach", processId=debuggee.process.pid, stopOnEntry=True)
        session.configuration_done()
        session.stop()
        assert offers(session) == [True]
        session.ask("scriptdbg/seek", frame=9)
        session.stop(reason="goto")
        session.ask("disconnect", terminateDebuggee=True)
        until(tape.exists)
    finally:
        debuggee.close()
    assert files.read(tape).end.frames >= 9


@pytest.mark.slow
def test_setting_a_variable_gives_one_note_and_help_is_no_error(debug_in_editor):
    editor = debug_in_editor(BANK, "print", name="bank.gd", seed=1)
    editor.stop(reason="breakpoint")
    editor.ask("setExpression", expression="total", value="12345", frameId=editor.frame(1))
    assert "may differ: a variable was set" in console(editor, ".tape")
    editor.do("stepBack", 1)  # All that the change caused comes before this stop.
    assert editor.output("console").count("a variable was set") == 1
    assert ".last-write" in console(editor, ".help")
