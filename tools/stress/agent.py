"""The target's `sitecustomize`. It hurries the debugger, and answers what the protocol cannot."""

from __future__ import annotations

import functools
import gc
import json
import os
import socket
import sys
import traceback
from collections import Counter

from scriptdbg.analysis.watching import log
from scriptdbg.core import own_threads
from scriptdbg.core.debugger import TIMEOUT_SECONDS

HURRY = 50
"""Nearly all of a run would go on the state machine's half seconds."""


_Cache = type(functools.cache(len))


def empty_bounded_caches() -> None:
    """How full they are is chance, and would hide a small leak."""
    machines = getattr(sys.modules.get("scriptdbg_vm.runtime.machine"), "Machine", ())
    for each in gc.get_objects():
        if type(each) is _Cache and each.cache_parameters()["maxsize"] is not None:
            each.cache_clear()
        elif issubclass(type(each), machines):
            each.snippets.clear()


def census() -> object:
    empty_bounded_caches()
    gc.collect()
    blocks = sys.getallocatedblocks()
    return blocks, Counter(type(each).__qualname__ for each in gc.get_objects())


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
