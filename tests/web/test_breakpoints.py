"""Breakpoints in the gutter and in their list, and what is kept between launches."""

import re

from playwright.sync_api import expect

from tests.support.samples import EIGHT_WORKERS, JOINED_WORKER

LOADER = """
    extends Node

    func _ready():
        for i in 5:
            pass  #@body
        load("res://later.gd").new().greet()
    # The end.  #@nothing
"""
LATER = """
    func greet():
        print("hello")
"""


def expect_dot(editor, label, state, tooltip):
    expect(editor.dot(label)).to_have_attribute("data-state", state)
    expect(editor.line(label).locator(".gutter")).to_have_attribute("title", re.compile(tooltip))


def test_the_five_states_and_the_options(edit):
    editor = edit(LOADER, files={"later.gd": LATER})
    editor.line("nothing").locator(".gutter").click()
    expect_dot(editor, "nothing", "unmatched", "^Unmatched")
    editor.edit_breakpoint("body", hit_condition="often")
    expect(editor("#breakpoint-form [role=alert]")).to_contain_text("often")
    editor("#breakpoint-form [name=condition]").fill("i > 0")
    editor.enter("#breakpoint-form [name=hit_condition]", ">=2")
    expect_dot(editor, "body", "enabled", "^Enabled\nif i > 0\non hit >=2")

    editor.press("Control+p")
    editor.page.keyboard.type("late\n")
    expect(editor("#source strong")).to_have_text("later.gd")
    editor.break_at(2)
    expect_dot(editor, 2, "pending", "^Pending")

    editor.move("F5", "body")
    expect(editor.value("i")).to_have_text("2")
    expect_dot(editor, "body", "hit", "^Hit(.|\n)*hits: 2")
    editor.edit_breakpoint("body", log="i is {i}")
    expect(editor("#breakpoint-form")).to_be_hidden()
    editor.move("F5", 2)
    expect(editor.said("log")).to_have_text(["i is 3", "i is 4"])

    listed = editor.row("breakpoints", f"main.gd:{editor.lines['body']}")
    listed.locator(".switch").click()
    listed.locator(".name").click()
    expect_dot(editor, "body", "disabled", "^Disabled")
    editor.press("Delete")
    expect(editor("#breakpoints .row")).to_have_count(2)
    editor("#breakpoints [data-icon=clear]").click()
    expect(editor("#breakpoints .row")).to_have_count(0)
    editor("#breakpoints .notice button").click()
    expect(editor("#breakpoints .row")).to_have_count(2)
    expect_dot(editor, "nothing", "unmatched", "^Unmatched")


def test_a_breakpoint_is_limited_to_a_thread_for_one_run(edit):
    editor = edit(EIGHT_WORKERS.replace("gate.post(8)", "gate.post(8)  #@born"))
    editor.run_to("born")
    editor.edit_breakpoint("hit", thread="5  work")
    expect_dot(editor, "hit", "enabled", "thread 5")
    editor.move("F5", "hit")
    expect(editor.value("id")).to_have_text("3")
    editor.press("F5")
    editor.expect_state("Ended")
    expect(editor.said("notice", "no longer limited to a thread")).to_be_visible()


def test_breakpoints_watches_and_the_layout_are_kept_between_launches(edit):
    first = edit(JOINED_WORKER)
    first.edit_breakpoint("body", condition="i == 2")
    first.enter("#breakpoints header input", "double")
    first.row("breakpoints", "double").locator(".switch").click()
    expect(first.row("breakpoints", "double").locator(".dot")).to_have_attribute(
        "data-state", "disabled"
    )
    first("#breakpoints [name=errors]").uncheck()
    first("#theme").click()
    first("#files .fold").click()
    sash = first("#right > .sash").bounding_box()
    first.page.mouse.move(sash["x"] + 2, 400)
    first.page.mouse.down()
    first.page.mouse.move(802, 400)
    first.page.mouse.up()
    width = first("#right").bounding_box()["width"]
    assert abs(width - 640) < 5
    first.enter("#watches header input", "total")
    expect(first.row("watches", "total")).to_be_visible()
    first.process.kill()

    second = edit(JOINED_WORKER)
    second.move("F5", "body")
    expect(second.value("total", "watches")).to_have_text("2")
    expect(second("#breakpoints .dot[data-state=disabled]")).to_have_count(1)
    expect(second("#breakpoints [name=errors]")).not_to_be_checked()
    expect(second("html")).to_have_css("color-scheme", "dark")
    expect(second("#files .list")).to_be_hidden()
    assert second("#right").bounding_box()["width"] == width


def test_an_edit_is_what_runs_and_breakpoints_and_switches_follow_it(edit):
    def write(*statements):
        body = "".join(f"    {each}\n" for each in statements)
        editor.script.write_text(f"extends Node\nfunc _ready():\n{body}")

    editor = edit("extends Node\nfunc _ready():\n    print('the marked line')\n")
    editor.break_at(3)
    write("print('added while ready')", "print('the marked line')")
    editor.move("F5", 4)
    expect(editor.said("print")).to_have_text(["added while ready"])
    editor("#mode").select_option("hold")

    editor.page.keyboard.down("F5")
    editor.expect_state("Ended")
    editor.page.keyboard.down("F5")  # Held, it must not launch the program again.
    editor.page.keyboard.up("F5")
    write("pass", "print('added after the end')", "print('the marked line')", "get_tree().quit(4)")
    expect(editor.dot(5)).to_have_attribute("data-state", "pending")
    expect(editor.said("notice", "Exited")).to_have_count(1)
    editor.enter("#breakpoints header input", "main.gd:3")
    expect(editor.dot(3)).to_have_attribute("data-state", "pending")

    editor.move("F5", 3)
    expect(editor("#mode")).to_have_value("hold")
    editor("#skip").click()
    editor.press("Control+Shift+F5")
    expect(editor("#status span")).to_have_text("Exited with code 4")
    expect(editor("#status")).to_have_attribute("data-failed", "true")
