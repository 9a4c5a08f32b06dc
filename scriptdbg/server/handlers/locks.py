"""The wait-for graph, for clients. It needs no stop, and waits for no thread."""

from __future__ import annotations

import time

from scriptdbg.analysis.locks import LockGraph, hangs
from scriptdbg.analysis.locks.judge import Stuck
from scriptdbg.analysis.locks.wording import Explainer, own_place
from scriptdbg.core.reading import copy_stacks
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.findings import holding_struct
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import findings

MAX_THREADS = 1000
"""Holders come first. More would not be read, and might not fit in a frame of the wire."""


@convert.tells(Stuck)
def _stuck(news: Stuck, spellings: Spellings) -> findings.Stuck:
    return findings.Stuck()


@handles(Served.AT_ONCE, findings.GetLocks)
def _get_locks(request: findings.GetLocks, exchange: Exchange) -> findings.Locks:
    debugger, spellings = exchange.debugger, exchange.session.spellings
    graph = debugger.feature(LockGraph)
    actors = graph.everyone()
    blocked = hangs.survey(actors)
    # One that has ended is still the answer to who has the lock.
    actors += {
        it.hold.actor: None for it in blocked.values() if it.hold and it.hold.actor.has_ended
    }
    involved = [each for each in actors if each.number in blocked or each.held()]
    shown = sorted(involved, key=lambda each: not each.held())[:MAX_THREADS]
    stacks = copy_stacks(debugger, [each.number for each in shown if each.number in blocked])
    explainer, now, rows = Explainer({}, shown), time.monotonic(), []
    for actor in sorted(shown, key=lambda each: each.number):
        tid = convert.tid(actor.number)
        holds = tuple(holding_struct(each, spellings) for each in explainer.holdings(actor))
        if (wait := blocked.get(actor.number)) is None:
            rows.append(findings.ThreadLocks(tid=tid, holds=holds))
            continue
        where = own_place(stacks[actor.number].running)
        row = findings.ThreadLocks(
            tid=tid,
            holds=holds,
            waiting_on=convert.bounded(explainer.wanted(wait)),
            waiting_for=tuple(map(convert.tid, wait.blockers)),
            seconds=max(now - wait.waiting.since, 0.0),
            where=convert.stack_frame(where, spellings) if where else None,
        )
        rows.append(row)
    left_out = len(involved) - len(shown)
    notes = graph.note, f"{left_out} more threads are left out." if left_out else None
    return findings.Locks(threads=tuple(rows), note=" ".join(filter(None, notes)) or None)
