"""Tries the packaged extension in a real VS Code: code-server, in Chromium.

For each language it opens a threaded program, sets a breakpoint, presses F5 and takes a screenshot.
It fails unless a worker stops on that line. Then it opens a tape, and goes back in it.
`make vscode-check` installs what it needs, but for the browser.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from playwright.sync_api import Browser, Page, expect

from tools.browser import open_chromium
from tools.vscode_check.server import Server, serving

PROGRAMS = Path(__file__).with_name("programs")
LOCAL_AT_THE_STOP = {"words.py": "counts", "words.gd": "word"}
PATIENCE_MS = 60_000

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--code-server", type=_FILE, required=True)
@click.option("--vsix", type=_FILE, required=True)
@click.option("--screenshots", type=click.Path(file_okay=False, path_type=Path), required=True)
def main(code_server: Path, vsix: Path, screenshots: Path) -> None:
    expect.set_options(timeout=PATIENCE_MS)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        serving(code_server.absolute(), vsix.absolute(), Path(home)) as server,
        open_chromium() as chromium,
    ):
        for name, local in LOCAL_AT_THE_STOP.items():
            workspace = Path(home, name, "words")
            workspace.mkdir(parents=True)
            program = Path(shutil.copy(PROGRAMS / name, workspace))
            with _visiting(chromium, server, workspace) as page:
                with _pictured(page, screenshots / f"{name}.png"):
                    _stop_in_a_worker(page, program, local)
                _run_to_the_end(page, program)
            click.echo(f"{name}: a worker stopped at the breakpoint, and the program ended.")
        workspace = Path(home, "tape", "words")
        workspace.mkdir(parents=True)
        program = Path(shutil.copy(PROGRAMS / "words.gd", workspace))
        record = ["run", "--seed=1", f"--record={workspace / 'run.tape'}", str(program)]
        subprocess.run([sys.executable, "-m", "scriptdbg", *record], check=True)
        with (
            _visiting(chromium, server, workspace) as page,
            _pictured(page, screenshots / "tape.png"),
        ):
            _go_back_in_a_tape(page)
        click.echo("run.tape: it stepped back, and went to a worker's write.")


@contextmanager
def _visiting(chromium: Browser, server: Server, folder: Path) -> Iterator[Page]:
    with chromium.new_page(viewport={"width": 1280, "height": 860}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.request.post(f"{server.url}login", form={"password": server.password})
        page.goto(f"{server.url}?folder={folder}")
        yield page


@contextmanager
def _pictured(page: Page, screenshot: Path) -> Iterator[None]:
    try:
        yield
    finally:
        page.screenshot(path=screenshot)
        click.echo(f"Saved {screenshot}")


def _go_back_in_a_tape(page: Page) -> None:
    page.get_by_role("treeitem", name="run.tape").dblclick()
    page.get_by_role("tab", name="Run and Debug").click()
    expect(page.get_by_role("button", name="Run and Debug", exact=True)).to_be_enabled()
    page.keyboard.press("Control+Shift+E")  # A click would leave a tooltip over the file.
    page.get_by_role("treeitem", name="run.tape").click(button="right")
    page.get_by_role("menuitem", name="Debug Tape").click(delay=200)
    stack = page.locator(".debug-call-stack")
    expect(stack).to_contain_text("outside any script")
    page.locator(".debug-toolbar").get_by_role("button", name="Step Back").click()
    expect(stack).to_contain_text("_ready")
    variables = page.locator(".debug-variables")
    variables.get_by_text("Members").click()
    variables.locator(".name", has_text=re.compile(r"^totals\b")).click()
    variables.locator(".name", has_text="cake").click(button="right")
    page.get_by_role("menuitem", name="Go to Last Write").click(delay=200)
    expect(stack).to_contain_text(re.compile("paused on write", re.IGNORECASE))
    expect(stack.locator(".selected .stack-frame")).to_contain_text("add_to_totals")
    expect(variables.locator(".name", has_text=re.compile(r"^word\b"))).to_be_visible()


def _stop_in_a_worker(page: Page, program: Path, local: str) -> None:
    lines = enumerate(program.read_text().splitlines(), 1)
    line = next(number for number, text in lines if text.endswith("# Stop here."))
    page.get_by_role("treeitem", name=program.name).dblclick()
    page.get_by_role("tab", name="Run and Debug").click()
    # Until the editor has heard of its debuggers, it ignores their keys.
    expect(page.get_by_role("button", name="Run and Debug", exact=True)).to_be_enabled()
    page.locator(".view-line", has_text="Stop here.").click()
    page.keyboard.press("F9")
    expect(page.locator(".monaco-editor .codicon-debug-breakpoint")).to_be_visible()
    page.keyboard.press("F5")

    stack = page.locator(".debug-call-stack")
    stopped = stack.locator(".thread", has_text=re.compile("paused on breakpoint", re.IGNORECASE))
    expect(stopped).to_contain_text(re.compile(r"count\S+ #[2-4]"))
    frame = stack.locator(".selected .stack-frame")
    expect(frame).to_contain_text("add_to_totals")
    expect(frame.locator(".line-number")).to_have_text(re.compile(rf"^{line}\b"))
    expect(page.locator(".debug-top-stack-frame-line")).to_be_visible()
    names = page.locator(".debug-variables .name")
    expect(names.filter(has_text=re.compile(rf"^{local}\b"))).to_be_visible()


def _run_to_the_end(page: Page, program: Path) -> None:
    listed = page.locator(".debug-breakpoints").get_by_text(program.name)
    expect(listed).to_be_visible()
    page.keyboard.press("F9")
    expect(listed).to_be_hidden()
    page.keyboard.press("F5")
    expect(page.locator(".debug-toolbar")).to_be_hidden()


if __name__ == "__main__":
    main()
