"""One run of a target that calls us, and the rule for when it has gone.

It keeps one idle call open, and closes that only when it ends. A client takes the idle call and
the target makes another, so for a while there is none, though the target is still there.

A proxy may close a connection that carries nothing. So we end our half of an idle call before that,
and the target makes another. One that cannot just now keeps its half open, and is still there.
"""

from __future__ import annotations

import math
from contextlib import suppress

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.call import Call
from scriptdbg_editor.remote.gateway import GONE
from scriptdbg_editor.tasks import Changes

REDIAL_SECONDS = 3.0
"""How long a target may have no call at all, when it did not hang up."""
RENEW_SECONDS = 25.0


class _IdleCall:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.is_taken = False
        self.watching = trio.CancelScope()
        self.is_unwatched = trio.Event()


class Presence:
    def __init__(self) -> None:
        self.has_gone = False
        self._calls = 0
        self._idle: _IdleCall | None = None
        self._latest: _IdleCall | None = None
        """The idle call, or the last that was."""
        self._changes = Changes()

    async def hold(self, call: Call) -> None:
        """Keep a call for the next client, and return when it is of no more use."""
        self._drop_latest()  # The target may know of a break that we have not noticed.
        self._idle = self._latest = idle = _IdleCall(call)
        self._count(+1)
        try:
            with idle.watching, suppress(*GONE):
                await self._watch(idle)
            idle.is_unwatched.set()
            if idle.is_taken:
                await call.closed.wait()
            elif self._idle is idle:
                self._idle, self.has_gone = None, True
        finally:
            idle.is_unwatched.set()
            self._count(-1)

    async def take(self) -> Call:
        """A call for a client, who closes it."""
        await self._changes.until(lambda: self._idle or self.has_gone)
        if (idle := self._idle) is None:
            raise ConnectError("the target has gone")
        self._idle, idle.is_taken = None, True
        idle.watching.cancel()
        with trio.CancelScope(shield=True):
            await idle.is_unwatched.wait()
        return idle.call

    async def wait_until_gone(self) -> None:
        while not self.has_gone:
            with trio.move_on_after(math.inf if self._calls else REDIAL_SECONDS) as patience:
                await self._changes.wait()
            self.has_gone |= patience.cancelled_caught and not self._calls
        self._changes.announce()

    def dismiss(self) -> None:
        """Hang up, so that the target calls again later."""
        self.has_gone = True
        self._drop_latest()

    async def _watch(self, idle: _IdleCall) -> None:
        """An idle call has nothing to say but goodbye."""
        with trio.move_on_after(RENEW_SECONDS):
            await idle.call.receive_some()
            return
        if self._idle is idle:
            self._idle = None
            await idle.call.send_eof()
            await idle.call.receive_some()

    def _drop_latest(self) -> None:
        if self._latest:
            self._latest.watching.cancel()

    def _count(self, change: int) -> None:
        self._calls += change
        self._changes.announce()
