"""Serves the editor's connections. We accept them ourselves, since Hypercorn takes any number."""

from __future__ import annotations

import socket
import traceback
from functools import partial
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from scriptdbg_editor.remote.gateway import accept_forever
from scriptdbg_editor.remote.strangers import Strangers
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.guard import Guard

MAX_MESSAGE_BYTES = 1024 * 1024


async def serve_http(listener: socket.socket, guard: Guard) -> None:
    config, context, strangers = Config(), WorkerContext(None), Strangers()
    config.loglevel = "WARNING"
    config.websocket_max_message_size = MAX_MESSAGE_BYTES

    async def serve(stream: trio.SocketStream) -> None:
        async def close_at_the_end() -> None:
            """Nothing else would end a write to a peer that does not read."""
            with stream.socket:
                await trio.sleep_forever()

        try:
            with strangers.tolerating() as stay:
                app: Any = partial(guard.serve, on_token=partial(strangers.welcome, stay))
                async with in_background(close_at_the_end):
                    await TCPServer(ASGIWrapper(app), config, context, {}, cast(Any, stream)).run()
        except Exception:  # The other connections go on.
            traceback.print_exc()

    with trio.socket.from_stdlib_socket(listener) as accepting:
        async with in_background() as connections:
            await accept_forever(trio.SocketListener(accepting), connections, serve)
