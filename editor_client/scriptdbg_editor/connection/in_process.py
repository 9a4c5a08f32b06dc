"""A client that runs inside its target, for `scriptdbg.start_client`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

import trio

from scriptdbg_editor.connection.connecting import CONNECT_TIMEOUT, connect_over
from scriptdbg_editor.connection.pair_stream import End, PairStream

_T = TypeVar("_T")


class OwnClient(Generic[_T]):
    def __init__(self, function: Callable[..., Awaitable[_T]], args: Sequence[object]) -> None:
        if not callable(function):
            raise TypeError(f"start_client needs an async function, not {function!r:.80}")
        self.future: Future[_T] = Future()
        self.future.set_running_or_notify_cancel()
        self._function = function
        self._args = args

    def run(self, end: End, token: str, on_connected: Callable[[], None]) -> None:
        """The future is touched only after detaching, since a parked thread may hold its lock."""
        try:
            result = trio.run(self._converse, end, token, on_connected)
        except BaseException as error:  # As pytest's outcomes are.
            self.future.set_exception(error)
        else:
            self.future.set_result(result)
        finally:
            end.close()

    async def _converse(self, end: End, token: str, on_connected: Callable[[], None]) -> _T:
        # A program that is ending lingers while the end is open, so the function hears the last.
        stream = PairStream(end, on_close=lambda: None)
        try:
            async with connect_over(stream, token) as client:
                on_connected()
                return await self._function(client, *self._args)
        finally:
            await _detach(end)


async def _detach(end: End) -> None:
    """The target ends its side only when it has let go of all that the client held."""
    end.end_sending()
    with trio.move_on_after(CONNECT_TIMEOUT):
        async for _ in PairStream(end, on_close=lambda: None):
            pass
