"""What the editor launches. The command line makes these, since only it can read a tape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    """It makes a target that waits for `start`."""
    racing_command: Sequence[str]
    """The same, with the check for races."""
    path: str
    """Its file. For a tape that is its script, and for a module a path that stands for it."""
    has_streams: bool
    """It may read and write in ways that no event copies, so it gets our terminal."""
    kind: Literal["free", "seeded", "tape"] = "free"
    tape: str | None = None
    """The file that it replays, or that it writes as it ends."""
    always_checks_races: bool = False
    """A tape that was recorded with the check is replayed with it."""
    trial_command: Sequence[str] = ()
    """For a tape that is imported: like `command`, but it writes no log over the present run's."""


class Reruns(Protocol):
    """The other ways to run a program on the VM."""

    most_tape_bytes: int
    most_seed: int
    why_not_live: str | None

    def free(self) -> Program: ...

    def seeded(self, seed: int) -> Program: ...

    def replay(self, tape: str) -> Program:
        """With the scripts of this project. It may be slow, and raises `Refusal`."""
