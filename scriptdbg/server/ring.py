"""The prints that wait for one client. Its outbox's lock guards them."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence

from scriptdbg.core.output import Output

RING_BYTES = 1024 * 1024
LAST_ENTRIES = 200
"""What goes ahead of a stop or the end, even to a client that has allowed no more."""


class Ring:
    def __init__(self) -> None:
        self.allowance: int | None = None
        self._outputs: deque[Output] = deque()
        self._size = 0
        self._dropped = 0

    def add(self, output: Output) -> bool:
        """Says whether it is the only one."""
        self._outputs.append(output)
        self._size += _size_of(output)
        while self._size > RING_BYTES:
            self._size -= _size_of(self._outputs.popleft())
            self._dropped += 1
        return len(self._outputs) == 1

    def take(self, *, is_due: bool) -> tuple[Sequence[Output], int] | None:
        """What may go now, and how many were dropped ahead of that."""
        if not self._outputs or (self.allowance == 0 and not is_due):
            return None
        taken: Sequence[Output] = self._outputs
        if self.allowance is not None:
            if len(taken) > (most := max(self.allowance, LAST_ENTRIES)):
                taken = _thinned(self._outputs, most)
            self.allowance = max(self.allowance - len(taken), 0)
        dropped = self._dropped + len(self._outputs) - len(taken)
        self._outputs, self._size, self._dropped = deque(), 0, 0
        return taken, dropped


def _thinned(outputs: deque[Output], most: int) -> list[Output]:
    """The newest of each thread and kind, so that a flood drowns no other thread, and no error."""
    room = Counter((each.thread, each.kind) for each in outputs)
    for left, (voice, count) in zip(range(len(room), 0, -1), room.most_common()[::-1], strict=True):
        room[voice] = min(count, max(most // left, 1))
        most -= room[voice]
    kept, wanted = [], room.total()
    for each in reversed(outputs):
        if room[each.thread, each.kind]:
            room[each.thread, each.kind] -= 1
            kept.append(each)
            if len(kept) == wanted:
                break
    return kept[::-1]


def _size_of(output: Output) -> int:
    """Roughly its size on the wire. UTF-8 may take four times this, which still fits a frame."""
    size = 40 + len(output.text)
    if output.stack:
        size += sum(50 + len(each.function) + len(each.path) for each in output.stack)
    return size
