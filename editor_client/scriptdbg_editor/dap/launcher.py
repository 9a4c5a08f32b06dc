"""Runs in the editor's terminal: starts the program there, and reports to the adapter.

An editor types its command where all can read it. So the command names only a private file, which
has the token and the environment. This is run by its path, and imports nothing of ours.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress


def main(orders_file: str) -> int:
    try:
        with open(orders_file, encoding="utf-8") as file:
            orders = json.load(file)
        adapter = socket.create_connection(tuple(orders["address"]))
    except OSError:
        sys.exit("This command belongs to a debug session that has ended.")

    def report(**news: object) -> None:
        with suppress(OSError):
            adapter.sendall(json.dumps(news).encode() + b"\n")

    for number in signal.Signals:  # These are for the program, which shares our group.
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
            signal.signal(number, lambda *_: None)
    variables = {**os.environ, **orders["env"]}
    try:
        program = subprocess.Popen(
            orders["command"],
            cwd=orders["cwd"],
            env={name: value for name, value in variables.items() if value is not None},
        )
    except (OSError, ValueError) as error:
        report(token=orders["token"], error=str(error))
        return 1
    report(token=orders["token"], pid=program.pid)
    threading.Thread(target=_obey, args=(adapter, program, orders["patience"]), daemon=True).start()
    code = program.wait()
    code = 128 - code if code < 0 else code
    report(code=code)
    return code


def _obey(adapter: socket.socket, program: subprocess.Popen[bytes], patience: int) -> None:
    """However the adapter goes, the program goes with it, unless it said otherwise."""
    with suppress(OSError):
        for order in adapter.makefile("rb"):
            if order == b"abandon\n":
                return
            _signal(program, signal.SIGTERM)
    if patience:  # It has a tape to write. We end when it does.
        _signal(program, signal.SIGTERM)
        time.sleep(patience)
    _signal(program, getattr(signal, "SIGKILL", signal.SIGTERM))


def _signal(program: subprocess.Popen[bytes], number: int) -> None:
    if program.returncode is not None:
        return
    if sys.platform != "win32" and os.getpgrp() == os.getpid():  # We lead a job of our own.
        os.killpg(os.getpid(), number)
    else:
        program.send_signal(number)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
