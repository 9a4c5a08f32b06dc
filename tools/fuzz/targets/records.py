"""A file in the folder where targets leave their records. No address in it is dialled."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from scriptdbg_protocol.targets import FOLDER_VARIABLE, TargetRecord, published, read_records
from tools.fuzz.structs import sample_of
from tools.fuzz.target import Target
from tools.fuzz.trees import Trees

_LIVE = TargetRecord(pid=1, name="live", address="127.0.0.1:0", token="t")


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    scratch.chmod(0o700)
    path = scratch / "2-left.json"

    def check(data: bytes) -> str | None:
        path.write_bytes(data)
        assert read_records() == [_LIVE], "a file that no target holds changes the list"
        return "It is left alone." if path.exists() else None

    sample = sample_of(TargetRecord)
    covers = ["protocol/scriptdbg_protocol/targets.py"]
    with mock.patch.dict(os.environ, {FOLDER_VARIABLE: str(scratch)}), published(_LIVE):
        yield Target(check, [json.dumps(sample).encode()], Trees([sample]).mutate_json, covers)
