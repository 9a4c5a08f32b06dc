"""The one door through which time, luck and keys enter a program."""

import os
import time


class Chance:
    """The real clock and real entropy. Replace `Machine.chance` to make a run repeatable."""

    def monotonic(self) -> float:
        return time.monotonic()

    def unix_time(self) -> float:
        return time.time()

    def entropy(self) -> int:
        """Return 64 unpredictable bits."""
        return int.from_bytes(os.urandom(8), "little")

    def actions(self, held: int) -> int:
        """Return the mask of input actions for the frame that begins. A player holds `held`."""
        return held
