"""Run the quick tests again and again while every core is kept busy, to bring out flaky ones."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

_SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"
"""It ends by itself if we are killed."""
_QUICK_TESTS = ("-q", "-n", "3", "-m", "not slow")
_LOGS = Path("dist/soak")


@contextmanager
def _busy_cores() -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", _SPIN]) for _ in range(os.cpu_count() or 1)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@click.command(help=__doc__)
@click.option("--runs", default=20, show_default=True)
@click.argument("tests", nargs=-1)
def main(runs: int, tests: tuple[str, ...]) -> None:
    _LOGS.mkdir(parents=True, exist_ok=True)
    failures = 0
    with _busy_cores():
        for run in range(1, runs + 1):
            command = [sys.executable, "-m", "pytest", *_QUICK_TESTS, *tests]
            result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            summary = result.stdout.decode(errors="replace").strip().rpartition("\n")[2]
            if result.returncode:
                failures += 1
                log = _LOGS / f"{time.strftime('%Y%m%d-%H%M%S')}.log"
                log.write_bytes(result.stdout)
                summary += f"; see {log}"
            print(f"{run}/{runs}: {summary}", flush=True)
    sys.exit(f"{failures} of {runs} runs failed" if failures else 0)


if __name__ == "__main__":
    main()
