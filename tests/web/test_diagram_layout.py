"""Where a graph's boxes go."""

import re
from bisect import bisect_left
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg_editor import web
from scriptdbg_editor.web.diagrams.drawing import Drawing
from scriptdbg_protocol.diagrams import Box, Diagram, Pin, Wire

PINS = {
    "event": ((), ("next", "delta")),
    "do": (("in", "a", "b"), ("next", "result")),
    "branch": (("in", "a"), ("true", "false")),
    "value": (("a", "b"), ("result",)),
}
FLOWS = ("in", "next", "true", "false")


def box(anchor, kind, **fields):
    inputs, outputs = (tuple(Pin(name=it, flow=it in FLOWS) for it in side) for side in PINS[kind])
    return Box(
        anchor=anchor, kind=kind, title=kind, line=1, inputs=inputs, outputs=outputs, **fields
    )


def wire(text):
    source, output, target, into = text.replace(".", " ").split()
    return Wire(source=source, output=output, target=target, input=into)


def laid_out(boxes, wires):
    picture = Drawing(Diagram(path="", boxes=tuple(boxes), wires=tuple(wires))).picture
    return {each["anchor"]: each for each in picture["boxes"]}


def right(it):
    return it["x"] + it["width"]


def bottom(it):
    return it["y"] + it["height"]


def overlaps(placed):
    across = sorted(placed.values(), key=lambda it: it["x"])
    lefts = [each["x"] for each in across]
    return [
        (one["anchor"], other["anchor"])
        for index, one in enumerate(across)
        for other in across[index + 1 : bisect_left(lefts, right(one))]
        if one["y"] < bottom(other) and other["y"] < bottom(one)
    ]


DOOR = [
    box("ready", "event"),
    box("tick", "event"),
    box("ask", "branch"),
    box("less", "value"),
    box("hp", "value"),
    *(box(name, "do") for name in ("open", "shut", "tell", "count")),
]
DOOR_WIRES = [
    *map(wire, ("ready.next ask.in", "ask.true open.in", "ask.false shut.in", "open.next tell.in")),
    *map(
        wire, ("shut.next tell.in", "hp.result less.a", "less.result ask.a", "tick.next count.in")
    ),
]


def test_a_graph_reads_from_left_to_right_with_a_band_for_each_event():
    at = laid_out(DOOR, DOOR_WIRES)
    assert [it for it in DOOR_WIRES if right(at[it.source]) >= at[it.target]["x"]] == []
    assert len({at[name]["y"] for name in ("ready", "ask", "open", "tell")}) == 1
    assert at["shut"]["y"] > bottom(at["open"])
    assert at["ask"]["x"] - right(at["less"]) < 50 and at["less"]["y"] - at["ask"]["y"] < 100
    second = at.pop("tick"), at.pop("count")
    assert min(each["y"] for each in second) > max(map(bottom, at.values()))


def test_the_file_s_positions_are_kept_and_the_rest_go_beside_them():
    placed = {"ask": (1000, -500), "tell": (2000, 300)}
    boxes = [
        replace(each, x=placed[each.anchor][0], y=placed[each.anchor][1])
        if each.anchor in placed
        else each
        for each in DOOR
    ]
    at = laid_out(boxes, DOOR_WIRES)
    assert {name: (at[name]["x"], at[name]["y"]) for name in placed} == placed
    assert 0 < 1000 - right(at["less"]) < 50 and 0 < at["less"]["y"] + 500 < 100
    assert overlaps(at) == []
    second = at.pop("tick"), at.pop("count")
    assert 0 < min(each["y"] for each in second) - max(map(bottom, at.values())) < 100


def test_positions_that_are_too_close_keep_their_arrangement():
    at = laid_out([box(f"n{n}", "do", x=n * 90, y=0) for n in range(3)], [])
    assert ({each["y"] for each in at.values()}, overlaps(at)) == ({0}, [])


def test_a_wire_goes_round_the_boxes_in_its_way():
    wires = (*DOOR_WIRES, wire("ready.delta tell.a"), wire("tell.next ask.in"))
    picture = Drawing(Diagram(path="", boxes=tuple(DOOR), wires=wires)).picture
    boxes = picture["boxes"]
    routes = {
        (boxes[each["source"]]["anchor"], boxes[each["target"]]["anchor"]): each["route"]
        for each in picture["wires"]
    }
    assert routes["ready", "ask"] is None
    for lane, *ends in routes["ready", "tell"], routes["tell", "ask"]:
        passed = [it for it in boxes if min(ends) < right(it) and it["x"] < max(ends)]
        assert passed and not any(it["y"] <= lane <= bottom(it) for it in passed)


def test_a_graph_of_any_depth_is_laid_out():
    count = 1200  # More than Python's limit on recursion.
    boxes = [box(f"{kind}{n}", kind) for kind in ("do", "value") for n in range(count)]
    wires = [wire(f"do{n}.next do{n + 1}.in") for n in range(count - 1)]
    wires += [wire(f"value{n + 1}.result value{n}.a") for n in range(count - 1)]
    at = laid_out(boxes, [*wires, wire("value0.result do5.a")])
    assert (len(at), overlaps(at)) == (2 * count, [])


@st.composite
def graphs(draw):
    """With loops, cycles of values, and wires between pins that do not go together."""
    kinds = draw(st.lists(st.sampled_from(sorted(PINS)), max_size=14))
    position = st.sampled_from([None, None, 0.0, 130.5, -90.0, 1e300, float("nan")])
    if not draw(st.booleans()):
        position = st.none()
    boxes = [box(f"n{n}", it, x=draw(position), y=draw(position)) for n, it in enumerate(kinds)]
    outputs = [f"{each.anchor}.{pin.name}" for each in boxes for pin in each.outputs]
    inputs = [f"{each.anchor}.{pin.name}" for each in boxes for pin in each.inputs]
    ends = st.tuples(st.sampled_from([*outputs, "lost.next"]), st.sampled_from([*inputs, "n0.no"]))
    return boxes, [wire(" ".join(each)) for each in draw(st.lists(ends, max_size=25))]


@settings(max_examples=60, deadline=None)
@given(graphs())
def test_no_two_boxes_ever_overlap(graph):
    at = laid_out(*graph)
    assert (len(at), overlaps(at)) == (len(graph[0]), [])
    assert all(abs(each["x"]) + abs(each["y"]) < 1e5 for each in at.values())


def test_a_literal_has_room_even_below_the_last_output():
    def width(*inputs):
        outputs = (Pin(name="next", flow=True),)
        only = Box(anchor="a", kind="", title="", line=1, inputs=inputs, outputs=outputs)
        return Drawing(Diagram(path="", boxes=(only,), wires=())).picture["boxes"][0]["width"]

    way_in, literal = Pin(name="in", flow=True), Pin(name="value", value="123456")
    assert width(way_in, literal) == width(literal, way_in) > width(way_in)


def test_no_style_rule_makes_a_pan_restyle_every_box():
    """Chromium restyles whatever a rule names after `:has()`, page-wide, as boxes come and go."""
    page = Path(web.__file__).with_name("page")
    painter = (page / "panels/diagram_box.js").read_text()
    parts = set(re.findall(r'["`](?:div|span|code)\.(\w+)', painter))
    styles = "\n".join(each.read_text() for each in page.glob("styles/*.css"))
    named = set(re.findall(r"^[^/\n]*:has\(.*\) .*?\.(\w+)\S*(?: \{|,)$", styles, re.MULTILINE))
    assert {"name", "dot"} <= parts and named and not named & parts
