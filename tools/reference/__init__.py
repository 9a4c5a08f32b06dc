"""The generated parts of the manual. `make reference` brings them up to date."""

from __future__ import annotations

import re
from pathlib import Path

from tools.reference import protocol, terminal

_DOCS = Path(__file__).parents[2] / "docs"
_MARKED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

PAGES = {
    _DOCS / "protocol.md": protocol.PARTS,
    _DOCS / "terminal.md": terminal.COMMAND_PARTS,
    _DOCS / "terminal-scripts.md": terminal.JSON_PARTS,
}


def refreshed(page: Path) -> str:
    """The page's text, with what lies between each pair of markers made afresh."""

    def fill(match: re.Match[str]) -> str:
        return match[1] + "".join(f"{row}\n" for row in PAGES[page][match[2]]()) + match[3]

    return _MARKED.sub(fill, page.read_text("utf-8"))
