"""Debug events and their statistics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from scriptdbg.core.errors import BadRequest
from scriptdbg.instruments.events import checked_name, is_within
from scriptdbg.instruments.problems import Misuse
from scriptdbg.server.event_log_sender import EventLogSender
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.series_sender import SeriesSender, series_struct
from scriptdbg.telemetry import Telemetry
from scriptdbg_protocol import measuring


@contextmanager
def _checking(names: Sequence[str]) -> Iterator[None]:
    if len(names) > measuring.MAX_NAMES:
        raise BadRequest(f"a request may name {measuring.MAX_NAMES} events, not {len(names):,}")
    try:
        yield
    except Misuse as misuse:
        raise BadRequest(str(misuse)) from None


@handles(Served.AT_ONCE, measuring.GetDebugEvents)
def _list(request: measuring.GetDebugEvents, exchange: Exchange) -> measuring.DebugEvents:
    instruments = exchange.debugger.feature(Telemetry).instruments
    always_on = instruments.statistics.always_on()
    events = (
        measuring.DebugEvent(
            event_id=each.number,
            name=each.name,
            unit=each.unit,
            always_on=each.name in always_on,
            last=each.last,
        )
        for each in instruments.events.all()
        if is_within(each.name, request.under)
    )
    return measuring.DebugEvents(events=tuple(events))


@handles(Served.AT_ONCE, measuring.LogDebugEvents)
def _log(request: measuring.LogDebugEvents, exchange: Exchange) -> None:
    with _checking(request.names):
        exchange.session.subscription(EventLogSender).log(request.names)


@handles(Served.AT_ONCE, measuring.GetSeries)
def _series(request: measuring.GetSeries, exchange: Exchange) -> measuring.SeriesPoints:
    instruments = exchange.debugger.feature(Telemetry).instruments
    with _checking(request.names):
        names = [*map(checked_name, request.names)]
    series = (series_struct(instruments, name, request.span) for name in names)
    return measuring.SeriesPoints(series=tuple(series))


@handles(Served.AT_ONCE, measuring.WatchSeries)
def _watch(request: measuring.WatchSeries, exchange: Exchange) -> measuring.SeriesPoints:
    with _checking(request.names):
        series = exchange.session.subscription(SeriesSender).watch(request.names, request.span)
    return measuring.SeriesPoints(series=series)


@handles(Served.AT_ONCE, measuring.Pong)
def _pong(request: measuring.Pong, exchange: Exchange) -> None:
    if traffic := exchange.session.hub.traffic:
        traffic.pong(exchange.session, request.number)
