"""Who may reach the editor. It can run code, so each request must show the token.

The token is the first part of every path. A cookie would also go to each other port on this host,
which may be another user's.
"""

from __future__ import annotations

import hmac
import re
import time
from collections.abc import Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scriptdbg_editor.connection import socket_owner
from scriptdbg_editor.launching.program import new_token

_TICKET_SECONDS = 120.0
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
"""Any port, since an SSH tunnel may have another. It is the name that DNS rebinding gives away."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        self._ticket: str | None = None
        self._ticket_ends = 0.0

    def new_ticket(self) -> str:
        """A path for a browser's command line, which other users can read. It leads to the token
        once, and where the system says who is asking, only for our own user."""
        self._ticket, self._ticket_ends = new_token(), time.monotonic() + _TICKET_SECONDS
        return self._ticket

    async def serve(
        self, scope: Scope, receive: Receive, send: Send, *, on_token: Callable[[], None]
    ) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer_instead(scope)
        if answer is None:
            on_token()
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # The handshake gets 403.
        else:
            await answer(scope, receive, send_with_headers)

    def _answer_instead(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not _LOOPBACK_HOST.fullmatch(host):
            return _refusal("The editor answers only to 127.0.0.1 or localhost.")
        if origin not in (None, f"http://{host}"):
            return _refusal("The editor does not answer another site's page.")
        given = scope["path"].removeprefix("/").partition("/")[0]
        if _is_same(given, self._token):
            return None
        if self._spend_ticket(given, scope):
            return RedirectResponse(f"/{self._token}/")
        return _refusal("The token is missing or wrong. Open the address that scriptdbg printed.")

    def _spend_ticket(self, given: str, scope: Scope) -> bool:
        if self._ticket is None or not _is_same(given, self._ticket):
            return False
        if socket_owner.can_tell() and not socket_owner.is_our_user(
            scope["client"], scope["server"]
        ):
            return False
        self._ticket = None
        return time.monotonic() < self._ticket_ends


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(why: str) -> Response:
    return PlainTextResponse(why, status_code=403)
