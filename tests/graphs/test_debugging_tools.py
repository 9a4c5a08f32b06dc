"""Whatever shows a place names the node. Each of these graphs is all on one line."""

import json

import pytest

from scriptdbg.analysis.trace import last_places
from scriptdbg.core.language import Location
from tests.graphs.debugging import DOOR, SURVEY, add, house, last_nodes, spot, spots, trail
from tests.support.debuggee import scriptdbg, write_script
from tests.support.graph_building import graph, node, wire
from tests.support.tracing import store_of

TOOLS = graph(
    node("bump", "custom", "store"),
    node("n", "get", None, "n"),
    node("more", "add", a=wire("n"), b=1),
    node("store", "set", None, "n", value=wire("more")),
    node("cross", "custom", "first", {"parameters": ["one: Mutex", "other: Mutex"]}),
    node("first", "call", "second", "lock", target=wire("cross.one")),
    node("second", "call", None, "lock", target=wire("cross.other")),
    node("fail", "custom", "say", {"parameters": ["by"]}),
    node("ratio", "divide", a=1, b=wire("fail.by")),
    node("say", "print", value=wire("ratio")),
    node("nap", "custom", "doze", {"parameters": ["until"]}),
    node("doze", "await", "woke", value=wire("nap.until")),
    node("woke", "print", value="awake"),
    variables={"n": {"type": "int"}},
)
FILES = {"tools.graph.json": TOOLS}
RACE = "t.start(tools.bump); tools.bump(); t.wait_to_finish(); assert(tools.n == 2)"


def main_with(*lines):
    variables = 'tools = preload("tools.graph.json").new()', "a = Mutex.new()", "b = Mutex.new()"
    head = ["extends SceneTree", *(f"var {each}" for each in variables), "func _init():"]
    return "\n\t".join(["\n".join(head), "var t = Thread.new()", *lines, "quit()"])


@pytest.fixture
def racing(tmp_path):
    write_script(tmp_path / "tools.graph.json", TOOLS)
    return write_script(tmp_path / "main.gd", main_with(RACE))


def test_the_trace_watchpoints_and_going_back_are_node_by_node(debug):
    client = house(debug, "--seed", "1", respell={})
    client.ask("set_trace", paths=[DOOR])
    client.ask("add_watchpoint", target="door.is_open")
    client.ask("add_watchpoint", target=f"{DOOR}.knocks", logs=True)
    assert (client.do("start").reason, spots(client)[0]) == ("watch", "door#open")
    assert spot(client.ask("get_watch_log").entries[0]["where"]) == "door#count"
    assert [(each.kind, each.where.anchor) for each in store_of(client).entries] == [
        *(("call", "knock"), ("line", "knock"), ("line", "count"), ("write", "count")),
        *(("line", "check"), ("line", "open"), ("write", "open")),
    ]
    assert trail(client, "step_back step_back step_back") == [
        *("door#open", "door#check", "door#count")
    ]
    assert (client.locals(), client.evaluate("knocks")) == ({"value": "1"}, "0")
    assert trail(client, "step_back step_back") == ["door#knock", "visit"]
    assert last_nodes(client)["Front"] is None  # It has yet to run.

    add(client, SURVEY, "answer")
    assert trail(client, "reverse_continue") == ["survey#answer"]
    client.do("go_to_write", expression="area")
    assert (spots(client), client.locals()["value"]) == (["survey#add_room"], "30")


def test_setting_a_graph_up_traces_its_writes_and_no_call(debug):
    text = graph(node("go", "custom", "say"), node("say", "print"), variables={"n": {"value": 3}})
    client = debug(main_with("tools.go()"), files={"tools.graph.json": text})
    client.ask("set_trace", paths=["tools.graph.json"])
    add(client, "tools.graph.json", "say")
    client.do("start")
    assert [each.kind for each in store_of(client).entries] == ["write", "call", "line", "line"]


def test_an_error_an_await_and_a_deadlock(debug):
    program = main_with(
        "tools.fail(0); await tools.nap(process_frame)",
        "b.lock(); t.start(tools.cross.bind(a, b))",
        "while a.try_lock(): a.unlock()",
        "tools.cross(b, a)",
    )
    client = debug(program, files=FILES)
    add(client, "tools.graph.json", "doze")
    assert client.do("start").reason == "error"
    assert (spots(client), client.locals()) == (["tools#ratio", "_init"], {"a": "1", "b": "0"})
    assert spot(client.output()[-1]["stack"][0]) == "tools#ratio"

    assert trail(client, "continue next") == ["tools#doze", "tools#woke"]
    assert client.stack()[-1]["awaiting"]

    assert client.do("continue").reason == "deadlock"
    findings = (each.finding for each in client.heard("found"))
    (text,) = (each["text"] for each in findings if each["kind"] == "deadlock")
    assert "waits at tools.graph.json#second for mutex a" in text
    assert "took at tools.graph.json#first" in text


@pytest.mark.slow
def test_a_race_a_search_and_its_tape(racing, tmp_path):
    found = scriptdbg("run", "--races", "--seed", "1", racing).stderr
    assert "Data race on tools.n, at tools.graph.json#n and tools.graph.json#store." in found
    story = scriptdbg("explore", "main.gd", cwd=tmp_path).stdout
    assert " tools.graph.json#store\n" in story
    assert "preempted before this node" in story or "preempted before it writes n" in story
    assert "Assertion failed" in scriptdbg("run", "main.tape", cwd=tmp_path).stderr


@pytest.mark.slow
def test_watch_logs_and_their_comparison(racing, tmp_path):
    for name, calls in ("one", 1), ("two", 2):
        write_script(racing, main_with(*["tools.bump()"] * calls))
        scriptdbg("run", "--watch", "tools.n", "--watch-log", tmp_path / name, racing)
    row = json.loads((tmp_path / "one").read_text())
    assert (row["where"]["anchor"], "anchor" in row["caller"]) == ("store", False)
    compared = scriptdbg("tape", "diff", tmp_path / "one", tmp_path / "two").stdout
    assert "tools.graph.json#store" in compared


@pytest.mark.slow
def test_a_profile_and_steps_without_threads(debug):
    client = house(debug, "--no-threads", respell={})
    client.ask("set_profiling", functions=True)
    add(client, SURVEY, "answer")
    assert trail(client, "start") == ["survey#answer"]
    profiled = {each["name"]: each for each in client.ask("get_profile").profiled}
    assert (profiled["measure"]["anchor"], profiled["measure"]["line"]) == ("measure", 1)
    assert len(client.ask("get_diagram", path=DOOR).boxes) == 12
    client.do("run_to", path=DOOR, anchor="count")
    assert trail(client, "step step") == ["door#check", "door#open"]
    assert last_nodes(client)["Front"] == "open"


HOST = """
    import gc
    from pathlib import Path
    from scriptdbg_vm import Mods
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.bytecode.probe import is_arrival
    def altered():
        codes = [each for each in gc.get_objects() if type(each) is Code]
        found = [it for it in codes if it.probes or any(map(is_arrival, it.ops))]
        return " ".join(sorted({each.script.path.name[0] for each in found})) or "none"
    mods = Mods({})
    loaded = [mods.load(Path(__file__).with_name(f"{name}.graph.json")) for name in "abc"]
    print("loaded")  #@loaded
"""


@pytest.mark.slow
def test_only_an_observed_graph_is_patched_or_instrumented(debug_python):
    client = debug_python(HOST, files={f"{name}.graph.json": TOOLS for name in "abc"})
    client.run_to("loaded")

    def altered():
        return client.evaluate("altered()", timeout=30).strip("'")

    assert altered() == "none"
    added = add(client, "a.graph.json", "store")
    client.ask("set_trace", paths=["b.graph.json"])
    assert altered() == "a b"
    client.ask("remove_breakpoint", breakpoint_id=added["breakpoint_id"])
    client.ask("set_trace")
    assert altered() == "none"


def test_last_places_are_bounded_and_keep_the_nodes_that_still_run(monkeypatch):
    monkeypatch.setattr(last_places, "GENERATION", 4)
    places, where = last_places.LastPlaces(), Location("f", "a", 1, "graph", anchor="x")
    places.bookmark(1, "a").where = where
    for passing in range(2, 100):
        places.bookmark(passing, "a").where = where
        places.bookmark(1, "a")
    kept = [each for each in range(100) if places.of(each, "a")]
    assert (kept[0], kept[-1], places.of(1, "b")) == (1, 99, None)
    assert 4 <= len(kept) <= 8
