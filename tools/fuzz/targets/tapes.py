"""A program's tape: opening it, and the start of its replay."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_vm.tapes import files
from tools.fuzz.replays import tape_target
from tools.fuzz.target import ROOT, Target


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    shutil.copytree(ROOT / "tests/tapes/format_1", scratch, dirs_exist_ok=True)
    paths = [scratch / "main.tape", *sorted(ROOT.glob("tests/explore/tapes/*.tape"))]
    for path in paths[1:]:
        shutil.copy(
            ROOT / "examples/faults" / files.decode(path.read_bytes()).setup.script, scratch
        )
    covers = [f"vm/scriptdbg_vm/tapes/{each}.py" for each in ("document", "fields", "files")]
    yield tape_target(scratch, [path.read_bytes() for path in paths], covers)
