"""What a program was started with, which holds with or without a client."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Checks(NamedTuple):
    races: bool = False
    watches: Sequence[str] = ()
    watch_log: str | None = None
    """The file that gets their hits."""
    dump_after: float | None = None
    track_locks: bool = False
    """Python's. A guest language's always are."""
    ends_when_stuck: bool = False
    """The process is ours, so we may end it once it is certain never to go on."""
    profile: str | None = None
    """The file that gets the profile, which is taken from the start."""
