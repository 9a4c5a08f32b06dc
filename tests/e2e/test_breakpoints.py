"""Every kind of breakpoint, and how paths find their files."""

import pytest

from tests.support import samples
from tests.support.wire import until

COUNTING = """
    extends Node
    func _ready():
        # A comment.  #@comment

        for i in 10:  #@for
            var square = i * i  #@square
        print("end")  #@end
    # Nothing follows.  #@tail
"""


def values_at_stops(client, name):
    """Start, and read a local at every stop until the program ends."""
    found = []
    client.ask("start")
    while True:
        message = client.expect()
        if message.kind == "exited":
            return found
        if message.kind == "debug_enter_thread":
            found.append(int(client.locals()[name]))
            client.ask("continue")


@pytest.mark.parametrize(
    ("options", "stops"),
    [
        ({"condition": "i % 4 == 1"}, [1, 5, 9]),
        ({"hit_condition": "3"}, [2]),
        ({"hit_condition": ">= 9"}, [8, 9]),
        ({"hit_condition": "%2", "condition": "i > 4"}, [6, 8]),
        ({"temporary": True}, [0]),
        ({"enabled": False}, []),
    ],
)
def test_when_a_breakpoint_stops(debug, options, stops):
    client = debug(COUNTING)
    client.set_breakpoints("square", **options)
    assert values_at_stops(client, "i") == stops


def test_a_line_with_no_code_moves_to_the_next_or_is_unmatched(debug):
    client = debug(COUNTING)
    lines = client.debuggee.lines
    moved, unmatched = client.set_breakpoints("comment", "tail")
    assert (moved["line"], moved["state"]) == (lines["for"], "enabled")
    assert (unmatched["line"], unmatched["state"]) == (lines["tail"], "unmatched")
    assert "no code" in unmatched["message"]
    assert client.do("start").breakpoint_ids == [moved["breakpoint_id"]]


def test_a_log_message_prints_and_does_not_stop(debug):
    client = debug(COUNTING)
    client.set_breakpoints("square", log=r"i={i} \{ {[i, 'a']} {nope}", condition="i == 2")
    assert values_at_stops(client, "i") == []
    logged = client.output()[0]
    assert logged["kind"] == "log"
    assert logged["text"].startswith('i=2 { [2, "a"] <nope: ')
    assert client.debuggee.stdout == "end\n"


def test_a_condition_that_fails_stops_and_says_why(debug):
    client = debug(COUNTING)
    stop = client.run_to("square", condition="10 / i > 100")
    assert "condition of breakpoint 1 failed" in stop.text
    assert "zero" in stop.text
    client.ask("continue")
    assert client.exit_code() == 0


def test_a_bad_request_changes_no_breakpoint(debug):
    client = debug(COUNTING)
    before = client.set_breakpoints("square")
    for bad in ({"line": 5, "hit_condition": "often"}, {"line": 0}, {"line": 5, "tid": b"x"}):
        wanted = [{"line": 7}, bad]
        assert client.refusal("set_breakpoints", path=client.path, breakpoints=wanted).message
    assert "either a path and a line" in client.refusal("add_breakpoint", line=3).message
    assert "no breakpoint 9" in client.refusal("remove_breakpoint", breakpoint_id=9).message
    assert client.ask("get_breakpoints").breakpoints == before


def test_add_change_and_remove_one_at_a_time(debug):
    client = debug(COUNTING)
    (added,) = client.ask("add_breakpoint", path="main.gd", line=6, condition="i == 3").breakpoints
    which = {"breakpoint_id": added["breakpoint_id"]}
    client.do("start")
    (changed,) = client.ask("change_breakpoint", condition="", **which).breakpoints
    assert (changed["hits"], changed.get("condition")) == (1, None)
    client.do("continue")
    assert client.locals() == {"i": "4"}
    assert (
        client.ask("change_breakpoint", enabled=False, **which).breakpoints[0]["state"]
        == "disabled"
    )
    client.ask("remove_breakpoint", **which)
    assert client.heard("breakpoint_removed", **which)


def test_a_thread_filter(debug):
    client = debug(samples.SPINNERS)
    client.run_to("visit")
    chosen = client.wait_for_states({3: "paused"})[3]["tid"]  # Or it could hit before it parks.
    client.set_breakpoints("count", tid=chosen)
    assert {client.do("continue").tid for _ in range(5)} == {chosen}
    assert not client.heard("thread_alert")


@pytest.mark.parametrize("name", ["grow", "Plant.grow", "main.Plant.grow"])
def test_a_function_breakpoint_stops_once_a_call(debug, name):
    client = debug("""
        extends Node
        class Plant:
            func grow(n):
                while n < 5:
                    n += 1
        func _ready():
            Plant.new().grow(1)
            Plant.new().grow(2)
    """)
    client.ask("add_breakpoint", function=name)
    assert values_at_stops(client, "n") == [1, 2]


def test_skipping_hides_breakpoints_but_not_the_statement_or_errors(debug):
    client = debug("""
        extends Node
        func _ready():
            pass  #@skipped
            breakpoint  #@statement
            assert(1 > 2, "no")  #@assert
    """)
    client.ask("set_skip_breakpoints", skip=True)
    assert (client.run_to("skipped").severity, client.label()) == (2, "statement")
    stop = client.do("continue")
    assert (stop.reason, stop.severity, client.label()) == ("error", 3, "assert")
    assert "no" in stop.text
    assert client.finish() == 1


FAILING_WORKER = """
    extends Node
    func _ready():
        var worker := Thread.new()
        worker.start(work.bind({}))
        worker.wait_to_finish()
        print("went on")
    func work(table):
        var before := 1
        return table["missing"]  #@error
"""


def test_an_error_stops_its_thread_with_the_failing_frame(debug):
    client = debug(FAILING_WORKER)
    stop = client.do("start")
    assert stop.matches(None, {"reason": "error", "is_main": False, "can_continue": True})
    assert (client.label(), client.locals()["before"]) == ("error", "1")
    (entry,) = client.output()
    assert (entry["kind"], entry["tid"], entry["text"]) == ("error", stop.tid, stop.text)
    assert entry["stack"] == client.stack()
    assert client.finish() == 1
    assert client.debuggee.stdout == "went on\n"


def test_stopping_on_errors_can_be_switched_off(debug):
    client = debug(FAILING_WORKER)
    client.ask("set_break_on_error", enabled=False)
    client.ask("start")
    assert client.exit_code() == 1


def test_a_breakpoint_is_pending_until_its_script_loads(debug):
    client = debug(
        """
        extends Node
        func _ready():
            load("res://" + "mods/late.gd").new().hello()
        """,
        files={"mods/late.gd": "func hello():\n\n\tpass\n"},
    )
    for path in ("late.gd", "res://mods/late.gd"):
        (pending,) = client.ask("add_breakpoint", path=path, line=2).breakpoints
        assert (pending["state"], pending["line"]) == ("pending", 2)
    assert client.do("start").breakpoint_ids == [1, 2]
    placed = client.heard("breakpoint_changed")[-1].breakpoint
    assert (placed["state"], placed["line"]) == ("enabled", 3)
    assert client.functions() == ["hello", "_ready"]


def test_a_linked_folder_matches_and_each_client_gets_its_own_spelling(debug, tmp_path):
    client = debug(
        'extends Node\nfunc _ready():\n\tpreload("lib.gd").run()\n',
        files={"lib.gd": "static func run():\n\tpass\n"},
    )
    other = client.debuggee.attach()
    project, link = client.debuggee.script.parent, tmp_path / "link"
    link.symlink_to(project)
    client.ask("set_breakpoints", path=str(link / "lib.gd"), breakpoints=[{"line": 2}])
    client.do("start")
    for who, folder in ((client, link), (other, project)):
        paths = [frame["path"] for frame in who.stack()]
        assert paths == [str(folder / "lib.gd"), str(folder / "main.gd")]


def test_a_client_gets_only_the_projects_scripts(debug, tmp_path):
    client = debug(COUNTING, files={"unloaded.gd": "# mine\n", "notes.txt": "private"})
    project, outside = client.debuggee.script.parent, tmp_path / "outside.gd"
    outside.write_text("# not ours\n")
    (project / "escape.gd").symlink_to(outside)
    assert client.ask("get_sources").paths == [client.path]
    assert client.ask("get_source", path="main.gd").text == client.debuggee.script.read_text()
    assert client.ask("get_source", path="res://unloaded.gd").text == "# mine\n"
    for path in (str(outside), "res://../outside.gd", "escape.gd", "notes.txt", "", "a\0b"):
        assert client.refusal("get_source", path=path).code == "bad_request"


def test_a_condition_that_waits_for_the_stopped_thread_is_readable_and_stays_false(debug):
    client = debug("""
        extends Node
        var lock := Mutex.new()
        func _ready():
            lock.lock()
            var worker := Thread.new()
            worker.start(work)
            lock.unlock()  #@holding
            worker.wait_to_finish()
        func work():
            pass  #@work
        func count():
            lock.lock()
            lock.unlock()
            return 0
    """)
    lines = client.debuggee.lines
    client.ask("add_breakpoint", path="main.gd", line=lines["work"], condition="count() > 5")
    client.ask("add_breakpoint", path="main.gd", line=lines["holding"])
    client.ask("set_mode", mode="run")
    client.do("start")
    assert client.wait_for_states({2: "blocked"})[2]["waiting_on"] == "mutex lock, held by thread 1"
    assert client.label(client.tid(2)) == "work"
    client.ask("continue")
    assert client.exit_code() == 0


def test_texts_too_long_to_announce_are_refused_or_cut(debug):
    client = debug("""
        extends Node
        func _ready():
            assert(false, "x".repeat(9000000))
    """)
    long = "x" * 5000
    for wanted in ({"function": long}, {"path": long, "line": 1}, {"function": "f", "log": long}):
        assert "longer than 4096" in client.refusal("add_breakpoint", **wanted).message
    assert client.do("start").text.endswith("more characters)")
    assert client.finish() == 1


@pytest.mark.parametrize("endless", ["while true: pass", "Semaphore.new().wait()"])
def test_a_condition_that_lasts_can_be_paused_and_ends_with_its_breakpoint(debug, endless):
    client = debug(f"""
        extends Node
        var n := 4
        func _ready():
            print("end")  #@line
        func never():
            print("testing")
            {endless}
    """)
    client.set_breakpoints("line", condition="never()")
    client.ask("start")
    client.wait_for_print("testing")
    client.do("break")
    until(lambda: client.reply("evaluate", frame=0, expression="n").get("value") == "4")
    assert client.label() == "line"
    assert (client.finish(), client.debuggee.stdout) == (0, "testing\nend\n")
    assert len(client.heard("debug_enter_thread")) == 1
