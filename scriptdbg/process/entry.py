"""The ways into a process. Each sets up isolation, and leaves the rest to `serving`."""

from __future__ import annotations

import os
import sys

from scriptdbg.process import environment, isolation, program, target
from scriptdbg.process.complaints import complain, give_up

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_SERVING = "scriptdbg.process.serving"


def start_up() -> None:
    """Before the program's first line, for `scriptdbg run` and the children that it follows."""
    if program.is_multiprocessing_helper("resource_tracker") or program.is_subinterpreter():
        return
    is_followed = environment.OPTIONS_VARIABLE not in os.environ
    try:
        libraries = os.environ[environment.LIBRARIES_VARIABLE].split(os.pathsep)
        _serving(libraries, program.front_folder()).start_up()
    except KeyboardInterrupt:  # Python would call it a fatal error in its start-up.
        import signal

        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    except Exception as error:
        why = f"the debugger cannot start in {sys.executable}: {type(error).__name__}: {error}"
        if not is_followed:
            give_up(why)
        complain(f"scriptdbg: {why}")


def listen(address: object, *, wait: bool, follow_forks: bool, track_locks: bool) -> str:
    serving = _serving(isolation.library_path())
    listening_at: str = serving.listen(
        address, wait=wait, follow_forks=follow_forks, track_locks=track_locks
    )
    return listening_at


def open_from_outside(libraries: Sequence[str]) -> tuple[str, str]:
    """For `scriptdbg attach`, which is given the address and the token."""
    _serving(libraries).listen(None, wait=False, follow_forks=False, track_locks=False)
    opened = target.current()
    assert opened is not None
    return opened.server.record.address, opened.server.record.token


def _serving(libraries: Sequence[str], program_folder: str | None = None) -> Any:
    with target.changing():
        isolation.begin(libraries, program_folder)
        return isolation.load(_SERVING)
