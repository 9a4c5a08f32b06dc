"""The action bar, the stack, variables, watches and the prompt."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.samples import JOINED_WORKER

CHANGED = re.compile("changed")

JOINED_PYTHON_WORKER = """
    import threading

    total = 0

    def double(n):
        twice = n * 2  #@double
        return twice  #@doubled

    def work(count):
        global total
        for i in range(count):  #@loop
            total += double(i)  #@body
        return total  #@done

    worker = threading.Thread(target=work, args=(3,))
    worker.start()
    worker.join()
    print("result", total)
"""


@pytest.mark.parametrize(
    ("name", "source"),
    [("main.gd", JOINED_WORKER), ("main.py", JOINED_PYTHON_WORKER)],
    ids=["gd", "py"],
)
def test_a_whole_session_from_the_keyboard(edit, name, source):
    editor = edit(source, name)
    editor.enter("#watches header input", "i + 100")
    editor.enter("#watches header input", "nonsense")
    editor.run_to("body")
    expect(editor.value("i")).to_have_text("0")
    expect(editor.value("i + 100", "watches")).to_have_text("100")
    expect(editor.value("nonsense", "watches")).to_have_class(re.compile("error"))

    editor.move("F11", "double")
    expect(editor("#stack .row:not(.library) .function")).to_have_text(["double", "work"])
    if name == "main.py":
        libraries = editor("#stack .library .function")
        expect(libraries).to_have_text(["3 library frames"])
        libraries.click()
        expect(libraries).to_have_count(4)
    editor.move("F10", "doubled")
    expect(editor.row("variables", "twice")).to_have_class(CHANGED)
    expect(editor.row("variables", "n")).not_to_have_class(CHANGED)

    editor.assign("twice", "1 +")
    expect(editor("#toast")).to_be_visible()
    editor.enter("#variables .row input", "20 * 2")
    expect(editor.value("twice")).to_have_text("40")
    editor.hover_over("doubled", "twice")
    expect(editor("#hover .value")).to_have_text("40")

    editor.press("Alt+3", "Home", "ArrowDown", "Enter")
    expect(editor.line("body")).to_have_attribute("data-current", "caller")
    editor.press("Control+e")
    editor.page.keyboard.type("cou")
    editor.press("Tab")
    expect(editor("#prompt input")).to_have_value("count")
    editor.press("Enter")
    expect(editor.said("result")).to_have_text("3")

    editor.move("Shift+F11", "loop")
    editor.move("F5", "body")
    expect(editor.row("variables", "i")).to_have_class(CHANGED)
    expect(editor.row("watches", "i + 100")).to_have_class(CHANGED)
    editor("#skip").click()
    editor.go_to("done")
    editor.move("Control+F10", "done")
    editor.press("F5")
    expect(editor("#status span")).to_have_text("Exited with code 0")
    expect(editor("#console [data-kind=print]")).to_have_text("1result 46")

    expect(editor("#skip")).to_have_attribute("aria-pressed", "true")  # It outlasts the run.
    editor("#skip").click()
    editor.move("F5", "body")
    editor.move("F5", "body")
    editor.press("Control+Shift+F5")
    expect(editor.value("i")).to_have_text("0")
    editor.press("Shift+F5")
    expect(editor("#status span")).to_have_text("Stopped")
    expect(editor("#threads .row")).to_have_count(0)


def test_python_getters_exceptions_and_threads_in_c(edit):
    editor = edit(
        """
        import sys, threading

        class Account:
            reads = 0

            @property
            def balance(self):
                Account.reads += 1
                return 12

        def sleeper(gate):
            secret = "asleep"
            print("to stderr", file=sys.stderr)
            ready.set()
            gate.acquire()  #@asleep

        def main():
            gate = threading.Semaphore(0)
            threading.Thread(target=sleeper, args=(gate,), name="dozer", daemon=True).start()
            ready.wait()
            account = Account()
            try:
                {}["key"]  #@raise
            except KeyError:
                pass
            1 / 0  #@fail

        ready = threading.Event()
        main()
        """,
        "main.py",
    )
    editor("#mode").select_option("run")
    editor("#breakpoints [name=raised]").click()
    expect(editor("#breakpoints [name=raised]")).to_be_checked()
    editor.move("F5", "raise")
    expect(editor("#status span")).to_contain_text("KeyError")
    expect(editor.line("raise").locator(".fault")).to_have_text("KeyError: 'key'")
    expect(editor("#console [data-kind=stderr]")).to_have_text("2to stderr")

    editor.unfold("account")
    expect(editor.value("balance")).to_have_text("run the getter")
    editor.evaluate("squares = [n * n for n in range(1000)]")
    editor.evaluate("Account.reads")
    expect(editor.said("result")).to_have_text("0")
    editor.value("balance").locator(".link").click()
    expect(editor.value("balance")).to_have_text("12")
    editor.evaluate("squares")
    expect(editor.said("child").nth(9)).to_contain_text("81")
    expect(editor.said("child").last).to_have_text("… 990 more")

    editor.enter("#watches header input", "6 * 7")
    editor.enter("#watches header input", "all(iter(lambda: 1, 0))")
    editor.page.wait_for_function(
        """() => [...document.querySelectorAll("#watches .value")]
            .map((each) => each.textContent).join() === "42,…" """
    )
    editor("#watches .list").press("End")
    editor.press("Delete")

    expect(editor.thread(2)).to_have_attribute("data-state", "blocked")
    editor.thread(2).locator(".name").click()
    editor.expect_stop("asleep")
    expect(editor("#source .fault")).to_have_count(0)
    expect(editor.value("secret")).to_have_text("'asleep'")
    expect(editor("#scene")).to_be_hidden()
    expect(editor("#viewport")).to_be_hidden()

    editor("#breakpoints [name=raised]").click()
    editor.move("F5", "fail")
    editor.press("F5")
    expect(editor("#status span")).to_have_text("Exited with code 1")
    editor.said("stderr", "in <module>").locator(".link").click()
    expect(editor("#source-cursor code")).to_have_text("main()")

    editor.script.write_text("pass\n" * 100 + "def f(:\n")
    editor.press("F5")
    expect(editor.line(101).locator(".fault")).to_contain_text("SyntaxError")
    expect(editor.line(101)).to_be_in_viewport()
