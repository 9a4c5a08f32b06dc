"""Data breakpoints, deadlocks and races."""

import pytest

from tests.e2e.test_terminal_analysis import ACCOUNT, DEADLOCK, PLAYER, RACE

OPPOSITE_ORDERS = """
    import threading

    a, b = threading.RLock(), threading.RLock()

    def one_way():
        with a:
            with b:  #@one
                pass

    def other_way():
        with b:
            with a:  #@other
                pass

    for way in one_way, other_way:
        thread = threading.Thread(target=way)
        thread.start()
        thread.join()
"""

LOST_SIGNAL = """
    import threading

    ready = threading.Event()

    def work():
        ready.wait()
        print("woken")  #@woken

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
"""

SLOW_JOIN = """
    extends Node

    func _ready():
        var thread := Thread.new()
        thread.start(OS.delay_msec.bind(600000))
        thread.wait_to_finish()  #@join
"""


def watch(editor, *wanted):
    return editor.ask("setDataBreakpoints", breakpoints=list(wanted))["breakpoints"]


def linked_lines(editor):
    return {each["line"] for each in editor.events("output", category="console") if "line" in each}


def test_a_member_is_watched_from_the_variables_view(debug_in_editor):
    editor = debug_in_editor(PLAYER, "first", "bag", name="player.gd")
    assert editor.capabilities["supportsDataBreakpoints"]
    editor.stop()
    members = editor.scopes(editor.frame(1))["Members"]
    info = editor.ask("dataBreakpointInfo", variablesReference=members, name="hp")
    assert (info["accessTypes"], info["canPersist"]) == (["write", "read", "readWrite"], False)
    bag = editor.variables(members)["bag"]["variablesReference"]
    (key,) = editor.variables(bag)
    item = editor.ask("dataBreakpointInfo", variablesReference=bag, name=key)
    hp = {"dataId": info["dataId"], "condition": "new != old"}
    good, bad, _ = watch(editor, hp, {**hp, "accessType": "read", "hitCondition": "?"}, item)
    assert good["verified"]
    assert (bad["verified"], bad["reason"]) == (False, "failed")
    assert len({good["id"], bad["id"], *(each["id"] for each in editor.breakpoints)}) == 4

    stop = editor.do("continue", 1)
    assert (stop["reason"], stop["hitBreakpointIds"]) == ("data breakpoint", [good["id"]])
    assert "10 -> 7" in stop["text"]
    assert editor.threads()[1] == "main #1 [at data breakpoint]"
    local = editor.scopes(editor.frame(1))["Locals"]
    refused = editor.ask("dataBreakpointInfo", variablesReference=local, name="amount")
    assert refused["dataId"] is None
    assert "local" in refused["description"]

    # The user unticks it, and ticks it again at a later stop.
    (kept,) = watch(editor, item)
    assert editor.do("continue", 1)["reason"] == "breakpoint"
    assert editor.do("continue", 1)["hitBreakpointIds"] == [kept["id"]]
    assert watch(editor, {**hp, "hitCondition": "3"}) == [good]
    editor.do("continue", 1)
    assert editor.evaluate("hp", editor.frame(1)) == "5"

    editor.ask("restart")
    gone = editor.event("breakpoint")["breakpoint"]
    assert (gone["id"], gone["verified"]) == (good["id"], False)
    assert "choose it again" in gone["message"]


def test_a_member_of_a_class_persists(launch_in_editor):
    editor = launch_in_editor(ACCOUNT)
    info = editor.ask("dataBreakpointInfo", name="Account.balance")
    assert (info["dataId"], info["canPersist"]) == ("Account.balance", True)
    assert editor.ask("dataBreakpointInfo", name="1 +")["dataId"] is None
    wanted = {"dataId": "Account.balance", "condition": "new == 5"}
    pending, *bad = watch(editor, wanted, {"dataId": "?"}, {**wanted, "accessType": "often"})
    assert (pending["verified"], pending["reason"]) == (False, "pending")
    assert [each["reason"] for each in bad] == ["failed", "failed"]
    assert "dataId" in editor.fail("setDataBreakpoints", breakpoints=[{}])["message"]
    editor.configuration_done()
    assert editor.event("breakpoint")["breakpoint"]["verified"]
    editor.stop(reason="data breakpoint", hitBreakpointIds=[pending["id"]])
    in_frame = editor.ask("dataBreakpointInfo", name="Account.balance", frameId=editor.frame(1))
    assert in_frame == info

    editor.ask("restart")
    editor.stop(reason="data breakpoint", hitBreakpointIds=[pending["id"]])
    assert editor.label(1) == "add"


@pytest.mark.parametrize(
    ("source", "title", "state", "labels"),
    [
        (DEADLOCK, "Deadlock", "deadlocked", ("wants_a", "wants_b")),
        (RACE, "Data race", "at data race", ("write",)),
    ],
    ids=["deadlock", "race"],
)
def test_a_finding_is_explained_at_its_line(debug_in_editor, source, title, state, labels):
    editor = debug_in_editor(source, name="main.gd", races=True)
    stop = editor.stop(reason="exception", description=f"Paused on {title.lower()}")
    info = editor.ask("exceptionInfo", threadId=stop["threadId"])
    assert (info["exceptionId"], info["description"].split("\n")[0]) == (title, stop["text"])
    for label in labels:
        assert f"({editor.program}:{editor.lines[label]})" in info["details"]["stackTrace"]
    assert linked_lines(editor) == {editor.lines[each] for each in labels}
    assert editor.output("console").count(info["description"]) == 1
    assert f"[{state}" in editor.threads()[stop["threadId"]]


@pytest.mark.slow
def test_every_thread_of_a_deadlock_is_marked_for_as_long_as_it_lasts(debug_in_editor):
    editor = debug_in_editor(DEADLOCK, name="main.gd")

    def marked():
        return [key for key, name in editor.threads().items() if "[deadlocked, waits: " in name]

    editor.stop(reason="exception")
    assert marked() == [1, 2]
    editor.ask("continue", threadId=1)
    editor.wait_for_output("no thread can go on", "console")
    assert marked() == [1, 2]
    editor.do("pause", 2)
    assert marked() == [1, 2]


@pytest.mark.slow
def test_a_stall_is_no_deadlock_and_ends_when_a_thread_is_woken(debug_in_editor):
    editor = debug_in_editor(LOST_SIGNAL, "woken")
    editor.stop(description="Paused on stall")
    assert [name.count("[stuck, waits: ") for name in editor.threads().values()] == [1, 1]
    editor.evaluate("ready.set()", editor.frame(1), "repl")
    assert editor.do("continue", 1)["reason"] == "breakpoint"
    assert editor.threads() == {
        1: "MainThread #1 [waits: join of thread 2]",
        2: "Thread-1 (work) #2 [at breakpoint]",
    }


@pytest.mark.parametrize("tracks", [True, False])
def test_a_warning_stops_nothing_and_links_to_its_lines(debug_in_editor, tracks):
    editor = debug_in_editor(OPPOSITE_ORDERS, trackLocks=tracks)
    assert editor.exit_code() == 0
    assert linked_lines(editor) == (set(editor.lines.values()) if tracks else set())


def test_a_long_wait_is_dumped_to_the_console(debug_in_editor):
    editor = debug_in_editor(SLOW_JOIN, name="main.gd", dumpAfter=0.05)
    editor.read_until(lambda: editor.lines["join"] in linked_lines(editor))
    assert not editor.events("stopped")


def test_a_time_that_is_no_time_is_refused(editor):
    session = editor()
    for bad in 0, -1, "5", True, 10**400:
        refusal = session.fail("launch", module="app", dumpAfter=bad)
        assert refusal["message"] == '"dumpAfter" must be a number of seconds above 0'
