"""What `scriptdbg run` tells the Python that it becomes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple


class StartupOptions(NamedTuple):
    way: Sequence[str] = ()
    """The fields of `Way`."""
    wait: bool = False
    follow_forks: bool = False
    debugpy_port: int | None = None
    name: str | None = None
    """The target's, where Python's own command line does not give it."""
    guest_script: str | None = None
    """The file that a language's plug-in is to run."""
    python_path: str | None = None
    """PYTHONPATH, as the program is to find it."""
    checks: Sequence[Any] = ()
    """The fields of `Checks`."""
