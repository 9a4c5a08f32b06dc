"""A tape as a test. It replays in a process of its own, which a hang or a deadlock can cost."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

_SHOWN_LINES = 40

_Name = str | os.PathLike[str]


@dataclass(frozen=True)
class Replay:
    stdout: str
    stderr: str
    exit_code: int
    hashes: list[str]
    """The lines of `--hashes`. That of frame N is at index N."""
    faults: list[str]
    """Why it fails a test, if it does."""
    warnings: list[str]
    """That sources have changed, that the tape is inexact, or where the replay left it."""


def replay(
    beside: Path,
    tape: _Name,
    *,
    project: _Name | None = None,
    races: bool = False,
    new_scripts: bool = False,
    hashes: bool = True,
    check: bool = True,
    timeout: float | None = 300,
) -> Replay:
    def find(name: _Name) -> str:
        is_elsewhere = os.path.exists(name) and not os.path.exists(beside / name)
        return os.path.abspath(name if is_elsewhere else beside / name)

    words = ["--races"] * races + ["--new-scripts"] * new_scripts
    words += [*(["--project", find(project)] if project else []), find(tape)]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "verdict.json")
        command = [sys.executable, "-P", "-m", "scriptdbg", "tape", "replay", f"--verdict={report}"]
        try:
            done = subprocess.run(
                [*command, *["--hashes"] * hashes, *words],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            done = None
        verdict = json.loads(report.read_bytes()) if done and report.exists() else None
    hint = f"Step through it with: {shlex.join(['scriptdbg', 'debug', *words])}"
    if done is None:
        pytest.fail(f"The replay of {tape} did not end in {timeout} s.\n{hint}", pytrace=False)
    if verdict is None:
        pytest.fail(f"{tape} could not be replayed.\n{_excerpt(done.stderr)}", pytrace=False)
    result = Replay(done.stdout, done.stderr, done.returncode, **verdict)
    if check and result.faults:
        heading = f"The replay of {tape} failed: {'; '.join(result.faults)}."
        pytest.fail("\n".join([heading, _excerpt(result.stderr), hint]), pytrace=False)
    return result


def _excerpt(text: str) -> str:
    """The first error is the one that matters."""
    lines = text.splitlines()
    rest = [f"... {len(lines) - _SHOWN_LINES:,} more lines"] * (len(lines) > _SHOWN_LINES)
    return "\n".join([*lines[:_SHOWN_LINES], *rest])
