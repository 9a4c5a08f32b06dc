"""`edit --listen` and `edit --mailbox`: targets that come to the editor."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from scriptdbg_protocol.targets import TOKEN_VARIABLE
from tests.support.debuggee import write_script
from tests.support.terminal import process
from tests.transports.carriers import Cable
from tests.web.editor import Editor

GAME = """
    extends Node
    var frames := 0
    func _process(delta):
        frames += 1  #@frame
"""


@pytest.mark.timeout(180)  # It starts four programs in turn. Each wait has its own limit.
def test_callers_are_joined_listed_shared_and_joined_again(visit, tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "shared")
    script, box = write_script(tmp_path / "main.gd", GAME), tmp_path / "box"
    editor = visit("edit", "--listen", "ws://:0", "--mailbox", box, script=script)
    editor.expect_state("Waiting")
    expect(editor("#status")).to_contain_text(f"in the mailbox {box}")
    port = int(re.search(r"ws://127.0.0.1:(\d+)", editor("#status").text_content())[1])

    with closing(Cable(port)) as cable:
        command = "run", "--connect", f"ws://{cable.address}", "--wait", script
        with process(*command) as first:
            editor.expect_state("Ready")
            expect(editor("#target")).to_contain_text(f"main.gd ({first.pid}@")
            editor.run_to("frame")
            second_page = Editor(editor.page.context.new_page(), (editor.address, None), script)
            second_page.expect_stop("frame")
            second_page.page.close()

            stop = editor("#variables").get_attribute("data-stop")
            cable.cut()
            expect(editor("#variables")).to_have_attribute(
                "data-stop", re.compile(f"^(?!{stop}$).")
            )
            editor.expect_stop("frame")
        # It is Lost, and then Failed if the dead run is still listed and so is tried again.
        expect(editor("#status")).to_contain_text("waiting for a program")

        with process(*command) as again:
            editor.expect_state("Ready")
            editor.move("F5", "frame")
            with process(
                "run", "--mailbox", box, write_script(tmp_path / "other.gd", GAME)
            ) as other:
                expect(editor("#targets button")).to_contain_text([f"other.gd{other.pid}@"])
                expect(editor("#target")).to_contain_text(f"main.gd ({again.pid}@")
                editor("#target").click()
                editor("#targets button", "other.gd").click()
                expect(editor("#target")).to_contain_text(f"other.gd ({other.pid}@")
                editor.expect_state("Running")
                editor.press("Shift+F5")
                editor.expect_state("Ended")
                expect(editor("#targets button")).to_have_count(2)
            expect(editor("#targets button")).to_contain_text(["main.gd"])
            expect(editor("#targets button")).to_have_count(1)
            editor.expect_state("Ended")


def test_what_outlasted_a_break_is_not_set_twice(visit, tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "shared")
    script = write_script(tmp_path / "main.gd", GAME)
    editor = visit("edit", "--listen", ":0", script=script)
    editor.expect_state("Waiting")
    port = int(re.search(r"127.0.0.1:(\d+)", editor("#status").text_content())[1])
    with closing(Cable(port)) as cable, process("run", "--connect", cable.address, script):
        editor.expect_state("Running")
        editor.break_at("frame")
        editor.expect_stop("frame")
        editor("#add-watchpoint").click()
        editor("#watchpoint-form [name=target]").fill("main.frames")
        editor("#watchpoint-form [name=condition]").fill("new < 0")
        editor.submit("#watchpoint-form")
        expect(editor("#breakpoints .row")).to_have_count(2)
        cable.cut_unnoticed()
        expect(editor("#console")).to_contain_text(re.compile("target is gone.*main.gd, pid", re.S))
        editor.expect_stop("frame")
        editor.move("F5", "frame")
        expect(editor("#breakpoints .row")).to_have_count(2)
