"""The target's `sitecustomize`. It hurries the debugger, and answers what the protocol cannot."""

from __future__ import annotations

import gc
import json
import os
import socket
import sys
import traceback
from collections import Counter
from typing import Any

from scriptdbg.analysis.watching import log
from scriptdbg.core import own_threads
from scriptdbg.core.debugger import TIMEOUT_SECONDS

HURRY = 50
"""Nearly all of a run would go on the state machine's half seconds."""


def instances(module: str, name: str) -> list[Any]:
    """None, if the process has had no use for the module."""
    kind = getattr(sys.modules.get(module), name, ())
    return [each for each in gc.get_objects() if issubclass(type(each), kind)]


def empty_bounded_caches() -> None:
    """How full they are is chance, and would hide a small leak."""
    for cache in instances("functools", "_lru_cache_wrapper"):
        if cache.cache_parameters()["maxsize"] is not None:
            cache.cache_clear()
    for machine in instances("scriptdbg_vm.runtime.machine", "Machine"):
        machine.snippets.clear()
    if names := sys.modules.get("scriptdbg.languages.python.feeds.locks.names"):
        names._last_search[1].clear()


def pooled_threads() -> int:
    """They start on demand and then stay, so it is chance when a pool comes to be full."""
    pools = instances("scriptdbg_vm.engine.pool", "WorkerThreadPool")
    workers: int = sum(min(len(each.workers()), each._size) for each in pools)
    return workers + min(len(own_threads._idle), own_threads._MOST_IDLE)


def census() -> object:
    empty_bounded_caches()
    gc.collect()
    blocks = sys.getallocatedblocks()
    objects = Counter(type(it).__qualname__ for it in gc.get_objects())
    return blocks, pooled_threads(), objects


def stacks() -> object:
    return "\n".join(
        f"OS thread {ident}:\n{''.join(traceback.format_stack(frame))}"
        for ident, frame in sys._current_frames().items()
    )


def serve() -> None:
    line = socket.socket(fileno=int(os.environ["STRESS_AGENT"]))
    for question in line.makefile():
        answer = {"census": census, "stacks": stacks}[question.strip()]()
        line.sendall(json.dumps(answer).encode() + b"\n")
        del answer


if __name__ == "sitecustomize":
    TIMEOUT_SECONDS.update({kind: seconds / HURRY for kind, seconds in TIMEOUT_SECONDS.items()})
    log.CAPACITY = 50  # So that the warm-up fills it.
    own_threads.start(serve)
