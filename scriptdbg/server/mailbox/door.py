"""The target's end of a mailbox, as a door."""

from __future__ import annotations

import json
import os
import secrets
import socket
import time

from scriptdbg.server.links import RECEIVE_BYTES, Door, DoorError, Link, Readiness
from scriptdbg_protocol.mailbox.end import CONNECTED_SECONDS, TARGET, End
from scriptdbg_protocol.mailbox.files import explain
from scriptdbg_protocol.mailbox.pairing import Connection
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord

MAX_NAME = 200


class _Link(Link):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        connection.on_change = lambda: self.ring()  # The transport has yet to set it.

    def receive(self) -> bytes:
        return self._connection.receive(RECEIVE_BYTES)

    def send(self, data: memoryview) -> int:
        return self._connection.send(data)

    def end_sending(self) -> None:
        self._connection.end_sending()

    def close(self) -> None:
        self._connection.close()

    def abandon(self) -> None:
        pass


class Mailbox(Door):
    def __init__(self, folder: str) -> None:
        try:
            self._end = End(folder, TARGET)
            while not self._end.claim():
                time.sleep(CONNECTED_SECONDS)
        except OSError as error:
            raise DoorError(explain(error, folder)) from error
        self._end.on_sooner = lambda: self.ring()
        chosen = os.environ.get(TOKEN_VARIABLE)
        self.token = chosen or secrets.token_urlsafe(32)
        self._offered_token = "" if chosen else self.token
        self._is_shut = False

    def begin(self, identity: TargetRecord) -> None:
        about = {
            "pid": identity.pid,
            "name": identity.name[:MAX_NAME],
            "host": socket.gethostname(),
            "token": self._offered_token,
        }
        self._end.about = json.dumps(about).encode()

    def admit(self) -> Link | None:
        if time.monotonic() >= self._end.due:
            self._end.poll()
        while (pairing := self._end.pairing) and pairing.arrivals:
            if not self._is_shut:
                return _Link(pairing.arrivals.popleft())
            pairing.arrivals.popleft().close()
        return None

    def readiness(self) -> Readiness:
        return Readiness(deadline=self._end.due)

    def shut(self) -> None:
        self._is_shut = True

    def close(self) -> None:
        self._end.close()

    def abandon(self) -> None:
        self._end.abandon()
