"""The table that handlers enter themselves in."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar

from scriptdbg_protocol.message import Request


class Served(Enum):
    AT_ONCE = auto()  # By the I/O thread, under the lock. Its events come before its reply.
    AS_RUN_CONTROL = auto()  # Likewise, but its reply comes first.
    ASIDE = auto()  # Under the lock, the handler may give a function to call off it, aside.
    BY_FOCUS = auto()  # By the focused thread or the stand-in, without the lock.
    BY_OWN_JOB = auto()  # Under the lock, the handler submits a job that will answer.
    BY_MAIN = auto()  # The handler also gets a leash.
    BY_MAIN_WITH_SCRIPT = auto()  # Likewise, but only where it is safe to run script.


Handler = TypeVar("Handler", bound=Callable[..., object])

HANDLERS: dict[type[Request[Any]], tuple[Served, Callable[..., object]]] = {}
ADMISSIONS: dict[type[Request[Any]], Callable[..., Any]] = {}


def handles(served: Served, *requests: type[Request[Any]]) -> Callable[[Handler], Handler]:
    def enter(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(requests, (served, handler)))
        return handler

    return enter


def admits(request: type[Request[Any]]) -> Callable[[Handler], Handler]:
    """For a capture that may not simply wait for main. The function sees it as it arrives, and
    refuses it, or gives the seconds that it may wait, or None for no limit."""

    def enter(admit: Handler) -> Handler:
        ADMISSIONS[request] = admit
        return admit

    return enter
