"""Having the editor read again what has changed behind its back."""

from __future__ import annotations

from contextlib import suppress

import trio

from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.stacks import Stacks
from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import Changes

_GATHERING_SECONDS = 0.05
_FIRST_LOOK_SECONDS = 0.25
_LATER_LOOK_SECONDS = 1.0


class Invalidations:
    """Hundreds of threads may move together, and the editor reads everything for each event."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._areas: set[str] = set()
        self._changes = Changes()

    def add(self, *areas: str) -> None:
        self._areas.update(areas)
        self._changes.announce()

    def clear(self) -> None:
        self._areas.clear()

    async def keep_telling(self) -> None:
        while True:
            await self._changes.until(lambda: self._areas)
            await trio.sleep(_GATHERING_SECONDS)
            if self._areas:
                self._editor.tell("invalidated", areas=sorted(self._areas))
                self.clear()


async def keep_thread_names_live(editor: Editor, session: Session, stacks: Stacks) -> None:
    """For VS Code, which lists a running program's threads again only when one is said to start.
    A name has a state in it, and would otherwise go on saying that the thread is paused."""
    model = session.model
    with suppress(ClientError):
        while not session.ended:
            await session.until(lambda: model.started and model.stop is None)
            shown, seconds = None, _FIRST_LOOK_SECONDS
            while True:
                with trio.move_on_after(seconds):
                    await session.until(lambda: model.stop)
                    break
                listed, seconds = await stacks.threads(), _LATER_LOOK_SECONDS
                if listed and listed != shown and model.stop is None:
                    editor.tell("thread", reason="started", threadId=listed[0]["id"])
                shown = listed
