"""The tab for snapshots."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scriptdbg_editor import snapshots
from scriptdbg_editor.snapshots.model import Node, Property, Thread
from scriptdbg_editor.web.panels.snapshots import MOST_KEPT
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame
from tests.support.wire import HANG_SECONDS

CAMP = """
    extends Node
    var gold := 5
    var gate := Semaphore.new()
    var thread := Thread.new()

    func _ready():
        name = "Camp"
        Live.set_taker("camp", count)
        thread.start(guard)

    func count():
        Live.write("purse/gold", gold, "max")
        Live.write("mood", "<b>calm</b>", "group")

    func guard():
        gate.wait() #@wait
"""
PATIENT_EDITOR = f"""
import functools, runpy
from scriptdbg_editor import snapshots
snapshots.take = functools.partial(snapshots.take, timeout={HANG_SECONDS})
runpy.run_module("scriptdbg", run_name="__main__")
"""


@pytest.fixture
def installed(installed):
    """On a loaded machine main may stay away for a second, which would cut a snapshot short."""
    return [str(Path(installed[0]).with_name("python")), "-c", PATIENT_EDITOR]


def saved(script):
    stack = (StackFrame(function="guard", path=str(script), line=16, language="gdscript"),)
    return snapshots.Snapshot(
        program="main.gd",
        pid=1,
        taken="2020-02-02T02:02:02.000+00:00",
        notes=("The locks could not be read.",),
        values=(
            SnapshotValue(path="camp/purse", aggregate="list", value=[1, "<b>"], samples=2),
            SnapshotValue(path="camp/purse/gold", aggregate="max", value=5, samples=3),
        ),
        events=(EventSummary(name="camp/visits", count=1, total=4.0, min=4.0, max=4.0),),
        threads=(Thread(number=2, name="guard", state="blocked", stack=stack),),
        scene=(
            Node(depth=0, name="Camp", type="Node", properties=(Property(name="hp", value="9"),)),
        ),
    )


def open_file(editor, name, data):
    file = {"name": name, "mimeType": "application/json", "buffer": data}
    expect(editor("#snapshots [aria-busy]")).to_have_count(0)
    editor("#snapshots [type=file]").set_input_files(file)


def shelf(editor):
    return editor("#snapshots .panes > .list .row")


def test_saved_snapshots_are_shown_and_compared_and_a_damaged_one_is_refused(edit):
    editor = edit(CAMP)
    first = saved(editor.script)
    editor.tab("snapshots")
    editor("#dock .enlarge").click()
    open_file(editor, "first.json", snapshots.encode(first))
    names = editor("#snapshot .row .name")
    expect(names).to_have_text(
        [
            "Values",
            "camp",
            "purse",
            "Events",
            "camp",
            "visits",
            "Threads",
            "2 guard",
            "guard",
            "Scene",
            "Camp",
        ]
    )
    expect(editor("#snapshot .notice")).to_have_text("The locks could not be read.")
    editor.unfold("purse", "snapshot")
    expect(editor.row("snapshot", "1").locator(".text")).to_have_text('"<b>"')
    expect(editor.row("snapshot", "gold").locator(".tag")).to_have_text("max of 3")
    editor.row("snapshot", "guard").click()
    editor.expect_cursor("wait")
    editor("#snapshots [type=search]").fill("camp hp")
    expect(names).to_have_text(["Scene", "Camp", "hp"])
    editor("#snapshots [type=search]").fill("")

    open_file(editor, "cut.json", snapshots.encode(first)[:300])
    expect(editor("#toast")).to_contain_text("cut.json: it is cut short")
    gold = replace(first.values[1], value=8)
    second = replace(first, taken="2020-02-03T00:00:00.000+00:00", values=(gold,), scene=())
    open_file(editor, "second.json", snapshots.encode(second))
    expect(shelf(editor).locator(".name")).to_have_text(["second.json", "first.json"])
    editor("#snapshot select").select_option("1")
    expect(editor('#snapshot [data-kind="changed"]')).to_contain_text("5 -> 8")
    removed = editor('#snapshot [data-kind="removed"] .name')
    expect(removed).to_have_text(["camp/purse", "/Camp"])

    shelf(editor).last.click()  # The pair and its order stay.
    expect(shelf(editor).last).to_have_class(re.compile("chosen"))
    expect(removed).to_have_text(["camp/purse", "/Camp"])
    name, text = editor.save("snapshots")
    assert (name, snapshots.decode(text.encode(), name)) == ("first.json", first)


@pytest.mark.slow
def test_a_snapshot_is_taken_over_frames_with_progress_and_outlasts_the_page_and_program(edit):
    editor = edit(CAMP)
    editor.tab("snapshots")
    editor.press("F5")
    expect(editor.thread(2)).to_have_attribute("data-state", "blocked")
    editor("#dock .enlarge").click()
    editor.enter("#take-frames", "many")
    expect(editor("#toast")).to_contain_text("a whole number from 1, not 'many'")

    editor.enter("#take-frames", "9000")
    expect(editor("#snapshots .actions small")).to_have_text(re.compile(r"^[1-9].* of 9,000$"))
    editor("#take", "Cancel").click()
    expect(editor("#take")).to_have_text("Take")
    expect(shelf(editor)).to_have_count(0)

    editor.enter("#take-frames", "3")
    expect(editor.row("snapshot", "gold")).to_contain_text("5max of 3")
    expect(editor.row("snapshot", "mood").locator(".text")).to_have_text('"<b>calm</b>" x3')
    editor("#snapshots [type=search]").fill("guard")
    editor.row("snapshot", "guard").click()
    editor.expect_cursor("wait")

    editor.press("Shift+F5")
    editor.expect_state("Ended")
    editor.page.reload()
    expect(editor.row("snapshot", "guard")).to_be_visible()
    expect(editor("#take")).to_be_disabled()
    name, text = editor.save("snapshots")
    assert (name, json.loads(text)["frames"]) == ("main-1.snapshot.json", 3)


@pytest.mark.slow
def test_the_oldest_snapshot_gives_way_unless_it_is_being_compared(edit):
    editor = edit(CAMP)
    editor.tab("snapshots")
    data = snapshots.encode(saved(editor.script))
    for number in range(1, MOST_KEPT + 2):
        open_file(editor, f"{number}.json", data)
        expect(shelf(editor).first.locator("b")).to_have_text(str(number))
        if number == 2:
            editor("#snapshot select").select_option("1")
            expect(editor("#snapshot .notice")).to_have_text("No value, node or thread differs.")
    kept = [*range(MOST_KEPT + 1, 2, -1), 1]
    expect(shelf(editor).locator("b")).to_have_text([*map(str, kept)])
    shelf(editor).first.click()
    editor.press("Delete")
    expect(editor("#snapshot h3")).to_have_text(re.compile(f"^From 1 .* to {MOST_KEPT} "))
