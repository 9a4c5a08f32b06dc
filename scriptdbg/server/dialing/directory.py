"""The addresses of a host, found without making the loop wait for DNS."""

from __future__ import annotations

import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from scriptdbg.core import own_threads
from scriptdbg.server.links import DoorError
from scriptdbg_protocol.address import Address

LOOK_AGAIN_SECONDS = 5.0


class Place(NamedTuple):
    family: int
    address: Any


class Directory:
    def __init__(self, address: Address, threads: bool) -> None:
        """With no threads a name is looked up now, and never again."""
        self.places: tuple[Place, ...] = ()
        """Replaced whole, by the thread that looks."""
        self._port = address.port
        self._next_look = math.inf
        try:
            self._host = _encoded(address.host)
            with suppress(socket.gaierror):
                self.places = self._look_up(socket.AI_NUMERICHOST)
            if not self.places and threads:
                self._next_look = -math.inf
            elif not self.places:
                self.places = self._look_up()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DoorError(f"cannot find the host {address.host}: {cause}") from error

    def refresh(self, on_change: Callable[[], None]) -> None:
        """Nobody answers. The name may mean something by now, or something else."""

        def look() -> None:
            known = self.places
            with suppress(OSError):
                self.places = self._look_up()
            self._next_look = time.monotonic() + LOOK_AGAIN_SECONDS
            if set(self.places) != set(known):
                on_change()

        if time.monotonic() >= self._next_look:
            self._next_look = math.inf
            try:
                own_threads.start(look)
            except RuntimeError:  # There is no thread to be had just now.
                self._next_look = time.monotonic() + LOOK_AGAIN_SECONDS

    def _look_up(self, flags: int = 0) -> tuple[Place, ...]:
        found = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM, flags=flags)
        places = (Place(family, address) for family, _, _, _, address in found)
        return tuple(sorted(places, key=lambda each: each.family != socket.AF_INET))


def _encoded(host: str) -> bytes:
    return host.encode() if host.isascii() else host.encode("idna")  # Spares a codec.
