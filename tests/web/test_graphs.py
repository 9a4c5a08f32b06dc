"""The tree of debug events and their graphs. The programs set the clock, so no figure is timed."""

import json
import math
import re

import pytest
from playwright.sync_api import expect

from scriptdbg_editor.web.panels.graphs import MOST_GRAPHS
from scriptdbg_editor.web.plots import plot_of
from scriptdbg_protocol.measuring import POINT, Series
from tests.web.editor import Editor

FEEDER = """
    import time
    from scriptdbg import game, live

    def feed(second, name, values):
        live.set_time(second + 0.5)
        for each in values:
            live.emit(name, float(each))
        return "fed"

    live.set_command("feed [second=0] [name=net/lag] [values*]", feed)
    live.set_time(0)
    live.emit("net/lag", 5)
    live.emit("net/<b>", 7)
    print("playing")
    while True:
        game.poll()
        time.sleep(0.005)
"""


def card(editor, name):
    return editor(f'#cards [data-name="{name}"]')


def expect_cards(editor, *names):
    expect(editor("#cards h3 bdi")).to_have_text([re.compile(f"^{each}( |$)") for each in names])


def start(editor):
    editor.press("F5")
    expect(editor("#console .text", "playing")).to_be_visible()


def feed(editor, *lines):
    editor.tab("console")
    editor("#clear").click()
    expect(editor("#console .row")).to_have_count(0)
    for count, line in enumerate(lines, 1):
        editor.evaluate(f"/feed {line}")
        expect(editor.said("result", "fed")).to_have_count(count)


def test_an_event_is_graphed_read_logged_and_tied(edit):
    editor = edit(FEEDER, "main.py")
    start(editor)
    editor.tab("graphs")
    expect_cards(editor, "frame_time", "threads", "nodes")
    expect(card(editor, "threads").locator(".figures .max")).to_have_text("max 1")
    editor.unfold("net", "events")
    expect(editor.value("<b>", "events")).to_have_text("7")
    expect(editor.row("events", "lag").locator(".number")).to_have_text(re.compile(r"#\d+"))
    editor.row("events", "net").locator(".tick").click()
    expect_cards(editor, "frame_time", "threads", "nodes", "net", "net/<b>", "net/lag")
    lag = card(editor, "net/lag")
    expect(lag.locator("svg .mean")).to_have_attribute("d", "")  # The target has taken the watch.

    editor.row("events", "lag").locator(".name").click()
    editor.press("l", "m")
    editor("#tie-form [name=channel]").fill("a//b")
    editor.submit("#tie-form")
    expect(editor("#tie-form [role=alert]")).to_contain_text("a channel must be")
    editor("#tie-form [name=channel]").fill("alarms")
    editor.submit("#tie-form")
    feed(editor, "1 net/lag 1 2 6", "2 net/lag 3", "5 net/lag -2")
    expect(editor.said("event", "net/lag = -2")).to_be_attached()
    expect(editor.said("message", "net/lag is -2")).to_be_attached()

    editor.tab("graphs")
    expect(lag.locator(".figures span")).to_have_text(["min -2", "mean 2", "max 6"])
    expect(lag.locator(".scale span")).to_have_text(["8", "2.5", "-3"])
    assert lag.locator("svg .mean").get_attribute("d").count("M") == 2, "there is one gap"
    area = lag.locator(".area")
    area.hover(position={"x": area.bounding_box()["width"] * 55.5 / 60, "y": 9})
    expect(lag.locator(".figures span")).to_have_text(["min 1", "mean 3", "max 6"])
    expect(lag.locator(".times span")).to_have_text(["4 s ago", "3 values"])
    area.press("End")
    expect(area).to_have_attribute("aria-valuetext", "now: min -2, mean -2, max -2")
    area.press("ArrowLeft")
    expect(area).to_have_attribute("aria-valuetext", "1 s ago: no values")


@pytest.mark.slow
def test_nothing_is_watched_until_it_is_opened_and_choices_last(edit, visit, tmp_path):
    editor = edit(FEEDER, "main.py")
    start(editor)
    feed(editor, "1 nodes 99")
    editor.tab("graphs")
    nodes = card(editor, "nodes")
    expect(nodes.locator("svg .mean")).to_have_attribute("d", "")
    feed(editor, "2 nodes 4")
    editor.tab("graphs")
    expect(nodes.locator(".figures .max")).to_have_text("max 4")

    editor("#hold-graphs").click()
    expect(editor("#hold-graphs")).to_have_attribute("aria-pressed", "true")
    feed(editor, "3 nodes 8")
    editor.tab("graphs")
    expect(editor.value("nodes", "events")).to_have_text("8")
    expect(nodes.locator(".figures .max")).to_have_text("max 4")
    editor("#spans [name=hour]").click()
    expect(nodes.locator(".figures .max")).to_have_text("max 8")

    other = Editor(editor.page.context.new_page(), (editor.address, editor.process), None)
    expect(other("#spans [name=hour]")).to_have_attribute("aria-pressed", "true")
    card(other, "frame_time").locator("button").last.click()
    other("#graphs header input").fill("LAG")
    expect(other("#events .name")).to_have_text(["net", "lag"])
    other.row("events", "lag").locator(".tick").click()
    other.press("l")
    expect(editor("#events [data-act=log][aria-pressed=true]")).to_have_count(1)
    expect_cards(editor, "threads", "nodes", "net/lag")
    other.page.close()

    editor.press("Control+Shift+F5")
    expect(card(editor, "net/lag").locator(".figures .max")).to_have_text("max 5")
    (kept,) = (it for it in (tmp_path / "state").rglob("*.json") if it.stem != "layout")
    assert json.loads(kept.read_text())["graphs"] == ["threads", "nodes", "net/lag"]
    later = visit("edit", editor.script)
    later.expect_state("Ready")
    expect_cards(later, "threads", "nodes", "net/lag")
    later.tab("console")
    start(later)
    expect(later.said("event", "net/lag = 5")).to_be_visible()


@pytest.mark.slow
def test_a_short_game_leaves_its_graphs_and_too_many_are_cut(edit):
    editor = edit(
        """
        extends Node
        func _ready():
            for each in 50:
                Live.emit("many/%02d" % each, each)
            Live.set_time(0)
            Live.set_command("quit", func(): get_tree().quit())
            print("playing")
        func _process(_delta):
            pass
        """
    )
    start(editor)
    editor.tab("graphs")
    expect(card(editor, "nodes").locator(".figures .max")).to_have_text(re.compile(r"max \d"))
    editor.row("events", "many").locator(".tick").click()
    expect(editor("#graphs .notice")).to_have_text(f"Only the first {MOST_GRAPHS} are drawn")
    expect(editor("#cards .card")).to_have_count(MOST_GRAPHS)
    card(editor, "many").locator(".twig").click()
    expect_cards(editor, "frame_time", "threads", "nodes", "many")
    editor.tab("console")
    editor.evaluate("/quit")
    expect(editor.said("notice", "Exited with code 0")).to_be_visible()
    editor.tab("graphs")
    editor("#spans [name=hour]").click()
    expect(card(editor, "nodes").locator(".times span")).to_have_text(["1 hour before", "latest"])
    expect(card(editor, "nodes").locator(".figures .max")).to_have_text(re.compile(r"max \d"))


def test_a_plot_has_only_numbers_that_json_can_carry():
    points = [(2, math.inf, 1e308, 1.5e308), (0, 0, math.inf, -math.inf), (1, 1, math.nan, 1)]
    packed = b"".join(POINT.pack(*each) for each in points)
    plot = plot_of(Series(name="a", span="hour", step=60, time=0, points=packed))
    assert plot["points"] == [[1e308, 1.25e308, 1.5e308, 2], None, None]
    assert plot["overall"] == plot["points"][0]
