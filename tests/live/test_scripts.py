"""`Live` in a GDScript program that has no debugger."""

import inspect
import io
import re
from dataclasses import replace

import pytest

from scriptdbg import live
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm.engine.live import LIVE, live_of
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.runtime.builtins import FUNCTIONS
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from tests.support.debuggee import labelled_lines
from tests.support.programs import run_program, write_script


@pytest.fixture(autouse=True)
def supplied():
    supply_instruments()


def problems(finished, folder):
    """Each text by the label of its line. A second report of a line fails."""
    labels = {line: label for label, line in labelled_lines(folder / "main.gd").items()}
    found = re.findall(r"^ERROR: (.*) \(at .*main\.gd:(\d+)\)$", finished.errors, re.MULTILINE)
    by_label = {labels[int(line)]: text for text, line in found}
    assert len(by_label) == len(finished.errors.splitlines()), finished.errors
    return by_label


def test_it_has_the_names_arguments_and_defaults_of_python():
    def in_python(name):
        parameters = inspect.signature(getattr(live, name)).parameters.values()
        return [(it.name, ... if it.default is it.empty else it.default) for it in parameters]

    ours = {
        name: [(it.name, it.default() if it.default else ...) for it in method.parameters]
        for name, method in LIVE.methods.items()
    }
    assert repr(sorted(ours.items())) == repr(
        [(name, in_python(name)) for name in sorted(live.__all__) if name != "section"]
    )


def test_commands_are_run_completed_and_removed(tmp_path):
    finished = run_program(
        tmp_path,
        """
        extends Node
        func spawn(kind: String, count: int, tags: Array[String]):
            return [kind, count, tags, Vector2.ONE]
        func _ready():
            var kinds := func(_parameter, _prefix): return [&"orc"]
            Live.set_command("spawn [kind] [count=1] [tags*]", spawn, "", kinds)
            Live.set_command("no", func(): return false)
            print(Live.run_command("spawn orc 2 big"), " ", Live.run_command("no"))
            var lines: Array[String] = Live.complete("spawn o")
            print(lines)
            Live.set_default_command(func(line): return line == "hello" and true)
            print(Live.run_command("hello"), " ", Live.run_command("spwn").get_slice(";", 0))
            Live.set_command("no", Callable())
            Live.set_default_command(null)
            print(Live.complete(""))
            Live.set_matcher(func(form, line): return [Vector2(1, 2)] if form == line else null)
            Live.set_command("]odd[", func(spot: Vector2): return spot.y)
            print(Live.run_command("]odd["))
        """,
    )
    assert finished.errors == ""
    assert finished.output == [
        '["orc", 2, ["big"], (1.0, 1.0)] false',
        '["spawn orc"]',
        "true no command matches 'spwn'",
        '["spawn"]',
        "2.0",
    ]


def test_messages_and_graphs_are_ready_to_draw(tmp_path):
    finished = run_program(
        tmp_path,
        """
        extends Node2D
        func _ready():
            Live.say("plain")
            Live.say("named", "game", 1, "red")
            Live.say("spelled", "other", 2, "#0000ff")
            Live.tie("hp", "{name} is {value}", "events", 1, Color(0, 1, 0, 0.5))
            Live.set_always_on("hp")
            for step in 3:
                Live.set_time(step / 4.0)
                Live.emit("hp", 5 * step)
            Live.emit("hp", 10)
        func _draw():
            for each in Live.messages(5):
                draw_string(ThemeDB.fallback_font, Vector2.ZERO, each.text, 0, -1, 9, each.color)
            print(Live.messages(3, "", 1).map(func(it): return [it.text, it.count]))
            print(Live.messages(4).slice(0, 2).map(func(it): return it.color.to_html()))
            print(Live.messages(9, "game").map(func(it): return it.color.to_html()))
            for event in ["hp", "unknown"]:
                var line: PackedVector2Array = Live.graph(event, "second", 100, 20).mean
                draw_polyline(line, Color.WHITE)
                print(Array(line).map(func(point): return point.y))
        """,
    )
    assert finished.errors == ""
    assert finished.output == [
        '[["hp is 0", 1], ["hp is 5", 1], ["hp is 10", 2]]',
        '["0000ffff", "00ff00ff"]',
        '["ffffffff", "ff0000ff"]',
        "[20.0, 10.0, 0.0]",
        "[20.0, 20.0]",
    ]


@pytest.mark.parametrize("threads", [True, False])
def test_mistakes_are_reported_once_and_end_no_caller(tmp_path, threads):
    finished = run_program(
        tmp_path,
        """
        extends Node
        var calls := 0
        func broken(_name, _value):
            calls += 1
            return [][calls]  #@listener
        func elsewhere():
            return Live.run_command("fail")  #@thread
        func _ready():
            Live.set_listener("tick", broken)
            Live.set_listener("tick/deep", func(): pass)  #@arguments
            Live.set_command("fail", func(): assert(false, "no"))  #@command
            Live.set_command("again", func(): return Live.run_command("again"))  #@recursion
        func _process(_delta):
            Live.emit("tick/deep")
            Live.emit("tick", NAN)  #@nan
            Live.say(null)  #@null
            Live.end()  #@end
            Live.write("hp", 1)  #@write
            Live.graph("tick", "week", null)  #@span
            Live.set_taker(self, broken)  #@name
            Live.set_taker("hp", "broken")  #@callable
            Live.set_command("spawn [kind", broken)  #@pattern
            var thread := Thread.new()
            thread.start(elsewhere)
            print(calls, thread.wait_to_finish(), " ", Live.run_command("fail"))
            Live.run_command("again")
        """,
        frames=3,
        threads=threads,
    )
    told = problems(finished, tmp_path)
    assert set(told) == set(labelled_lines(tmp_path / "main.gd"))
    assert told["listener"].startswith("the listener to 'tick' failed: Out of bounds")
    assert told["null"] == "a message must be a string, not null"
    assert told["thread"] == "run_command is only for the main thread"
    assert told["callable"] == "a taker must be a Callable or null, not String"
    assert finished.output == [f"{n} the command failed: Assertion failed: no" for n in range(3)]
    assert finished.code == 0


def test_an_event_for_a_listener_gets_a_frame_and_built_in_events_have_values(tmp_path):
    finished = run_program(
        tmp_path,
        """
        extends Node
        func _ready():
            for event in ["nodes", "threads", "hit"]:
                Live.set_listener(event, func(name, value): print(name, " ", value))
            for index in 3:
                add_child(Node.new())
            get_child(0).free()
            Live.emit("hit/boat", 2)
        """,
    )
    assert finished.output == ["nodes 4.0", "threads 1.0", "hit/boat 2.0"]


def test_a_registration_keeps_nothing_alive_once_it_is_removed(tmp_path):
    finished = run_program(
        tmp_path,
        """
        extends Node
        class Pet:
            var hp := 1
            func _init():
                Live.set_command("pet", func(): return hp)
        func _ready():
            var pet = weakref(Pet.new())
            print(Live.run_command("pet"))
            Live.set_command("pet", null)
            print(pet.get_ref() == null)
        """,
    )
    assert finished.output == ["1", "true"]


@pytest.mark.parametrize(
    "files",
    [
        {"own.gd": "class_name Live\nstatic func mine(): return 7"},
        {
            "own.gd": "extends Node\nfunc mine(): return 7",
            "project.godot": '[autoload]\nLive="*res://own.gd"',
        },
    ],
)
def test_a_projects_own_live_wins(tmp_path, files):
    for name, text in files.items():
        write_script(tmp_path, text, name)
    finished = run_program(tmp_path, "extends Node\nfunc _ready(): print(Live.mine())")
    assert (finished.output, finished.errors) == (["7"], "")


READING = """
    extends Node
    var heard := Semaphore.new()
    var thread := Thread.new()
    func _ready():
        Live.set_listener("done", func(name, value): print(name, value); heard.post())
        Live.set_listener("nodes", func(name, _value): print(name))
        Live.set_command("roll [sides=6]", func(sides): return randi() % sides < sides)
        Live.say("hello")
        print(Live.run_command("roll"), Live.messages().size(), Live.graph("done").max.size())
        thread.start(func(): Live.emit("done/all", 3); heard.wait())
    func _exit_tree():
        thread.wait_to_finish()
"""


@pytest.mark.parametrize("seed", range(3))
def test_a_seeded_run_gets_back_only_what_its_scripts_decide(tmp_path, seed):
    stdout, again = io.StringIO(), io.StringIO()
    program = SeededProgram(Options(write_script(tmp_path, READING), stdout=stdout), seed)
    assert program.run() == 0
    assert stdout.getvalue() == "true02\ndone/all3.0\n"
    tape = program.tape()
    replay = replay_of(tape, replace(SeededProgram.options_for(tape), stdout=again))
    assert (replay.run(), replay.take.left, again.getvalue()) == (0, None, stdout.getvalue())


def test_the_flight_recorder_knows_that_a_replay_would_read_less(tmp_path):
    program = Program(Options(write_script(tmp_path, READING), stdout=io.StringIO()))
    assert program.run() == 0
    reasons = {f"it used Live.{name}" for name in ("set_listener", "messages", "graph")}
    assert reasons <= set(program.machine.chance.inexact())


def test_two_threads_that_set_listeners_at_once_are_both_kept(tmp_path):
    class Overtaken(dict):
        def copy(self):
            copied = dict(self)
            if len(self) == 1:
                register("second")
            return copied

    def register(name):
        singleton.register(machine.main, "set_listener", (name, listener))

    machine, listener = Machine(tmp_path / "main.gd"), BuiltinCallable(FUNCTIONS["print"])
    singleton = live_of(machine)
    singleton.outlet()
    singleton.registrations = Overtaken()
    register("first")
    assert singleton.listened == ("first", "second")
