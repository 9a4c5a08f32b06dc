"""Time that passes only now and then."""

from __future__ import annotations

from time import perf_counter


class Stopwatch:
    """One thread at a time may set it, and any may read it with no lock."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = (0.0, None)

    @property
    def is_running(self) -> bool:
        return self._state[1] is not None

    def seconds(self) -> float:
        """For which it has run so far."""
        total, since = self._state
        return total if since is None else total + perf_counter() - since

    def set_running(self, is_running: bool) -> None:
        if is_running != self.is_running:
            self._state = (self.seconds(), perf_counter() if is_running else None)
