"""Named things that a program and its guests have registered."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

_Entry = TypeVar("_Entry")


class Register(Generic[_Entry]):
    """What each owner has put under each name. Any thread may change it."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, Hashable], _Entry] = {}

    def set(self, name: str, owner: Hashable, entry: _Entry | None) -> None:
        if entry is None:
            self._entries.pop((name, owner), None)
        else:
            self._entries[name, owner] = entry

    def drop(self, owner: Hashable) -> None:
        for name, _ in self._entries.copy():
            self.set(name, owner, None)

    def winners(self) -> dict[str, _Entry]:
        """The program's own wins, and else the newest."""
        entries = sorted(self._entries.copy().items(), key=lambda item: item[0][1] is None)
        return {name: entry for (name, _), entry in entries}
