"""The system's Chromium and a running editor, for tests, benchmarks and screenshots."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from playwright.sync_api import Browser, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ("--disable-background-networking", "--disable-component-update", "--disable-quic")
_PATIENCE_SECONDS = 20

MISSING = "Chromium is not on PATH; install it, or name it in CHROMIUM"


def find_chromium() -> str | None:
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def open_chromium() -> Iterator[Browser]:
    if (path := find_chromium()) is None:
        sys.exit(MISSING)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_FLAGS) as browser,
    ):
        yield browser


class Served(NamedTuple):
    address: str
    process: subprocess.Popen[str]


@contextmanager
def serve_editor(
    words: Sequence[object],
    state: Path,
    *,
    command: Sequence[str] = (sys.executable, "-m", "scriptdbg"),
    environment: Mapping[str, str] = {},
    stderr: IO[str] | None = None,
) -> Iterator[Served]:
    """Run `edit` or `demo`, with what it keeps in `state` and not among the user's own files."""
    state.mkdir(parents=True, exist_ok=True)
    with subprocess.Popen(
        [*command, *map(str, words)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env={**os.environ, "XDG_STATE_HOME": str(state), "BROWSER": "true", **environment},
        cwd=state,
        text=True,
    ) as process:
        assert process.stdout is not None
        try:
            if not (found := re.search(r"http://\S+", line := process.stdout.readline())):
                raise RuntimeError(f"the editor gave no address, but {line!r}")
            # A Python program writes there too, and would fill the pipe.
            copy = os.dup(process.stdout.fileno())
            threading.Thread(target=_discard, args=(copy,), daemon=True).start()
            yield Served(found[0], process)
        finally:
            process.terminate()
            try:
                process.wait(_PATIENCE_SECONDS)
            finally:
                process.kill()


def _discard(descriptor: int) -> None:
    with open(descriptor, "rb", buffering=0) as pipe:
        while pipe.read(1 << 16):
            pass
