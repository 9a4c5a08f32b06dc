"""The debug events of the connections, all clients together."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from typing import TYPE_CHECKING

from scriptdbg.server.event_log_sender import EventLogSender
from scriptdbg.server.outbox import Flow
from scriptdbg.server.series_sender import SeriesSender
from scriptdbg.telemetry import Telemetry
from scriptdbg_protocol.frames import Channel
from scriptdbg_protocol.measuring import Ping

if TYPE_CHECKING:
    from scriptdbg.server.hub import Hub
    from scriptdbg.server.session import Session


class Traffic:
    """Bytes are added up and emitted on a timer, and never as they are sent. So watching them adds
    a fixed amount to them. The debugger's lock guards it."""

    def __init__(self, hub: Hub) -> None:
        telemetry = hub.debugger.feature(Telemetry)
        built_in = telemetry.instruments.events.built_in
        self._hub = hub
        self._totals, self._by_channel = {}, {}
        for flow in Flow:
            name, unit = f"connection/{flow}", "messages" if flow is Flow.DROPS else "B/s"
            self._totals[flow] = built_in(name, unit)
            for channel in Channel:
                self._by_channel[flow, channel] = built_in(f"{name}/{channel.name.lower()}", unit)
        self._round_trip = built_in("connection/round_trip", "ms")
        self._counts: Counter[tuple[Flow, int]] = Counter()
        self._numbers = itertools.count(1)
        self._pings: dict[Session, tuple[int, float]] = {}
        telemetry.sample_while_heard("connection", self._sample)

    def client_left(self, session: Session) -> None:
        self._counts.update(session.outbox.take_counts())
        self._pings.pop(session, None)

    def pong(self, session: Session, number: int) -> None:
        if (ping := self._pings.get(session)) and ping[0] == number:
            del self._pings[session]
            self._round_trip.emit((time.perf_counter() - ping[1]) * 1000)

    def _sample(self, seconds: float | None) -> None:
        counts, self._counts = self._counts, Counter()
        for client in self._hub.clients:
            counts.update(client.outbox.take_counts())
        if seconds is None:  # These are from before anybody listened.
            return
        for flow in Flow:
            shares = {self._by_channel[flow, each]: counts[flow, each] for each in Channel}
            for event, count in {self._totals[flow]: sum(shares.values()), **shares}.items():
                if flow is not Flow.DROPS:
                    event.emit(count / seconds)
                elif count:
                    event.emit(float(count))
        if self._round_trip.listeners():
            self._ping()

    def _ping(self) -> None:
        """One at a time, and only where it is expected: an older client would not answer."""
        for client in self._hub.clients:
            if client not in self._pings and client.is_subscribed(SeriesSender, EventLogSender):
                self._pings[client] = (number := next(self._numbers)), time.perf_counter()
                client.outbox.send(Ping(number=number).to_frame())
