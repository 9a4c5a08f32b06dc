"""The commands, through `--json`, against real programs."""

from contextlib import ExitStack

import pytest

from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.terminal import (
    driving,
)

GAME = """
    extends Node2D

    var health := 10
    var items := range(45)

    func _ready():
        name = "Game"  #@first
        var child := Node2D.new()
        child.name = "Door"
        add_child(child)
        EngineDebugger.register_message_capture("game", answer)
        var total := 0
        for i in 6:
            total += outer(i)  #@loop
        print("total ", total)  #@done
        get_tree().quit(7)

    func outer(n):
        var result = inner(n)  #@outer
        return result  #@back

    func inner(n):
        var twice = n * 2  #@inner
        return twice  #@inner_end

    func answer(message, data):
        EngineDebugger.send_message("game:pong", [message, data])
        return true
"""

CROWD = """
    extends Node

    var arrived := Semaphore.new()
    var go := Semaphore.new()

    func _ready():
        var threads := []
        for i in 3:
            threads.append(Thread.new())
            threads[i].start(work.bind(i))
            arrived.wait()
        go.post(3)  #@gate
        for thread in threads:
            thread.wait_to_finish()
        get_tree().quit()

    func work(index):
        arrived.post()
        go.wait()
        print("worker ", index)  #@work
"""


@pytest.fixture
def session(tmp_path):
    """Gives a driver for a script, with the lines of its labels as `at`."""
    with ExitStack() as stack:

        def begin(text):
            path = write_script(tmp_path / "game.gd", text)
            driver = stack.enter_context(driving("debug", path.name, cwd=tmp_path))
            driver.at = labelled_lines(path)
            return driver

        yield begin


def line_of(result):
    return result["frame"]["line"]


def names(variables):
    return {each["name"]: each["value"] for each in variables}


def test_stepping(session):
    do = session(GAME)
    assert do("next")["code"] == "not_stopped"
    assert do("start")["reason"] == "entry"
    assert do("run")["type"] == "error"
    assert line_of(do(f"until {do.at['first']}")) == do.at["first"]
    assert line_of(do("next 3")) == do.at["first"] + 3
    assert line_of(do(f"advance game.gd:{do.at['loop']}")) == do.at["loop"]
    assert line_of(do("step 2")) == do.at["inner"]
    assert line_of(do("finish")) == do.at["back"]
    assert line_of(do(f"until {do.at['inner']}")) == do.at["inner"]
    assert line_of(do("up")) == do.at["outer"]
    assert do("finish")["frame"]["function"] == "_ready"
    assert do("continue") == {"type": "exit", "command": "continue", "code": 7}
    assert do.event("output") == {
        "type": "output",
        "thread": 1,
        "kind": "print",
        "text": "total 30",
        "stack": [],
    }
    assert do("bt")["code"] == "ended"
    assert do.finish() == 7


def test_frames_variables_and_source(session):
    do = session(GAME)
    do("break inner if n == 2")
    stop = do("run")
    assert [each["line"] for each in stop["source"] if each["current"]] == [do.at["inner"]]
    (stack,) = do("bt")["stacks"]
    assert [frame["function"] for frame in stack["frames"]] == ["inner", "outer", "_ready"]
    assert do("bt 1")["stacks"][0]["omitted"] == 2
    assert do("down")["type"] == do("frame 3")["type"] == "error"
    assert do("up 9")["frame"]["index"] == 2
    assert names(do("locals")["variables"]).items() >= {"total": "2", "i": "2"}.items()
    assert names(do("members")["variables"])["health"] == "10"
    assert do("globals")["scope"] == "global"
    assert do("set var total = 100")["value"]["value"] == "100"
    assert do("print missing")["code"] == "script_error"

    pages = [do("print items"), do("more"), do("more")]
    children = [child["value"] for page in pages for child in page["children"]]
    assert children == [str(n) for n in range(45)]
    assert do("more")["type"] == "error"

    def listed(command):
        lines = [each["line"] for each in do(command)["source"]]
        return lines[0], lines[-1]

    assert listed("list 1,4") == (1, 4)
    assert listed("list") == (5, 14)
    assert listed("list -") == (1, 4)
    assert listed("list outer")[0] == do.at["outer"] - 6
    assert do("list 999")["type"] == do("list nowhere.gd:1")["type"] == "error"
    do("continue")
    assert do.event("output")["text"] == "total 128"


def test_breakpoints(session):
    do = session(GAME)
    (first,) = do(f"break {do.at['loop']}")["breakpoints"]
    assert (first["id"], first["state"], first["line"]) == (1, "enabled", do.at["loop"])
    do(f'log game.gd:{do.at["back"]} "got {{result}}"')
    do(f"tbreak game.gd:{do.at['done']}")
    do("hits 1 >1")
    assert do("run")["breakpoints"] == [1]
    assert do.value("i") == "1"
    assert do.event("output")["text"] == "got 0"
    do("continue 2")
    assert do.value("i") == "3"
    do("ignore 1 1")
    do("continue")
    assert do.value("i") == "5"
    assert do("condition 1 i < 0")["breakpoints"][0]["condition"] == "i < 0"
    assert do("condition 1")["breakpoints"][0]["condition"] is None
    assert [each["state"] for each in do("disable 1-2")["breakpoints"]] == ["disabled"] * 2
    assert do("enable 1")["breakpoints"][0]["hits"] == 6
    assert line_of(do("continue")) == do.at["done"]
    assert [each["id"] for each in do("info breakpoints")["breakpoints"]] == [1, 2]
    assert do("delete 3")["message"] == "there is no breakpoint 3"
    do("delete")
    assert do("info breakpoints")["breakpoints"] == []


def test_skipping_breakpoints_and_stopping_on_errors(session):
    do = session("""
        extends Node
        func _ready():
            fail()  #@first
            fail()
            get_tree().quit()
        func fail():
            var empty = []
            return empty[1]  #@fault
    """)
    do(f"break {do.at['first']}")
    assert do("skip on")["skip_breakpoints"] is True
    stop = do("run")
    assert (stop["reason"], line_of(stop)) == ("error", do.at["fault"])
    assert do.event("output", kind="error")["stack"][0]["function"] == "fail"
    assert do("errors off")["stop_on_errors"] is False
    assert do("continue")["type"] == "exit"


def test_every_thread_on_one_breakpoint_gives_a_stop(session):
    do = session(CROWD)
    do(f"break {do.at['work']}")
    stops = [do("continue") for _ in range(3)]
    assert sorted(stop["thread"] for stop in stops) == [2, 3, 4]
    assert do("continue")["type"] == "exit"


def test_viewing_focus_freeze_and_a_thread_filter(session):
    do = session(CROWD)
    do(f"break {do.at['gate']}")
    do("run")
    assert do("view 3")["focused"] is False
    assert do.value("index") == "1"
    listed = do("threads")
    assert (listed["selected"], listed["threads"][0]["state"]) == (3, "focused")
    assert do("view")["thread"] == 1
    assert do("thread 9")["message"].startswith("there is no thread 9")
    assert do("thread 4")["thread"] == 4
    assert do.value("index") == "2"
    assert do("mode h")["mode"] == "hold"
    assert do("mode barrier")["mode"] == "barrier"
    assert do("freeze 2")["frozen"] == [2]
    do(f"break {do.at['work']} thread 3")
    assert do("continue")["thread"] == 3
    assert not any(event.get("text") == "worker 0" for event in do.events)
    assert do("thaw all")["frozen"] == []
    assert do("continue")["type"] == "exit"


def test_the_scene_and_a_custom_capture(session):
    do = session(GAME)
    do(f"break {do.at['done']}")
    do("run")
    (game,) = do("scene")["root"]["children"]
    (door,) = game["children"]
    assert (game["name"], door["name"], door["type"]) == ("Game", "Door", "Node2D")
    assert do("scene Game/Door")["root"] == door
    assert names(do("scene set Game health = 2 + 3")["properties"]) == {"health": "5"}
    assert names(do(f"scene inspect {game['id']}")["properties"])["health"] == "5"
    assert do("scene inspect Window")["type"] == "error"
    assert do('send game:ping [1, "a"]')["type"] == "ok"
    assert do.event("capture", name="game:pong")["data"] == ["ping", [1, "a"]]
    assert do("send nobody:ping")["type"] == "error"


def test_pausing_a_hung_program(session):
    do = session("""
        extends Node
        func _ready():
            var never := Semaphore.new()
            Thread.new().start(func(): OS.delay_msec(600_000); never.post())
            print("hanging")
            never.wait()  #@hang
    """)
    assert do("run &")["type"] == "running"
    do.event("output", text="hanging")
    assert do("wait 0.05")["type"] == "running"
    assert do("locals")["code"] == "not_stopped"
    stop = do("interrupt")
    assert (stop["reason"], line_of(stop)) == ("pause", do.at["hang"])


@pytest.mark.parametrize("command", ["bt", "bt all", "thread apply 1 bt"])
def test_a_backtrace_pauses_a_running_program(session, command):
    do = session("""
        extends Node
        func _ready():
            print("hanging")
            while true: OS.delay_msec(1)  #@hang
    """)
    assert do(command)["code"] == "not_stopped"
    do("run &")
    do.event("output", text="hanging")
    (stack,) = do(command)["stacks"]
    assert stack["frames"][0]["function"] == "_ready"
    assert [each["type"] for each in do.events] == ["notice", "stop"]
    assert do("locals")["type"] == "variables"


def test_a_thread_filter_after_the_condition(session):
    do = session(CROWD)
    do(f"break {do.at['gate']}")
    do("run")
    stacks = do("thread apply 2 4 bt")["stacks"]
    assert [stack["thread"]["number"] for stack in stacks] == [2, 4]
    (added,) = do(f"b {do.at['work']} if index > 0 thread 3")["breakpoints"]
    assert (added["condition"], added["thread"]) == ("index > 0", 3)
    (quoted,) = do(f'b {do.at["gate"]} if name == "a thread 3"')["breakpoints"]
    assert quoted["thread"] is None
    assert do("continue")["thread"] == 3
    assert do("continue")["type"] == "exit"


def test_gdb_spellings(session):
    do = session(GAME)
    do("b ./game.gd:inner if n == 2")
    assert line_of(do("run")) == line_of(do("info frame")) == do.at["inner"]
    assert do("whatis n")["value"]["type"] == "int"
    assert do("set n *= 1 + 2")["value"]["value"] == "6"
    (stack,) = do("bt full 2")["stacks"]
    assert [names(each)["n"] for each in stack["locals"]] == ["6", "2"]
    assert do("bt")["stacks"][0]["locals"] == []

    for place in ("outer", "game.gd:outer", do.at["done"], "later.gd:3"):
        do(f"break {place}")
    assert do("clear")["message"] == "Deleted breakpoint 1."
    assert do("clear")["message"] == "there is no breakpoint at this line"
    assert do("clear game.gd:outer")["message"] == "Deleted breakpoints 2, 3."
    assert do(f"clear game.gd:{do.at['done']}")["message"] == "Deleted breakpoint 4."
    assert do("clear later.gd:3")["message"] == "Deleted breakpoint 5."


def test_a_full_backtrace_shows_locals_under_their_frames(tmp_path):
    path = write_script(tmp_path / "game.gd", GAME)
    shown = scriptdbg("debug", path, input="break inner if n == 2\nrun\nbt full\n").stdout
    assert "game.gd:23\n      n: int = 2\n  #1  outer" in shown


def test_a_stop_that_nobody_waits_for_is_an_event(session):
    do = session(GAME)
    do("tbreak inner")
    do("run &")
    assert line_of(do.event("stop")) == do.at["inner"]
    assert line_of(do("wait")) == do.at["inner"]


def test_a_script_never_skips_a_stop_and_reads_like_a_session(tmp_path):
    path = write_script(tmp_path / "game.gd", GAME)
    script = tmp_path / "commands"
    script.write_bytes(b"\xef\xbb\xbftbreak inner\r\n\r\n# Why.\r\nrun &\r\ncontinue\r\nzzz\r\np n")
    finished = scriptdbg("debug", "-x", script, path.name, cwd=tmp_path)
    assert finished.stdout.splitlines() == [
        "(scriptdbg) tbreak inner",
        "Breakpoint 1  inner at game.gd:23  temporary",
        "(scriptdbg) run &",
        "The program is running.",
        "(scriptdbg) continue",
        "Thread 1 (main) hit breakpoint 1 in inner at game.gd:23",
        "   21",
        "   22  func inner(n):",
        " → 23      var twice = n * 2  #@inner",
        "   24      return twice  #@inner_end",
        "   25",
        "(scriptdbg) zzz",
        "error: there is no command 'zzz'; `help` lists them",
        "(scriptdbg) p n",
        "n: int = 0",
    ]
    assert (finished.returncode, finished.stderr) == (0, "")


def test_bad_arguments_fail_one_command_each(session):
    do = session(GAME)
    do("start")
    for line in [
        *("next 0", "next 2 &", "run now", "finish 2", "until", "until x", "wait soon", "wait nan"),
        *("thread x", "thread ²", "mode fast", "frame -1", "locals now", "print", "set x"),
        *("break game.gd", "break 3 when x", "break 0", "break 3 thread", "break " + "9" * 30),
        *("log 3", "condition", "ignore", "delete 1-x", "skip maybe", "scene inspect"),
        *("scene set Game", "send ping", "send a:b {"),
        *("break 3 thread 1 if x thread 1", "thread apply 1 next", "bt fully", "clear game.gd"),
    ]:
        assert do(line).get("code") == "usage", line
    assert do("next")["type"] == "stop"
