"""A client's own process: it passes bytes between its stdin, a socket, and the target."""

import socket
import sys
import threading
from contextlib import suppress


def pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    driver = socket.socket(fileno=0)
    target = socket.create_connection((sys.argv[1], int(sys.argv[2])))
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=pour, args=(target, driver), daemon=True).start()
    pour(driver, target)
