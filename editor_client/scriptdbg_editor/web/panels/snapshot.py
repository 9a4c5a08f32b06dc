"""What the chosen snapshot holds, or how it differs from another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_editor import snapshots
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json, Panel, View, command
from scriptdbg_editor.web.panels.snapshots import Kept, describe
from scriptdbg_editor.web.snapshot_outline import Entry, diff_outline, outline

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LONGEST_TEXT = 1000
_MOST_NOTES = 50
_MOST_NOTE_LINES = 20


class SnapshotContents(Panel):
    NAME = "snapshot"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._of: list[Kept] = []
        """None, one, or the earlier and the later of two."""
        self._entries: list[Entry] = []
        self._notes: list[str] = []
        self._shown: list[int] = []
        self._unfolded: dict[object, bool] = {}
        self._filter = ""

    def view(self) -> View:
        self._catch_up()
        fields = {"of": [*map(describe, self._of)], "notes": self._notes, "filter": self._filter}
        return View(fields, self._shown, self._row)

    @command
    async def unfold(self, key: int, open: bool) -> None:
        if 0 <= key < len(self._entries):
            self._unfolded[self._entries[key].key] = open
            self._arrange()

    @command
    async def filter(self, text: str) -> None:
        self._filter = text
        self._arrange()

    def _catch_up(self) -> None:
        wanted = filter(None, (self.bench.snapshots.chosen, self.bench.snapshots.compared))
        of = sorted(wanted, key=lambda each: (each.snapshot.taken, each.number))
        if of == self._of:
            return
        notes: list[str] = []
        match [each.snapshot for each in of]:
            case [snapshot]:
                self._entries, notes = outline(snapshot), [*snapshot.notes]
            case [before, after]:
                diff = snapshots.diff(before, after)
                verdict = [] if diff.differs else ["No value, node or thread differs."]
                self._entries, notes = diff_outline(diff), [*verdict, *diff.notes]
            case _:
                self._entries = []
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more notes."]
        self._of, self._notes = of, [*map(_note, notes)]
        self._arrange()

    def _arrange(self) -> None:
        words = self._filter.casefold().split()
        self._shown = self._matching(words) if words else self._not_folded_away()

    def _not_folded_away(self) -> list[int]:
        shown: list[int] = []
        folded_at: int | None = None
        for index, entry in enumerate(self._entries):
            if folded_at is None or entry.depth <= folded_at:
                shown.append(index)
                folded_at = None if self._is_open(entry) else entry.depth
        return shown

    def _matching(self, words: list[str]) -> list[int]:
        """Those that have each word in themselves or in a name above them, and their ancestors."""
        shown: set[int] = set()
        above: list[tuple[int, list[str]]] = []
        for index, entry in enumerate(self._entries):
            del above[entry.depth :]
            missing = [
                it for it in (above[-1][1] if above else words) if it not in entry.name.casefold()
            ]
            above.append((index, missing))
            if all(word in entry.text.casefold() for word in missing):
                shown.update(at for at, _ in above)
        return sorted(shown)

    def _is_open(self, entry: Entry) -> bool:
        return self._unfolded.get(entry.key, entry.starts_open)

    def _row(self, index: int) -> Json:
        entry, following = self._entries[index], self._entries[index + 1 : index + 2]
        folds = any(each.depth > entry.depth for each in following) and not self._filter.strip()
        return {
            "key": index,
            "depth": entry.depth,
            "open": self._is_open(entry) if folds else None,
            "kind": entry.kind,
            "name": _cut(entry.name),
            "text": _cut(entry.text),
            "tag": _cut(entry.tag),
            "where": self.bench.files.spot(entry.where),
        }


def _note(text: str) -> str:
    return "\n".join(map(_cut, text.split("\n", _MOST_NOTE_LINES)))


def _cut(text: str) -> str:
    return safe(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")
