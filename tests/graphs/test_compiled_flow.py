"""Random graphs against a plain interpreter of the manual's rules, and very large graphs."""

import random

import pytest

from tests.support.graph_building import event, graph, node, run_graph, wire
from tests.support.stepping import Watcher

OPERATORS = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "less": lambda a, b: a < b,
    "equal": lambda a, b: a == b,
}


class Maker:
    """Wires only lead forward, and join often. Any output may be read, produced or not."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.nodes, self.numbers, self.truths, self.outputs = [], [], [], []
        count = self.random.randint(3, 12)
        self.nodes.append(event("x0", locals={"n": {"type": "int"}}))
        for index in range(count):
            self.execution(f"x{index}", [f"x{later}" for later in range(index + 1, count)])

    def data(self, pool, kind, settings=None, **inputs):
        pool.append(wire(f"d{len(self.nodes)}"))
        self.nodes.append(node(pool[-1]["from"], kind, None, settings, **inputs))
        return pool[-1]

    def number(self, depth=2):
        match self.random.randrange(7 if depth else 4):
            case 0 if self.numbers:
                return self.random.choice(self.numbers)
            case 1 if self.outputs and self.random.random() < 0.3:
                return self.random.choice(self.outputs)
            case 2 | 3:
                return self.data(self.numbers, "get", self.random.choice("nm"))
            case 4 | 5:
                a, b = self.number(depth - 1), self.number(depth - 1)
                return self.data(self.numbers, self.random.choice(["add", "subtract"]), a=a, b=b)
            case 6:
                inputs = {key: self.number(depth - 1) for key in ("if_true", "if_false")}
                return self.data(self.numbers, "select", condition=self.truth(depth - 1), **inputs)
        return self.random.randrange(4)

    def truth(self, depth=2):
        match self.random.randrange(5 if depth else 2):
            case 0 if self.truths:
                return self.random.choice(self.truths)
            case 2 | 3:
                a, b = self.truth(depth - 1), self.truth(depth - 1)
                return self.data(self.truths, self.random.choice(["and", "or"]), a=a, b=b)
            case 4:
                return self.data(self.truths, "not", a=self.truth(depth - 1))
        a, b = self.number(0), self.number(0)
        return self.data(self.truths, self.random.choice(["less", "equal"]), a=a, b=b)

    def execution(self, name, later):
        def to():
            return self.random.choice([*later[:3], *later[:1], None])

        kinds = ["print", "set", "call", "branch", "sequence", "for_range"] * 3 + [
            "break",
            "return",
        ]
        match kind := self.random.choice(kinds):
            case "print":
                made = node(name, kind, to(), value=self.random.choice([self.number, self.truth])())
            case "set":
                made = node(name, kind, to(), self.random.choice("nm"), value=self.number())
            case "call":
                made = node(name, kind, to(), "absi", value=self.number())
            case "branch":
                made = node(name, kind, {"true": to(), "false": to()}, condition=self.truth())
            case "sequence":
                made = node(name, kind, [to() for _ in range(self.random.randint(1, 3))])
            case "for_range":
                made = node(name, kind, {"body": to(), "done": to()}, start=0, end=2, step=1)
            case _:
                made = node(name, kind)
        self.nodes.append(made)
        if kind in ("call", "for_range"):
            self.outputs.append(wire(name))


class Leave(Exception):
    pass


class Break(Exception):
    pass


class Model:
    def __init__(self, nodes):
        self.nodes = {each["id"]: each for each in nodes}
        self.values, self.output, self.trail = {"n": 0, "m": 0}, [], [("test", {})]
        try:
            self.chain("x0")
        except Leave:
            return

    def value(self, feed):
        if not isinstance(feed, dict):
            return feed
        source = self.nodes[feed["from"]]
        if source["type"] in ("call", "for_range"):
            return self.values[source["id"]]
        inputs = {name: self.value(each) for name, each in source.get("inputs", {}).items()}
        match source["type"]:
            case "get":
                return self.values[source["name"]]
            case "select":
                return inputs["if_true" if inputs["condition"] else "if_false"]
            case "not":
                return not inputs["a"]
            case "and" | "or":
                return (all if source["type"] == "and" else any)(inputs.values())
        return OPERATORS[source["type"]](**inputs)

    def chain(self, name):
        while name is not None:
            this = self.nodes[name]
            pins = {pin: self.value(each) for pin, each in this.get("inputs", {}).items()}
            self.trail.append((name, pins))
            name = self.act(this, pins, this.get("next"))

    def act(self, this, pins, then):
        match this["type"]:
            case "print":
                self.output.append(str(pins["value"]).lower())
            case "set":
                self.values[this["name"]] = pins["value"]
            case "call":
                self.values[this["id"]] = abs(pins["value"])
            case "branch":
                return then["true" if pins["condition"] else "false"]
            case "sequence":
                for each in then[:-1]:
                    self.chain(each)
                return then[-1]
            case "for_range":
                self.loop(this["id"], pins, then["body"])
                return then["done"]
            case "break":
                raise Break
            case "return":
                raise Leave
        return then

    def loop(self, name, pins, body):
        try:
            for self.values[name] in range(2):
                self.chain(body)
                self.trail.append((name, pins))
        except Break:
            pass
        del self.values[name]


def stepped(folder, text):
    trail = []

    def on_stop(context, at_breakpoint):
        frame = context.frames[-1]
        pins = {each.name: each.value for each in frame.variables() if each.name != "n"}
        trail.append((frame.place().node, pins))
        return True

    return run_graph(folder, text, hooks=Watcher(on_stop, trapped=True)).output, trail


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 600), marks=pytest.mark.slow)])
def test_random_graphs_run_and_step_as_the_rules_say(tmp_path, seeds):
    accepted = 0
    for seed in seeds:
        nodes = Maker(seed).nodes
        text = graph(*nodes, variables={"m": {"type": "int"}})
        outcome = run_graph(tmp_path, text)
        if outcome.diagnostics:
            for each in outcome.diagnostics:
                assert "needs an output of" in each.text or "body of one loop" in each.text, seed
            continue
        accepted += 1
        model = Model(nodes)
        assert outcome.output == model.output, seed
        assert stepped(tmp_path, text) == (model.output, model.trail), seed
    assert accepted > len(seeds) // 2


def size_and_output(folder, nodes, **declarations):
    sizes = []

    class Measuring(Watcher):
        def script_loaded(self, script):
            sizes.append(sum(len(code.instructions) for code in script.codes))

    outcome = run_graph(folder, graph(*nodes, **declarations), hooks=Measuring(None))
    assert outcome.diagnostics == []
    return sizes[0], outcome.output


def test_joins_and_shared_values_are_compiled_once(tmp_path):
    nodes = [event("fork0"), node("d0", "get", None, "n")]
    for i in range(50):
        nodes += [
            node(
                f"fork{i}", "branch", {"true": f"both{i}", "false": f"fork{i + 1}"}, condition=False
            ),
            node(f"both{i}", "sequence", [f"fork{i + 1}", f"fork{i + 1}", None]),
            node(f"d{i + 1}", "add", a=wire(f"d{i}"), b=wire(f"d{i}")),
        ]
    nodes.append(node("fork50", "print", value=wire("d50")))

    size, output = size_and_output(tmp_path, nodes, variables={"n": {"value": 1}})

    assert output == [str(2**50)]
    assert size < 10 * len(nodes)


@pytest.mark.parametrize("length", [1100, pytest.param(3000, marks=pytest.mark.slow)])
def test_chains_longer_than_pythons_stack(tmp_path, length):
    nodes = [event("x0"), node("d0", "get", None, "n"), node("t0", "less", a=0, b=wire("d0"))]
    for i in range(length):
        nodes += [
            node(f"x{i}", "for_range", {"body": f"x{i + 1}"}, end=1),
            node(f"d{i + 1}", "add", a=wire(f"d{i}"), b=1),
            node(f"t{i + 1}", "and", a=True, b=wire(f"t{i}")),
        ]
    order = {"arguments": ["a", "b"]}
    nodes.append(
        node(f"x{length}", "print", None, order, a=wire(f"d{length}"), b=wire(f"t{length}"))
    )

    size, output = size_and_output(tmp_path, nodes, variables={"n": {"value": 1}})

    assert output == [f"{length + 1}true"]
    assert size < 10 * len(nodes)


def test_a_graph_that_would_compile_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("scriptdbg_vm.graphs.outline.MAX_COMPILED", 500)
    monkeypatch.setattr("scriptdbg_vm.graphs.routes.MAX_COMPILED", 500)
    nodes = [event("show"), node("d0", "get", None, "n"), node("show", "print", value=wire("d40"))]
    for i in range(40):
        both = {"if_true": wire(f"d{i}"), "if_false": wire(f"d{i}")}
        nodes.append(node(f"d{i + 1}", "select", condition=True, **both))

    [problem] = run_graph(tmp_path, graph(*nodes, variables={"n": {}})).diagnostics

    assert "compiles to more than" in problem.text

    events = [node(f"e{i}", "custom", "x0") for i in range(30)]
    chain = [node(f"x{i}", "print", f"x{i + 1}") for i in range(30)]
    [problem] = run_graph(tmp_path, graph(*events, *chain, node("x30", "return"))).diagnostics
    assert "compiles to more than" in problem.text
