"""The program's console: lines that are meant for it, and its messages.

The feed is for a front that can only add lines to what it has shown. A message is shown at once.
While it keeps coming it is shown again with its count, after pauses that double, and a last time
once it has ceased.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import Changes
from scriptdbg_protocol.console import ConsoleFilter, ConsoleMessage, WatchConsole

COMMAND_PREFIX = "/"
"""It begins a line for the program's console. Neither language has an expression that begins so."""

_QUIET_SECONDS = 2.0
_LONGEST_PAUSE = 60.0
_LOOK_SECONDS = 0.25


def command_in(typed: str) -> str | None:
    """What follows the prefix, or None for an expression."""
    before, prefix, line = typed.partition(COMMAND_PREFIX)
    return line if prefix and not before.strip() else None


def repeats(count: int) -> str:
    """What follows a message's text."""
    return f" \N{MULTIPLICATION SIGN}{count}" if count > 1 else ""


@dataclass
class _Recent:
    heard_at: float
    shown_at: float
    pause: float = _QUIET_SECONDS
    untold: ConsoleMessage | None = None


class ConsoleFeed:
    def __init__(self, show: Callable[[Sequence[ConsoleMessage]], None]) -> None:
        self._show = show
        self._recent: dict[int, _Recent] = {}
        self._history: dict[int, ConsoleMessage] | None = None
        """While it is coming."""
        self._changes = Changes()

    async def join(self, session: Session, only: ConsoleFilter, count: int) -> int:
        """Show the last `count` messages, and ask for those to come. Gives how many it left out."""
        history = self._history = {}
        with suppress(ClientError):  # An older target has no console.
            await session.ask(WatchConsole(filter=only, history=True))
        self._history = None
        self.add([*history.values()][-count:])
        return max(len(history) - count, 0)

    def add(self, messages: Sequence[ConsoleMessage]) -> None:
        if self._history is not None:
            self._history.update((each.message_id, each) for each in messages)
            return
        now, new = trio.current_time(), []
        for message in messages:
            if recent := self._recent.get(message.message_id):
                recent.heard_at, recent.untold = now, message
            else:
                self._recent[message.message_id] = _Recent(heard_at=now, shown_at=now)
                new.append(message)
        if new:
            self._show(new)
            self._changes.announce()

    def flush(self) -> None:
        """Show every count that is held back, as ahead of a stop."""
        self._tell([each for each in self._recent.values() if each.untold])

    async def keep_telling(self) -> None:
        while True:
            await self._changes.until(lambda: self._recent)
            await trio.sleep(_LOOK_SECONDS)
            now, due = trio.current_time(), []
            for number, recent in [*self._recent.items()]:
                if now - recent.heard_at >= _QUIET_SECONDS:
                    due.append(self._recent.pop(number))
                elif recent.untold and now - recent.shown_at >= recent.pause:
                    recent.shown_at, recent.pause = now, min(2 * recent.pause, _LONGEST_PAUSE)
                    due.append(recent)
            self._tell(due)

    def _tell(self, due: Sequence[_Recent]) -> None:
        messages = [each.untold for each in due if each.untold]
        for each in due:
            each.untold = None
        if messages:
            self._show(messages)
