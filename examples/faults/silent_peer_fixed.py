# The socket has a timeout, so the lock comes free.
#
# options: --dump-after 30
# finds: nothing
# exit: 0

import socket
import threading
from contextlib import suppress

connection, peer = socket.socketpair()
connection.settimeout(0.2)
connection_lock = threading.Lock()


def ask(question):
    with connection_lock, suppress(TimeoutError):
        connection.sendall(question)
        return connection.recv(100)


def say_goodbye():
    with connection_lock:
        connection.sendall(b"bye")


asker = threading.Thread(target=ask, args=(b"status?",))
asker.start()
peer.recv(100)  # The peer hears the question, and never answers.
say_goodbye()
asker.join()
