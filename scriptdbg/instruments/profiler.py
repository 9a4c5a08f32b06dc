"""Sections and function timing."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class Profiler:
    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments

    def begin(self, name: object) -> None:
        raise NotImplementedError

    def end(self, name: object = "") -> None:
        raise NotImplementedError

    def section(self, name: object) -> AbstractContextManager[object]:
        raise NotImplementedError
