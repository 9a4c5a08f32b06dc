"""Finding a line again by its text, after the file around it was edited."""

from __future__ import annotations

from collections.abc import Sequence

Anchor = tuple[str, ...]
"""The line's text, between that of the nearest lines above and below that have any."""

_LONGEST = 200
_TELLING = 12
"""A line shorter than this, such as `return`, is not known by its own text alone."""


def anchors_of(lines: Sequence[str]) -> list[Anchor]:
    texts = [each.strip()[:_LONGEST] for each in lines]
    return list(zip(_previous(texts), texts, _previous(texts[::-1])[::-1], strict=True))


def relocate(anchor: Anchor, line: int, anchors: Sequence[Anchor]) -> int | None:
    """The line that is most like the anchor, and of those the nearest. None if none is."""
    if len(anchor) != 3:
        return None
    if anchor in anchors[line - 1 : line]:
        return line
    weights = 1, 2 if len(anchor[1]) >= _TELLING else 1, 1

    def rank(number: int) -> tuple[int, int]:
        pairs = zip(weights, anchor, anchors[number - 1], strict=True)
        return sum(weight for weight, old, new in pairs if old == new), -abs(number - line)

    best = max(range(1, len(anchors) + 1), key=rank, default=None)
    return best if best is not None and rank(best)[0] >= 2 else None


def _previous(texts: list[str]) -> list[str]:
    found, last = [], ""
    for text in texts:
        found.append(last)
        last = text or last
    return found
