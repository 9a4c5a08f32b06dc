"""The ways into a process. Each sets up isolation, and leaves the rest to `serving`."""

from __future__ import annotations

import os
import sys

from scriptdbg.process import command_line, environment, isolation, target
from scriptdbg.process.complaints import complain, give_up

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from scriptdbg.process.own_clients import Drive

_SERVING = "scriptdbg.process.serving"
_OWN_CLIENTS = "scriptdbg.process.own_clients"
_CHOOSE_WAY = "scriptdbg.process.choose_way"


def start_up() -> None:
    """Before the program's first line, for `scriptdbg run` and the children that it follows."""
    if (
        command_line.is_multiprocessing_helper("resource_tracker")
        or command_line.is_subinterpreter()
    ):
        return
    is_followed = environment.OPTIONS_VARIABLE not in os.environ
    try:
        libraries = os.environ[environment.LIBRARIES_VARIABLE].split(os.pathsep)
        _load(_SERVING, libraries, command_line.front_folder()).start_up()
    except KeyboardInterrupt:  # Python would call it a fatal error in its start-up.
        import signal

        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    except Exception as error:
        why = f"the debugger cannot start in {sys.executable}: {type(error).__name__}: {error}"
        if not is_followed:
            give_up(why)
        complain(f"scriptdbg: {why}")


def listen(
    address: object,
    *,
    connect: str | None = None,
    mailbox: str | os.PathLike[str] | None = None,
    wait: bool,
    follow_forks: bool,
    track_locks: bool,
) -> str:
    libraries = isolation.library_path()
    way = _load(_CHOOSE_WAY, libraries).choose(
        address, connect, mailbox, wait=wait, follow_forks=follow_forks
    )
    if way is None:  # The mailbox is switched off.
        return ""
    listening_at: str = _load(_SERVING, libraries).listen(
        way, wait=wait, follow_forks=follow_forks, track_locks=track_locks
    )
    return listening_at


def start_client(drive: Drive, *, wait: bool) -> None:
    _load(_OWN_CLIENTS, isolation.library_path()).start(drive, wait)


def open_from_outside(libraries: Sequence[str]) -> tuple[str, str]:
    """For `scriptdbg attach`, which is given the address and the token."""
    _load(_SERVING, libraries).listen((), wait=False, follow_forks=False, track_locks=False)
    opened = target.current()
    assert opened is not None
    if not opened.server.record.address:
        raise OSError("it has a debugger already, which opens no port")
    return opened.server.record.address, opened.server.record.token


def _load(name: str, libraries: Sequence[str], program_folder: str | None = None) -> Any:
    with target.changing():
        isolation.begin(libraries, program_folder)
        return isolation.load(name)
