"""Collecting the cycles that debugging leaves behind, in a process with no GIL.

That Python collects only once the process has grown by a tenth, and then keeps the pages. So a long
session would add a tenth again and again.
"""

from __future__ import annotations

import gc
import math
import time
from contextlib import suppress

from scriptdbg.core import own_threads
from scriptdbg.core.gil import HAS_GIL

REST_RATIO = 100
"""It rests this many times as long as it worked, since a collection stops every thread."""
MIN_REST_SECONDS = 1.0


class Sweeper:
    def __init__(self) -> None:
        self._due = math.inf if HAS_GIL else time.monotonic() + MIN_REST_SECONDS

    def sweep_if_due(self) -> None:
        """Call it with the debugger's lock held, at a moment when a pause will not be noticed."""
        if (now := time.monotonic()) >= self._due:
            self._due = now + MIN_REST_SECONDS
            with suppress(RuntimeError):  # No thread is to be had just now.
                own_threads.start(self._sweep)

    def _sweep(self) -> None:
        if gc.isenabled():
            began = time.thread_time()
            gc.collect()
            self._due += (time.thread_time() - began) * REST_RATIO
