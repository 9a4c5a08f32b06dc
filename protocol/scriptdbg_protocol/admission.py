"""What a connection's first frame must be. A target checks it, and so does a gateway."""

from __future__ import annotations

import hmac

from scriptdbg_protocol import replies, requests
from scriptdbg_protocol.errors import RemoteProtocolError
from scriptdbg_protocol.frames import Channel, Frame

MAX_HELLO_BYTES = 64 * 1024
HELLO_SECONDS = 10.0
MAX_STRANGERS = 64
"""Connections that have not shown the token. One more pushes out the oldest."""


def refusal_of(first: Frame, token: str) -> replies.Error | None:
    """None for a `hello` with that token."""
    if first.name != requests.Hello.NAME or first.channel is not Channel.OTHER:
        return _unauthorized("the first frame must be hello, on OTHER")
    given, ours = first.fields.get("token"), token.encode(errors="replace")
    if not (isinstance(given, str) and hmac.compare_digest(given.encode(), ours)):
        return _unauthorized("the token is wrong")
    return None


def unreadable(error: RemoteProtocolError) -> replies.Error:
    return _unauthorized(f"the first frame must be hello, but got this: {error}")


def too_late() -> replies.Error:
    return _unauthorized(f"no hello came within {HELLO_SECONDS:g} s")


def pushed_out(room: int) -> replies.Error:
    return _unauthorized(f"no hello came before {room} more connections did")


def _unauthorized(text: str) -> replies.Error:
    return replies.Error(code="unauthorized", message=text)
