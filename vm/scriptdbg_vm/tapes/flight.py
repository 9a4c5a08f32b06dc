"""The flight recorder: the input of a program that nobody thought to record."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.chance import Chance

if TYPE_CHECKING:
    from scriptdbg_vm.engine.program import Options
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.tapes.tape import Tape

FRAMES = 36_000
"""Ten minutes, at two bytes each."""
_MAX_DRAWS = 256

_Plain = TypeVar("_Plain")


class FlightRecorder(Chance):
    """Real chance, which also notes whatever would make a replay of the input differ."""

    def __init__(self, machine: Machine, options: Options) -> None:
        self._machine = machine
        self._options = options
        self._ring = array("H", bytes(2 * FRAMES))
        self._begun = 0
        self._luck: list[int] = []  # An array is not safe to grow with no GIL.
        self._constants: dict[str, Any] = {}
        self._inexact: dict[str, None] = {}  # An ordered set.

    def spoil(self, why: str) -> None:
        self._inexact[why] = None

    def actions(self, held: int) -> int:
        self._ring[self._begun % FRAMES] = held
        self._begun += 1
        return held

    def entropy(self) -> int:
        bits = super().entropy()
        if self._machine.apart.is_on:
            pass
        elif len(self._luck) < _MAX_DRAWS:
            self._luck.append(bits)
        else:
            self.spoil(f"it seeded more than {_MAX_DRAWS} random generators")
        return bits

    def ticks(self) -> float:
        self._inexact["it read the wall clock"] = None
        return super().ticks()

    def unix_time(self) -> float:
        self._inexact["it read the wall clock"] = None
        return super().unix_time()

    def processors(self) -> int:
        return self.constant("processors", super().processors())

    def constant(self, kind: str, value: _Plain) -> _Plain:
        self._constants[kind] = value
        return value

    def outside(self, kind: str, fetch: Callable[[], _Plain]) -> _Plain:
        self.spoil(f"it read from {kind}, which is not kept")
        return fetch()

    # Any thread may ask these, at any moment.

    @property
    def frames(self) -> int:
        """How many have begun."""
        return self._begun

    def action_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in engine_of(self._machine).actions.bindings())

    def runs(self) -> list[tuple[int, int]]:
        """Counts of frames and their masks, with no action held in those that the ring has lost."""
        begun, ring, since = self._begun, self._ring.tolist(), self._begun
        first = min(begun, max(0, since + (since > begun) - FRAMES))  # Main may have gone on.
        masks = (ring[frame % FRAMES] for frame in range(first, begun))
        runs = [(len([*run]), mask) for mask, run in groupby(masks)]
        return [(first, 0), *runs] if first else runs

    def inexact(self) -> tuple[str, ...]:
        found = ["its threads ran freely"] * engine_of(self._machine).threads.has_started_any
        if (lost := self._begun - FRAMES) > 0:
            found.append(f"the ring wrapped, and lost the input of the first {lost:,} frames")
        return (*found, *self._inexact.copy())

    def tape(self) -> Tape:
        from scriptdbg_vm.tapes.tape import End, Input, Setup, Tape, sources_of

        masks = Input(self.runs())
        return Tape(
            Setup.of(self._options, self._machine),
            sources_of(self._machine),
            seed=0,
            end=End(len(masks), None, int(self._machine.failed), is_cut=True),
            actions=self.action_names(),
            input=masks,
            luck=self._luck.copy(),
            constants=self._constants.copy(),
            inexact=self.inexact(),
        )
