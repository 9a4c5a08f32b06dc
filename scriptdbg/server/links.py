"""What a session's bytes travel over. Nothing here ever blocks.

A `Door` is a way in, and gives a `Link` for each client. A `Transport` is the loop that waits for
both, so each way in works with threads and without. Only that loop's thread calls these methods,
`abandon` aside, and it may call them when nothing is ready. The loop without threads hears a ring
from another thread only while it waits for no descriptor.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from scriptdbg_protocol.targets import TargetRecord

RECEIVE_BYTES = 16 * 1024
"""Small enough that a flood from one client does not hold up the others."""


class DoorError(OSError):
    """A door cannot be opened. Its text names the cause."""


def _unheard() -> None:
    pass


class Link(ABC):
    """One client's connection. An `OSError` from it ends that connection and no other."""

    readable: int | None = None
    writable: int | None = None
    """The descriptors to wait for. A link that has none calls `ring`."""
    ring: Callable[[], None] = staticmethod(_unheard)
    """Set by the transport. Any thread may call it, when `receive` or `send` may get further."""

    @abstractmethod
    def receive(self) -> bytes:
        """Raises `BlockingIOError` if nothing has come, and gives nothing at the end. A link with
        a descriptor keeps back nothing that it has read from it."""

    @abstractmethod
    def send(self, data: memoryview) -> int:
        """Say how much has gone. After `BlockingIOError` it is called again with the same data."""

    def keep_little_unsent(self) -> None:  # noqa: B027
        """For a loop that sends as soon as there is room. What the link has not taken yet can
        still be dropped, or be overtaken by a stop."""

    @abstractmethod
    def end_sending(self) -> None:
        """The peer reads all that was sent, and then the end."""

    @abstractmethod
    def close(self) -> None:
        """It is harmless to call this again."""

    def abandon(self) -> None:
        """In the child of a fork: take no lock, and tell the peer nothing."""
        self.close()


class Readiness(NamedTuple):
    """When a door wants to be asked again: as soon as any of these holds."""

    readable: int | None = None
    writable: int | None = None
    deadline: float = math.inf
    """By `time.monotonic`."""


class Door(ABC):
    """It is opened when it is made, or raises `DoorError`."""

    address: str | None = None
    """Where clients on this machine connect, if they can. It goes into the target's record."""
    token = ""
    """The one that its clients must bring. The server sets it, unless the door has."""
    ring: Callable[[], None] = staticmethod(_unheard)
    """Set by the transport. Any thread may call it, to have `admit` called."""

    def begin(self, identity: TargetRecord) -> None:  # noqa: B027
        """The target is about to serve."""

    @abstractmethod
    def admit(self) -> Link | None:
        """Do the door's own work, and give a new connection if there is one. This is called until
        the last link has closed, so that a door can carry its links' bytes."""

    @abstractmethod
    def readiness(self) -> Readiness:
        """Asked after `admit` gave nothing. A descriptor stays open until the next `admit`."""

    @abstractmethod
    def shut(self) -> None:
        """The program has ended, so admit no more."""

    def close(self) -> None:
        """Every link has closed."""
        self.shut()

    def abandon(self) -> None:
        """In the child of a fork: take no lock, and tell no peer anything."""
        self.close()
