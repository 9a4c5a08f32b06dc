"""How long the web editor takes to show a step, in Chromium, under each kind of load."""

from __future__ import annotations

import random
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, expect

from benchmarks.goals import judge
from benchmarks.scripts import PROGRAMS
from tests.support.debuggee import write_script
from tests.web.editor import Editor
from tools.browser import MISSING, find_chromium, open_chromium, serve_editor

STEPS = 40
LONGEST_PAUSE_MS = 300
"""Steps come at odd moments, so that some meet the editor's own polling."""
GOAL_MS = 100

# From the key until the frame after the one that has the new line and its variables.
TIME_A_STEP = """() => new Promise((done) => {
    const variables = document.querySelector("#variables");
    const line = () => document.querySelector("#source [data-current]")?.dataset.line;
    const [stop, from, began] = [variables.dataset.stop, line(), performance.now()];
    const observer = new MutationObserver(() => {
        if ([stop, ""].includes(variables.dataset.stop)) return;
        if ([from, undefined].includes(line())) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    });
    observer.observe(document.body, { subtree: true, attributes: true, childList: true });
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "F10" }));
})"""


class Load(NamedTuple):
    name: str
    threads: int = 0
    nodes: int = 0
    items: int = 0
    lines: int = 0
    floods: bool = False


EVERYTHING = Load("all of those", 1000, 10_000, 1_000_000, 20_000, True)
"""The goal is for each load alone."""
LOADS = [
    Load("nothing"),
    Load("1,000 threads", threads=1000),
    Load("a 10,000-node scene that keeps changing", nodes=10_000),
    Load("a million-item array, unfolded", items=1_000_000),
    Load("a 20,000-line file", lines=20_000),
    Load("a thread that prints without pause", floods=True),
    EVERYTHING,
]


def time_steps(chromium: Browser, program: str, load: Load) -> list[float]:
    with tempfile.TemporaryDirectory() as name, chromium.new_context() as context:
        folder = Path(name)
        text = (PROGRAMS / program).read_text()
        text = re.sub(r"(?m)^(\s*)# padding\n", r"\1passes += len('padding')\n" * load.lines, text)
        script = write_script(folder / program, text.replace("# @", "#@"))
        words = "edit", script, load.threads, load.nodes, load.items, int(load.floods)
        with serve_editor(words, folder / "state") as served:
            editor = Editor(context.new_page(), served, script)
            editor.page.set_viewport_size({"width": 1440, "height": 900})
            editor.expect_state("Ready")
            if load.floods:
                editor("#mode").select_option("run")  # Or each stop would hold the flood back.
            editor.run_to("step")
            expect(editor("#threads .row")).not_to_have_count(0)
            if load.items:
                for row in "items", "[0 … 9999]", "[0 … 99]":
                    editor.unfold(row)
            times = []
            for _ in range(STEPS):
                editor.page.wait_for_timeout(random.uniform(0, LONGEST_PAUSE_MS))
                times.append(editor.page.evaluate(TIME_A_STEP))
            return times


def main(wanted: str = "") -> None:
    if find_chromium() is None:
        print(f"The editor is not measured: {MISSING}")
        return
    with open_chromium() as chromium:
        print(f"Chromium {chromium.version}")
        print(f"Each is the median of {STEPS} steps, then the 95th percentile and the worst.")
        for load in LOADS:
            for program in "loaded.gd", "loaded.py":
                if wanted in f"{load.name} {program}":
                    times = sorted(time_steps(chromium, program, load))
                    name = f"A step shown in {program}, beside {load.name}"
                    unit = f"ms, {times[STEPS * 95 // 100 - 1]:.0f} and {times[-1]:.0f}"
                    goal = None if load is EVERYTHING else GOAL_MS
                    judge(name, statistics.median(times), unit, at_most=goal)


if __name__ == "__main__":
    main(*sys.argv[1:])
