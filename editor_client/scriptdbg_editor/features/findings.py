"""Deadlocks, races and waits for locks, in words."""

from __future__ import annotations

import re

from scriptdbg_editor.text import safe
from scriptdbg_protocol.findings import Finding

_TITLES = {"race": "Data race", "clash": "Clash of claims"}


def title_of(finding: Finding) -> str:
    return _TITLES.get(finding.kind) or finding.kind.replace("_", " ").capitalize()


def headline_of(finding: Finding) -> str:
    return safe(finding.text.partition("\n")[0])


def names_a_thread(waiting_on: str) -> bool:
    """Then there is no need to add who can end the wait."""
    return re.search(r"\bthreads? \d", waiting_on) is not None


def time_waited(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds // 60:.0f} min {int(seconds % 60)} s"
