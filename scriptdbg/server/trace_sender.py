"""One client's trace, on its way from the threads' rings to the outbox."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from scriptdbg.analysis.trace import Trace
from scriptdbg.analysis.trace.selection import Selection
from scriptdbg.analysis.trace.tracks import Recording, Run
from scriptdbg.core.language import Location
from scriptdbg.server import convert
from scriptdbg.server.spellings import Spellings
from scriptdbg.server.subscription import Subscription
from scriptdbg_protocol.tracing import ROW, TraceBatch, TraceRun

if TYPE_CHECKING:
    from scriptdbg.server.session import Session

BATCH_ENTRIES = 2500
"""In one tick. That is as much as a client can take in and still answer its user."""
MAX_NAME = 200

_Key = TypeVar("_Key")


class TraceSender(Subscription):
    """While the client is behind, entries stay in their rings."""

    TICK_SECONDS = 0.05
    PRECEDES_STOPS = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trace = self.debugger.feature(Trace)
        self._recording = Recording(self.debugger, self._trace.last_places)

    @property
    def selection(self) -> Selection:
        return self._trace.selection(self._recording)

    def observe(self, selection: Selection) -> None:
        before = self.selection
        self._recording.choice += 1
        self._trace.observe(self._recording, selection)
        self.debugger.settle()  # A language may only now change its hooks.
        if not selection.includes(before):
            self._recording.forget_calls()
            self.flush()
        self._trace.add_older_waits(self._recording)
        self.flush()
        self.start()

    def flush(self) -> None:
        """Send all there is, ahead of the next reply or event."""
        outbox, recording = self.session.outbox, self._recording
        if outbox.has_room_for_news(is_due=True):
            recording.share_room()
            for runs in recording.take_all(BATCH_ENTRIES):
                self._send(runs)
            self._send_cut()
            outbox.hasten_logs()

    def stop(self) -> None:
        super().stop()
        self._trace.observe(self._recording, Selection())

    def send_news(self) -> None:
        recording = self._recording
        recording.share_room()
        if self.session.outbox.has_room_for_news(is_due=False):
            runs = recording.take(BATCH_ENTRIES)
            self._send(runs)
            # A thread may have been in the middle of an entry when the trace was switched off.
            self._recording.is_cut |= bool(runs) and self.selection.is_empty()
            if self._recording.is_cut and not recording.has_entries():
                self._send_cut()
        if self.selection.is_empty() and not recording.has_entries():
            self.debugger.timers.cancel(self)  # It stays on, so a late entry precedes a stop.

    def _send(self, runs: Sequence[Run]) -> None:
        lost = self._recording.take_lost()
        if runs or lost:
            batch = _batch(runs, lost, self._recording.began, self.session.spellings)
            self.session.outbox.send_log(batch)

    def _send_cut(self) -> None:
        if self._recording.is_cut:
            self._recording.is_cut = False
            self.session.outbox.send_log(TraceBatch(cut=True))


class _Indices(dict[_Key, int]):
    def __missing__(self, key: _Key) -> int:
        index = self[key] = len(self)
        return index


def _batch(runs: Sequence[Run], lost: int, began: int, spellings: Spellings) -> TraceBatch:
    places, texts, pack = _Indices[Location](), _Indices[str](), ROW.pack
    packed = []
    for run in runs:
        rows = [
            pack(kind, depth, time - began, frame, node, places[where], texts[name], texts[value])
            for _, time, kind, depth, frame, node, where, name, value in run.entries
        ]
        packed.append(
            TraceRun(
                thread=run.thread,
                thread_name=run.name[:MAX_NAME],
                first=run.first,
                rows=b"".join(rows),
                ended=run.has_ended,
            )
        )
    return TraceBatch(
        places=tuple(convert.stack_frame(each, spellings) for each in places),
        texts=tuple(each[:MAX_NAME] for each in texts),
        runs=tuple(packed),
        lost=lost,
    )
