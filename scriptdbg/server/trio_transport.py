"""The loop on trio, in the one I/O thread, which runs no script and waits for no script thread."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Protocol

import trio

from scriptdbg.core import own_threads
from scriptdbg.core.parking import Parker
from scriptdbg.server.doorbells import Doorbell, Doorbells
from scriptdbg.server.hub import Hub
from scriptdbg.server.links import Door, Link, Readiness
from scriptdbg.server.session import Session
from scriptdbg.server.transport import FLUSH_SECONDS, LINGER_SECONDS, Transport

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


class TrioTransport(Transport):
    def __init__(self, hub: Hub, door: Door) -> None:
        self._hub = hub
        self._doors = [door]
        self._links: set[Link] = set()
        self._loop_descriptors: list[_Closable] = []
        self._sessions: set[Session] = set()
        self._stopping: Doorbell | None = None
        self._tell_of_door: Callable[[], None] = lambda: None
        # Not events, which make their locks with whatever the program has patched in by then.
        self._is_running = Parker()
        self._has_ended = Parker()

    def start(self) -> None:
        self._bells = Doorbells()
        self._loop_descriptors.append(self._bells)
        own_threads.start(self._run)
        self._is_running.sleep(None)

    def add(self, door: Door) -> None:
        self._doors.append(door)
        self._tell_of_door()

    def stop(self) -> None:
        if stopping := self._stopping:
            stopping.ring()
            if not stopping.is_broken:
                self._has_ended.sleep(FLUSH_SECONDS)

    def abandon(self) -> None:
        if self._stopping and self._bells.are_lost():
            return
        for close in (
            *(each.close for each in self._loop_descriptors),
            *(each.abandon for each in self._links),
            *(each.abandon for each in self._doors),
        ):
            with suppress(OSError):
                close()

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
                task = trio.lowlevel.current_task()
                self._loop_descriptors.append(attrgetter(f"_runner.{place}")(task))
        stopping, new_door = Doorbell(self._bells), Doorbell(self._bells)
        self._stopping, self._tell_of_door = stopping, new_door.ring
        async with trio.open_nursery() as last_services:
            last_services.start_soon(self._bells.keep_answering)
            async with trio.open_nursery() as connections:
                async with trio.open_nursery() as services:
                    services.start_soon(self._run_timers)
                    services.start_soon(self._keep_doors, new_door, services, connections)
                    self._is_running.post()
                    await stopping.wait()
                    services.cancel_scope.cancel()
                for door in self._doors:
                    door.shut()
                    last_services.start_soon(self._admit, door, connections)  # It may carry bytes.
                connections.cancel_scope.deadline = trio.current_time() + FLUSH_SECONDS
            last_services.cancel_scope.cancel()
        for door in self._doors:
            door.close()
        self._bells.close()

    async def _run_timers(self) -> None:
        changed = Doorbell(self._bells)
        self._hub.on_timers_changed = changed.ring
        while True:
            deadline = self._hub.debugger.run_timers()
            with trio.move_on_after(max(0, (deadline or math.inf) - time.monotonic())):
                await changed.wait()

    async def _keep_doors(
        self, new_door: Doorbell, services: trio.Nursery, connections: trio.Nursery
    ) -> None:
        for number in itertools.count():
            while number == len(self._doors):
                await new_door.wait()
            services.start_soon(self._admit, self._doors[number], connections)

    async def _admit(self, door: Door, connections: trio.Nursery) -> None:
        rung = Doorbell(self._bells)
        door.ring = rung.ring
        while True:
            if (link := door.admit()) is None:
                await _wait_for(door.readiness(), rung)
            else:
                self._links.add(link)
                connections.start_soon(self._converse, link, door.token)
                await trio.lowlevel.checkpoint()

    async def _converse(self, link: Link, token: str) -> None:
        stream = _LinkStream(link, self._bells)
        news, more_to_send = Doorbell(self._bells), Doorbell(self._bells)
        session = self._hub.connect(news.ring, token)
        self._sessions.add(session)
        try:
            async with trio.open_nursery() as helpers, trio.open_nursery() as pumps:
                session.hang_up = partial(_hang_up, link, session, pumps.cancel_scope)
                task = partial(_until_broken, helpers.cancel_scope)
                pumps.start_soon(task, _read, stream, session)
                pumps.start_soon(task, _write, stream, session, more_to_send, pumps.cancel_scope)
                helpers.start_soon(task, _attend, session, news, more_to_send, pumps.cancel_scope)
        finally:
            self._hub.disconnect(session)
            self._sessions.discard(session)
            stream.close()
            self._links.discard(link)


async def _wait_for(readiness: Readiness, rung: Doorbell) -> None:
    async def end_with(wait: Callable[[int], Awaitable[None]], descriptor: int) -> None:
        await wait(descriptor)
        waits.cancel_scope.cancel()

    with trio.move_on_after(max(0, readiness.deadline - time.monotonic())):
        async with trio.open_nursery() as waits:
            if readiness.readable is not None:
                waits.start_soon(end_with, trio.lowlevel.wait_readable, readiness.readable)
            if readiness.writable is not None:
                waits.start_soon(end_with, trio.lowlevel.wait_writable, readiness.writable)
            await rung.wait()
            waits.cancel_scope.cancel()


class _LinkStream:
    """Waits for a link. One task may receive while another sends."""

    def __init__(self, link: Link, bells: Doorbells) -> None:
        self._link = link
        self._can_receive, self._can_send = Doorbell(bells), Doorbell(bells)
        link.ring = partial(_ring_all, self._can_receive, self._can_send)
        link.keep_little_unsent()

    async def receive_some(self) -> bytes:
        await trio.lowlevel.checkpoint()
        while True:
            with suppress(BlockingIOError):
                return self._link.receive()
            if (descriptor := self._link.readable) is None:
                await self._can_receive.wait()
            else:
                await trio.lowlevel.wait_readable(descriptor)

    async def send_all(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            with suppress(BlockingIOError):
                unsent = unsent[self._link.send(unsent) :]
                continue
            if (descriptor := self._link.writable) is None:
                await self._can_send.wait()
            else:
                await trio.lowlevel.wait_writable(descriptor)
        await trio.lowlevel.checkpoint()

    def end_sending(self) -> None:
        self._link.end_sending()

    def close(self) -> None:
        with suppress(OSError):
            for descriptor in {self._link.readable, self._link.writable}:
                if descriptor is not None:
                    trio.lowlevel.notify_closing(descriptor)
            self._link.close()


def _ring_all(*bells: Doorbell) -> None:
    for bell in bells:
        bell.ring()


def _hang_up(link: Link, session: Session, pumps: trio.CancelScope) -> None:
    with suppress(OSError):
        if last_words := session.outbox.take():
            link.send(memoryview(last_words))
    pumps.cancel()


async def _until_broken(
    talk: trio.CancelScope, work: Callable[..., Awaitable[None]], *arguments: object
) -> None:
    """An error that reached the nursery would leave a cycle of frames, which hold the session."""
    try:
        await work(*arguments)
    except OSError:
        talk.cancel()


async def _read(stream: _LinkStream, session: Session) -> None:
    while data := await stream.receive_some():
        session.receive(data)
    session.receive(b"")


async def _write(
    stream: _LinkStream, session: Session, more_to_send: Doorbell, pumps: trio.CancelScope
) -> None:
    while True:
        was_closed = session.outbox.is_closed
        if data := session.outbox.take():
            await stream.send_all(data)
        elif was_closed:
            break
        else:
            await more_to_send.wait()
    stream.end_sending()
    pumps.deadline = min(pumps.deadline, trio.current_time() + LINGER_SECONDS)


async def _attend(
    session: Session, news: Doorbell, more_to_send: Doorbell, pumps: trio.CancelScope
) -> None:
    """Apart from the writer, since that may be stuck on a client that does not read."""
    while not session.outbox.is_closed:
        await news.wait()
        session.advance()
        more_to_send.ring_from_loop()
    more_to_send.ring_from_loop()
    grace = 0 if session.outbox.is_stalled else FLUSH_SECONDS
    pumps.deadline = min(pumps.deadline, trio.current_time() + grace)
