"""TCP on trio, in the one I/O thread, which runs no script and waits for no script thread."""

from __future__ import annotations

import math
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Protocol

import trio

from scriptdbg.core import own_threads
from scriptdbg.core.parking import Parker
from scriptdbg.server.hub import Hub
from scriptdbg.server.session import Session
from scriptdbg.server.transport import FLUSH_SECONDS, LINGER_SECONDS, RECEIVE_BYTES, Transport

if sys.platform != "win32":
    import fcntl

ACCEPT_RETRY_SECONDS = 0.1

_LOOP_DESCRIPTORS = (
    "entry_queue.wakeup.wakeup_sock",
    "entry_queue.wakeup.write_sock",
    "io_manager._force_wakeup.wakeup_sock",
    "io_manager._force_wakeup.write_sock",
    "io_manager._epoll",
)
"""Where trio's runner keeps them. It has no public way to close them in the child of a fork."""


class _Closable(Protocol):
    def close(self) -> None: ...


class _Doorbell:
    """Any thread rings, and one task waits. Rings that come together count as one."""

    def __init__(self) -> None:
        self._token = trio.lowlevel.current_trio_token()
        self._event = trio.Event()
        self._is_rung = False

    def ring(self) -> None:
        if not self._is_rung:
            try:
                self._is_rung = True
                self._token.run_sync_soon(lambda: self._event.set())
            except (trio.RunFinishedError, OSError):  # Our descriptors may have been closed.
                pass
            except BaseException:  # A signal handler raised; the next ring must not be lost.
                self._is_rung = False
                raise

    async def wait(self) -> None:
        """Look at the cause after this returns, not before."""
        await self._event.wait()
        self._event = trio.Event()
        self._is_rung = False


class TrioTransport(Transport):
    def __init__(self, hub: Hub, listener: socket.socket) -> None:
        self._hub = hub
        self._listener = listener
        self._open: set[_Closable] = {listener}
        """All that holds a descriptor."""
        self._sessions: set[Session] = set()
        self._ask_to_stop: Callable[[], None] = lambda: None
        # Not events, which make their locks with whatever the program has patched in by then.
        self._is_running = Parker()
        self._has_ended = Parker()

    def start(self) -> None:
        own_threads.start(self._run)
        self._is_running.sleep(None)

    def stop(self) -> None:
        self._ask_to_stop()
        self._has_ended.sleep(FLUSH_SECONDS)

    def abandon(self) -> None:
        for each in self._open:
            with suppress(OSError):
                each.close()

    def _run(self) -> None:
        try:
            trio.run(self._serve)
        except (OSError, trio.TrioInternalError, ExceptionGroup) as failure:
            self._outlive(failure)
        finally:
            self._is_running.post()
            self._has_ended.post()

    def _outlive(self, failure: Exception) -> None:
        """The program has closed our descriptors, as a daemon does. Nobody may stay parked.

        This never returns, so the failure keeps the loop's tasks from being finalized. They would
        complain on stderr, and close numbers that may be the program's by then.
        """
        for session in tuple(self._sessions):
            session.close()
        self._is_running.post()
        self._has_ended.post()
        Parker().sleep(None)

    async def _serve(self) -> None:
        for place in _LOOP_DESCRIPTORS:
            with suppress(AttributeError):
                self._open.add(attrgetter(f"_runner.{place}")(trio.lowlevel.current_task()))
        stopping = _Doorbell()
        self._ask_to_stop = stopping.ring
        async with trio.open_nursery() as connections, trio.open_nursery() as services:
            services.start_soon(self._run_timers)
            services.start_soon(self._accept, connections)
            self._is_running.post()
            await stopping.wait()
            services.cancel_scope.cancel()
            connections.cancel_scope.deadline = trio.current_time() + FLUSH_SECONDS

    async def _run_timers(self) -> None:
        changed = _Doorbell()
        self._hub.on_timers_changed = changed.ring
        while True:
            deadline = self._hub.debugger.run_timers()
            with trio.move_on_after(max(0, (deadline or math.inf) - time.monotonic())):
                await changed.wait()

    async def _accept(self, connections: trio.Nursery) -> None:
        with self._listener as listener:
            listener.setblocking(False)
            while True:
                await trio.lowlevel.wait_readable(listener)
                try:
                    accepted = _accept_above(listener)
                except OSError:  # Out of descriptors, most likely, which may pass.
                    await trio.sleep(ACCEPT_RETRY_SECONDS)
                else:
                    self._open.add(accepted)
                    connections.start_soon(self._converse, accepted)

    async def _converse(self, accepted: socket.socket) -> None:
        stream = trio.SocketStream(trio.socket.from_stdlib_socket(accepted))
        news, more_to_send = _Doorbell(), _Doorbell()
        session = self._hub.connect(news.ring)
        self._sessions.add(session)
        try:
            async with stream, trio.open_nursery() as helpers, trio.open_nursery() as pumps:
                pumps.start_soon(_read, stream, session)
                pumps.start_soon(_write, stream, session, more_to_send, pumps.cancel_scope)
                helpers.start_soon(_attend, session, news, more_to_send, pumps.cancel_scope)
        except* (trio.BrokenResourceError, OSError):
            pass
        finally:
            session.close()
            self._sessions.discard(session)
            self._open.discard(accepted)


def _accept_above(listener: socket.socket) -> socket.socket:
    """The descriptor numbers below the listener's may be kept for the program."""
    accepted, _ = listener.accept()
    if sys.platform == "win32":
        return accepted
    with accepted:
        return socket.socket(fileno=fcntl.fcntl(accepted, fcntl.F_DUPFD_CLOEXEC, listener.fileno()))


async def _read(stream: trio.SocketStream, session: Session) -> None:
    while data := await stream.receive_some(RECEIVE_BYTES):
        session.receive(data)
    session.receive(b"")


async def _write(
    stream: trio.SocketStream, session: Session, more_to_send: _Doorbell, pumps: trio.CancelScope
) -> None:
    while True:
        was_closed = session.outbox.is_closed
        if data := session.outbox.take():
            await stream.send_all(data)
        elif was_closed:
            break
        else:
            await more_to_send.wait()
    await stream.send_eof()
    pumps.deadline = min(pumps.deadline, trio.current_time() + LINGER_SECONDS)


async def _attend(
    session: Session, news: _Doorbell, more_to_send: _Doorbell, pumps: trio.CancelScope
) -> None:
    """Apart from the writer, since that may be stuck on a client that does not read."""
    while not session.outbox.is_closed:
        await news.wait()
        session.advance()
        more_to_send.ring()
    more_to_send.ring()
    grace = 0 if session.outbox.is_stalled else FLUSH_SECONDS
    pumps.deadline = min(pumps.deadline, trio.current_time() + grace)
