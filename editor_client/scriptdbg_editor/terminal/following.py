"""What the user has chosen to follow in a running program, and the snapshots taken of it. All
of that outlasts a `restart`."""

from __future__ import annotations

from dataclasses import dataclass, field

from scriptdbg_editor.snapshots import Snapshot
from scriptdbg_protocol.console import ConsoleFilter, TieEvent


@dataclass
class Following:
    logged: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()
    ties: dict[str, TieEvent] = field(default_factory=dict)
    """By the event's name."""
    console: ConsoleFilter = field(default_factory=ConsoleFilter)
    shows_console: bool = True
    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    """By number."""
