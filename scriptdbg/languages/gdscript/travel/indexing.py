"""Gets a long tape's checkpoints from another process, so that they are there before any seek.

That process replays the tape on a core of its own. If it fails, seeks are only slower.
"""

from __future__ import annotations

import atexit
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import scriptdbg_vm
from scriptdbg.core import own_threads
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript import supply
from scriptdbg.languages.gdscript.travel.seeded import SeededTimeline
from scriptdbg_vm.seeded import surveying
from scriptdbg_vm.seeded.checkpoints import Checkpoint
from scriptdbg_vm.tapes.tape import End

LONG_FRAMES, LONG_STATEMENTS = 600, 100_000
"""A tape with fewer of both replays whole in under a second."""
_TELLING_SECONDS = 0.25
_EXIT_SECONDS = 1.0
_START = (
    f"import sys; sys.path += sys.argv[1:]; import {supply.__name__}, {surveying.__name__}; "
    f"{supply.__name__}.supply_instruments(); {surveying.__name__}.main()"
)


def index_in_background(debugger: Debugger) -> None:
    """Call it once the program has compiled. It does nothing where that would not help."""
    timeline = debugger.timeline
    if not isinstance(timeline, SeededTimeline) or (tape := timeline.program.source) is None:
        return
    # The race detector's knowledge is in no checkpoint, and without threads nobody could listen.
    if debugger.checks.races or not tape.setup.threads or not _is_long(tape.end):
        return
    order = surveying.Order(tape, timeline.program.take.allows_new_scripts)
    with suppress(OSError, RuntimeError):
        own_threads.start(_Indexer(debugger, timeline, order).receive)


def _is_long(end: End) -> bool:
    return end.frames >= LONG_FRAMES or (end.frames > 1 and (end.statements or 0) > LONG_STATEMENTS)


class _Indexer:
    def __init__(
        self, debugger: Debugger, timeline: SeededTimeline, order: surveying.Order
    ) -> None:
        self._debugger, self._timeline, self._order = debugger, timeline, order
        self._is_done = threading.Event()
        self._process = _start_surveyor()
        atexit.register(self._stop)

    def receive(self) -> None:
        process, checkpoints, tells_at = self._process, self._timeline.checkpoints, 0.0
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            with suppress(OSError, EOFError, pickle.PickleError), process:
                pickle.dump(self._order, process.stdin)
                process.stdin.flush()
                while isinstance(message := pickle.load(process.stdout), Checkpoint):
                    checkpoints.add(message)
                    if time.monotonic() >= tells_at:
                        self._tell()
                        tells_at = time.monotonic() + _TELLING_SECONDS
                checkpoints.note_indexed(message)
        finally:
            self._is_done.set()
        self._tell()

    def _tell(self) -> None:
        with self._debugger.lock:
            self._timeline.tell()

    def _stop(self) -> None:
        """Python dies if it exits while a thread of ours is reading a stream."""
        self._process.kill()
        self._is_done.wait(_EXIT_SECONDS)


def _start_surveyor() -> subprocess.Popen[bytes]:
    """It imports the standard library and our very packages: nothing of the working directory's."""
    homes = Path(scriptdbg_vm.__file__).parents[1], Path(supply.__file__).parents[3]
    apart: dict[str, Any] = {"process_group": 0}  # Ctrl-C in a terminal is not meant for it.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        apart = {"creationflags": flags}
    return subprocess.Popen(
        [sys.executable, "-P", "-S", "-c", _START, *homes],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **apart,
    )
