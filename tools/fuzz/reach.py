"""How much of its parser a target's corpus runs. It needs a process that has imported none yet."""

from __future__ import annotations

import importlib
from contextlib import suppress
from pathlib import Path

from tools.fuzz.target import ROOT, prepared


def measure(name: str, folder: Path, scratch: Path) -> float:
    """Gives the percentage of lines, and lists those that were missed in `coverage.txt`."""
    coverage = importlib.import_module("coverage").Coverage(data_file=None, config_file=False)
    coverage.start()
    with prepared(name, scratch) as target:
        for path in (folder / "corpus").iterdir():
            with suppress(Exception):  # It is among the findings.
                target.check(path.read_bytes())
    coverage.stop()
    files = [str(path) for pattern in target.covers for path in ROOT.glob(pattern)]
    with open(folder / "coverage.txt", "w", encoding="utf-8") as report:
        return float(coverage.report(files, show_missing=True, file=report))
