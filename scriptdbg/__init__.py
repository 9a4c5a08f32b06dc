"""A debugger for threaded scripts and Python programs.

Importing this loads nothing else, so a program can keep the import and pay only for a call.

PYTEST_DONT_REWRITE: we ship a pytest plug-in, and pytest would warn if this were imported first.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Awaitable, Callable
    from concurrent.futures import Future
    from typing import TypeVar

    _T = TypeVar("_T")

__all__ = ["listen", "start_client", "trace_this_thread"]


def listen(
    address: str | int | tuple[str, int] | None = None,
    *,
    connect: str | None = None,
    mailbox: "str | os.PathLike[str] | None" = None,
    wait: bool = False,
    follow_forks: bool = False,
    track_locks: bool = False,
) -> str:
    """Open this process to debugger clients, and give the `HOST:PORT` where it listens.

    `address` is `"HOST:PORT"`, `(host, port)` or a loopback port, and by default a free loopback
    port. A process that listens already keeps its address. With `wait`, the call returns once a
    client has sent `start`. With `follow_forks`, each later child process becomes a target too.
    With `track_locks`, deadlocks are reported; call it before the program makes its locks.

    Instead of an address, `connect` calls a waiting client at `[ws://]HOST:PORT`, and `mailbox`
    talks through that folder if it has the marker. Those give an empty text.

    Any thread may call it. It raises `ValueError` for a bad address, or else `OSError`.
    """
    from scriptdbg.process import entry

    return entry.listen(
        address,
        connect=connect,
        mailbox=mailbox,
        wait=wait,
        follow_forks=follow_forks,
        track_locks=track_locks,
    )


def start_client(
    function: "Callable[..., Awaitable[_T]]", *args: object, wait: bool = False
) -> "Future[_T]":
    """Debug this process from inside it, with no port and no record.

    `await function(client, *args)` runs under trio, with a `scriptdbg_editor.Client`, on a thread
    that no stop parks and no breakpoint stops. The future gets its result or its exception, once
    the client has detached.

    The call returns when the client is connected. With `wait`, it returns once a client has sent
    `start`, or the function has ended. Any thread may call it, any number of times.
    """
    from scriptdbg.process import entry
    from scriptdbg_editor.connection.in_process import OwnClient

    client = OwnClient(function, args)
    entry.start_client(client.run, wait=wait)
    return client.future


def trace_this_thread() -> None:
    """Let the calling thread hit breakpoints, on Python 3.11, if native code made it.

    Later versions need no such call. It does nothing in a process that does not listen.
    """
    from scriptdbg.process import target

    if (current := target.current()) is not None:
        current.host.trace_this_thread()
