"""`scriptdbg dap` from start to finish: on the standard streams, or on a loopback port."""

from __future__ import annotations

import os
import traceback
from contextlib import suppress
from functools import partial

import trio

from scriptdbg_editor.connection import socket_owner
from scriptdbg_editor.dap.conversation import Host, Password
from scriptdbg_editor.dap.dispatch import converse
from scriptdbg_editor.dap.stdio import take_standard_streams
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.launching.program import new_token
from scriptdbg_editor.remote.strangers import Strangers
from scriptdbg_editor.tasks import until_signal
from scriptdbg_protocol.address import LOOPBACK

TOKEN_VARIABLE = "SCRIPTDBG_ADAPTER_TOKEN"


def serve(host: Host, port: int | None) -> int:
    """Gives the exit code. Raises `ConnectError` if it cannot listen."""
    if port is None:
        return trio.run(until_signal, lambda: converse(take_standard_streams(), host))
    return trio.run(until_signal, lambda: _listen(host, port))


async def _listen(host: Host, port: int) -> None:
    """An editor can run any program as us, so it must be our own user's or know the token."""
    chosen = os.environ.pop(TOKEN_VARIABLE, None)  # Launched programs have no need of it.
    token, strangers = chosen or new_token(), Strangers()

    async def serve_editor(stream: trio.SocketStream) -> None:
        try:
            with suppress(OSError):  # It has gone already.
                ends = stream.socket.getpeername(), stream.socket.getsockname()
                if socket_owner.is_our_user(*ends):
                    await converse(stream, host, is_open=True)
                    return
                with strangers.tolerating() as stay:
                    password = Password(token, on_shown=partial(strangers.welcome, stay))
                    await converse(stream, host, is_open=True, password=password)
        except Exception:  # Other editors' sessions go on.
            traceback.print_exc()

    try:
        listeners = await trio.open_tcp_listeners(port, host=LOOPBACK)
    except OSError as error:
        raise ConnectError(f"cannot listen on {LOOPBACK}:{port}: {error.strerror}") from None
    print(f"Listening on {LOOPBACK}:{listeners[0].socket.getsockname()[1]}", flush=True)
    if not (chosen or socket_owner.can_tell()):
        print(f'Give launch and attach "adapterToken": "{token}"', flush=True)
    await trio.serve_listeners(serve_editor, listeners)
