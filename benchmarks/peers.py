"""What the benchmarks compare with or run in, and how to get each."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Callable
from importlib import metadata
from typing import NamedTuple

GODOT_COMMAND = "godot3-server"


class Peer(NamedTuple):
    name: str
    version: Callable[[], str | None]
    """None if it is not installed."""
    remedy: str

    @property
    def absence(self) -> str:
        return f"{self.name} is missing, so what needs it is not measured. {self.remedy}"

    def is_here(self) -> bool:
        """It says so if not."""
        if not (version := self.version()):
            print(self.absence)
        return bool(version)


def _debugpy_version() -> str | None:
    try:
        return metadata.version("debugpy")
    except metadata.PackageNotFoundError:
        return None


def _godot_version() -> str | None:
    if shutil.which(GODOT_COMMAND) is None:
        return None
    # It exits with 255 even so.
    done = subprocess.run([GODOT_COMMAND, "--version"], capture_output=True, text=True, timeout=60)
    return done.stdout.strip() or "of an unknown version"


DEBUGPY = Peer("debugpy", _debugpy_version, "Run `pip install debugpy`.")
GODOT = Peer("Godot", _godot_version, f"On Debian, run `apt install {GODOT_COMMAND}`.")
PEERS = DEBUGPY, GODOT
