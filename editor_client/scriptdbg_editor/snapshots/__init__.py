"""Snapshots, for every front: taking one, its file, a diff of two, and how each is shown.

`document` and `Diff.to_wire` give plain data, and `lines` and `diff_lines` give safe text.
"""

from scriptdbg_editor.snapshots.comparing import Change, Diff, diff
from scriptdbg_editor.snapshots.file import (
    MAX_BYTES,
    SnapshotError,
    check_destination,
    decode,
    document,
    encode,
    load,
    save,
)
from scriptdbg_editor.snapshots.model import Snapshot
from scriptdbg_editor.snapshots.showing import Line, diff_lines, lines
from scriptdbg_editor.snapshots.taking import take, visit

__all__ = [
    "MAX_BYTES",
    "Change",
    "Diff",
    "Line",
    "Snapshot",
    "SnapshotError",
    "check_destination",
    "decode",
    "diff",
    "diff_lines",
    "document",
    "encode",
    "lines",
    "load",
    "save",
    "take",
    "visit",
]
