"""Breakpoints, steps, variables and stacks in graphs, over the wire."""

import json

import pytest

from tests.graphs.debugging import (
    ALARM,
    DOOR,
    SURVEY,
    add,
    house,
    instances,
    last_nodes,
    spots,
    trail,
)
from tests.support.graph_building import graph, node, wire
from tests.support.wire import until


def test_a_stop_on_a_node_shows_pins_variables_and_callers_and_steps_cross_languages(debug):
    client = house(debug, respell={})  # All nodes share one line.
    assert client.hello.languages == ["gdscript", "graph"]
    found = add(client, DOOR, "count", condition="name == 'Vault' and value == 1")
    assert (found["state"], found["anchor"], found["line"]) == ("enabled", "count", 1)
    assert client.do("start").breakpoint_ids == [found["breakpoint_id"]]
    assert spots(client) == ["door#count", "visit", "_process"]
    assert [each["language"] for each in client.stack()] == ["graph", "gdscript", "gdscript"]
    assert client.locals() == {"value": "1"}
    assert [*client.variables(scope="member")] == ["self", "is_open", "locked", "knocks"]

    client.ask("set_variable", frame=0, name="value", value="knocks + 41")
    assert trail(client, "next") == ["door#check"]
    assert (client.evaluate("knocks"), client.locals()) == ("41", {"condition": "false"})
    assert trail(client, "step step step") == ["door#open", "door#tell", "alarm#intruder"]
    assert client.locals() == client.locals(frame=1) == {"who": '"Ada"'}
    assert trail(client, "next next next step") == [
        *("alarm#react", "alarm#ring", "alarm#shut_vault", "door#shut")
    ]
    assert spots(client)[:4] == ["door#shut", "alarm#shut_vault", "door#tell", "visit"]
    assert last_nodes(client) == {"Front": None, "Cellar": None, "Vault": "shut"}
    assert trail(client, "out step out next") == [
        *("alarm#report", "report", "door#opened_ok", "visit")
    ]
    assert client.finish() == 0


def test_a_worker_goes_node_by_node_and_breakpoints_have_all_their_options(debug):
    client = house(debug)
    client.ask("add_breakpoint", function="survey.measure", temporary=True)
    add(client, SURVEY, "add_room", log="sum {value}", hit_condition=">3")
    add(client, SURVEY, "answer", tid=client.main)
    add(client, DOOR, "knock", enabled=False)
    assert not client.do("start").is_main
    assert (spots(client), client.locals()) == (["survey#measure"], {"rooms": "5", "area": "0"})
    assert trail(client, "next step next next") == ["survey#each_room", "survey#add_room"] * 2
    assert until(lambda: spots(client, client.main)) == ["_ready"]

    cellar = instances(client, DOOR)["Cellar"]["node_id"]
    add(client, DOOR, "locked", node_id=cellar)  # A data node.
    assert client.do("continue").is_main
    assert (spots(client)[0], client.locals()) == ("door#check", {"condition": "true"})
    assert [each for each in client.printed() if "sum" in each] == ["sum 14", "sum 30"]
    client.ask("set_variable", frame=0, name="condition", value="false")
    client.do("run_to", path=ALARM, anchor="ring")
    assert spots(client)[0] == "alarm#ring"
    assert "no loaded code is at" in client.refusal("run_to", path=DOOR, anchor="x").message
    assert client.finish() == 0
    assert "Cellar opens." in client.debuggee.stdout


def test_where_breakpoints_land_why_some_do_not_and_how_a_graph_is_described(debug):
    nodes = [
        node("start", "ready", "say"),
        node("stray", "print", value="never"),
        node("two", "add", a=1, b=1),
        node("say", "print", value=wire("two")) | {"at": [10, 2.5]},
        node("unread", "self"),
    ]
    text = json.dumps({"format": 1, "extends": "Node", "nodes": nodes}, indent=1)
    dangling = graph(node("start", "ready", "nowhere"))
    files = {"later.graph.json": text, "bad.graph.json": dangling, "a.gd": "", "plain.json": text}
    client = debug(text, name="main.graph.json", files=files)

    drawn = client.ask("get_diagram", path="res://later.graph.json")
    boxes = {each["anchor"]: each for each in drawn.boxes}
    lines = {name: each["line"] for name, each in boxes.items()}
    assert [name for name, it in boxes.items() if not it["can_stop"]] == ["stray", "unread"]
    assert (boxes["say"]["x"], boxes["say"]["y"], "x" in boxes["two"]) == (10, 2.5, False)
    assert {"name": "a", "flow": False, "value": "1"} in boxes["two"]["inputs"]
    assert {(it["source"], it["target"]) for it in drawn.wires} == {
        *(("start", "say"), ("two", "say"))
    }
    for path, why in [
        ("bad.graph.json", "bad.graph.json#start"),
        ("a.gd", "no language of this program draws"),
        ("plain.json", "neither loaded nor a script"),
    ]:
        assert why in client.refusal("get_diagram", path=path).message
    assert len(client.ask("get_sources", own=True).paths) == 4

    def landing(**place):
        found = add(client, **{"path": client.path} | place)
        return found["state"], found.get("message") or (found["anchor"], found["line"])

    for line, name in [
        (1, "start"),
        (lines["stray"] - 1, "start"),
        (lines["stray"], "two"),
        (lines["say"], "say"),
        (lines["say"] + 2, "say"),
    ]:
        assert landing(line=line) == ("enabled", (name, lines[name]))
    assert landing(anchor="say", enabled=False) == ("disabled", ("say", lines["say"]))
    assert landing(path="later.graph.json", anchor="say")[0] == "pending"
    for place, why in [
        ({"anchor": "stary"}, "the loaded graph has no node stary; did you mean"),
        ({"anchor": "stray"}, "no event leads to the node stray"),
        ({"anchor": "unread"}, "no event leads to the node unread"),
        ({"line": lines["unread"]}, "no node that can run is at or after line"),
    ]:
        state, message = landing(**place)
        assert (state, message[: len(why)]) == ("unmatched", why)
    with_code = client.ask("get_lines", path=client.path, first=lines["start"] + 1, last=10**9)
    assert with_code.lines == [lines["two"], lines["say"]]


def test_each_instance_has_its_variables_and_while_traced_its_last_node(debug):
    client = house(debug, main="game.gd")
    client.ask("start")
    until(lambda: client.reply("scene:request_instances", path=ALARM).get("instances"))
    assert last_nodes(client) == {"Front": None, "Cellar": None, "Vault": None}
    client.ask("set_trace", paths=[DOOR, "main.gd"])
    wanted = {"Front": "opened_ok", "Cellar": "refuse", "Vault": "opened_ok"}
    until(lambda: last_nodes(client) == wanted)
    cellar = instances(client, DOOR)["Cellar"]
    variables = {each["name"]: each["value"] for each in cellar["variables"]}
    assert variables.items() > {"is_open": "false", "locked": "true"}.items()
    assert client.ask("set_trace", node_paths=[cellar["node_path"]]).pending == []
    (house_itself,) = instances(client, "main.gd").values()  # game.gd extends it.
    assert house_itself["last"]["language"] == "gdscript"
    assert instances(client, "nothing.gd") == {}


HOST = """
    import sys
    from pathlib import Path
    from scriptdbg_vm import Mods
    mods = Mods({})
    mod = mods.load(Path(__file__).with_name("bell.graph.json"))
    for _ in range(3):
        mod.call("ring", 2)  #@fire
        print("rang", flush=True)  #@after
        sys.stdin.readline()
        mod.reload()
"""


def bell(*more):
    ring = node("ring", "custom", more[0]["id"] if more else None, {"parameters": ["times"]})
    return graph(ring, *more)


@pytest.mark.slow
def test_a_mods_stack_reaches_its_host_and_a_missing_node_is_unmatched_until_a_reload(debug_python):
    client = debug_python(HOST, files={"bell.graph.json": bell()})
    path = client.debuggee.script.with_name("bell.graph.json")
    assert str(path) in client.ask("get_sources", own=True).paths
    assert add(client, str(path), "chime")["state"] == "pending"

    def become(state):
        while client.expect("breakpoint_changed").breakpoint["state"] != state:
            pass

    client.ask("start")
    become("unmatched")
    client.debuggee.wait_for_stdout("rang")
    path.write_text(bell(node("chime", "print", value=wire("ring.times"))))
    assert client.ask("get_breakpoints").breakpoints[0]["state"] == "unmatched"
    assert len(client.ask("get_diagram", path=str(path)).boxes) == 1
    client.debuggee.type()
    client.stop()
    assert (spots(client)[0], client.locals()) == ("bell#chime", {"value": "2"})
    assert (client.stack()[-1]["language"], client.label(frame=-1)) == ("python", "fire")
    assert len(client.ask("get_diagram", path=str(path)).boxes) == 2
    assert [*last_nodes(client, str(path)).values()] == ["chime"]
    assert client.trail("next") == ["after"]

    path.write_text(bell())
    client.debuggee.type()
    client.do("run_to", path=client.path, line=client.debuggee.lines["fire"])
    assert client.ask("get_breakpoints").breakpoints[0]["state"] == "unmatched"
    assert trail(client, "step") == ["bell#ring"]
