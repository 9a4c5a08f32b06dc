"""The loop that joins doors' links to a hub's sessions."""

from __future__ import annotations

from abc import ABC, abstractmethod

from scriptdbg.server.links import Door

FLUSH_SECONDS = 5.0
"""How long a closing connection has to send what is left."""
LINGER_SECONDS = 1.0
"""How long it then goes on reading, since closing on unread bytes could lose what it sent."""


class Transport(ABC):
    @abstractmethod
    def start(self) -> None:
        """Begin to accept clients."""

    def add(self, door: Door) -> None:
        """Serve one more door. Any thread may call it, between `start` and `stop`."""
        raise NotImplementedError("only the loop with a thread takes a second door")

    @abstractmethod
    def stop(self) -> None:
        """Send what is left and close, within `FLUSH_SECONDS`."""

    @abstractmethod
    def abandon(self) -> None:
        """In the child of a fork, close its copies of the descriptors. Take no lock, and leave the
        parent's connections as they are."""
