"""Ending a process none of whose own threads will ever do so."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from scriptdbg.core import own_threads
from scriptdbg.core.parking import Parker

FLUSH_SECONDS = 5.0
"""A stuck thread may hold a stream's lock, or nobody may be reading."""


def flush_output() -> None:
    """Write out what the program has printed."""
    done = Parker()

    def flush() -> None:
        for stream in sys.__stdout__, sys.__stderr__, sys.stdout, sys.stderr:
            with suppress(Exception):  # It may be closed, None or anything of the program's.
                stream.flush()  # type: ignore[union-attr]
        done.post()

    with suppress(RuntimeError):
        own_threads.start(flush)
        done.sleep(FLUSH_SECONDS)


def end_process(exit_code: int, *last_deeds: Callable[[], None]) -> NoReturn:
    """No exit handler runs, since it would wait for the program's threads or their locks."""
    for deed in last_deeds:
        with suppress(Exception):
            deed()
    os._exit(exit_code)
