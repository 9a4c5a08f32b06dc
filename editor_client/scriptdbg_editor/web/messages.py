"""What the console knows of the program's messages: their repeats, and which are wanted."""

from __future__ import annotations

from dataclasses import dataclass

from scriptdbg_editor.text import safe
from scriptdbg_editor.web.nesting import lineage, tree_order
from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.console import ConsoleFilter, ConsoleMessage

_FOLDS_KEPT = 1000
_FOLD_LINES = 20
_MOST_CHANNELS = 200


@dataclass
class Said:
    """A message at one place in the console."""

    message: ConsoleMessage
    """Its latest repeat."""
    position: int
    earlier: int = 0
    """Repeats that are counted further up."""

    def to_json(self) -> Json:
        message = self.message
        return {
            "channel": safe(message.channel),
            "verbosity": message.verbosity,
            "color": message.color,
            "count": message.count - self.earlier,
            "frame": message.frame,
        }


class Folds:
    """A repeat adds to the count of its line only while that is near the end, where it is seen."""

    def __init__(self) -> None:
        self._by_id: dict[int, Said] = {}
        self._floor = 0

    def take(self, message: ConsoleMessage, position: int) -> Said | None:
        """`position` counts all lines so far. Gives nothing if no new line is needed."""
        old = self._by_id.get(message.message_id)
        if old and old.position >= max(self._floor, position - _FOLD_LINES):
            old.message = message
            return None
        said = Said(message, position, old.message.count if old else 0)
        self._by_id[message.message_id] = said
        if len(self._by_id) > 2 * _FOLDS_KEPT:
            self._by_id = dict([*self._by_id.items()][-_FOLDS_KEPT:])
        return said

    def close(self, position: int) -> None:
        """Repeats from here on are counted afresh."""
        self._floor = position


class Channels:
    """The editor gets every message and filters for itself, so a wider filter shows the past."""

    def __init__(self) -> None:
        self.only: str | None = None
        self.muted: set[str] = set()
        self.verbosity = ConsoleFilter().verbosity
        self._seen: set[str] = set()

    def notice(self, channel: str) -> None:
        if channel not in self._seen and len(self._seen) < _MOST_CHANNELS:
            self._seen.update(lineage(channel))

    def forget(self) -> None:
        self._seen = {each for name in self.muted for each in lineage(name)}

    def passes(self, said: Said | None) -> bool:
        """Other lines are on no channel."""
        if said is None:
            return self.only is None
        if said.message.verbosity > self.verbosity:
            return False
        if self.only is None and not self.muted:
            return True
        names = lineage(said.message.channel)
        return self.muted.isdisjoint(names) and (self.only is None or self.only in names)

    def to_json(self) -> Json:
        rows = [
            {
                "key": name,
                "name": safe(name.rpartition("/")[2]),
                "depth": name.count("/"),
                "muted": name in self.muted,
                "silenced": not self.muted.isdisjoint(lineage(name)[:-1]),
            }
            for name in sorted(self._seen, key=tree_order)
        ]
        return {"only": self.only, "verbosity": self.verbosity, "all": rows}
