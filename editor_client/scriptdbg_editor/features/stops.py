"""Why a thread has stopped, and what it waits for."""

from __future__ import annotations

from scriptdbg_protocol import events

FAILURES = ("error", "exception", "deadlock", "race")
"""The reasons for a stop that mean that something has gone wrong."""
CHOSEN_PLACES = ("breakpoint", "step")
"""The reasons for a stop that the user wanted just there, even in a library."""


def names_only_breakpoints(stop: events.DebugEnterThread) -> bool:
    """Then its text says nothing to a front that does not show the target's ids."""
    return stop.text == ", ".join(f"breakpoint {each}" for each in stop.breakpoint_ids)


def shown_state(state: str, waiting_on: str | None) -> str:
    """A Python thread in a known wait is native to the debugger, which cannot wake it."""
    return "blocked" if state == "native" and waiting_on else state


def wait_for_focus(reason: str | None) -> str:
    """What an alerted thread waits for."""
    return f"the focus ({reason})"
