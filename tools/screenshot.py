"""Takes the docs' pictures of the editor, on the demo and the graphs. See `make screenshot`."""

from __future__ import annotations

import io
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect

from tools.browser import open_chromium, serve_editor

_HOUSE = Path(__file__).parents[1] / "examples" / "graphs" / "game.gd"
_CHARTING_MS = 2500
_GRAPHING_MS = 15_000
_COURSE = ("d", 900), ("w", 500), ("a", 700), ("s", 400), ("a", 300)


def _stop_in_a_worker(page: Page) -> None:
    def enter(selector: str, text: str) -> None:
        page.fill(selector, text)
        page.press(selector, "Enter")

    expect(page.locator("#status b")).to_have_text("Running")
    page.click("#trace-tab")
    page.click("#files .row:has-text('surveyors.gd') .tick")
    expect(page.locator("#observed button")).to_have_count(1)
    enter("#seed", "7")  # It restarts, so the trace has every call from its start.
    expect(page.locator("#tape strong")).to_have_text("Recording, seed 7")
    expect(page.locator("#tape .strip")).to_be_visible()
    for key, milliseconds in _COURSE:
        page.keyboard.press(key, delay=milliseconds)
    enter("#files header input", "surveyors")
    expect(page.locator("#source strong")).to_have_text("surveyors.gd")
    enter("#source header input", "Try a breakpoint")
    expect(page.locator("#source-cursor")).to_contain_text("Try a breakpoint")
    page.fill("#source header input", "")
    page.keyboard.press("F9")
    expect(page.locator("#status b")).to_have_text("Paused")
    enter("#watches header input", "atlas.size()")
    enter("#watches header input", "surveys")
    expect(page.locator("#watches .type")).to_have_text(["int", "int"])
    page.keyboard.press("F10")
    expect(page.locator("#watches .changed")).to_have_count(1)
    page.click("#scene .row:has-text('Gull2')")
    page.wait_for_timeout(_CHARTING_MS)


def _graph_a_minute(page: Page) -> None:
    def sail() -> None:
        page.focus("#viewport canvas")
        lap = sum(milliseconds for _, milliseconds in _COURSE)
        for key, milliseconds in _COURSE * (_GRAPHING_MS // lap):
            page.keyboard.press(key, delay=milliseconds)

    expect(page.locator("#status b")).to_have_text("Running")
    page.set_viewport_size({"width": 1500, "height": 800})
    page.click("#threads .fold")
    page.click("#source .fold")
    page.click("#graphs-tab")
    page.click("#events .row:has-text('boat') .twig")
    page.click("#events .row:has-text('speed') .tick")
    page.click("#events .row:has-text('connection') .twig")
    for name in "bytes_in", "bytes_out", "round_trip":
        page.click(f"#events .row:has-text('{name}') .tick")
    page.click("#cards [data-name=frame_time] .twig")
    for _ in range(3):
        sail()
        page.click("#console-tab")
        page.fill("#prompt input", "/gulls 10")
        page.keyboard.press("Enter")
        page.click("#graphs-tab")
    sail()
    page.hover("#cards [data-name=frame_time] .area")


def _stop_in_a_graph(page: Page) -> None:
    expect(page.locator("#status b")).to_have_text("Ready")
    page.set_viewport_size({"width": 1600, "height": 860})
    page.click("#threads .fold")
    page.click("#files .row:has-text('alarm.graph.json') .name")
    page.click("#diagram [data-anchor=report] b")
    expect(page.locator("#observe")).to_be_checked()
    page.keyboard.press("F5")
    expect(page.locator("#status b")).to_have_text("Paused")
    page.select_option("#diagram select", index=1)
    expect(page.locator("#diagram .last")).to_be_visible()
    page.click("#diagram [data-key='0']")
    page.mouse.move(0, 0)
    page.wait_for_timeout(_CHARTING_MS)


def _take(file: Path, words: Sequence[object], stage: Callable[[Page], None]) -> None:
    with (
        tempfile.TemporaryDirectory() as state,
        serve_editor(words, Path(state)) as served,
        open_chromium() as chromium,
    ):
        page = chromium.new_page(
            viewport={"width": 1500, "height": 1010}, color_scheme="dark", device_scale_factor=1.5
        )
        page.goto(served.address)
        stage(page)
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.save(file, optimize=True)  # A palette of 256 would tint the greys.


_STAGES: dict[str, tuple[Sequence[object], Callable[[Page], None]]] = {
    "editor.png": (["demo"], _stop_in_a_worker),
    "live.png": (["demo"], _graph_a_minute),
    "graph.png": (["edit", _HOUSE], _stop_in_a_graph),
}


def main(*files: str) -> None:
    for file in map(Path, files):
        _take(file, *_STAGES[file.name])


if __name__ == "__main__":
    main(*sys.argv[1:])
