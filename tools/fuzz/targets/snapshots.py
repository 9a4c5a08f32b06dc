"""A snapshot's file: opening, showing and comparing it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_editor import snapshots
from tools.fuzz.structs import sample_of
from tools.fuzz.target import Target, samples, shown
from tools.fuzz.trees import Trees


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    files = samples("tests/live/snapshot_format_1/*.json")
    documents = [json.loads(each) for each in files]
    for each in documents:
        del each["checksum"]  # It would refuse every change.
    other = snapshots.decode(files[0], "other")

    def check(data: bytes) -> str | None:
        try:
            snapshot = snapshots.decode(data, "it")
        except snapshots.SnapshotError as error:
            return shown(error)
        assert snapshots.decode(snapshots.encode(snapshot), "it") == snapshot, "saving changes it"
        assert not snapshots.diff(snapshot, snapshot).differs, "it differs from itself"
        there, back = snapshots.diff(other, snapshot), snapshots.diff(snapshot, other)
        assert there.differs == back.differs, "the order decides whether two differ"
        json.dumps(there.to_wire(), allow_nan=False)
        for line in (*snapshots.lines(snapshot), *snapshots.diff_lines(there)):
            shown(f"|{line}")
        return None

    seeds = [*files, *(json.dumps(each).encode() for each in documents)]
    trees = Trees([*documents, sample_of(snapshots.Snapshot)])
    parts = "file", "model", "comparing", "showing", "wording"
    covers = [f"editor_client/scriptdbg_editor/snapshots/{each}.py" for each in parts]
    yield Target(check, seeds, trees.mutate_json, covers)
