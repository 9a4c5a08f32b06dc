"""The values of the debug events that one client logs. While it is behind, the oldest are lost."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from scriptdbg.instruments.events import Event, checked_name
from scriptdbg.instruments.tally import Tally
from scriptdbg.server.outbox import Flow
from scriptdbg.server.subscription import InstrumentSubscription
from scriptdbg_protocol.frames import Channel
from scriptdbg_protocol.measuring import DebugEventBatch, LoggedEvent

if TYPE_CHECKING:
    from scriptdbg.server.session import Session

MAX_WAITING = 2000
BATCH_ENTRIES = 500
"""In one tick. Packing more would take the program's time."""


class EventLogSender(InstrumentSubscription):
    PRECEDES_STOPS = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._names: set[str] = set()
        self._waiting: deque[tuple[Event, float, float, int, int]] = deque()
        self._drops = Tally()

    def log(self, names: Sequence[str]) -> None:
        """Raises `Misuse`, and then changes nothing."""
        wanted = {checked_name(name) if name else "" for name in names}
        events = self.instruments.events
        for name in wanted - self._names:
            events.subscribe((self, name), name, self._hear, below=True)
        for name in self._names - wanted:
            events.unsubscribe((self, name))
        if self._names - wanted:
            self.flush()
        self._names = wanted
        if wanted:
            self.start()
        else:
            super().stop()
            self._waiting.clear()
            self._drops.take()

    def send_news(self) -> None:
        if self.session.outbox.has_room_for_news(is_due=False):
            self._send(BATCH_ENTRIES)

    def flush(self) -> None:
        if self.session.outbox.has_room_for_news(is_due=True):
            self._send(MAX_WAITING)
            self.session.outbox.hasten_logs()  # A tick's batch may still be waiting, too.

    def stop(self) -> None:
        self.log(())

    def abandon(self) -> None:
        for name in self._names:
            self.instruments.events.unsubscribe((self, name))

    def _hear(self, event: Event, value: float) -> None:
        """On the thread that emits, with no lock."""
        instruments = self.instruments
        clock = instruments.statistics.clock
        time = clock.reading_at(clock.now())
        self._waiting.append((event, value, time, instruments.frame, instruments.who().number))
        if len(self._waiting) > MAX_WAITING:
            with suppress(IndexError):
                self._waiting.popleft()
                self._drops.add_one()

    def _send(self, most: int) -> None:
        taken = []
        with suppress(IndexError):
            for _ in range(most):
                taken.append(self._waiting.popleft())
        entries = [
            LoggedEvent(
                event_id=event.number,
                name=event.name,
                value=value,
                unit=event.unit,
                time=time,
                frame=frame,
                thread=thread,
            )
            for event, value, time, frame, thread in taken
        ]
        if dropped := self._drops.take():
            self.session.outbox.count(Flow.DROPS, Channel.DISCARDABLE, dropped)
        if entries or dropped:
            self.session.outbox.send_log(DebugEventBatch(entries=tuple(entries), dropped=dropped))
