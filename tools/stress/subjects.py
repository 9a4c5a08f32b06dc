"""The program that is stressed in each language. Their files are in `programs/`."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).with_name("programs")
KINDS_OF_ROUND = 6

Fields = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    main: str
    plays: tuple[str, ...]
    """Main loads the first. Each has a class `Play`, with the same few members."""

    @property
    def is_python(self) -> bool:
        return self.main.endswith(".py")

    @property
    def files(self) -> tuple[str, ...]:
        return self.main, *self.plays

    @cached_property
    def places(self) -> list[Fields]:
        """Every line and node, as a breakpoint names it."""
        return [place for name in self.files for place, _ in _places_in(name)]

    @cached_property
    def marks(self) -> list[Fields]:
        """The one statement of each `mark`."""
        return [place for name in self.plays for place, text in _places_in(name) if "@mark" in text]


def _places_in(name: str) -> list[tuple[Fields, str]]:
    text = (PROGRAMS / name).read_text()
    if name.endswith(".json"):
        nodes = json.loads(text)["nodes"]
        return [({"path": name, "anchor": it["id"]}, it.get("comment", "")) for it in nodes]
    return [({"path": name, "line": n}, it) for n, it in enumerate(text.splitlines(), 1) if it]


SUBJECTS = {
    "gdscript": Subject("main.gd", ("play.gd",)),
    "python": Subject("main.py", ("play.py",)),
    "graph": Subject("main.gd", ("play.graph.json",)),
    "mods": Subject("main.py", ("play_mods.py", "play.gd")),
}
