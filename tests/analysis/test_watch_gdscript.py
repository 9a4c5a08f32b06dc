"""Watchpoints on GDScript: what counts as a write in-process, and the rest over the wire."""

import gc
import io
import json

from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.probes.accesses import AccessProbe
from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.wire import until


def run_watched(folder, source, *watches, files=None, probe=None):
    """The debugger, once the program is over, and each hit as its label and its two values."""
    for name, text in (files or {}).items():
        write_script(folder / name, text)
    file = write_script(folder / "main.gd", source)
    debugger = Debugger(checks=Checks(watches=watches))
    hooks = DebugHooks(debugger, Captures(), file, on_ready=lambda: None)
    if probe is not None:
        debugger.feature(Probes).attach(probe)
    log = debugger.feature(Watchpoints).log
    log.write_out = lambda index, entry: None
    assert Program(Options(file, hooks=hooks, stdout=io.StringIO(), frames=2)).run() == 0
    labels = {line: label for label, line in labelled_lines(file).items()}
    entries = [entry for _, entry in log.read().entries]
    return debugger, [(it.where and labels.get(it.where.line), it.old, it.new) for it in entries]


def test_every_way_to_write_a_member_is_a_hit(tmp_path):
    source = """
        extends Node
        class Body:
            var velocity: Vector2
            var other: Vector2
            func push(a):
                velocity += a  #@add
                velocity.y = 0  #@part
                other = velocity
        class Ball extends Body:
            pass
        class Stranger:
            var velocity: Vector2
        func _ready():
            var ball = Ball.new()
            ball.push(Vector2(1, 2))
            ball.velocity.x = 5  #@outside
            ball.set("velocity", Vector2(6, 6))  #@by_name
            ball["velocity"] = Vector2(7, 7)  #@by_index
            Stranger.new().velocity = Vector2(9, 9)
    """
    assert run_watched(tmp_path, source, "Body.velocity")[1] == [
        ("add", "(0.0, 0.0)", "(1.0, 2.0)"),
        ("part", "(1.0, 2.0)", "(1.0, 0.0)"),
        ("outside", "(1.0, 0.0)", "(5.0, 0.0)"),
        ("by_name", "(5.0, 0.0)", "(6.0, 6.0)"),
        ("by_index", "(6.0, 6.0)", "(7.0, 7.0)"),
    ]


def test_a_hit_has_its_own_value_though_another_thread_writes_at_once(tmp_path):
    class Rival(AccessProbe):
        """It is linked first, so it writes between the store and the watch's look."""

        reads, names, containers = False, ("owner_id",), ()

        def variable(self, context, holder, symbol, how, site):
            return lambda: holder.members.__setitem__(symbol.slot, 99)

    source = """
        extends Node
        var owner_id: int
        func _ready():
            owner_id = 1  #@own
            var it = self
            it.owner_id = 2  #@outside
    """
    hits = run_watched(tmp_path, source, "main.owner_id", probe=Rival())[1]
    assert hits == [("own", "0", "1"), ("outside", "99", "2")]


def test_a_change_to_a_held_container_is_a_write_through_any_alias(tmp_path):
    source = """
        extends Node
        var items = [1]  #@born
        func add(to):
            to.append(3)  #@alias
        func _ready():
            items[0] = 2  #@element
            add(items)
            var former = items
            items = {}  #@rebind
            former.clear()
            items.gold = 5  #@key
            items.duplicate().clear()
            items = range(500)  #@long
            items.pop_back()  #@shorter
    """
    *hits, (_, longer, shorter) = run_watched(tmp_path, source, "main.items")[1]
    assert hits[:-1] == [
        ("born", "<null>", "[1]"),
        ("element", "[1]", "[2]"),
        ("alias", "[2]", "[2, 3]"),
        ("rebind", "[2, 3]", "{  }"),
        ("key", "{  }", '{ &"gold": 5 }'),
    ]
    assert longer.endswith("… (size 500)") and shorter.endswith("… (size 499)")
    assert len(longer) < 250


def test_statics_native_properties_setters_and_scripts_that_load_later(tmp_path):
    source = """
        extends Node2D
        static var count: int
        var hp: int:
            set(value):
                hp = min(value, 10)  #@setter
        func _ready():
            count += 1  #@static
            hp = 50
            position.x = 4  #@position
            translate(Vector2(0, 1))  #@translate
            Node2D.new().translate(Vector2(1, 1))
            load("res://late" + ".gd").new().level = 3  #@late
            set_deferred("hp", 2)
    """
    watches = "main.gd.count", "main.hp", "res://main.gd.position", "Late.level"
    files = {"project.godot": "", "late.gd": "class_name Late\nvar level: int"}
    assert run_watched(tmp_path, source, *watches, files=files)[1] == [
        ("static", "0", "1"),
        ("setter", "0", "10"),
        ("position", "(0.0, 0.0)", "(4.0, 0.0)"),
        ("translate", "(4.0, 0.0)", "(4.0, 1.0)"),
        ("late", "0", "3"),
        ("setter", "10", "2"),
    ]


def test_threads_lose_no_hit_and_a_watch_keeps_nothing_alive(tmp_path):
    source = """
        extends Node
        class Loud:
            var held
            func _notification(what):
                if what == NOTIFICATION_PREDELETE:
                    held = "gone"
            func _to_string():
                assert(false)
        var count: int
        func work():
            for i in 200:
                count = i
        func _ready():
            var threads = [Thread.new(), Thread.new(), Thread.new()]
            for each in threads: each.start(work)
            for each in threads: each.wait_to_finish()
            var outer = Loud.new()
            outer.held = [Loud.new()]
            outer.held = null  #@drop
            count = -1  #@after
    """
    debugger, hits = run_watched(tmp_path, source, "main.count", "Loud.held")
    assert [each.hits for each in debugger.feature(Watchpoints)] == [601, 4]
    assert [new for _, _, new in hits[601:]] == ["<null>", '"gone"', "-1", '"gone"']


def test_only_code_that_names_the_variable_changes_and_only_until_the_end(tmp_path):
    source = """
        extends Node
        var hp := 1
        func hurt(): hp -= 1
        func idle(items): items[0] = items.size()
    """
    debugger, _ = run_watched(tmp_path, source, "main.hp")
    (script,) = debugger.feature(Probes).scripts()

    def probed():
        return {
            code.name
            for code in script.codes
            if any(".probes." in op.__module__ for op in code.ops)
        }

    assert probed() == {"@implicit_new", "hurt"}
    debugger.finish()
    assert probed() == set() and script.main_class.machine.probes == ()


GAME = """
    extends Node
    class Enemy:
        var hp: int
        func hit(n):
            hp -= n  #@hit
    const LIMIT = 3
    static var total: int
    var score: int
    var velocity: Vector2
    var items := [1, 2, 3]
    var stats := {"gold": 1}
    func _ready():
        var bat = Enemy.new()
        var rat = Enemy.new()
        var old = 99
        print("begin")  #@begin
        rat.hit(1)
        bat.hit(0)
        bat.hit(2)  #@call
        items[0] = 7  #@next
        items[2] = 8  #@element
        items.append(0)
        items.sort()  #@sort
        stats.gold += 1  #@gold
        stats.erase("gold")  #@erase
        print(score)  #@read
        bat = null
        for i in 6:  #@loop
            score = i * 10  #@score
        print("end")  #@end
"""


def add(client, target, **fields):
    return client.ask("add_watchpoint", target=target, **fields).watchpoints[0]


def next_hit(client):
    stop = client.do("continue")
    assert stop.reason == "watch"
    return client.label(), stop.text


def test_places_in_a_frame_stop_after_the_write(debug):
    client = debug(GAME)
    client.run_to("begin")
    hp = add(client, "bat.hp", frame=0, on="change")
    assert (hp["state"], hp["every_instance"], hp["watchpoint_id"]) == ("enabled", False, 2)
    add(client, "items[-1]", frame=0)
    add(client, 'stats["gold"]', frame=0)
    reads = add(client, "score", frame=0, on="read")
    client.evaluate("bat.hit(1)")
    client.evaluate("items[2] = score + 3")

    assert next_hit(client) == ("hit", "bat.hp: -1 -> -3")
    assert client.evaluate("hp") == "-3" and client.label(frame=1) == "call"
    assert client.trail("next") == ["next"]
    assert next_hit(client) == ("element", "items[-1]: 3 -> 8")
    assert next_hit(client) == ("sort", "items[-1]: 8 -> 7")
    twins = [add(client, "stats", frame=0) for _ in range(2)]
    both = 'stats["gold"]: 1 -> 2\nstats: { "gold": 1 } -> { "gold": 2 }'
    assert next_hit(client) == ("gold", both)
    for each in twins:
        client.ask("remove_watchpoint", watchpoint_id=each["watchpoint_id"])
    assert next_hit(client) == ("erase", 'stats["gold"]: 2 -> unset')
    assert next_hit(client) == ("read", "score: read 0")

    client.ask("remove_watchpoint", watchpoint_id=reads["watchpoint_id"])
    node = client.ask("scene:request_scene_tree").root["children"][0]["node_id"]
    condition = "new - old == 10 and i > 1"
    score = add(client, "score", node_id=node, condition=condition, hit_condition="2")
    assert next_hit(client)[1].endswith(".score: 20 -> 30")
    listed = client.ask("get_watchpoints").watchpoints
    assert (listed[0]["state"], listed[-1]["hits"]) == ("gone", 2)

    client.ask("change_watchpoint", watchpoint_id=score["watchpoint_id"], condition="nonsense")
    assert "failed" in next_hit(client)[1]
    changes = {"condition": "", "hit_condition": ""}
    client.ask("change_watchpoint", watchpoint_id=score["watchpoint_id"], **changes)
    client.ask("set_skip_breakpoints", skip=True)
    log = client.ask("get_watch_log", watchpoint_id=hp["watchpoint_id"])
    (entry,) = log.entries
    assert (entry["where"]["function"], entry["caller"]["function"]) == ("Enemy.hit", "_ready")
    assert [each["index"] for each in client.ask("get_watch_log", count=2).entries] == [8, 9]
    assert client.finish() == 0
    assert client.heard("watch_log_closed")[0].entries[-1]["new"] == "50"
    last = client.heard("watchpoint_changed")[-1].watchpoint
    assert (last["state"], last["hits"]) == ("enabled", 3)


def test_what_cannot_be_watched_is_refused_with_the_cause(debug):
    client = debug(GAME)
    assert add(client, "Later.hp")["state"] == "pending"
    assert "Class.member" in client.refusal("add_watchpoint", target="score").message
    assert client.refusal("add_watchpoint", target="score", frame=0).code == "not_stopped"
    client.run_to("begin")
    for target, cause in {
        "old": "is a local",
        "scor": "did you mean score?",
        "Enemy.hpp": "did you mean hp?",
        "LIMIT": "is a constant",
        "bat.hit": "is a function",
        "items[3]": "has 3 elements",
        'items["a"]': "must be an int",
        "velocity.y": "new.y != old.y",
        "main.gd.velocity.y": "new.y != old.y",
        "old.x": "no such part",
        "score + 1": "is no variable",
        "nobody.hp": "nobody",
        "items[": "",
        " ": "needs a target",
    }.items():
        assert cause in client.refusal("add_watchpoint", target=target, frame=0).message, target
    assert (
        "hit condition" in client.refusal("add_watchpoint", target="A.b", hit_condition="x").message
    )
    assert "no watchpoint 9" in client.refusal("remove_watchpoint", watchpoint_id=9).message
    assert "negative" in client.refusal("get_watch_log", count=-1).message
    for typed, meant in ("total", "main.gd.total"), ("Enemy.hp", "main.gd.Enemy.hp"):
        proposed = add(client, typed, frame=0, dry_run=True)
        assert (proposed["target"], proposed["every_instance"]) == (meant, True)
    assert len(client.ask("get_watchpoints").watchpoints) == 1


def test_an_alert_goes_with_its_watchpoint_and_a_clients_watchpoints_go_with_it(launch):
    source = """
        extends Node
        var a: int
        var b: int
        var gate := Semaphore.new()
        func work():
            gate.wait()
            b = 1
        func _ready():
            var thread = Thread.new()
            thread.start(work)
            a = 1
            thread.wait_to_finish()
            OS.read_string_from_stdin()
            a = 2
            b = 2
    """
    debuggee = launch(source, "--watch", "main.a")
    client = debuggee.attach()
    client.ask("set_mode", mode="run")
    client.ask("change_watchpoint", watchpoint_id=1, logs=False)
    b = add(client, "main.b")
    assert client.do("start").watchpoint_id == 1
    client.evaluate("gate.post()")
    client.wait_for_states({2: "alert"})
    client.ask("remove_watchpoint", watchpoint_id=b["watchpoint_id"])
    until(lambda: 2 not in client.threads())
    add(client, "main.b")
    client.close()

    def is_alone():
        other = debuggee.attach()
        listed = other.ask("get_watchpoints").watchpoints
        other.close()
        return [(each["target"], each["logs"]) for each in listed] == [("main.a", True)]

    until(is_alone)
    debuggee.type()
    assert debuggee.wait() == 0
    assert [line.split(": ")[2].split(";")[0] for line in debuggee.stderr.splitlines()] == [
        "0 -> 1",
        "1 -> 2",
    ]


def test_the_log_file_is_complete_when_the_program_is_stuck(tmp_path):
    source = """
        extends Node
        var hp: int
        func hurt():
            var _label = EngineDebugger.label("poison")
            hp -= 1  #@hurt
        func _process(delta):
            hurt()  #@call
            if hp == -2:
                Semaphore.new().wait()
    """
    file, log = write_script(tmp_path / "main.gd", source), tmp_path / "log.jsonl"
    watches = "--watch=main.hp", "--watch=mian.hp", "--watch=main.hpp"
    result = scriptdbg("run", *watches, "--watch-log", log, file)
    assert result.returncode == 3
    assert "no class named mian was loaded; did you mean main" in result.stderr
    assert "main has no member hpp; did you mean hp?" in result.stderr
    first, second = map(json.loads, log.read_text().splitlines())
    lines = labelled_lines(file)
    assert second == {
        "version": 1,
        "index": 1,
        "watchpoint": 1,
        "target": "main.hp",
        "object": first["object"],
        "access": "write",
        "frame": first["frame"] + 1,
        "thread": 1,
        "thread_name": "main",
        "where": {"function": "hurt", "path": str(file), "line": lines["hurt"]},
        "caller": {"function": "_process", "path": str(file), "line": lines["call"]},
        "old": "-1",
        "new": "-2",
        "label": "poison",
    }


def test_hits_leave_nothing_for_the_cycle_collector(tmp_path):
    """With no GIL it runs so seldom that the program would grow."""

    def garbage(hits):
        source = f"""
            extends Node
            var items := []
            func _ready():
                for i in {hits}:
                    items = [i]
        """
        gc.collect()
        gc.disable()
        try:
            _debugger, logged = run_watched(tmp_path, source, "main.items")
            assert len(logged) >= hits
            return gc.collect()
        finally:
            gc.enable()

    assert garbage(1000) - garbage(1) < 500
