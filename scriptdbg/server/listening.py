"""Opening a debugger to clients: its doors, its token and its record."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.server.hub import Hub
from scriptdbg.server.links import Door, DoorError
from scriptdbg.server.transport import Transport
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, published


class Server:
    def __init__(
        self, debugger: Debugger, captures: Captures, name: str, door: Door, threads: bool
    ) -> None:
        """Clients that come are not answered before `start`."""
        self.debugger = debugger
        self.record = _record_for(door, name)
        self._door = door
        self._hub = Hub(debugger, captures, name)
        self._transport = _transport(threads)(self._hub, door)
        self._publication = ExitStack()
        self._is_started = False
        debugger.stop_serving = self.stop

    def start(self) -> None:
        """Raises `DoorError` if the record cannot be written; it is serving even then."""
        self._hub.begin()
        self._door.begin(self.record)
        self._transport.start()
        self._is_started = True
        self._publish(self.record)

    def add(self, door: Door) -> None:
        """Open one more door, after `start`. It raises as that does."""
        record = _record_for(door, self.record.name)
        door.begin(record)
        self._transport.add(door)
        if record.address:
            self.record = record
        self._publish(record)

    def stop(self, exit_code: int) -> None:
        self._publication.close()
        if self._is_started:
            self._hub.finish(exit_code)
            self._transport.stop()
        else:
            self._door.close()

    def abandon(self) -> None:
        """In the child of a fork: let go of what is the parent's, and take no lock."""
        self._publication.close()
        self._transport.abandon()
        self._hub.abandon()

    def _publish(self, record: TargetRecord) -> None:
        if not record.address:
            return
        try:
            self._publication.enter_context(published(record))
        except OSError as error:
            raise DoorError(f"clients will not find this target by name: {error}") from error


def _record_for(door: Door, name: str) -> TargetRecord:
    """It also settles the door's token."""
    door.token = door.token or os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(32)
    return TargetRecord(pid=os.getpid(), name=name, address=door.address or "", token=door.token)


def _transport(threads: bool) -> Callable[[Hub, Door], Transport]:
    if threads:
        from scriptdbg.server.trio_transport import TrioTransport

        return TrioTransport
    from scriptdbg.server.polled_transport import PolledTransport

    return PolledTransport
