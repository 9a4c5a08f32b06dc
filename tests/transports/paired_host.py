"""Stands for `scriptdbg run [--no-threads] --wait SCRIPT`, with an in-process pair as its door.

It copies bytes between each end of the pair and a socket, so that the wire client can reach it.
"""

import os
import socket
import sys
import threading
from contextlib import suppress

from scriptdbg.cli import gdscript
from scriptdbg.cli.options import ProgramOptions
from scriptdbg.server.pair import Pair
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, published


class Bridge:
    def __init__(self, client, end):
        self._client, self._end = client, end
        self._may_send, self._may_receive = threading.Event(), threading.Event()
        end.ring = lambda: (self._may_send.set(), self._may_receive.set())
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=self._inwards, daemon=True).start()
        threading.Thread(
            target=self._outwards, daemon=False
        ).start()  # The process waits for the last bytes.

    def _inwards(self):
        with suppress(OSError):
            while data := memoryview(self._client.recv(1 << 16)):
                while data:
                    data = data[patiently(self._may_send, self._end.send, data) :]
        with suppress(OSError):
            self._end.end_sending()

    def _outwards(self):
        with suppress(OSError):
            while data := patiently(self._may_receive, self._end.receive):
                self._client.sendall(data)
            self._client.shutdown(socket.SHUT_WR)
        self._end.close()


def patiently(rung, attempt, *arguments):
    while True:
        rung.clear()
        with suppress(BlockingIOError):
            return attempt(*arguments)
        rung.wait()


def main():
    script, pair, listener = sys.argv[-1], Pair(), socket.create_server(("127.0.0.1", 0))

    def accept():
        while True:
            Bridge(listener.accept()[0], pair.connect())

    threading.Thread(target=accept, daemon=True).start()
    address, token = "{}:{}".format(*listener.getsockname()), os.environ[TOKEN_VARIABLE]
    with published(TargetRecord(pid=os.getpid(), name=script, address=address, token=token)):
        return gdscript.run(
            ProgramOptions(script, no_threads="--no-threads" in sys.argv), pair, True
        )


if __name__ == "__main__":
    sys.exit(main())
