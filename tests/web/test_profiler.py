"""The profiler's tab."""

import json
import re

import pytest
from playwright.sync_api import expect

ERRAND = """
    extends Node
    var rounds := 0

    func _ready():
        var thread := Thread.new()
        thread.start(work)
        for i in 3:
            step()
        thread.wait_to_finish()
        breakpoint #@joined
        Live.begin("<b>last</b>")
        step()
        Live.end()
        get_tree().quit()

    func step(): #@step
        rounds += 1

    func work(): #@work
        spin()

    func spin(): #@spin
        var until := Time.get_ticks_msec() + 50
        while Time.get_ticks_msec() < until:
            pass
"""
CLERKS = """
    import threading, time
    from scriptdbg import live

    def rest(): #@rest
        time.sleep(0.01)

    def serve():
        till.acquire()
        is_open.set()
        while True:
            with live.section("order"):
                rest()

    till, is_open = threading.Lock(), threading.Event()
    threading.Thread(target=serve, name="clerk").start()
    is_open.wait()
    with live.section("closing"):
        till.acquire()
"""
THIRD_ROW = {"x": 4, "y": 48}
"""Of the flame graph, at the left, where a call's first callee begins."""


def calls(editor, name):
    return editor.row("profiler", name).locator(".calls > :last-child")


def drawn_flame(editor):
    expect(editor('#flame[aria-busy="false"]')).to_be_visible()
    return editor("#flame")


def test_a_run_is_timed_from_its_start_and_kept_past_its_end(edit):
    editor = edit(ERRAND)
    editor.tab("profiler")
    expect(editor("#profiler .list")).to_have_attribute("data-placeholder", re.compile("^Tick"))
    editor("#profiler [name=sections]").click()
    expect(editor("#profiler .list")).to_have_attribute("data-placeholder", re.compile("^Start"))
    editor("#profiler [name=functions]").click()
    editor.move("F5", "joined")
    expect(calls(editor, "step")).to_have_text("3")

    editor.press("F5")
    editor.expect_state("Ended")
    expect(calls(editor, "step")).to_have_text("4")
    expect(editor.row("profiler", "<b>last</b>").locator(".tag")).to_have_text("section")
    expect(editor("#profiler .notice")).to_be_hidden()
    names = editor("#profiler .row .name")
    editor("#profiler [name=calls]").click()
    expect(names.first).to_have_text("step")
    editor("#profiler [name=calls]").click()
    expect(names.last).to_have_text("step")
    editor("#profiler select").select_option("2")
    expect(names).to_have_count(2)
    editor.row("profiler", "work").click()
    editor.expect_cursor("work")
    name, text = editor.save("profiler")
    assert (name, len(json.loads(text)["profiles"])) == ("main.speedscope.json", 2)


@pytest.mark.slow
def test_the_flame_graph_zooms_by_pointer_and_by_keys_and_a_reload_keeps_that(edit):
    editor = edit(ERRAND)
    editor.tab("profiler")
    editor("#profiler [name=functions]").click()
    editor.move("F5", "joined")
    expect(calls(editor, "step")).to_have_text("3")
    editor("#profiler select").select_option("2")
    editor("#profiler [name=flame]").click()
    show_all, spoken = editor("#profiler [data-icon=fit]"), editor("#profiler [role=status]")

    drawn_flame(editor).hover(position=THIRD_ROW)
    expect(editor("#flame-tip .name")).to_have_text("spin")
    expect(editor("#flame-tip")).to_contain_text("1 call, own ")
    expect(show_all).to_be_disabled()
    drawn_flame(editor).click(position=THIRD_ROW)
    editor.expect_cursor("spin")
    expect(show_all).to_be_enabled()

    editor.page.reload()
    expect(show_all).to_be_enabled()
    drawn_flame(editor).press("ArrowDown")
    expect(spoken).to_have_text(re.compile(r"^work\. total .* 100% of all"))
    drawn_flame(editor).press("Enter")
    editor.expect_cursor("work")
    drawn_flame(editor).press("Escape")
    expect(show_all).to_be_disabled()


@pytest.mark.slow
def test_the_switches_last_through_a_restart_and_a_reset_forgets(edit):
    editor = edit(ERRAND)
    editor.tab("profiler")
    editor("#profiler [name=functions]").click()
    editor.press("F5")
    editor.expect_stop("joined")
    editor.press("F5")
    editor.expect_state("Ended")
    expect(calls(editor, "step")).to_have_text("4")

    editor.press("Control+Shift+F5")
    editor.expect_stop("joined")
    expect(calls(editor, "step")).to_have_text("3")
    editor("#profiler [data-icon=clear]").click()
    expect(editor.row("profiler", "step")).to_have_count(0)
    editor.press("F5")
    expect(calls(editor, "step")).to_have_text("1")


@pytest.mark.slow
def test_a_running_python_program_is_read_again_and_again_with_its_waits_apart(edit):
    editor = edit(CLERKS, name="main.py")
    editor.tab("profiler")
    editor("#profiler [name=sections]").click()
    editor.press("F5")
    expect(calls(editor, "order")).to_be_visible()
    expect(calls(editor, "order")).not_to_have_text(calls(editor, "order").text_content())
    expect(editor.row("profiler", "closing").locator(".waiting")).to_contain_text(re.compile(r"\d"))

    editor("#profiler select").select_option("1")
    editor("#profiler [name=flame]").click()
    drawn_flame(editor).hover(position=THIRD_ROW)
    expect(editor("#flame-tip .name")).to_have_text("closing waiting")

    editor("#profiler [name=table]").click()
    editor("#profiler select").select_option("")
    editor("#profiler [name=functions]").click()
    editor("#profiler [type=search]").fill("rest main.py")
    expect(editor("#profiler .row .name")).to_have_text(["rest"])
    editor.row("profiler", "rest").click()
    editor.expect_cursor("rest")

    editor.press("Shift+F5")
    expect(editor("#profiler .notice")).to_contain_text("the last that was read")
    expect(calls(editor, "rest")).to_be_visible()
