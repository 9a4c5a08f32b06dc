"""The takers of snapshots."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from scriptdbg.instruments.callbacks import Callback

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class Takers:
    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments

    def set(self, name: object, callback: Callback | None, owner: Hashable = None) -> None:
        raise NotImplementedError

    def write(self, path: object, value: object, aggregate: object) -> None:
        raise NotImplementedError

    def drop(self, owner: Hashable) -> None:
        pass
