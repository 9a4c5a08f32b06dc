"""Starting the two adapters, and seeing that nothing of theirs is left."""

import contextlib
import os
import signal
import socket
import sys
import uuid
from pathlib import Path

from tests.support.dap import Editor, Socket
from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import until

ADAPTERS = {
    "scriptdbg": [*SCRIPTDBG, "dap"],
    "debugpy": [sys.executable, "-P", "-m", "debugpy.adapter"],
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def attach_to_debugpy(port):
    """Attach, as far as the point where breakpoints are set."""
    editor = Editor(Socket(port))
    editor.initialize(adapterID="debugpy")
    editor.begin("attach", justMyCode=True)
    return editor


class Family:
    """The processes that inherit a mark in their environment, even once they are orphans."""

    def __init__(self):
        self._mark = f"FAMILY_{uuid.uuid4().hex}"

    def environment(self):
        return os.environ | {self._mark: "1"}

    def living(self):
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if self._mark.encode() in Path("/proc", pid, "environ").read_bytes():
                    found.append(int(pid))
        return found

    def wait(self):
        try:
            until(lambda: not self.living())
        except AssertionError:
            commands = [Path(f"/proc/{pid}/cmdline").read_text() for pid in self.living()]
            raise AssertionError(f"processes are left: {commands}") from None

    def kill(self):
        for pid in self.living():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
