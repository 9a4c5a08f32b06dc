# A thread holds the connection's lock while it waits for a reply that never comes. There is no
# cycle, and the peer might yet answer, so only a long wait shows it.
#
# kind: stuck socket
# options: --dump-after 0.3
# finds: long_wait
# names: connection_lock, ask
# exit: never

import socket
import threading

connection, peer = socket.socketpair()
connection_lock = threading.Lock()


def ask(question):
    with connection_lock:  # Reported.
        connection.sendall(question)
        return connection.recv(100)  # Reported.


def say_goodbye():
    with connection_lock:  # Reported.
        connection.sendall(b"bye")


asker = threading.Thread(target=ask, args=(b"status?",))
asker.start()
peer.recv(100)  # The peer hears the question, and never answers.
say_goodbye()
asker.join()
