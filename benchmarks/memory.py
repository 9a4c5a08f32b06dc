"""Weighs a process."""

import os
import subprocess
import sys


def peak_megabytes(command: list[str]) -> float:
    """It counts what this process held when it started that one, so call it early."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
