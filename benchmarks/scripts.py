"""Finds the programs that are measured, and the places in them."""

from __future__ import annotations

import re
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
WORKLOADS = PROGRAMS.with_name("workloads")


def line_marked(script: Path, comment: str) -> int:
    lines = script.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {comment}"))


def timed_functions(text: str) -> list[str]:
    """The workloads in a script: its functions named `time_*`, less that prefix."""
    return re.findall(r"^func time_(\w+)", text, re.MULTILINE)
