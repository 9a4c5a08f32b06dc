"""The loop that joins a door's links to a hub's sessions."""

from __future__ import annotations

from abc import ABC, abstractmethod

FLUSH_SECONDS = 5.0
"""How long a closing connection has to send what is left."""
LINGER_SECONDS = 1.0
"""How long it then goes on reading, since closing on unread bytes could lose what it sent."""


class Transport(ABC):
    @abstractmethod
    def start(self) -> None:
        """Begin to accept clients."""

    @abstractmethod
    def stop(self) -> None:
        """Send what is left and close, within `FLUSH_SECONDS`."""

    @abstractmethod
    def abandon(self) -> None:
        """In the child of a fork, close its copies of the descriptors. Take no lock, and leave the
        parent's connections as they are."""
