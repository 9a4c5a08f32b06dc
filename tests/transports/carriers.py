"""A real target behind each transport, and a loopback port at which the wire client reaches it."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from scriptdbg_protocol.targets import FOLDER_VARIABLE, TOKEN_VARIABLE
from tests.support import debuggee
from tests.support.terminal import process
from tests.support.wire import HANG_SECONDS

CARRIERS = ("listen", "tcp", "ws", "mailbox", "pair")
LOOPS = {"trio": (), "polled": ("--no-threads",)}


def waiting_words(carrier, folder):
    """What makes `attach` or `edit` wait on that transport."""
    if carrier == "mailbox":
        return "--mailbox", folder / "mailbox"
    return "--listen", "ws://127.0.0.1:0" if carrier == "ws" else "127.0.0.1:0"


def calling_words(waiting):
    """What makes `run` go to the place that a `waiting` report names."""
    return "--mailbox" if waiting["via"] == "mailbox" else "--connect", waiting["place"]


@contextmanager
def gateway(carrier, folder):
    """A terminal that waits for a program that never comes, and so only offers the others."""
    words = "attach", "--json", *waiting_words(carrier, folder), "nobody"
    with process(*words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as started:
        yield next(it for it in map(json.loads, started.stdout) if it["type"] == "waiting")


@contextmanager
def carried(carrier, script, *options):
    """The script as a `Debuggee` that waits for `start`."""
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:  # It may outlast a test, and its fixtures.
            patch.setenv(FOLDER_VARIABLE, str(script.parent / "targets"))
            patch.setenv(TOKEN_VARIABLE, "conformance")
            for name in "VIRTUAL_ENV", "CONDA_PREFIX":
                patch.delenv(name, raising=False)
            if carrier == "pair":
                host = [sys.executable, "-P", str(Path(__file__).with_name("paired_host.py"))]
                patch.setattr(debuggee, "SCRIPTDBG", host)
            elif carrier != "listen":
                options += calling_words(stack.enter_context(gateway(carrier, script.parent)))
            started = debuggee.Debuggee(script, (*options, "--wait"))
            stack.callback(started.close)
        yield started


@contextmanager
def piped(script):
    """The one client of a target that inherits its connection, as a Python program does under
    `debug --local`. Two copies of a socket stand for the pipes, since the client needs a socket."""
    ours, theirs = socket.socketpair()
    ours.settimeout(HANG_SECONDS)
    with ours, theirs, theirs.dup() as copy:
        inherited = theirs.fileno(), copy.fileno()
        words = "run", "--pipes", "{},{}".format(*inherited), "--wait", script
        variables = os.environ | {TOKEN_VARIABLE: "conformance"}
        with process(*words, pass_fds=inherited, env=variables, stdout=subprocess.DEVNULL) as child:
            theirs.close()
            copy.close()
            target = SimpleNamespace(
                script=script,
                lines=debuggee.labelled_lines(script),
                record=SimpleNamespace(address=ours),
                process=child,
                has_threads=True,
                wait=lambda: child.wait(HANG_SECONDS),
            )
            with closing(debuggee.Client(target)) as client:
                client.hello = client.ask("hello", protocol=1, token="conformance")
                yield client


class Cable:
    """A proxy to a loopback port, whose connections can be cut while both ends live."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._listener.getsockname())
        self._far = "127.0.0.1", port
        self._ends = []
        self._fuses = []
        self._unaware = None
        self._lock = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        with self._lock:
            for end in self._ends:
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def cut_unnoticed(self):
        """Only the first connection, which the caller goes on thinking is there."""
        with self._lock:
            self._unaware, far = self._ends[:2]
            far.shutdown(socket.SHUT_RDWR)

    def cut_at(self, data):
        """Once, in place of carrying those bytes. Gives an event that is set then."""
        self._fuses.append((data, blown := threading.Event()))
        return blown

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()
        for each in self._listener, *self._ends:
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._far)
                with self._lock:
                    self._ends += ends
                for way in ends, ends[::-1]:
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                for fuse, blown in self._fuses:
                    if fuse in data and not blown.is_set():
                        self.cut()
                        blown.set()
                sink.sendall(data)
        with suppress(OSError):
            if sink is not self._unaware:
                sink.shutdown(socket.SHUT_WR)
