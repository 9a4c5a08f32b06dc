"""Runs the benchmarks, each in a process of its own, and then lists the goals that were missed.

It fails if a benchmark does. A missed goal is only listed, since a busy machine can miss any.
"""

from __future__ import annotations

import argparse
import ast
import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.goals import MET, MISSED
from benchmarks.peers import PEERS, Peer

HERE = Path(__file__).resolve().parent
BENCHMARKS = {
    file.stem.removesuffix("_speed"): file
    for pattern in ("*_speed.py", "scaling.py")
    for file in sorted(HERE.glob(pattern))
}


class Outcome(NamedTuple):
    has_failed: bool
    lines: list[str]

    def judged(self, verdict: str) -> list[str]:
        return [line.strip() for line in self.lines if line.rstrip().endswith(f") {verdict}")]


def summary_of(file: Path) -> str:
    """Read, not imported, so that a benchmark which cannot start fails alone."""
    with suppress(SyntaxError):
        return (ast.get_docstring(ast.parse(file.read_bytes())) or "").partition("\n")[0]
    return ""


def processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def describe_machine() -> None:
    build = "" if getattr(sys, "_is_gil_enabled", lambda: True)() else " with no GIL"
    load = f", load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    print(f"{platform.system()} {platform.release()}, {processor()}, {os.cpu_count()} cores{load}")
    print(f"Python {platform.python_version()}{build}")
    for peer in PEERS:
        print(f"{peer.name} {version}" if (version := peer.version()) else peer.absence)


def run(name: str, file: Path) -> Outcome:
    print(f"\n== {name} ==\n{summary_of(file)}\n", flush=True)
    command = [sys.executable, "-u", "-m", f"{file.parent.name}.{file.stem}"]
    # With no bytecode cache, each start would be timed with its compiling.
    environment = {key: it for key, it in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONIOENCODING"] = "utf-8"
    lines, began = [], time.monotonic()
    with subprocess.Popen(
        command, cwd=file.parents[1], env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        assert process.stdout
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    ending = f"FAILED with status {process.returncode} after" if process.returncode else "took"
    print(f"\n{name} {ending} {time.monotonic() - began:.0f} s", flush=True)
    return Outcome(process.returncode != 0, lines)


def conclude(outcomes: dict[str, Outcome], absent: list[Peer]) -> int:
    met = sum(len(each.judged(MET)) for each in outcomes.values())
    missed = [(name, line) for name, each in outcomes.items() for line in each.judged(MISSED)]
    print(f"\n== Goals: {met} met, {len(missed)} missed ==")
    for name, line in missed:
        print(f"{name}: {line}")
    for peer in absent:
        print(peer.absence)
    if failed := [name for name, each in outcomes.items() if each.has_failed]:
        print(f"These failed, so some figures are lacking: {', '.join(failed)}")
    return 1 if failed else 0


def main() -> int:
    listing = "\n".join(f"  {name:<12}{summary_of(file)}" for name, file in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"benchmarks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="all of them, if none is named")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]!r}. There are {', '.join(BENCHMARKS)}.")
    describe_machine()
    outcomes = {name: run(name, BENCHMARKS[name]) for name in names}
    return conclude(outcomes, [peer for peer in PEERS if not peer.version()])


if __name__ == "__main__":
    sys.exit(main())
