"""The file in which the editor keeps a program's breakpoints and watches."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from scriptdbg_editor.web.store import VERSION, KeptFile, KeptProgram
from tools.fuzz.structs import sample_of
from tools.fuzz.target import Target
from tools.fuzz.trees import Trees


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    (folder := scratch / "editor").mkdir()

    def check(data: bytes) -> str | None:
        for each in folder.iterdir():
            each.unlink()
        (folder / "kept.json").write_bytes(data)
        complaints: list[str] = []
        kept = KeptFile("kept.json", KeptProgram, complaints.append)
        kept.write(replace(kept.content, watches=("new",)))
        if complaints:
            assert data in map(Path.read_bytes, folder.iterdir()), "what it could not read is lost"
            return complaints[0]
        again = KeptFile("kept.json", KeptProgram, complaints.append)
        assert (again.content, complaints) == (kept.content, []), "saving changes it"
        return None

    sample = {"version": VERSION, **sample_of(KeptProgram)}
    covers = ["editor_client/scriptdbg_editor/web/store.py"]
    with mock.patch("platformdirs.user_state_path", lambda *_, **__: scratch):
        yield Target(check, [json.dumps(sample).encode()], Trees([sample]).mutate_json, covers)
