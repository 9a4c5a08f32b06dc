"""Snapshots. They and their diffs have the JSON forms of `scriptdbg snapshot`."""

from __future__ import annotations

from typing import Any

from scriptdbg_editor import snapshots
from scriptdbg_editor.terminal.reports.base import Report


class Snapshot(Report, type="snapshot"):
    """The `snapshot` is [as its file has it](live.md#snapshots). One read from a file has no
    `number`."""

    number: int | None
    snapshot: snapshots.Snapshot

    def fields(self) -> dict[str, Any]:
        return vars(self) | {"snapshot": snapshots.document(self.snapshot)}


class SnapshotDiff(Report, type="snapshot_diff"):
    """`old` and `new` are each a snapshot's number as text, or a file's name. The `diff` is as
    `scriptdbg snapshot diff --json` gives it."""

    old: str
    new: str
    diff: snapshots.Diff

    def fields(self) -> dict[str, Any]:
        return vars(self) | {"diff": self.diff.to_wire()}


class SavedSnapshot(Report, type="saved_snapshot"):
    """The snapshot of that `number` was written."""

    path: str
    number: int
