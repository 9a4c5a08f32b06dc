"""Ending Python code that the debugger runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from scriptdbg.core.leash import Leash

T = TypeVar("T")


class Interrupted(BaseException):
    pass


def run_leashed(work: Callable[[], T], leash: Leash) -> T:
    return work()


def enforce() -> None:
    pass


def forget_all() -> None:
    pass
