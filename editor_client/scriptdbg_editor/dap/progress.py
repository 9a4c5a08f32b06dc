"""What the editor hears of a long journey to another moment, and how it cancels one."""

from __future__ import annotations

import itertools
from contextlib import suppress

import trio

from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_protocol import requests

_QUIET_SECONDS = 0.25


class Progress:
    _numbers = itertools.count(1)  # Shared, as a cancel may date from before a restart.

    def __init__(self, editor: Editor, session: Session) -> None:
        self._editor = editor
        self._session = session
        self._model = session.model
        self._shown: str | None = None

    async def keep_telling(self) -> None:
        while not self._session.ended:
            await self._session.until(lambda: self._model.is_travelling)
            with trio.move_on_after(_QUIET_SECONDS) as quiet:
                await self._session.until(lambda: not self._model.is_travelling)
            if quiet.cancelled_caught:
                await self._follow()

    async def cancel(self, progress_id: str) -> None:
        if progress_id == self._shown:
            with suppress(ClientError):
                await self._session.ask(requests.Break())

    async def _follow(self) -> None:
        self._shown, told = f"journey-{next(self._numbers)}", self._whereabouts()
        shown = {"progressId": self._shown}
        self._editor.tell("progressStart", **shown, title="Seeking", message=told, cancellable=True)
        try:
            while told := await self._next_after(told):
                self._editor.tell("progressUpdate", **shown, message=told)
        finally:
            self._shown = None
            self._editor.tell("progressEnd", **shown)

    async def _next_after(self, told: str | None) -> str | None:
        await self._session.until(lambda: told is None or self._whereabouts() != told)
        return None if self._session.ended else self._whereabouts()

    def _whereabouts(self) -> str | None:
        tape = self._model.tape
        return f"passing frame {tape.frame}" if tape and tape.travelling else None
