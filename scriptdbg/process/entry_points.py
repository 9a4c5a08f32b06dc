"""The entry points of language plug-ins.

`importlib.metadata` would cost every debugged program megabytes, and fill its `sys.modules`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

GROUP = "scriptdbg.languages"


class EntryPoint(NamedTuple):
    module: str
    attribute: str


def find(path: Iterable[str]) -> dict[str, EntryPoint]:
    """By name, which is a module's or a suffix. The first on the path wins, as in an import."""
    found: dict[str, EntryPoint] = {}
    for folder in dict.fromkeys(filter(None, path)):
        for listing in _listings_in(folder):
            with suppress(OSError), open(listing, encoding="utf-8", errors="replace") as lines:
                found = dict(_parse(lines)) | found
    return found


def _listings_in(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    installs = (each for each in names if each.endswith((".dist-info", ".egg-info")))
    return [os.path.join(folder, each, "entry_points.txt") for each in installs]


def _parse(lines: Iterable[str]) -> Iterator[tuple[str, EntryPoint]]:
    is_ours = False
    for line in map(str.strip, lines):
        if line.startswith("["):
            is_ours = line == f"[{GROUP}]"
        elif is_ours and "=" in line and not line.startswith(("#", ";")):
            name, _, value = line.partition("=")
            module, _, attribute = value.partition("[")[0].partition(":")
            yield name.strip(), EntryPoint(module.strip(), attribute.strip())
