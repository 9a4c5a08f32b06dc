"""The takers of snapshots."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.instruments.callbacks import Bound, Callback, Failed
from scriptdbg.instruments.events import checked_name
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.register import Register

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments
    from scriptdbg.instruments.takers.sheet import Sheet


class _Turn(NamedTuple):
    name: str
    place: str
    sheet: Sheet


class Takers:
    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments
        self._callbacks = Register[Callback]()
        self._turn: _Turn | None = None
        """Of the taker that is running. Main alone writes it."""

    def set(self, name: object, callback: Callback | None, owner: Hashable = None) -> None:
        self._callbacks.set(checked_name(name, "a taker's name"), owner, callback)

    def drop(self, owner: Hashable) -> None:
        self._callbacks.drop(owner)

    def names(self) -> list[str]:
        return sorted(self._callbacks.winners())

    def run(self, name: str, sheet: Sheet, bound: Bound | None) -> None:
        """On main. A failure is reported and noted, and what was written before it stays."""
        if (callback := self._callbacks.winners().get(name)) is None:
            return  # An earlier taker has removed it.
        self._turn = _Turn(name, callback.place, sheet)
        try:
            callback.call(bound)
        except Failed as failure:
            text = f"taker {name!r} failed: {failure.text}"
            sheet.note(f"The {text} (at {failure.place}).", about=name)
            self._instruments.problems.report(f"the {text}", failure.place)
        finally:
            self._turn = None

    def write(self, path: object, value: object, aggregate: object) -> None:
        """Raises `Misuse`."""
        turn = self._turn
        if turn is None or not self._instruments.is_on_main():
            raise Misuse("write is only for a taker, while a snapshot runs it on main")
        about = turn.name, ""
        try:
            about = turn.name, checked_name(path, "a value's path")
            turn.sheet.write("/".join(about), value, aggregate)
        except Misuse as misuse:
            text = f"The taker {turn.name!r} lost a value: {misuse} (it is at {turn.place})."
            turn.sheet.note(text, about)
            raise
