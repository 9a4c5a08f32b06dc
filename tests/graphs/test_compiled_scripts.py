"""A graph is a script wherever one goes, and shows a debugger its nodes and pins."""

import io
import json
from pathlib import Path

import pytest

from scriptdbg_vm import ModError, Mods
from scriptdbg_vm.compiler.snippets import compile_snippet
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.graphs.drawing import Pin, Wire, describe
from scriptdbg_vm.graphs.node_types import NODE_TYPES
from scriptdbg_vm.hooks import ThreadHooks
from scriptdbg_vm.project import tools
from scriptdbg_vm.runtime.aside import Aside
from scriptdbg_vm.seeded import checkpoints
from scriptdbg_vm.seeded.program import SeededProgram
from tests.support.debuggee import scriptdbg
from tests.support.gdscript import write_files
from tests.support.graph_building import event, graph, node, run_graph, wire
from tests.support.retakes import AT_EVERY_FRAME, Retakes
from tests.support.stepping import Watcher

FIXTURES = Path(__file__).parent / "format1"
EXAMPLES = Path(__file__).parents[2] / "examples" / "graphs"


def printed_by(path, program=Program):
    stdout, stderr = io.StringIO(), io.StringIO()
    code = program(Options(path, stdout=stdout, stderr=stderr)).run()
    assert (code, stderr.getvalue()) == (0, "")
    return stdout.getvalue().splitlines()


@pytest.mark.parametrize("program", [Program, SeededProgram])
def test_format_1_and_the_example_still_run(program):
    path = FIXTURES / "every_node.graph.json"
    assert {each["type"] for each in json.loads(path.read_bytes())["nodes"]} == set(NODE_TYPES)
    assert printed_by(path, program) == (FIXTURES / "every_node.txt").read_text().splitlines()
    assert printed_by(EXAMPLES / "main.gd", program)[1:] == [
        "Floor area: 30",
        "Front opens.",
        "Cellar stays shut.",
        "Alarm: Ada is in the vault!",
        "Vault opens.",
    ]


def doubler(factor=2, **declarations):
    return graph(
        node("twice", "custom", "out", {"parameters": ["n: int"], "returns": "int"}),
        node("product", "multiply", a=wire("twice"), b=factor),
        node("out", "return", value=wire("product")),
        node("task", "custom", "keep"),
        node("keep", "set", None, "done", value=True),
        variables={"done": {"type": "bool"}},
        **declarations,
    )


def test_scripts_load_extend_and_name_graphs(tmp_path):
    main = """extends Node
class Child extends "twice.graph.json":
	var more := 1
	func twice(n: int) -> int:
		return super(n) + more
func _ready():
	var named: Named = Named.new()
	var loaded = load("res://twice.graph.json").new()
	prints(loaded.twice(1), Child.new().twice(2), Auto.twice(3), named.twice(4))
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(named.task))
	print(named.done)
	get_tree().quit()
"""
    files = {
        "project.godot": '[autoload]\nAuto="*res://auto.graph.json"\n',
        "main.gd": main,
        "twice.graph.json": doubler(),
        "auto.graph.json": doubler(extends="Node"),
        "deep/named.graph.json": doubler(class_name="Named", meta={"class_name": "Other"}),
    }
    write_files(tmp_path, files)

    assert printed_by(tmp_path / "main.gd") == ["2 5 6 8", "true"]
    assert len(tools.find_scripts(tmp_path)) == 4


def test_a_graph_is_a_mod_that_reloads_and_names_the_node_that_failed(tmp_path):
    write_files(tmp_path, {"dice/main.graph.json": doubler(extends="Node")})
    with Mods() as mods:
        mod = mods.load(tmp_path / "dice")
        assert (mod.name, mod.call("twice", 4)) == ("dice", 8)

        mod.path.write_text(doubler(0, extends="Node").replace("multiply", "divide"))
        mod.reload()
        with pytest.raises(ModError, match=r"at twice \(.*main\.graph\.json#product\)") as caught:
            mod.call("twice", 4)

    [(function, _, line)] = caught.value.stack
    assert (function, line, caught.value.stack[0].node) == ("twice", 1, "product")


def test_what_and_or_and_select_do_not_need_is_not_computed(tmp_path):
    text = graph(
        event("say"),
        node("nobody", "get", None, "nobody"),
        node("hp", "get", None, "hp", target=wire("nobody")),
        node("absent", "not", a=wire("nobody")),
        node("and", "and", a=wire("nobody"), b=wire("hp")),
        node("or", "or", a=wire("absent"), b=wire("hp")),
        node("select", "select", condition=wire("absent"), if_true=7, if_false=wire("hp")),
        node(
            "say",
            "print",
            None,
            {"arguments": list("abc")},
            a=wire("and"),
            b=wire("or"),
            c=wire("select"),
        ),
        variables={"nobody": {}},
    )
    outcome = run_graph(tmp_path, text)
    assert (outcome.output, outcome.diagnostics) == (["falsetrue7"], [])


def test_a_pin_keeps_no_object_alive(tmp_path):
    mortal = 'func _notification(what):\n\tif what == NOTIFICATION_PREDELETE: print("gone")\n'
    text = graph(
        event("fill"),
        node("fill", "call", "look", "fill"),
        node("held", "get", None, "held"),
        node("look", "branch", {"true": "pass"}, condition=wire("held")),
        node("pass", "call", "drop", "is_instance_valid", it=wire("held")),
        node("drop", "set", "say", "held", value=None),
        node("say", "print", value="after"),
        extends="base.gd",
    )
    base = 'var held\nfunc fill(): held = load("mortal.gd").new()\n'
    assert run_graph(tmp_path, text, {"base.gd": base, "mortal.gd": mortal}).output == [
        "gone",
        "after",
    ]


COUNTING = graph(
    event("loop", locals={"value": {"type": "int"}}),
    node("loop", "for_range", {"body": "if", "done": "say"}, end=3),
    node("small", "less", a=wire("loop"), b=2),
    node("if", "branch", {"true": "add"}, condition=wire("small")),
    node("now", "get", None, "value"),
    node("sum", "add", a=wire("now"), b=10),
    node("add", "set", None, "value", value=wire("sum")),
    node("say", "print", total=wire("now")),
)


class Breaking(Watcher):
    """At the first hit of a node's breakpoint, it runs an assignment there."""

    def __init__(self, node_id, assignment):
        super().__init__(self.stop)
        self.node_id, self.assignment, self.seen = node_id, assignment, []

    def script_loaded(self, script):
        self._patched = [script.source.nodes[self.node_id].position]
        super().script_loaded(script)

    def stop(self, context, at_breakpoint):
        frame = context.frames[-1]
        self.seen.append([(each.name, each.value) for each in frame.variables()])
        if len(self.seen) == 1:
            aside = Aside(context, ThreadHooks(), shares_locks=True)
            compile_snippet(context.machine, self.assignment, frame).run(aside, frame)


@pytest.mark.parametrize(
    ("node_id", "assignment", "first_seen", "hits", "total"),
    [
        ("if", "condition = false", [("condition", True), ("value", 0)], 3, "10"),
        ("add", "value = 1", [("value", 10)], 2, "11"),
        ("loop", "end = 1", [("start", 0), ("end", 3), ("step", 1), ("value", 0)], 2, "10"),
        ("say", "total = 'x'", [("total", 20), ("value", 20)], 1, "x"),
    ],
)
def test_a_breakpoint_finds_the_pins_filled_and_can_change_them(
    tmp_path, node_id, assignment, first_seen, hits, total
):
    hooks = Breaking(node_id, assignment)
    assert run_graph(tmp_path, COUNTING, hooks=hooks).output == [total]
    assert (hooks.seen[0], len(hooks.seen)) == (first_seen, hits)


def test_a_graph_is_as_fast_again_once_its_breakpoints_are_gone(tmp_path):
    write_files(tmp_path, {"a.graph.json": COUNTING})
    script = new_machine(tmp_path).loader.compile(tmp_path / "a.graph.json")
    [code] = script.codes
    hasty = code.ops.copy()
    assert sum(a is not b for a, b in zip(hasty, code.unpatched, strict=True)) == 2

    code.patch(0)
    code.patch(last := max(code.safepoints))
    code.unpatch(last)
    assert code.ops[1:] == code.unpatched[1:]
    code.unpatch(0)
    assert code.ops == hasty


def test_an_error_in_a_data_node_shows_that_node_and_its_pins(tmp_path):
    seen = []

    class Thread(Watcher.thread_hooks):
        def diagnosed(self, diagnostic):
            seen.extend((each.name, each.value) for each in self.context.frames[-1].variables())

    hooks = Watcher(None)
    hooks.thread_hooks = Thread
    nodes = node("zero", "get", None, "zero"), node("share", "divide", a=6, b=wire("zero"))
    text = graph(
        event("say"),
        *nodes,
        node("say", "print", value=wire("share")),
        variables={"zero": {"type": "int"}},
    )

    assert "main.graph.json#share)" in run_graph(tmp_path, text, hooks=hooks).stderr
    assert seen == [("a", 6), ("b", 0)]


def test_positions_readers_and_the_listing():
    path = EXAMPLES / "survey.graph.json"
    script = new_machine(path).loader.compile(path)
    spans = script.source.nodes

    assert script.locate(spans["square"].position) == (7, "square")
    assert (spans["area"].readers, spans["answer"].readers) == (("add_room", "answer"), ())
    assert "    7 | #square\n" in tools.disassemble(new_machine(path), path)


def test_a_drawing_comes_from_the_text_alone():
    text = graph(
        node("test", "custom", "call", {"parameters": ["who"], "at": [1, 2]}),
        node("call", "call", None, "unknown", target=wire("me"), text="hi"),
        node("me", "self"),
        node("stray", "print", value=wire("test")),
        extends="missing.gd",
    )
    (start, call, me, stray), wires = describe("a.graph.json", text)

    assert (start.position, start.outputs) == ((1, 2), (Pin("next", True), Pin("who", False)))
    assert call.title == "call unknown"
    assert call.inputs == (Pin("in", True), Pin("target", False), Pin("text", False, '"hi"'))
    assert (me.can_stop, stray.can_stop) == (True, False)
    assert wires[:2] == (Wire("test", "next", "call", "in"), Wire("me", "result", "call", "target"))


def test_a_checkpoint_takes_a_worker_up_in_the_middle_of_joined_chains(tmp_path, monkeypatch):
    for name, value in AT_EVERY_FRAME.items():
        monkeypatch.setattr(checkpoints, name, value)
    text = graph(
        node("start", "ready", "thread"),
        node("thread", "new", "run", "Thread"),
        node("job", "get", None, "work"),
        node("run", "call", "keep", "start", target=wire("thread"), job=wire("job")),
        node("keep", "set", None, "worker", value=wire("thread")),
        node("work", "custom", "loop"),
        node("loop", "for_range", {"body": "twice"}, end=2),
        node("twice", "sequence", ["rest", "rest"]),
        node("rest", "call", "say", "OS.delay_msec", msec=20),
        node("say", "print", value=wire("loop")),
        node("leave", "custom", "join", "_exit_tree"),
        node("join", "call", None, "worker.wait_to_finish"),
        extends="Node",
        variables={"worker": {"type": "Thread"}},
    )
    write_files(tmp_path, {"a.graph.json": text})
    program = Retakes(Options(tmp_path / "a.graph.json", frames=6))

    assert len(program.check()) > 3
    assert [each[2].strip() for each in program.takes[0].events if each[1] == "output"] == list(
        "0011"
    )


@pytest.mark.slow
def test_a_recorded_graph_mod_replays_and_its_tape_notices_a_change(tmp_path):
    text = graph(node("test", "custom", "say"), node("say", "print", value="hi"), extends="Node")
    write_files(tmp_path, {"hi.graph.json": text})
    with Mods(stdout=io.StringIO()) as mods:
        mods.load(tmp_path / "hi.graph.json", record=tmp_path / "hi.tape").call("test")

    assert scriptdbg("tape", "replay", tmp_path / "hi.tape").stdout == "hi\n"
    write_files(tmp_path, {"hi.graph.json": text.replace("hi", "ho")})
    assert "recorded: hi.graph.json" in scriptdbg("tape", "replay", tmp_path / "hi.tape").stderr


@pytest.mark.slow
def test_the_command_line_calls_one_event_with_arguments(tmp_path):
    twice = node("twice", "custom", "say", {"parameters": ["n: int"]})
    nodes = node("sum", "multiply", a=wire("twice"), b=2), node("say", "print", value=wire("sum"))
    write_files(tmp_path, {"a.graph.json": graph(twice, *nodes)})

    def call(name, argument):
        return scriptdbg("run", "--call", name, tmp_path / "a.graph.json", argument)

    assert call("twice", "21").stdout == "42\n"
    assert 'not a valid int for the parameter "n"' in call("twice", "x").stderr
    assert 'no method "say". It has: twice.' in call("say", "1").stderr
