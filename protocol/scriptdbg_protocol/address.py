"""`HOST:PORT`, as users type it and records store it."""

from __future__ import annotations

import re
from typing import NamedTuple

LOOPBACK = "127.0.0.1"

_PORT = re.compile(r"[0-9]{1,5}")
_LABEL = re.compile(r"[^\s\[\]/@]{1,63}")


def _is_port(port: str) -> bool:
    return bool(_PORT.fullmatch(port)) and int(port) < 65536


def _is_host(host: str) -> bool:
    """For any other, a socket raises something else than `OSError`."""
    if not (host.isprintable() and all(map(_LABEL.fullmatch, host.removesuffix(".").split(".")))):
        return False
    try:
        return host.isascii() or bool(host.encode("idna"))  # That codec is large, so only then.
    except UnicodeError:
        return False


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        """An IPv6 host goes in brackets, and a missing one means loopback."""
        host, _, port = text.rpartition(":")
        if not _is_port(port):
            raise ValueError(f"{text!r:.300} is not HOST:PORT, with a port from 0 to 65535")
        host = host.removeprefix("[").removesuffix("]") or LOOPBACK
        if not _is_host(host):
            raise ValueError(f"{text!r:.300} is not HOST:PORT: no host can be called {host!r:.80}")
        return cls(host, int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Destination(NamedTuple):
    """Where a target calls, and where the other side waits for it."""

    address: Address
    path: str | None = None
    """A WebSocket's. Plain TCP has none."""

    @classmethod
    def parse(cls, text: str) -> Destination:
        scheme, has_scheme, rest = text.partition("://")
        if scheme.lower() == "wss":
            raise ValueError(
                f"{text!r}: wss:// is not supported; to encrypt, use ws:// or HOST:PORT "
                "through an SSH tunnel (ssh -R or -L)"
            )
        wrong = ValueError(
            f"{text!r} is not HOST:PORT or ws://HOST:PORT[/PATH], with a port from 0 to 65535"
        )
        if (has_scheme and scheme.lower() != "ws") or " " in text or not text.isprintable():
            raise wrong
        place, _, path = rest.partition("/") if has_scheme else (text, "", "")
        if "/" in place or "@" in place or not path.isascii():
            raise wrong
        if not _is_port(place.rpartition(":")[2]):
            raise wrong
        return cls(Address.parse(place), f"/{path}" if has_scheme else None)

    @property
    def via(self) -> str:
        return "tcp" if self.path is None else "ws"

    def __str__(self) -> str:
        if self.path is None:
            return str(self.address)
        return f"ws://{self.address}{'' if self.path == '/' else self.path}"
