"""The series that one client watches. While it has not taken a batch, no other is made."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from typing import TYPE_CHECKING, get_args

from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.statistics.series import STEPS
from scriptdbg.server.subscription import InstrumentSubscription
from scriptdbg_protocol.frames import Channel
from scriptdbg_protocol.measuring import POINT, Series, SeriesBatch, Span

if TYPE_CHECKING:
    from scriptdbg.server.session import Session


def series_struct(instruments: Instruments, name: str, span: Span) -> Series:
    event, window = instruments.events.find(name), instruments.statistics.window(name, span)
    return Series(
        name=name,
        unit=event.unit if event else "",
        span=span,
        step=STEPS[span],
        time=window.time,
        points=b"".join(starmap(POINT.pack, window.points)),
    )


class SeriesSender(InstrumentSubscription):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sent: dict[str, Series] = {}

    def watch(self, names: Sequence[str], span: Span | None) -> tuple[Series, ...]:
        """Gives them as they stand. Raises `Misuse`, and then changes nothing."""
        self.instruments.statistics.watch(names, owner=self)
        self.session.outbox.withdraw_latest(SeriesBatch.NAME)  # It would come after the reply.
        self._sent = {it: series_struct(self.instruments, it, span or "minute") for it in names}
        if names and span:
            self.start()
        else:
            super().stop()
            self.is_on = bool(names)  # With no timer, for the sake of `flush`.
        return tuple(self._sent[name] for name in names)

    def send_news(self) -> None:
        if self.session.outbox.has_latest(SeriesBatch.NAME):
            return
        current = [series_struct(self.instruments, it.name, it.span) for it in self._sent.values()]
        if changed := [*filter(self._has_changed, current)]:
            self._sent |= {each.name: each for each in changed}
            self._send(changed)

    def flush(self) -> None:
        """The program ends, so this is the last chance to see any span."""
        spans = get_args(Span)
        self._send([series_struct(self.instruments, it, of) for it in self._sent for of in spans])

    def stop(self) -> None:
        self.watch((), None)

    def _send(self, series: Sequence[Series]) -> None:
        batch = SeriesBatch(series=tuple(series))
        self.session.outbox.send_latest(batch.to_frame(Channel.DISCARDABLE))

    def _has_changed(self, series: Series) -> bool:
        """Time alone does not change one that is empty."""
        sent = self._sent[series.name]
        return series != sent if any(series.points) else series.points != sent.points
