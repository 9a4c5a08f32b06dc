"""A snapshot's readings. Its threads and its scene are the client's to ask for."""

from __future__ import annotations

from scriptdbg.core.errors import BadRequest
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.evaluation import checked_timeout
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.readings import Readers
from scriptdbg_protocol.snapshots import MAX_FRAMES, TakeReadings


@handles(Served.BY_OWN_JOB, TakeReadings)
def _take(request: TakeReadings, exchange: Exchange) -> None:
    if not 1 <= request.frames <= MAX_FRAMES:
        raise BadRequest(f"frames must be from 1 to {MAX_FRAMES:,}")
    checked_timeout(request.timeout)
    exchange.session.subscription(Readers).begin(request, exchange)
