"""Starts the command line, and weighs and times processes."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from resource import struct_rusage

RUN = [sys.executable, "-m", "scriptdbg", "run"]


def usage_of(command: Sequence[str]) -> struct_rusage:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage


def peak_megabytes(command: Sequence[str]) -> float:
    """It counts what this process held when it started that one, so call it early."""
    return usage_of(command).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def cpu_seconds(pid: int) -> float:
    """On Linux. Elsewhere it is the clock's time."""
    if sys.platform != "linux":
        return time.perf_counter()
    return time.clock_gettime(~pid << 3 | 2)  # As C's `clock_getcpuclockid` makes it.


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024
