"""Markup, size, floods, changed files, and things that die."""

import os
import signal

from playwright.sync_api import expect

from scriptdbg_protocol.targets import read_records
from tests.support.samples import JOINED_WORKER, SPINNERS
from tests.support.wire import until

MARKUP = "<img src=x onerror=alert(1)>"


def test_markup_stays_text(edit):
    editor = edit(
        f"""
        import threading
        from scriptdbg import game

        class Node:
            name = "{MARKUP}"

        def work():
            text = {{Node.name: Node.name}}  #@text
            print(Node.name, "\\x1b[31m\\x07\\u202e")
            pass  #@stop

        game.set_scene(Node())
        worker = threading.Thread(target=work, name=Node.name)
        worker.start()
        while worker.is_alive():
            game.poll()
        """,
        f"{MARKUP}.py",
    )
    editor.enter("#watches header input", f"'{MARKUP}'")
    editor.run_to("stop")
    editor.unfold("text")
    editor.hover_over("text", "Node")
    expect(editor("#hover")).to_contain_text(MARKUP)
    panels = "status target files threads source stack variables watches breakpoints scene"
    for panel in panels.split():
        expect(editor(f"#{panel}")).to_contain_text(MARKUP)
    expect(editor.said("print")).to_have_text(f"{MARKUP} \\x07\\u202e")
    expect(editor("img")).to_have_count(0)


def test_a_reload_or_a_dropped_socket_picks_up_where_it_stood(edit):
    editor = edit(JOINED_WORKER)
    editor.page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(to) { window.last = super(to); } }"
    )
    editor.run_to("double")
    editor("#stack .row", "work").click()
    editor.unfold("self")
    editor.evaluate("count * 2")
    expect(editor.said("result")).to_have_text("6")

    editor.page.reload()
    editor.expect_stop("body")
    expect(editor.row("variables", "self")).to_have_attribute("aria-expanded", "true")
    expect(editor.said("result")).to_have_text("6")
    editor("#prompt input").press("ArrowUp")
    expect(editor("#prompt input")).to_have_value("count * 2")

    was_told = editor.page.evaluate(
        """() => new Promise((done) => {
            last.addEventListener("close", () => done(!document.querySelector("#offline").hidden));
            last.close();
        })"""
    )
    assert was_told
    expect(editor("#offline")).to_be_hidden()
    editor.move("F10", "doubled")

    editor.process.send_signal(signal.SIGINT)
    expect(editor("#offline")).to_be_visible()
    assert editor.process.wait() == 130
    assert read_records() == []


def test_a_script_that_does_not_compile_is_mended_and_then_dies(edit):
    editor = edit("extends Node\nfunc _ready():\n    oops(\n", state="Failed")
    expect(editor.said("error", "main.gd:").first).to_be_visible()
    expect(editor("#source .fault")).to_be_visible()
    editor.break_at(3)
    expect(editor.dot(3)).to_have_attribute("data-state", "pending")

    editor.script.write_text("extends Node\nfunc _ready():\n    print('first')\n")
    expect(editor.line(3)).to_contain_text("first")
    expect(editor("#source .fault")).to_have_count(0)
    editor.move("F5", 3)
    expect(editor("#source .notice")).to_be_hidden()
    editor.script.write_text("extends Node\nfunc _ready():\n    print('second')\n")
    expect(editor("#source .notice")).to_contain_text("changed on disk")
    expect(editor.line(3)).to_contain_text("first")

    os.kill(editor.target_pid(), signal.SIGKILL)
    editor.expect_state("Lost")
    expect(editor("#status span")).to_contain_text("signal 9")
    expect(editor.line(3)).to_contain_text("second")
    expect(editor("#source .notice")).to_be_hidden()


def test_the_picker_moves_between_running_programs(launch, visit):
    editor = visit("edit")
    editor.expect_state("No target")
    spinning = launch(SPINNERS, wait=False, name="spin.gd")
    waiting = launch(JOINED_WORKER, name="wait.gd")

    editor.pick(spinning.process.pid)
    editor.expect_state("Running")
    expect(editor("#source strong")).to_have_text("spin.gd")
    editor.break_at(spinning.lines["count"])
    editor.expect_state("Paused")
    expect(editor("#restart")).to_be_disabled()

    editor.pick(waiting.process.pid)
    editor.expect_state("Ready")
    expect(editor("#source strong")).to_have_text("wait.gd")
    expect(editor("#breakpoints .row")).to_have_count(0)
    editor.press("Shift+F5")
    expect(editor("#status span")).to_have_text("Detached: the program runs on")
    assert (spinning.process.poll(), waiting.process.poll()) == (None, None)

    editor.pick(spinning.process.pid)
    editor.expect_stop(spinning.lines["count"])
    spinning.process.kill()
    editor.expect_state("Lost")
    expect(editor("#status span")).to_contain_text("The target is gone")
    expect(editor("#target")).to_have_text("spin.gd")
    expect(editor("#targets button")).to_have_count(1)


def test_a_launched_program_runs_on_while_another_is_looked_at(launch, edit):
    other = launch(JOINED_WORKER, name="other.gd")
    editor = edit(SPINNERS)
    editor.run_to("visit")
    (ours,) = (each.pid for each in read_records() if each.name == "main.gd")
    expect(editor("#targets button")).to_have_count(1)
    editor("#target").press("Enter")
    expect(editor("#targets button")).to_be_focused()
    editor.press("ArrowDown", "Enter")
    editor.expect_state("Ready")
    expect(editor.said("notice", "main.gd runs on")).to_be_visible()
    editor.pick(ours)
    editor.expect_stop("visit")
    editor.pick(other.process.pid)
    editor.expect_state("Ready")
    editor.press("Shift+F5")
    editor.expect_state("Ended")
    editor.move("F5", "visit")
    expect(editor("#target")).to_have_text(f"main.gd ({ours})")
    editor.press("Shift+F5")
    until(lambda: [each.name for each in read_records()] == ["other.gd"])


def test_huge_things_cost_the_page_only_what_is_in_sight(edit):
    padding = "\n".join(f"# Line {number}." for number in range(20_000))
    editor = edit(
        f"""\
extends Node
{padding}
var gate := Semaphore.new()
var threads := []

func _ready():
    for i in 10_000:
        add_child(Node.new())
    for i in 1000:
        threads.append(Thread.new())
        threads[i].start(func(): gate.wait())
    var items := range(1_000_000)
    for i in 30_000:
        print("line ", i)
    pass  #@stop
"""
    )
    editor.run_to("stop")
    expect(editor.line("stop").locator(".keyword")).to_have_text("pass")
    expect(editor.said("print", "line 29999")).to_be_in_viewport()

    for name in "items", "[990000 … 999999]", "[999900 … 999999]":
        if name != "items":
            editor("#variables .list").press("End")
        editor.unfold(name)
        expect(editor.row("variables", name)).to_have_attribute("aria-expanded", "true")
    editor("#variables .list").press("End")
    expect(editor("#variables .value", "999999").last).to_have_text("999999")

    editor("#threads .list").press("End")
    expect(editor.thread(1001)).to_be_in_viewport()
    expect(editor("#scene small")).to_have_text("10,002")
    editor("#scene .list").press("End")
    expect(editor("#scene-cursor")).to_be_in_viewport()
    assert editor(".row").count() < 1000
