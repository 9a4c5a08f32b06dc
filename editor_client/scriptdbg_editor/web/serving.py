"""`scriptdbg edit` from start to finish: the web server, and opening the browser."""

from __future__ import annotations

import mimetypes
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

import trio
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from scriptdbg_editor.errors import ClientError, ConnectError
from scriptdbg_editor.launching.program import new_token
from scriptdbg_editor.tasks import in_background, until_signal
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.guard import Guard
from scriptdbg_editor.web.http_server import serve_http
from scriptdbg_editor.web.link import Plan
from scriptdbg_editor.web.pages import Page
from scriptdbg_editor.web.workbench import Workbench
from scriptdbg_protocol.address import LOOPBACK

PAGE_FOLDER = Path(__file__).with_name("page")

_OPEN = "import sys, webbrowser; webbrowser.open(sys.argv[1])"


def serve(plan: Plan, port: int, *, opens_browser: bool) -> int:
    """Serve until a signal comes. Raises `ConnectError` if it cannot listen."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = (error.strerror or "").partition(" (while")[0]
        raise ConnectError(f"cannot listen on {LOOPBACK}:{port}: {why}") from None
    return trio.run(until_signal, partial(_serve, plan, listener, opens_browser))


async def _serve(plan: Plan, listener: socket.socket, opens_browser: bool) -> None:
    bench, token = Workbench(plan), new_token()
    guard = Guard(_routes(bench, token), token)
    site = f"http://{LOOPBACK}:{listener.getsockname()[1]}"

    def tell(news: str) -> None:
        (bench.console.complain if is_open else bench.console.remark)(news)
        with suppress(OSError):
            print(news, file=sys.stderr)

    is_open = False  # Until then, trouble is raised.
    async with bench.link.reception.opened(tell), in_background() as tasks:
        is_open = True
        tasks.start_soon(serve_http, listener, guard)
        print(f"The editor is at {site}/{token}/", flush=True)
        for invitation in bench.link.reception.invitations:
            print(*map(safe, invitation.lines), sep="\n")
            bench.console.remark("\n".join(invitation.lines))
        print("Ctrl-C ends it.", flush=True)
        if opens_browser:
            _open_browser(f"{site}/{guard.new_ticket()}")
        await bench.run()


def _routes(bench: Workbench, token: str) -> Starlette:
    async def serve_page(socket: WebSocket) -> None:
        await Page(bench, socket).serve()

    async def carry_tape(request: Request) -> Response:
        """A tape is too large for a message on the socket."""
        try:
            if request.method == "PUT":
                name = request.query_params.get("name", "")
                await bench.recorder.import_tape(name, request.stream())
                return Response(status_code=204)
            name, data = await bench.recorder.export()
        except (ClientError, ClientDisconnect) as error:
            return _refusal(error)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(safe(name))}"}
        return Response(data, headers=headers, media_type="application/octet-stream")

    async def open_snapshot(request: Request) -> Response:
        try:
            await bench.snapshots.open(request.query_params.get("name", ""), request.stream())
        except (ClientError, ClientDisconnect) as error:
            return _refusal(error)
        return Response(status_code=204)

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say that it is plain text.
    files = StaticFiles(directory=PAGE_FOLDER, html=True)
    routes = [
        WebSocketRoute(f"/{token}/socket", serve_page),
        Route(f"/{token}/tape", carry_tape, methods=["GET", "PUT"]),
        Route(f"/{token}/snapshot", open_snapshot, methods=["PUT"]),
        Mount(f"/{token}", files),
    ]
    return Starlette(routes=routes)


def _refusal(error: Exception) -> Response:
    return PlainTextResponse(str(error).encode(errors="replace"), status_code=400)


def _open_browser(address: str) -> None:
    """In a process apart, so that Ctrl-C spares the browser, and a text one gets no terminal."""
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-I", "-c", _OPEN, address],
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
        )
