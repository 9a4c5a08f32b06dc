"""Prints a figure beside its goal, in a line that stands alone, for the runner to collect."""

from __future__ import annotations

MET, MISSED = "met", "MISSED"
UNMEASURABLE = 1.05
"""The ratio that stands for "no measurable cost": two runs of one program differ by as much."""
FLAT = 1.1
"""The most that memory may grow by in a run ten times as long, and still count as flat."""


def judge(
    name: str,
    value: float,
    unit: str = "times",
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    """With neither bound, the figure has no goal and is printed alone."""
    line = f"{name}: {_rounded(value)} {unit}".rstrip()
    if at_most is not None:
        line += f" (goal: at most {_rounded(at_most)}) {MET if value <= at_most else MISSED}"
    elif at_least is not None:
        line += f" (goal: at least {_rounded(at_least)}) {MET if value >= at_least else MISSED}"
    print(line, flush=True)


def judge_flat(name: str, short: float, long: float) -> None:
    """From the megabytes of a run, and of one ten times as long."""
    judge(f"{name}, {short:.1f} MB, in a run ten times as long", long, "MB", at_most=short * FLAT)


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
