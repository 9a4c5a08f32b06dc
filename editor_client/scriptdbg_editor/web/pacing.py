"""For a panel whose news can come in floods, which nobody could read and a step would wait for."""

from __future__ import annotations

from collections.abc import Callable

import trio

_PACE_SECONDS = 0.2


class Pacer:
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell = tell
        self._is_new = trio.Event()

    def stir(self) -> None:
        self._is_new.set()

    async def run(self) -> None:
        while True:
            await self._is_new.wait()
            self._is_new = trio.Event()
            self._tell()
            await trio.sleep(_PACE_SECONDS)
