"""An editor's list of breakpoints, or of data breakpoints, kept in step with the target's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.session import Session

WishT = TypeVar("WishT")


@dataclass(eq=False)
class Entry(Generic[WishT]):
    id: int
    """Ours, which outlasts a restart."""
    wish: WishT
    sent: WishT | None = None
    target_id: int | None = None
    failure: str | None = None
    told: Json | None = None
    """What the editor last heard of it."""


EntryT = TypeVar("EntryT", bound=Entry[Any])


class Mirror(ABC, Generic[EntryT]):
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._session: Session | None = None

    @abstractmethod
    def __iter__(self) -> Iterator[EntryT]: ...

    @abstractmethod
    async def _send(self, entry: EntryT) -> None: ...

    @abstractmethod
    async def _withdraw(self, entry: EntryT) -> None: ...

    @abstractmethod
    def _describe(self, entry: EntryT) -> Json: ...

    async def install(self, session: Session) -> None:
        """Give them all to a new target."""
        self._session = session
        for entry in self:
            entry.sent = entry.target_id = entry.failure = None
        for entry in self:
            await self._send(entry)

    def tell_changes(self, target_id: int | None = None) -> None:
        """Of one of the target's, or of all."""
        for entry in self if target_id is None else self.hit([target_id]):
            if entry.told not in (None, now := self._describe(entry)):
                entry.told = now
                self._editor.tell("breakpoint", reason="changed", breakpoint=now)

    def hit(self, target_ids: Container[int | None]) -> list[EntryT]:
        return [each for each in self if each.target_id and each.target_id in target_ids]

    async def _exchange(self, unwanted: Iterable[EntryT], wanted: Sequence[EntryT]) -> list[Json]:
        """Gives the response's account of those that are wanted."""
        try:
            with suppress(ConnectionLost):  # They are kept for a restart.
                for entry in unwanted:
                    await self._withdraw(entry)
                for entry in wanted:
                    await self._send(entry)
        finally:
            for entry in wanted:
                entry.told = self._describe(entry)
        return [self._describe(entry) for entry in wanted]
