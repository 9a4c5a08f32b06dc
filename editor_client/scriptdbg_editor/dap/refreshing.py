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
_UNTOUCHED_SECONDS = 0.5
_FIRST_LOOK_SECONDS = 0.25
_LATER_LOOK_SECONDS = 1.0


class Invalidations:
    """Hundreds of threads may move together, and the editor reads everything for each event."""

    def __init__(self, editor: Editor) -> None:
        self.replays_stops = False
        """To read threads again, VS Code goes back to the stop and drops what the user selected."""
        self._editor = editor
        self._areas: set[str] = set()
        self._stopped_at = 0.0
        self._changes = Changes()

    def values_changed(self) -> None:
        self._add("variables")

    def threads_moved(self) -> None:
        if not self.replays_stops or trio.current_time() < self._stopped_at + _UNTOUCHED_SECONDS:
            self._add("threads", "stacks")

    def start_afresh(self) -> None:
        """The editor is about to read everything anyway."""
        self._areas.clear()
        self._stopped_at = trio.current_time()

    async def keep_telling(self) -> None:
        while True:
            await self._changes.until(lambda: self._areas)
            await trio.sleep(_GATHERING_SECONDS)
            if self._areas:
                self._editor.tell("invalidated", areas=sorted(self._areas))
                self._areas.clear()

    def _add(self, *areas: str) -> None:
        self._areas.update(areas)
        self._changes.announce()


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
                if listed and listed != shown and model.stop is None and not model.is_travelling:
                    editor.tell("thread", reason="started", threadId=listed[0]["id"])
                shown = listed
