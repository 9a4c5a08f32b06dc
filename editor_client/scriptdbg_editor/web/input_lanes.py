"""When each action was held, in a form that is cheap to add to and to draw at any length."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence


class InputLanes:
    def __init__(self) -> None:
        self.frames = 0
        self.edges: dict[int, list[int]] = {}
        """For each bit that was ever set, the frames at which it was pressed and let go in turn."""
        self._mask = 0

    def extend(self, runs: Sequence[int]) -> None:
        """`runs` is flat: a count of frames, their mask, and so on."""
        for count, mask in zip(runs[::2], runs[1::2], strict=False):
            changed, self._mask = mask ^ self._mask, mask
            for bit in range(changed.bit_length()):
                if changed >> bit & 1:
                    self.edges.setdefault(bit, []).append(self.frames)
            self.frames += count

    def held_in(self, frame: int) -> list[int]:
        held = (bit for bit, edges in self.edges.items() if bisect_right(edges, frame) % 2)
        return sorted(held) if frame < self.frames else []

    def spans(self, bit: int, columns: int) -> list[int]:
        """Starts and ends in turn, and at most two for each column: presses that begin in the same
        one are joined."""
        edges, width = self.edges[bit], -(-self.frames // columns)
        spans: list[int] = []
        index = 0
        while index < len(edges):
            start = edges[index]
            index = bisect_left(edges, start + max(width, 1), index)
            index += index % 2
            spans += start, edges[index - 1] if index <= len(edges) else self.frames
        return spans
