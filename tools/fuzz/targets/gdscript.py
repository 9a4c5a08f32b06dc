"""A script's file: decoding, the lexer, the parser and the compiler."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.fuzz.scripts import WORDS, compile_and_run
from tools.fuzz.target import ROOT, Target, samples
from tools.fuzz.tokens import Tokens

_COMMENT = re.compile(rb"[ \t]*# .*")


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    for helper in ROOT.glob("tests/vm/scripts/*/_*.gd"):  # The samples load these.
        (scratch / helper.name).write_bytes(helper.read_bytes())

    def check(data: bytes) -> str | None:
        (scratch / "main.gd").write_bytes(data)
        return compile_and_run(scratch / "main.gd")

    seeds = [_COMMENT.sub(b"", each) for each in samples("tests/vm/scripts/*/*.gd")]
    covers = "vm/scriptdbg_vm/syntax/*.py", "vm/scriptdbg_vm/compiler/*.py"
    yield Target(check, seeds, Tokens(seeds, WORDS).mutate, covers)
