"""A watch log, as `tape diff` reads it back."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg.tapes.watch_diff import compare_logs
from scriptdbg_protocol.watch_rows import watch_row
from scriptdbg_protocol.watching import WatchEntry
from scriptdbg_vm.tapes.tape import TapeError
from tools.fuzz.structs import sample_of
from tools.fuzz.target import Target, shown
from tools.fuzz.trees import Trees


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    fields = sample_of(WatchEntry) | {"access": "write", "new": "<Node#12>"}
    row = watch_row(WatchEntry.from_wire(fields, "sample")).encode()
    path, other = scratch / "one.jsonl", scratch / "other.jsonl"
    other.write_bytes(row)

    def check(data: bytes) -> str | None:
        path.write_bytes(data)
        try:
            assert not compare_logs(path, path).differs, "it differs from itself"
            compare_logs(path, other)
        except TapeError as error:
            return shown(error)
        return None

    covers = ["scriptdbg/tapes/watch_diff.py", "scriptdbg/tapes/lines.py"]
    yield Target(check, [row, row * 2], Trees([json.loads(row)]).mutate_json, covers)
