"""Which door a target is to open. It is plain data, so that it can cross an `exec` or a fork."""

from __future__ import annotations

import os
from typing import NamedTuple

from scriptdbg.server.links import Door, DoorError, Link, Readiness
from scriptdbg_protocol.address import LOOPBACK, Address
from scriptdbg_protocol.targets import TOKEN_VARIABLE

LISTEN, CONNECT, MAILBOX, NOWHERE = "listen", "connect", "mailbox", "nowhere"
PIPES = "pipes"


class Way(NamedTuple):
    kind: str = LISTEN
    place: str = f"{LOOPBACK}:0"
    """An address, a destination to call, a folder whose marker was seen, or two descriptors."""

    @property
    def is_private(self) -> bool:
        """No new client can come by it."""
        return self.kind in (NOWHERE, PIPES)

    @property
    def needs_record(self) -> bool:
        """Without the target's record, nobody could ever find it."""
        return self.kind == LISTEN and Address.parse(self.place).port == 0

    def for_children(self) -> Way:
        """Raises `ValueError` if child processes cannot follow."""
        if self.kind == MAILBOX:
            raise ValueError("a mailbox holds one target, so child processes cannot share it")
        return Way() if self.kind == LISTEN else self

    def open(self, threads: bool = True) -> Door:
        """Raises `DoorError`. Only now are the door's modules loaded."""
        if self.kind == LISTEN:
            from scriptdbg.server.tcp import Port

            return Port(Address.parse(self.place))
        if self.kind == CONNECT:
            require_token()
            from scriptdbg.server.dialing import Dialer

            return Dialer(self.place, threads)
        if self.kind == MAILBOX:
            from scriptdbg.server.mailbox import open_mailbox

            return open_mailbox(self.place, is_checked=True) or _Wall()
        if self.kind == PIPES:
            from scriptdbg.server.pipes import Pipes

            return Pipes(self.place)
        return _Wall()


def require_token() -> None:
    """A target that calls out has no record in which to leave a token of its own."""
    if not os.environ.get(TOKEN_VARIABLE):
        raise DoorError(
            f"connecting needs {TOKEN_VARIABLE}: set it to the token that "
            "`scriptdbg attach --listen` or `scriptdbg edit --listen` shows"
        )


class _Wall(Door):
    """For a debugger that only checks the program."""

    def admit(self) -> Link | None:
        return None

    def readiness(self) -> Readiness:
        return Readiness()

    def shut(self) -> None:
        pass
