"""Choosing what the execution trace observes."""

from __future__ import annotations

from scriptdbg.analysis.trace import Trace
from scriptdbg.core.errors import BadRequest
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.trace_sender import TraceSender
from scriptdbg_protocol import tracing


@handles(Served.AT_ONCE, tracing.SetTrace)
def _set(request: tracing.SetTrace, exchange: Exchange) -> tracing.Tracing:
    session, trace = exchange.session, exchange.debugger.feature(Trace)

    def find(node_id: int) -> object:
        if (scene := session.hub.captures.scene) is None:
            raise BadRequest(f"there is no node {node_id}: this program has no scene")
        return scene.peek(node_id)

    sender = session.subscription(TraceSender)
    selection = trace.chooser.choose(
        sender.selection, request.paths, request.node_ids, request.node_paths, find
    )
    for path in selection.files.keys() - sender.selection.files.keys():
        session.spellings.learn(path)
    sender.observe(selection)
    return tracing.Tracing(
        paths=tuple(selection.files),
        node_ids=tuple(each.id for each in selection.nodes),
        node_paths=tuple(selection.node_paths),
        pending=tuple(trace.chooser.pending(selection)),
    )
