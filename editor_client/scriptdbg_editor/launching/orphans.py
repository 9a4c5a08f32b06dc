"""What must be done for a launched program after we are gone. Neither works on Windows."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_WATCH = """
read dismissal && exit
left=$1
[ "$left" -gt 0 ] && kill -s TERM -- "-$0"
while [ "$left" -gt 0 ]; do
    sleep 1
    kill -s 0 -- "-$0" || exit
    left=$((left - 1))
done
kill -s KILL -- "-$0"
"""
_DISCARD = "exec 3<&0; cat <&3 &"  # The shell ends at once, and leaves us no child to wait for.


@contextmanager
def killed_with_us(group: int, patience: int = 0) -> Iterator[None]:
    """Have a process group end if we die inside the block, even by SIGKILL. With
    `patience`, it first gets SIGTERM and that many seconds."""
    watcher = None
    if sys.platform != "win32":
        with suppress(OSError):  # There is no shell, as in some containers.
            watcher = _shell(_WATCH, str(group), str(patience), stdin=subprocess.PIPE)
    try:
        yield
    finally:
        if watcher is not None:
            watcher.communicate(b"\n")


def discard_from(descriptor: int) -> None:
    """Keep a pipe drained for as long as it has a writer, who would otherwise get SIGPIPE."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.set_blocking(descriptor, True)
            _shell(_DISCARD, stdin=descriptor).wait()


def _shell(script: str, *words: str, stdin: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", script, *words],
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
