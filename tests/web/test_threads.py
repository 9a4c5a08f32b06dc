"""The thread list, and what looking at a thread or focusing it does."""

import re

from playwright.sync_api import expect

from tests.support.samples import CONTENDED_LOCK, EIGHT_WORKERS, SPINNERS

CHOSEN = re.compile("chosen")


def test_a_click_views_a_thread_and_a_double_click_takes_the_focus(edit):
    editor = edit(CONTENDED_LOCK)
    editor("#mode").select_option("run")  # So that thread 3 is sure to reach the lock.
    editor.run_to("holding")
    expect(editor.thread(3).locator(".waits")).to_have_text("mutex lock, held by thread 2")
    editor("#mode").select_option("barrier")
    expect(editor("#threads .row .state")).to_have_text(["blocked", "focused", "blocked"])
    expect(editor.thread(1).locator(".name")).to_have_text("main")
    expect(editor.thread(1).locator(".waits")).to_have_text("join of thread 2")
    expect(editor.thread(3).locator(".where")).to_have_text(
        f"wantmain.gd:{editor.lines['wanting']}"
    )
    expect(editor.thread(3).locator(".language")).to_have_text("gdscript")
    expect(editor.line("wanting").locator(".marker")).to_have_text("3 want")

    editor.thread(3).locator(".name").click()
    editor.expect_stop("wanting")
    expect(editor("#stack .function")).to_have_text(["want"])
    expect(editor.thread(2)).to_have_attribute("data-state", "focused")
    editor.line("holding").locator(".marker").click()
    editor.expect_stop("holding")

    editor.thread(3).locator(".name").dblclick()
    expect(editor.thread(3)).to_have_attribute("data-state", "focused")
    editor.move("F10", "got")


def test_alerts_are_lit_and_the_list_sorts_filters_pins_groups_and_unfolds(edit):
    editor = edit(EIGHT_WORKERS)
    editor("#mode").select_option("run")
    editor.run_to("hit")
    expect(editor('#threads .row[data-state="alert"]')).to_have_count(7)
    expect(editor("#status span")).to_contain_text("7 more waiting")
    expect(editor.line("hit").locator(".marker")).to_have_text([re.compile(r"^\d$")] * 4 + ["+3"])
    numbers = editor("#threads .thread .number")

    editor("#threads .titles [name=number]").click()
    expect(numbers).to_have_text(list("987654321"))
    editor.thread(4).hover()
    editor.thread(4).locator("[data-act=pin]").click()
    expect(numbers).to_have_text(list("498765321"))
    editor("#threads header input").fill("join _READY")
    expect(numbers).to_have_text(["4", "1"])
    editor("#threads .list").press("Home")
    editor.press("p")
    expect(numbers).to_have_text(["1"])
    editor.press("ArrowRight")
    expect(editor("#threads .frame .function")).to_have_text(["_ready"])

    editor("#threads header input").fill("")
    editor("#group").click()
    expect(editor("#threads .group .name")).to_have_text("7 threads")
    expect(numbers).to_have_count(2)
    editor("#threads .group .twig").click()
    expect(numbers).to_have_count(9)

    editor.move("F5", "hit")
    expect(editor("#threads .group .name")).to_have_text("6 threads")


def test_the_list_is_live_and_a_thread_can_be_frozen(edit):
    editor = edit(SPINNERS)
    editor.press("F5")
    expect(editor("#threads .row .state")).to_have_text(["running"] * 3)
    expect(editor("#threads .row .function")).to_have_text(["spin"] * 3)
    editor.thread(1).locator(".twig").click()
    expect(editor("#threads .frame .function")).to_have_text(["spin", "_ready"])

    editor.thread(3).hover()
    editor.thread(3).locator("[data-act=freeze]").click()
    expect(editor.thread(3)).to_have_attribute("data-state", "paused")
    expect(editor.thread(3).locator(".waits")).to_have_text("frozen")
    editor.expect_state("Running")
    editor.press("f")
    expect(editor.thread(3)).to_have_attribute("data-state", "running")

    editor.thread(2).locator(".name").dblclick()
    expect(editor("#threads .thread .state")).to_have_text(["paused", "focused", "paused"])
    expect(editor.thread(2)).to_have_class(CHOSEN)


def test_a_narrow_window_keeps_the_ends_of_names_and_places(edit):
    editor = edit(
        """
        import threading

        def a_function_with_a_name_that_is_far_too_long_for_its_column():
            threading.Event().wait(1000)  # With no timeout it would be a stall, and stop.

        threading.current_thread().name = "boss"
        work = a_function_with_a_name_that_is_far_too_long_for_its_column
        threading.Thread(target=work, name="a very long name, " * 4 + "0_12").start()
        """,
        "main.py",
    )
    editor.page.set_viewport_size({"width": 1100, "height": 700})
    editor.press("F5")
    expect(editor("#prompt input")).to_have_attribute(
        "placeholder", re.compile("^Pause to evaluate")
    )
    expect(editor.thread(1).locator(".tag")).to_have_text("main")
    row = editor.thread(2)
    expect(row.locator(".place")).to_contain_text("main.py:")
    for end in row.locator(".cut > :last-child"), row.locator(".place bdi"):
        expect(end).to_be_in_viewport(ratio=0.99)
    expect(row.locator(".language")).to_be_hidden()
