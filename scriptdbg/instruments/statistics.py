"""Round-robin series of the events' values."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class Statistics:
    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments

    def set_always_on(self, name: object, is_on: object, owner: Hashable = None) -> None:
        raise NotImplementedError

    def set_time(self, seconds: object) -> None:
        raise NotImplementedError

    def lines(
        self, name: object, span: object, width: object, height: object
    ) -> dict[str, list[tuple[float, float]]]:
        raise NotImplementedError

    def drop(self, owner: Hashable) -> None:
        pass
