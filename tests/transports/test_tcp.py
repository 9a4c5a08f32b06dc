"""The port that a target listens on."""

import socket

import pytest

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.server.listening import Server
from scriptdbg.server.tcp import UNSENT_BYTES, UNSENT_OPTION, Port
from scriptdbg_protocol.address import LOOPBACK, Address
from tests.support.wire import Wire


class WatchedPort(Port):
    def admit(self):
        if link := super().admit():
            self.link = link
        return link


@pytest.mark.skipif(UNSENT_OPTION is None, reason="This system has no such limit.")
def test_the_system_queues_little_for_a_client_so_a_stop_can_overtake_a_flood():
    port = WatchedPort(Address(LOOPBACK, 0))
    server = Server(Debugger(), Captures(), "game", port, threads=True)
    server.start()
    wire = Wire(port.address)
    try:
        wire.ask("hello", protocol=1, token=port.token)
        with socket.fromfd(port.link.writable, socket.AF_INET, socket.SOCK_STREAM) as theirs:
            assert theirs.getsockopt(socket.IPPROTO_TCP, UNSENT_OPTION) == UNSENT_BYTES
    finally:
        wire.close()
        server.stop(0)
