"""Node graphs in the page: the drawing, its breakpoints, the trace and the instances."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.graphs.debugging import write_host
from tests.support.debuggee import write_script
from tests.support.samples import SPINNERS
from tests.support.wire import until
from tests.web.editor import exactly

EXAMPLES = Path(__file__).parents[2] / "examples" / "graphs"
MARKUP = "<img src=x onerror=alert(1)>"
WORKER = """
    extends Node

    func _ready():
        var worker = Thread.new()
        worker.start(preload("job.graph.json").new().it.bind(self))
        worker.wait_to_finish()

    func rest():
        pass  #@rest
"""


@pytest.fixture
def house(tmp_path):
    return Path(shutil.copytree(EXAMPLES, tmp_path / "house"))


def node(editor, name):
    return editor(f'#diagram [data-anchor="{name}"]')


def open_graph(editor, name):
    editor.row("files", name).locator(".name").click()
    expect(editor("#source strong")).to_have_text(name)
    expect(editor("#diagram .box").first).to_be_visible()


def go_to(editor, name):
    editor.enter("#source header input", f"#{name}")
    expect_cursor(editor, name)
    expect(editor("#diagram .frame")).to_be_focused()


def expect_cursor(editor, name):
    expect(editor("#diagram-cursor")).to_have_attribute("data-anchor", name)
    expect(editor("#diagram-cursor")).to_be_in_viewport(ratio=0.99)


def expect_dot(editor, name, state):
    expect(node(editor, name).locator(".dot")).to_have_attribute("data-state", state)


def move(editor, key, name):
    """Press a key that leads to another stop, and wait until that one is shown."""
    before = editor("#variables").get_attribute("data-stop") or ""
    editor.press(key)
    expect(editor("#variables")).to_have_attribute("data-stop", re.compile(f"^(?!{before}$)."))
    expect(node(editor, name)).to_have_attribute("data-current", "top")
    expect_cursor(editor, name)


def graph(*nodes):
    lines = ",\n".join(map(json.dumps, nodes))
    return f'{{"format": 1, "extends": "Node", "nodes": [\n{lines}\n]}}\n'


def saying(name, then=None):
    return {"id": name, "type": "print", "inputs": {"value": name}} | (
        {"next": then} if then else {}
    )


def test_a_graph_is_debugged_on_its_drawing(visit, house):
    editor = visit("edit", house / "game.gd")
    editor.expect_state("Ready")
    open_graph(editor, "door.graph.json")
    expect(node(editor, "one_more").locator("[data-pin=b] .literal")).to_have_text("1")
    expect(editor("#observe")).not_to_be_checked()
    go_to(editor, "check")
    node(editor, "check").locator("b").click()
    expect(editor.row("breakpoints", "door.graph.json#check")).to_be_visible()
    expect(editor("#observe")).to_be_checked()

    move(editor, "F5", "check")
    expect_dot(editor, "check", "hit")
    expect(node(editor, "check").locator("[data-pin=condition] .reading")).to_have_text("false")
    expect(editor("#stack .place").first).to_have_text("door.graph.json#check")
    expect(editor.thread(1)).to_contain_text("door.graph.json#check")
    expect(editor("#instance b")).to_contain_text("Front")
    expect(node(editor, "count")).to_have_attribute("data-age", re.compile(r"\d"))
    move(editor, "F10", "open")
    expect_dot(editor, "check", "enabled")
    editor.press("ArrowRight", "ArrowRight")
    expect_cursor(editor, "opened_ok")
    move(editor, "Control+F10", "opened_ok")

    editor("#stack .row", "visit").click()
    expect(editor("#source .row[data-current]")).to_contain_text("door.knock")
    expect(editor("#diagram")).to_be_hidden()
    editor.row("breakpoints", "door.graph.json#check").locator(".name").click()
    expect_cursor(editor, "check")
    editor("#as-text").click()
    expect(editor("#diagram")).to_be_hidden()
    expect(editor("#source .row:has(.dot[data-state])")).to_contain_text('"id": "check"')
    editor("#as-text").click()
    expect(editor("#diagram")).to_be_visible()

    editor.tab("trace")
    editor("#trace [name=list]").click()
    editor("#trace .row[data-kind=line]", "door.graph.json#open").first.click()
    expect(editor('#diagram [data-age="0"]')).to_have_attribute("data-anchor", "open")
    editor("#diagram .frame").focus()
    editor.press("[")
    expect(editor('#diagram [data-age="0"]')).to_have_attribute("data-anchor", "check")
    expect(editor("#trace .row.chosen")).to_contain_text("door.graph.json#check")
    expect(editor('#diagram [data-anchor="open"][data-age]')).to_have_count(0)

    picker = editor("#diagram select")
    picker.select_option(picker.locator("option", has_text="Vault").get_attribute("value"))
    expect(editor("#instance .variable", "knocks")).to_have_text("knocks0")
    editor("#limit").click()
    expect(editor.row("breakpoints", "door.graph.json#check")).to_contain_text("Vault")
    move(editor, "F5", "check")
    expect(editor.value("self")).to_contain_text("Vault")
    expect(editor("#instance .variable", "knocks")).to_have_text("knocks1")
    expect(node(editor, "check").locator(".last")).to_have_text("Vault")
    picker.select_option(picker.locator("option", has_text="Cellar").get_attribute("value"))
    expect(editor("#instance .link")).to_have_text("#refuse")
    expect(editor.row("breakpoints", "door.graph.json#check")).to_contain_text("Cellar")


def test_breakpoints_keep_to_their_nodes_through_edits_and_launches(visit, tmp_path):
    script = tmp_path / "project" / "main.graph.json"
    script.parent.mkdir()
    start = {"id": "start", "type": "ready", "next": "one"}
    script.write_text(graph(start, saying("one", "two"), saying("two")))
    editor = visit("edit", script)
    editor.expect_state("Ready")
    node(editor, "two").click(button="right")
    expect(editor("#breakpoint-form h2")).to_have_text("Breakpoint at main.graph.json#two")
    editor("#breakpoint-form [name=condition]").fill("value == 'two'")
    editor.submit("#breakpoint-form")
    node(editor, "one").click()
    expect_dot(editor, "one", "enabled")
    editor.row("breakpoints", "main.graph.json#one").locator(".switch").click()
    expect_dot(editor, "one", "disabled")
    editor.enter("#breakpoints header input", "main.graph.json#three")
    three = editor.row("breakpoints", "main.graph.json#three")
    expect(three.locator(".dot")).to_have_attribute("data-state", "unmatched")
    move(editor, "F5", "two")
    editor("#observe").click()
    expect(editor("#files .tick[aria-checked=true]")).to_have_count(0)
    editor.press("Shift+F5")
    expect_dot(editor, "two", "pending")
    editor.process.terminate()
    until(lambda: editor.process.poll() is not None)
    (kept,) = (each for each in tmp_path.glob("state/*/editor/*.json") if each.stem != "layout")
    stored = json.loads(kept.read_text())["breakpoints"]
    assert {(each["graph_node"], each.get("line")) for each in stored} == {
        (name, None) for name in ("one", "two", "three")
    }

    script.write_text(graph(saying("two", "three"), saying("three"), saying("one", "two"), start))
    editor = visit("edit", script)
    editor.expect_state("Ready")
    expect_dot(editor, "one", "disabled")
    expect(editor("#observe")).to_be_checked()
    move(editor, "F5", "two")
    expect(node(editor, "one")).to_have_attribute("data-age", "1")
    move(editor, "F5", "three")


def test_a_faulty_graph_shows_why_and_a_huge_one_only_what_is_in_sight(visit, tmp_path):
    script = tmp_path / "project" / "main.graph.json"
    script.parent.mkdir()
    start = {"id": "start", "type": "ready", "next": "n0"}
    script.write_text(graph(start, saying("n0", "nowhere")))
    editor = visit("edit", script)
    expect(editor("#undrawn")).to_contain_text("nowhere")
    expect(editor("#source .row.faulty")).to_contain_text('"id": "n0"')

    chain = [saying(f"n{n}", f"n{n + 1}") for n in range(2000)]
    last = {"id": "n2000", "type": "print", "inputs": {"value": MARKUP}}
    script.write_text(graph(start, *chain, last))
    editor.press("F5")
    expect(editor("#status span")).to_have_text("Exited with code 0")
    expect(editor("#undrawn")).to_be_hidden()
    expect(node(editor, "start")).to_be_in_viewport()
    assert editor("#diagram .box").count() < 20
    go_to(editor, "n2000")
    expect(node(editor, "n2000").locator(".literal")).to_contain_text(MARKUP)
    before = node(editor, "n2000").bounding_box()
    editor.page.mouse.move(before["x"] + 20, before["y"] + 10)
    editor.page.mouse.down()
    editor.page.mouse.move(before["x"] + 70, before["y"] + 40, steps=2)
    editor.page.mouse.up()
    until(lambda: abs(node(editor, "n2000").bounding_box()["x"] - before["x"] - 50) < 2)
    editor.press("0")
    expect(editor("#diagram .box")).to_have_count(0)
    editor.press("Home")
    expect_cursor(editor, "start")
    editor.press("ArrowRight", " ")
    expect(editor("#breakpoints .name")).to_have_text([exactly("main.graph.json#n0")])


def test_a_caller_another_thread_and_an_error_are_marked_on_their_nodes(visit, tmp_path):
    main = write_script(tmp_path / "project" / "main.gd", WORKER)
    fail = {
        "id": "fail",
        "type": "call",
        "name": "missing",
        "inputs": {"target": {"from": "it.of"}},
    }
    # All on one line, so that only its id can lead to a node.
    main.with_name("job.graph.json").write_text(
        graph(
            {"id": "it", "type": "custom", "parameters": ["of"], "next": "ask"},
            {"id": "ask", "type": "call", "name": "rest", "next": "fail"}
            | {"inputs": {"target": {"from": "it.of"}}},
            fail,
        ).replace("\n", " ")
    )
    editor = visit("edit", main, script=main)
    editor.expect_state("Ready")
    editor.run_to("rest")
    editor("#stack .row", "job.graph.json#ask").click()
    expect(node(editor, "ask")).to_have_attribute("data-current", "caller")
    expect_cursor(editor, "ask")

    editor.thread(1).locator(".name").click()
    expect(editor("#source strong")).to_have_text("main.gd")
    open_graph(editor, "job.graph.json")
    expect(node(editor, "ask").locator(".marker")).to_have_attribute("data-number", "2")
    move(editor, "F5", "fail")
    expect(node(editor, "fail").locator(".fault")).to_contain_text("missing")
    editor.press("F5")
    expect(editor("#diagram [data-current]")).to_have_count(0)
    go_to(editor, "it")
    editor("#console .link", "job.graph.json#fail").first.click()
    expect_cursor(editor, "fail")


@pytest.mark.slow
def test_a_mod_is_drawn_with_or_without_a_vm_and_each_tab_leads_to_its_nodes(visit, tmp_path):
    host = write_host(tmp_path / "project")
    editor = visit("edit", host)
    editor.expect_state("Ready")
    open_graph(editor, "bell.graph.json")
    node(editor, "count").locator("b").click()
    expect_dot(editor, "count", "pending")
    editor.tab("profiler")
    editor("#profiler [name=functions]").click()
    move(editor, "F5", "count")
    expect(editor("#stack .place")).to_have_text(["bell.graph.json#count", "host.py:5"])
    expect(node(editor, "ring")).to_have_attribute("data-age", "1")
    editor.tab("watchlog")
    editor.enter("#watchlog .adder input", "bell.rings")
    expect(editor.row("breakpoints", "bell.rings")).to_be_visible()
    move(editor, "F5", "count")

    def leads(link, name):
        go_to(editor, "more")
        link.click()
        expect_cursor(editor, name)

    leads(editor("#watchlog .link", "bell.graph.json#count"), "count")
    editor.tab("profiler")
    leads(editor.row("profiler", "ring"), "ring")
    editor.tab("snapshots")
    editor("#take").click()
    editor("#snapshots [type=search]").fill("ring")
    leads(editor.row("snapshot", "ring"), "count")

    editor.press("Shift+F5")
    editor.expect_state("Ended")
    bell = host.with_name("bell.graph.json")
    bell.write_text(bell.read_text().replace('"more"', '"extra"'), encoding="utf-16")
    expect(node(editor, "extra")).to_be_visible()


def test_a_stale_build_is_told_for_as_long_as_its_target_is_shown(launch, visit):
    target = launch(SPINNERS, name="spin.gd")
    target.script.write_text(f"{target.script.read_text()}# Edited.\n")
    editor = visit("edit", "--attach", target.process.pid)
    expect(editor("#stale-build")).to_contain_text(re.compile("^Stale build.*spin.gd"))
    expect(editor.said("notice", "Stale build")).to_have_count(1)
    editor.expect_state("Ready")
    editor.press("Shift+F5")
    expect(editor("#stale-build")).to_be_hidden()
