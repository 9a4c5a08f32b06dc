"""What is wrong with a graph is said all at once, at its node and its line."""

import copy
import json
import random
import shutil
from pathlib import Path

import pytest

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.graphs.drawing import describe
from scriptdbg_vm.project import tools
from tests.support.graph_building import event, graph, node, wire

FIXTURES = Path(__file__).parent / "format1"
SAY = node("say", "print", value=1)
DECLARED = {"variables": {"hp": {"type": "int"}}, "signals": {"hit": ["damage: int"]}}


def problems(folder, text):
    path = folder / "door.graph.json"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return tools.check(new_machine(path), path)


def reads(source):
    return node("x", "print", value=wire(source))


# In each, the node at fault is #x.
NODES = {
    'Unknown node type "brunch". Did you mean "branch"?': [node("x", "brunch", "say"), SAY],
    'needs a "type"': [{"id": "x"}],
    'Unknown key "nxt". Did you mean "next"?': [{**SAY, "id": "x", "nxt": "x"}],
    "already has this id": [node("x", "print"), node("x", "print")],
    'needs a "name"': [node("x", "set", value=1)],
    '"at" must be two numbers': [node("x", "print", None, {"at": [1, True]})],
    'comes from "gone", and there is no such node': [reads("gone")],
    'has no output "reslt". Did you mean "result"?': [reads("me.reslt"), node("me", "self")],
    "#say, which has no outputs": [reads("say"), SAY],
    "must name one of the outputs": [
        reads("e"),
        node("e", "custom", None, {"parameters": ["a", "b"]}),
    ],
    'leads to "sya", and there is no such node. Did you mean "say"?': [
        node("x", "print", "sya"),
        SAY,
    ],
    "#me, which has no execution input": [node("x", "print", "me"), node("me", "self")],
    'Use a "sequence" node': [node("x", "print", ["say"]), SAY],
    'keys "true", "false"': [node("x", "branch", "say", condition=True), SAY],
    "has no execution output": [node("x", "return", "say"), SAY],
    'The input "condition" has no wire and no value': [node("x", "branch")],
    'no input "stepp". Did you mean "step"?': [node("x", "for_range", end=1, stepp=2)],
    'The input "damage" has no wire': [node("x", "emit", None, "hit")],
    "List the inputs in their order": [node("x", "print", a=1, b=2)],
    "Execution wires form a cycle: #x -> #x": [node("x", "print", "x")],
    "not in the body of one loop": [node("x", "break")],
    'takes a value of type "int", not 1.5': [node("x", "set", None, "hp", value=1.5)],
    'takes a value of type "int", not true': [node("x", "emit", None, "hit", damage=True)],
    'takes a value of type "bool", not "yes"': [node("x", "while", condition="yes")],
    'not a value of type "Array"': [node("x", "call", None, "absi", n=[])],
    "does not fit 64 bits": [node("x", "print", value=2**63)],
    "not finite": [node("x", "print", value=float("nan"))],
    'Did you mean "Vector2"?': [node("x", "print", value={"vector2": [1, 2]})],
    "Vector2": [node("x", "print", value={"Vector2": ["a"]})],
    "Invalid color name": [node("x", "print", value={"Color": "zz"})],
    "where no wire can go": [node("x", "print", value=[wire("x")])],
    'Cannot read the script "': [node("x", "new", None, "gone.graph.json")],
    'The name "mana" is not declared': [node("x", "set", None, "mana", value=1)],
    'The function "jump" is not declared': [node("x", "call", None, "jump")],
    'has a signal "miss"': [node("x", "emit", None, "miss")],
    'Cannot iterate over a value of type "bool"': [node("x", "for_each", items=True)],
    "would change nothing": [node("x", "set", None, "x", target={"Vector2": [0, 0]}, value=1)],
    'which returns "void"': [node("x", "call", "y", "randomize"), {**reads("x"), "id": "y"}],
}


@pytest.mark.parametrize("is_reached", [True, False])
def test_a_faulty_execution_node(tmp_path, is_reached):
    for message, nodes in NODES.items():
        if is_reached or "one loop" not in message:
            text = graph(event("x" if is_reached else None), *nodes, **DECLARED)
            found = [(each.node, each.message) for each in problems(tmp_path, text)]
            assert len(found) == 1, found
            assert found[0][0] == "x" and message in found[0][1], found


CALL = node("roll", "call", "x", "randi")
GRAPHS = {
    "Data wires form a cycle: #a <- #x <- #a": [
        node("a", "negate", a=wire("x")),
        node("x", "negate", a=wire("a")),
    ],
    'Invalid operands "String" and "int"': [
        event("say"),
        node("say", "print", value=wire("x")),
        node("x", "subtract", a="a", b=1),
    ],
    'Invalid operand "String"': [node("x", "negate", a="a")],
    "#roll (through #minus), which has not been produced on every path from #test": [
        event("if"),
        node("if", "branch", {"true": "roll", "false": "x"}, condition=True),
        CALL,
        node("minus", "negate", a=wire("roll")),
        reads("minus"),
    ],
    "#other, which has not been produced": [
        event("x"),
        node("other", "custom", None, {"parameters": ["a"]}),
        reads("other"),
    ],
    "only that loop's body can read": [
        event("loop"),
        node("loop", "for_range", {"done": "x"}, end=3),
        reads("loop"),
    ],
    'ends in a "return" node': [
        node("x", "custom", "if", {"returns": "int"}),
        node("if", "branch", {"true": "out"}, condition=True),
        node("out", "return", value=1),
    ],
    '#go is already the method "go"': [node("go", "custom"), node("x", "custom", None, "go")],
    '"extends": "Node"': [node("x", "process")],
    'The type "Nope" is not declared': [node("x", "custom", None, {"parameters": ["a: Nope"]})],
    "keyword of GDScript": [node("x", "custom", None, {"parameters": ["class"]})],
    'has "a" twice': [node("x", "custom", None, {"parameters": ["a", "a: int"]})],
    "has 1 parameter(s)": [node("x", "signal", None, {"signal": "hit", "parameters": []})],
    'The variable "n" takes': [
        node("x", "custom", None, {"locals": {"n": {"type": "int", "value": ""}}})
    ],
    '"hp" is already declared': [node("x", "custom", None, "hp")],
}


def test_faults_of_events_and_of_wiring(tmp_path):
    for message, nodes in GRAPHS.items():
        found = [(e.node, e.message) for e in problems(tmp_path, graph(*nodes, **DECLARED))]
        assert len(found) == 1, found
        assert found[0][0] == "x" and message in found[0][1], found


FILES = {
    "The file is empty": " \n",
    'a JSON object with "format": 1': "[]",
    "format 2, and only 1 is known. Upgrade": '{"format": 2, "boxes": []}',
    "format true": '{"format": true}',
    'a list of "nodes"': '{"format": 1.0}',
    'Did you mean "variables"?': '{"format": 1, "nodes": [], "varibles": {}}',
    'The key "nodes" is given twice': '{"format": 1, "nodes": [], "nodes": []}',
    "must be like": '{"format": 1, "nodes": [], "variables": {"hp": 3}}',
    'needs an "id"': '{"format": 1, "nodes": [{"id": "a.b", "type": "self"}]}',
    "no comma may come": '{"format": 1, "nodes": [],\n}',
    'use a "comment" key': '{"format": 1, // Doors.\n"nodes": []}',
    "ends too soon": '{"format": 1, "nodes": [',
    "more than 64 levels": "[" * 100_000,
    "does not fit 64 bits": graph(variables={"n": {"value": 7}}).replace("7", "7" * 5000),
    "at most 20,000 nodes": graph(*[0] * 20_001),
    "at most 16 MB": b" " * (17 << 20),
    "Save it as UTF-8": graph().encode("utf-16-le"),
    "not valid UTF-8": graph(comment="café").replace("\\u00e9", "é").encode("latin-1"),
}


def test_a_faulty_file(tmp_path):
    for message, text in FILES.items():
        [problem] = problems(tmp_path, text)
        assert message in problem.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_problems_come_at_once_with_their_lines(tmp_path, encoding):
    nodes = [event("a"), node("a", "set", "b", "mana", value=wire("gone")), node("b", "\x1b[2J")]
    nodes.append(node("c", "print", value={"Color": "\x1b[2J"}))
    text = '{"format": 1, "nodes": [\r\n' + ",\r\n".join(map(json.dumps, nodes)) + "]}"

    found = problems(tmp_path, text.encode(encoding))

    assert [(each.node, each.line) for each in found] == [("a", 3), ("a", 3), ("b", 4), ("c", 5)]
    assert "door.graph.json:4:1: error: door.graph.json#b: Unknown node type" in str(found[2])
    assert "\x1b" not in "".join(map(str, found))
    with pytest.raises(CompileFailed, match=r"door\.graph\.json#b"):
        describe("door.graph.json", text)


def holders(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from holders(value[key])


@pytest.mark.slow
def test_no_damage_to_a_graph_crashes_the_compiler(tmp_path):
    shutil.copy(FIXTURES / "base.graph.json", tmp_path)
    whole = json.loads((FIXTURES / "every_node.graph.json").read_text("utf-8"))
    parts = [holder[key] for holder, key in holders(whole)]
    odd = [None, "", [], {}, -1, 0.5, True, "target", "self", "a.b", "int", "\0", "\ud800", [[]]]
    refused = 0
    for seed in range(150):
        chance, damaged = random.Random(seed), copy.deepcopy(whole)
        for holder, key in chance.sample(list(holders(damaged)), 12):
            if isinstance(holder, dict) and chance.random() < 0.2:
                holder.pop(key)
            else:
                holder[key] = copy.deepcopy(chance.choice(chance.choice([parts, odd])))
        found = problems(tmp_path, json.dumps(damaged))
        assert all(str(each).replace("\n", "").isprintable() for each in found), seed
        refused += bool(found)
    assert refused > 140
