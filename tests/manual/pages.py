"""The manual's pages, read as their rendering reads them. README.md here has the conventions."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

_MARKER = re.compile(r"<!--\s*(exit|varies|unseen|file|from|not run):\s*(\S.*?)\s*-->", re.DOTALL)
_FILE_NAME = re.compile(r"`([\w./-]+\.\w+)`:$")


@dataclass
class Block:
    place: str
    language: str
    text: str
    markers: dict[str, str] = field(default_factory=dict)

    @property
    def file(self):
        return self.markers.get("file")


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    found, markers = [], {}
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            place = f"{page.name}:{token.map[0] + 1}"
            found.append(Block(place, token.info.strip(), token.content, markers))
            markers = {}
        elif token.type == "html_block":
            markers |= _MARKER.findall(token.content)
        elif token.type == "inline":
            named = _FILE_NAME.search(token.content)
            markers = {"file": named[1]} if named else {}
    return found


def files(page):
    """The text of each file that a page gives, by name."""
    return {each.file: each.text for each in blocks(page) if each.file and each.language != "diff"}


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in _inline(page))
    return [target for target in targets if target]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def anchors(page):
    """As GitHub makes them. A repeated heading gets a number."""
    found, tokens = [], _tokens(page)
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(child.content for child in title.children)
            plain = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            numbered = (f"{plain}-{number}" for number in range(1, len(found) + 1))
            found.append(next(each for each in (plain, *numbered) if each not in found))
    return found
