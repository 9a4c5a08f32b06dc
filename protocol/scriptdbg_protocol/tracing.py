"""The execution trace. Docstrings here go into the protocol reference."""

from __future__ import annotations

from scriptdbg_protocol.message import Event, Request
from scriptdbg_protocol.replies import Ok


class SetTrace(Request[Ok], name="set_trace"):
    """Observe these scripts, and the calls whose `self` is one of these nodes, in place of what
    this client observed. With neither, it observes nothing, as at first. It works in any state."""

    paths: tuple[str, ...] = ()
    node_ids: tuple[int, ...] = ()


class TraceBatch(Event, name="trace_batch"):
    """What the observed code did. It comes on DISCARDABLE."""
