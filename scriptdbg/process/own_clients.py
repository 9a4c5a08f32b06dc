"""Giving the program's own clients a connection, and a thread that the debugger never parks."""

from __future__ import annotations

import sys
from collections.abc import Callable

from scriptdbg.core import control, own_threads
from scriptdbg.core.parking import Parker
from scriptdbg.process import serving
from scriptdbg.server.pair import PairEnd

Drive = Callable[[PairEnd, str, Callable[[], None]], None]
"""Gets an end, the token, and what to call once it is connected. It raises nothing."""


def start(drive: Drive, wait: bool) -> None:
    started, pair = serving.paired()
    debugger, host, joined = started.debugger, started.host, Parker()
    is_holding = wait

    def run() -> None:
        try:
            drive(pair.connect(), pair.token or "", joined.post)
        finally:
            own_threads.clients.discard(run)
            with debugger.lock:
                if is_holding:
                    control.start(debugger, stop_on_entry=False)
            joined.post()

    with host.inside():
        with debugger.lock:
            debugger.is_started &= not wait
        own_threads.clients.add(run)
        own_threads.start(run)
    try:
        joined.sleep(None)
        if wait:
            host.wait_until_started(sys._getframe())
    finally:
        is_holding = False
