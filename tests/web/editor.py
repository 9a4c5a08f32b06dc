"""The editor's page, in the words of its user. `#@name` labels a line of the script."""

import re

from playwright.sync_api import expect

from tests.support.debuggee import labelled_lines
from tests.support.wire import HANG_SECONDS

expect.set_options(timeout=HANG_SECONDS * 1000)


def exactly(text):
    return re.compile(f"^{re.escape(text)}$")


class Editor:
    def __init__(self, page, served, script):
        self.page, self.script = page, script
        self.address, self.process = served
        self.lines = labelled_lines(script) if script else {}
        self.faults, self.fetched = [], []
        page.set_default_timeout(HANG_SECONDS * 1000)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", lambda request: self.fetched.append(request.url))
        page.goto(self.address)

    def __call__(self, selector, text=None):
        return self.page.locator(selector, has_text=text)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def enter(self, selector, text):
        self(selector).fill(text)
        self(selector).press("Enter")

    def expect_state(self, state):
        expect(self("#status b")).to_have_text(state)

    def expect_stop(self, label):
        self.expect_state("Paused")
        expect(self("#source [data-current]")).to_have_attribute("data-line", self.number(label))
        expect(self("#source [data-current]")).to_be_in_viewport()

    def move(self, key, label):
        """Press a key that leads to another stop, and wait until all of that one is shown."""
        before = self("#variables").get_attribute("data-stop") or ""
        self.press(key)
        expect(self("#variables")).to_have_attribute("data-stop", re.compile(f"^(?!{before}$)."))
        self.expect_stop(label)

    def number(self, label):
        return str(self.lines.get(label, label))

    def line(self, label):
        return self(f'#source [data-line="{self.number(label)}"]')

    def dot(self, label):
        return self.line(label).locator(".dot")

    def find(self, text):
        """A program is ready before its files are listed, and until then none is open."""
        expect(self("#source [data-line]").first).to_be_attached()
        self.enter("#source header input", text)

    def go_to(self, label):
        self.find(f":{self.number(label)}")
        self.expect_cursor(label)

    def break_at(self, label):
        self.go_to(label)
        self.press("F9")
        expect(self.dot(label)).to_have_attribute("data-state", re.compile("."))

    def run_to(self, label):
        self.break_at(label)
        self.move("F5", label)

    def edit_breakpoint(self, label, **fields):
        self.line(label).locator(".gutter").click(button="right")
        for name, value in fields.items():
            field = self(f"#breakpoint-form [name={name}]")
            field.select_option(label=value) if name in ("thread", "node") else field.fill(value)
        self.submit("#breakpoint-form")

    def submit(self, form):
        """Until the editor answers, the dialog takes whatever is typed."""
        self(f"{form} .primary").click()
        expect(self(f"{form}:not([open]), {form}[open] [role=alert]:not(:empty)")).to_be_attached()

    def target_pid(self):
        return int(re.search(r"\d+", self("#target").text_content())[0])

    def pick(self, pid):
        self("#target").click()
        self(f'#targets [value="{pid}"]').click()

    def thread(self, number):
        return self(f'#threads .row[data-number="{number}"]')

    def row(self, panel, name):
        return self(f"#{panel} .row").filter(has=self(".name", exactly(name)))

    def value(self, name, panel="variables"):
        return self.row(panel, name).locator(".value")

    def unfold(self, name, panel="variables"):
        self.row(panel, name).locator(".twig").click()

    def assign(self, name, expression, panel="variables"):
        self.value(name, panel).dblclick()
        self.enter(f"#{panel} .row input", expression)

    def said(self, kind, text=None):
        return self(f'#console [data-kind="{kind}"] .text', text)

    def evaluate(self, expression):
        self.enter("#prompt input", expression)

    def tab(self, name):
        self(f"#{name}-tab").click()

    def save(self, panel):
        """The name and the text of the file that a panel exports."""
        with self.page.expect_download() as download:
            self(f"#{panel} [data-icon=save]").click()
        return download.value.suggested_filename, download.value.path().read_text()

    def expect_cursor(self, label):
        expect(self("#source-cursor")).to_have_attribute("data-line", self.number(label))

    def hover_over(self, label, word):
        """Rest the pointer on the first letter of a word in a line."""
        code = self.line(label).locator("code")
        text, box = code.text_content(), code.bounding_box()
        share = (text.index(word) + 0.5) / len(text)
        self.page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2)
