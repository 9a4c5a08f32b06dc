"""Node graphs in an editor, which sees only their JSON."""

import json

import pytest

from tests.graphs.debugging import DOOR, EXAMPLE


def test_lines_and_names_land_on_nodes(launch_in_editor):
    text = json.dumps(json.loads((EXAMPLE / DOOR).read_text()), indent=1)
    lines = enumerate(text.splitlines(), 1)
    opens = next(number for number, line in lines if '"id": "open"' in line)
    editor = launch_in_editor(text, name=DOOR, call="knock", args=["Ada"])
    (within,) = editor.set_breakpoints(opens + 2)
    assert within["verified"] and within["line"] in (opens - 1, opens)
    names = f"{DOOR}#tell", f"{DOOR}#nope", "#tell"
    asked = editor.ask("setFunctionBreakpoints", breakpoints=[{"name": it} for it in names])
    tell, nope, bare = asked["breakpoints"]
    assert (tell["verified"], tell["source"]["name"]) == (True, DOOR)
    assert not nope["verified"] and "no node nope" in nope["message"]
    assert not bare["verified"] and "give a file" in bare["message"]

    editor.configuration_done()
    editor.stop(hitBreakpointIds=[within["id"]])
    (frame,) = editor.stack(1)
    assert (frame["name"], frame["line"]) == ("knock #open", within["line"])
    assert editor.locals(frame["id"]) == {"value": "true"}
    assert editor.do("continue", 1)["hitBreakpointIds"] == [tell["id"]]
    editor.do("next", 1)
    assert editor.functions(1) == ["knock #opened_ok"]


@pytest.mark.slow
def test_an_error_names_its_node(debug_in_editor):
    nodes = [
        {"id": "go", "type": "ready", "next": "say"},
        {"id": "zero", "type": "get", "name": "zero"},
        {"id": "share", "type": "divide", "inputs": {"a": 1, "b": {"from": "zero"}}},
        {"id": "say", "type": "print", "inputs": {"value": {"from": "share"}}},
    ]
    graph = {"format": 1, "extends": "Node", "variables": {"zero": {"type": "int"}}, "nodes": nodes}
    editor = debug_in_editor(json.dumps(graph), name="bad.graph.json")
    editor.stop(reason="exception")
    assert "#share" in editor.ask("exceptionInfo", threadId=1)["details"]["stackTrace"]
