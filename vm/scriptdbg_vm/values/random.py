"""The PCG32 generator, drawn from as Godot does, so that a seed gives the same numbers."""

import math
import threading
from collections.abc import Sequence

from scriptdbg_vm.values.errors import LoggedError
from scriptdbg_vm.values.numbers import EPSILON, float32, int32, wrap

_MASK32 = (1 << 32) - 1
_MASK64 = (1 << 64) - 1
_MULTIPLIER = 6364136223846793005
_INCREMENT = 1442695040888963407 << 1 | 1


class Pcg32:
    """A stream of random numbers. Threads may share one: each draw is atomic."""

    def __init__(self, seed: int) -> None:
        # Guards `_state`. Re-entrant, as a destructor may run script in the middle of a draw.
        self._lock = threading.RLock()
        self.seed = seed

    @property
    def seed(self) -> int:
        return self._seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._seed = wrap(seed)
        self.state = (_INCREMENT + seed) * _MULTIPLIER + _INCREMENT

    @property
    def state(self) -> int:
        return wrap(self._state)

    @state.setter
    def state(self, state: int) -> None:
        with self._lock:
            self._state = state & _MASK64

    def randi(self) -> int:
        """Draw 32 bits."""
        with self._lock:
            state = self._state
            self._state = (state * _MULTIPLIER + _INCREMENT) & _MASK64
        bits = ((state >> 18) ^ state) >> 27 & _MASK32
        rotation = state >> 59
        return (bits >> rotation | bits << (32 - rotation)) & _MASK32

    def randi_range(self, first: int, last: int) -> int:
        """Draw an int between two inclusive bounds, given in either order."""
        low, high = sorted((int32(first), int32(last)))
        if low == high:
            return low
        choices = high - low + 1
        biased_below = (1 << 32) % choices
        while (bits := self.randi()) < biased_below:
            pass
        return low + bits % choices

    def randf(self) -> float:
        """Draw a 32-bit float from 0 to 1."""
        return float32(self._fraction(words=1))

    def randd(self) -> float:
        """Draw a 64-bit float from 0 to 1."""
        return self._fraction(words=2)

    def randf_range(self, low: float, high: float) -> float:
        low = float32(low)
        return float32(float32(self.randf() * float32(float32(high) - low)) + low)

    def randfn(self, mean: float, deviation: float) -> float:
        """Draw a normally distributed 32-bit float."""
        return float32(mean + deviation * box_muller(self.randf(), self.randf()))

    def rand_weighted(self, weights: Sequence[float]) -> int:
        """Draw an index, each as likely as its weight."""
        weights = list(weights)
        if not weights:
            raise LoggedError("Weights array is empty.", -1)
        total = 0.0
        for weight in weights:
            total = float32(total + weight)
        remaining = float32(self.randf() * total)
        for index, weight in enumerate(weights):
            remaining = float32(remaining - weight)
            if remaining < 0:
                return index
        return max((index for index, weight in enumerate(weights) if weight > 0), default=-1)

    def _fraction(self, words: int) -> float:
        # One draw picks the exponent, so that small results are as precise as large ones.
        exponent_bits = self.randi()
        if exponent_bits == 0:
            return 0.0
        significand = 0
        for _ in range(words):
            significand = significand << 32 | self.randi()
        significand |= 1 << (32 * words - 1) | 1
        return math.ldexp(significand, exponent_bits.bit_length() - 32 * (words + 1))


def box_muller(radius: float, turn: float) -> float:
    """Make one standard normal number from two uniform ones."""
    if radius < EPSILON:
        radius += EPSILON
    return math.cos(math.tau * turn) * math.sqrt(-2.0 * math.log(radius))
