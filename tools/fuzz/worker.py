"""The process that fuzzes one target. It goes on past a finding, and keeps one of each kind."""

from __future__ import annotations

import hashlib
import importlib
import os
import re
import resource
import sys
import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from random import Random

from tools.fuzz.target import Target, prepared

_PACKAGES = ["scriptdbg", "scriptdbg_protocol", "scriptdbg_vm", "scriptdbg_editor"]
_MAX_INPUT_BYTES = 16 * 1024
_SLOW_SECONDS = 2.0
"""Of the processor's time. No input of that size has an excuse for it."""
_HANG_SECONDS = 120
_MAX_MEGABYTES = 1024
_SHARE_OF_BYTE_CHANGES = 0.2


def fuzz(name: str, folder: Path, scratch: str, seconds: float, seed: int) -> None:
    """Never returns. It leaves `corpus/`, `findings/` and `executions` in the folder."""
    atheris = importlib.import_module("atheris")
    with open(folder / "log", "wb") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    # So that one huge allocation is a MemoryError, and does not take the machine with it.
    resource.setrlimit(resource.RLIMIT_DATA, (2 * _MAX_MEGABYTES << 20,) * 2)
    atheris.instrument_imports(include=_PACKAGES).__enter__()
    cleanup = ExitStack()
    target = cleanup.enter_context(prepared(name, Path(scratch)))
    for each in target.seeds:
        (folder / "corpus" / hashlib.sha1(each).hexdigest()).write_bytes(each)
    trials = _Trials(target, folder / "findings")
    deadline = time.process_time() + seconds

    def try_one(data: bytes) -> None:
        trials.run(data)
        if time.process_time() > deadline:  # libFuzzer's own limit is by the clock on the wall.
            (folder / "executions").write_text(str(trials.count))
            cleanup.close()
            os._exit(0)

    def mutate(data: bytes, most: int, number: int) -> bytes:
        random = Random(number)
        if target.mutate is not None and random.random() > _SHARE_OF_BYTE_CHANGES:
            changed = target.mutate(data, random)
            if changed != data and len(changed) <= most:
                return changed
        return bytes(atheris.Mutate(data, most))

    options = {
        "seed": seed,
        "max_len": _MAX_INPUT_BYTES,
        "timeout": _HANG_SECONDS,
        "rss_limit_mb": _MAX_MEGABYTES,
        "artifact_prefix": f"{folder / 'findings'}{os.sep}",
    }
    words = [name, str(folder / "corpus"), *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(words, try_one, custom_mutator=mutate)
    atheris.Fuzz()


class _Trials:
    def __init__(self, target: Target, findings: Path) -> None:
        self.count = 0
        self._target = target
        self._findings = findings
        self._sizes: dict[str, int] = {}

    def run(self, data: bytes) -> None:
        self.count += 1
        try:
            if self._time(data) > _SLOW_SECONDS < self._time(data):  # The first may have imported.
                self._keep("slow", data, f"It takes more than {_SLOW_SECONDS} s.")
        except Exception as error:
            self._keep(_kind_of(error), data, traceback.format_exc(limit=-12))

    def _time(self, data: bytes) -> float:
        start = time.process_time()
        self._target.check(data)
        return time.process_time() - start

    def _keep(self, kind: str, data: bytes, report: str) -> None:
        """The shortest."""
        if len(data) < self._sizes.get(kind, sys.maxsize):
            self._sizes[kind] = len(data)
            (self._findings / kind).write_bytes(data)
            (self._findings / f"{kind}.txt").write_text(report, "utf-8", "backslashreplace")


def _kind_of(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, AssertionError) and (claim := str(error).partition(":")[0]):
        return re.sub(r"\W+", "-", claim[:60])  # What follows a colon differs with the input.
    ours = [each for each in frames if not {*Path(each.filename).parts}.isdisjoint(_PACKAGES)]
    last = (ours or frames)[-1]
    line = "" if isinstance(error, RecursionError) else f"-{last.lineno}"
    return re.sub(r"\W+", "-", f"{type(error).__name__}-{Path(last.filename).stem}{line}")
