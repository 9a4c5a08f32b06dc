"""A call is a connection that the target makes. Anybody could make one, so before the waiting side
gives away its token in `hello` it may ask, once, for proof that the caller has it already.

These two frames belong to the call and not to a session, so they are not among the messages.
"""

from __future__ import annotations

import hashlib
import hmac
from types import ModuleType

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.schema import Struct

IDENTIFY = "identify"
IDENTITY = "identity"
NONCE_BYTES = range(16, 65)

_PURPOSE = b"scriptdbg identity 1"
_KEEPALIVE = {
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,  # The same, on macOS.
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 4,
    "TCP_USER_TIMEOUT": 30_000,  # No probes go out while data waits to be acknowledged.
}


class Refused(BrokenStream):
    """The caller speaks WebSocket, but may not come in. The text completes "was refused: "."""


class Challenge(Struct):
    """The fields of `identify`."""

    nonce: bytes


class Caller(Struct):
    """The fields of `identity`. `run` is random, and the same in all of a process's calls."""

    pid: int
    name: str
    host: str
    run: str
    proof: bytes = b""

    def signed(self, token: str, nonce: bytes) -> Caller:
        texts = (str(self.pid), self.name, self.host, self.run)
        parts = (_PURPOSE, nonce, *(text.encode() for text in texts))
        message = b"".join(len(part).to_bytes(4, "little") + part for part in parts)
        proof = hmac.new(token.encode(errors="replace"), message, hashlib.sha256).digest()
        return Caller(pid=self.pid, name=self.name, host=self.host, run=self.run, proof=proof)

    def has_token(self, token: str, nonce: bytes) -> bool:
        return hmac.compare_digest(self.proof, self.signed(token, nonce).proof)


def keepalive_options(socket: ModuleType) -> list[tuple[int, int, int]]:
    """For `setsockopt`, so that a peer that has vanished is given up in half a minute."""
    known = [(name, value) for name, value in _KEEPALIVE.items() if hasattr(socket, name)]
    timings = [(socket.IPPROTO_TCP, getattr(socket, name), value) for name, value in known]
    return [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1), *timings]
