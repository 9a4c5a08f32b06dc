"""The public surface, and the record of it that later releases must honour.

A surface maps each public thing to facts about it. Most facts are offers, which may be added and
never withdrawn. One that begins with `!` is a demand on the user, such as a required argument: it
may be withdrawn, and never added to a thing that exists.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tools.surface import commands, messages, python_names

Surface = dict[str, set[str]]

RECORD = Path(__file__).with_name("released.txt")


def current() -> Surface:
    parts = python_names.facts(), commands.facts(), messages.facts()
    return {name: set(facts) for part in parts for name, facts in part}


def breaks(old: Surface, new: Surface) -> Iterator[str]:
    """Each way in which a program that was written for `old` could fail on `new`."""
    for name, facts in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        for fact in sorted(facts - new[name]):
            if not fact.startswith("!"):
                yield f"{name} has lost {fact}"
        for fact in sorted(new[name] - facts):
            if fact.startswith("!"):
                yield f"{name} now requires {fact[1:]}"


def from_text(text: str) -> Surface:
    rows = (line.split(" | ") for line in text.splitlines())
    return {name: set(facts) for name, *facts in rows}


def to_text(surface: Surface) -> str:
    return "".join(" | ".join([name, *sorted(surface[name])]) + "\n" for name in sorted(surface))
