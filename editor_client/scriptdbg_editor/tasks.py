"""Background tasks that do not change what a block raises."""

from __future__ import annotations

import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

import trio

from scriptdbg_editor.errors import ClientError, ConnectionLost

T = TypeVar("T")

ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@asynccontextmanager
async def in_background(*tasks: Callable[[], Awaitable[object]]) -> AsyncIterator[trio.Nursery]:
    """Run `tasks` until the block ends.

    A lone exception comes out as itself, not in a group, so that `except ConnectionLost` works.
    So does that one when several tasks raise it. Beside either, a cancellation is dropped, since
    trio raises it again at the next checkpoint.
    """
    try:
        async with trio.open_nursery() as nursery:
            for task in tasks:
                nursery.start_soon(task)
            yield nursery
            nursery.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        real = group.split(trio.Cancelled)[1]
        failure, *others = (real or group).exceptions
        if others and not all(isinstance(each, ConnectionLost) for each in (failure, *others)):
            raise
    else:
        return
    raise failure  # Out here, the group does not become its context.


async def together(*works: Callable[[], Awaitable[T]]) -> list[T]:
    """Their results, so that several requests take one round trip. The first failure ends all."""
    results: dict[int, T] = {}
    failures: list[ClientError] = []

    async def do(index: int) -> None:
        try:
            results[index] = await works[index]()
        except ClientError as error:
            failures.append(error)
            tasks.cancel_scope.cancel()

    async with trio.open_nursery() as tasks:
        for index in range(len(works)):
            tasks.start_soon(do, index)
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(works))]


async def until_signal(work: Callable[[], Awaitable[None]]) -> int:
    """Do the work, unless a signal ends it. Gives the exit code."""
    code = 0

    async def watch() -> None:
        nonlocal code
        code = 128 + await anext(received)
        working.cancel()

    with trio.open_signal_receiver(*ENDING_SIGNALS) as received, trio.CancelScope() as working:
        async with in_background(watch):
            await work()
    return code


class Changes:
    """Lets tasks wait for a condition on state that another task changes."""

    def __init__(self) -> None:
        self._next = trio.Event()

    def announce(self) -> None:
        self._next.set()
        self._next = trio.Event()

    async def wait(self) -> None:
        await self._next.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        await trio.lowlevel.checkpoint()
        while not condition():
            await self.wait()
