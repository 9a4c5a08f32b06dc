"""One pass over a seeded run: its chance, what is noted of it, and how it compares with a tape.

All that comes from outside is logged, and read back from the log wherever that reaches. So a replay
is a run whose log was filled in beforehand, and going back in a live run repeats nothing.
"""

from __future__ import annotations

import hashlib
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Aborted
from scriptdbg_vm.runtime.chance import Chance
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.seeded.spans import Spans
from scriptdbg_vm.tapes.tape import (
    MARK_FRAMES,
    MAX_PRINTS,
    End,
    Input,
    Setup,
    Switch,
    Tape,
    moved_to,
    name_within,
    sources_of,
)
from scriptdbg_vm.values.errors import ScriptError

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.seeded.scheduler import Scheduler

EPOCH = 1_704_067_200
"""A seeded run starts as 2024 does, in UTC."""
PROCESSORS = 8
MAX_SWITCHES = 1_000_000
"""The tape ends here, and the run goes on."""

_Plain = TypeVar("_Plain")


@dataclass(slots=True)
class Cursor:
    """How far into the log the run is. A checkpoint holds it."""

    frames: int = 0
    draws: int = 0
    results: int = 0
    lines: int = 0
    notes: int = 0
    switches: int = 0


class Take(Chance):
    """Only the thread that has the turn uses it, except for `tape`."""

    def __init__(self, machine: Machine, seed: int, source: Tape | None = None) -> None:
        self.seed = seed
        self.source = source
        """The tape that is being replayed."""
        self.allows_new_scripts = source is None
        self.cursor = Cursor()
        self.is_silent = False
        """Output is dropped, and is still news when the run next comes to it."""
        self.left: str | None = None
        """Where and how the replay first left its tape."""
        self.altered: str | None = None
        """How a debugger has changed the run."""
        self._machine = machine
        self._cursor_when_altered = self.cursor
        self._shown = Spans()
        self._noted = Spans()
        self._input = source.input if source else Input()
        self._results = list(source.results) if source else []
        self._constants: dict[str, Any] = dict(source.constants) if source else {}
        # No arrays: with no GIL, reading one as another thread grows it corrupts the heap.
        self._switches: list[int] = []
        self._prints: list[int] = []
        self._marks: list[int] = []
        self._end_when_full: End | None = None
        self._furthest = 0, 0
        machine.chance = self

    @property
    def _scheduler(self) -> Scheduler:
        return cast("Scheduler", self._machine.scheduler)

    # Chance

    def monotonic(self) -> float:
        return self._scheduler.clock.seconds()

    def unix_time(self) -> float:
        return EPOCH + self.monotonic()

    def local_time(self) -> time.struct_time:
        return time.gmtime(self.unix_time())

    def processors(self) -> int:
        return cast(int, self._constants.get("processors", PROCESSORS))

    def constant(self, kind: str, value: _Plain) -> _Plain:
        return cast(_Plain, self._constants.setdefault(kind, value))

    def entropy(self) -> int:
        draw = self.cursor.draws
        self.cursor.draws += not self._machine.apart.is_on
        if self.source and draw < len(self.source.luck):
            return self.source.luck[draw]
        return int.from_bytes(hashlib.sha256(f"{self.seed}:{draw}".encode()).digest()[:8])

    def actions(self, held: int) -> int:
        frame = self.cursor.frames
        self.cursor.frames += 1
        if self.source is None and frame == len(self._input):
            self._input.add(held)
        mask = self._input.at(frame)
        if mask and self.source is not None:
            return moved_to(engine_of(self._machine).actions.names(), mask, self.source.actions)
        return mask

    def outside(self, kind: str, fetch: Callable[[], _Plain]) -> _Plain:
        if self._machine.apart.is_on:
            raise ScriptError(f"A debugger cannot reach {kind} in a seeded run.")
        self._check_running()
        index = self.cursor.results
        if self.source is None and index == len(self._results):
            self._results.append((kind, fetch()))
        recorded, value = self._results[index] if index < len(self._results) else (None, None)
        if recorded != kind:
            if recorded is None:
                self._finish_if_cut()
            self.leave(f"it asks for {kind}, where the tape has {recorded or 'nothing more'}")
            raise ScriptError(f"The tape has no result of {kind} here.")
        self.cursor.results += 1
        return cast(_Plain, value)

    def is_news(self, text: str) -> bool:
        if self._machine.apart.is_on:
            return True
        self._check_running()
        line, recorded = self.cursor.lines, None if self.source is None else self.source.prints
        if recorded is not None and len(recorded) <= line < MAX_PRINTS:
            self._finish_if_cut()
        self.cursor.lines += 1
        if line < MAX_PRINTS:
            checksum = zlib.crc32(text.encode(errors="surrogatepass")) & 0xFFFF
            if line == len(self._prints):
                self._prints.append(checksum)
            if recorded is not None and [*recorded[line : line + 1]] != [checksum]:
                self.leave(f"line {line + 1} of its output, {text[:60]!r}, is not the tape's")
        return not self.is_silent and self._shown.add(line)

    def is_first_pass(self) -> bool:
        if self._machine.apart.is_on:
            return True
        self._check_running()
        self.cursor.notes += 1
        return not self.is_silent and self._noted.add(self.cursor.notes - 1)

    def _finish_if_cut(self) -> None:
        """The tape has no more. It may have been cut in the middle of its last statement."""
        scheduler, context = self._scheduler, self._machine.current()
        if context is not None and scheduler.statements >= scheduler.cut:
            scheduler.finish(context)

    def _check_running(self) -> None:
        """A thread that was stopped within a statement must not finish it for all to see."""
        if self._scheduler.ending is not None:
            raise Aborted("The run is being unwound.")

    # What the scheduler and the main loop say

    def admit(self, scripts: Sequence[Script]) -> None:
        if self.source is None or self.allows_new_scripts:
            return
        project = self._machine.loader.project
        for script in scripts:
            name = name_within(self.source.setup.folder, script.path)
            if name not in self.source.sources and not project.is_bundled(script.path):
                raise ScriptError(
                    f"The tape does not name {name}, so it is not run. --new-scripts allows it."
                )

    def switched(self, runner: Runner, chosen: Runner) -> None:
        if self.cursor.switches == MAX_SWITCHES:
            self._end_when_full = self._end_when_full or self.end_here(0, is_cut=True)
            return
        if 4 * self.cursor.switches == len(self._switches):
            self._switches.extend((runner.number, runner.statements, runner.offset, chosen.number))
        self.cursor.switches += 1

    def frame_ended(self, frames: int) -> None:
        if frames % MARK_FRAMES or not frames:
            return
        index, statements = frames // MARK_FRAMES - 1, self._scheduler.statements
        if index == len(self._marks):
            self._marks.append(statements)
        if self.source and (marks := self.source.marks[index : index + 1]):
            self._compare_statements(marks[0])

    def compare_end(self, exit_code: int) -> None:
        """The program is over, though its tape was not cut."""
        assert self.source is not None
        end, frames = self.source.end, engine_of(self._machine).frame
        if end.statements is None:
            return
        if frames != end.frames:
            self.leave(f"it ended, and the tape has {end.frames} frames")
        self._compare_statements(end.statements)
        if exit_code != end.exit_code:
            self.leave(f"it ended with exit code {exit_code}, and the tape with {end.exit_code}")

    def _compare_statements(self, recorded: int) -> None:
        if (run := self._scheduler.statements) != recorded:
            self.leave(f"it has run {run:,} statements by now, and the tape {recorded:,}")

    def leave(self, why: str) -> None:
        if self.left is not None or self.altered is not None:
            return
        runner = self._scheduler.current
        where = f"in frame {engine_of(self._machine).frame}"
        context = self._machine.current() or runner.context
        if context is not None and context.frames:
            place = context.frames[-1].place()
            where += f", on thread {runner.number} at {place.where} ({place.function})"
        self.left = f"The replay left its tape {where}: {why}."
        self._scheduler.audience.left_tape(self.left)

    # Going back

    def alter(self, how: str) -> None:
        """From here on it is another run than the one in the log."""
        if self.altered is None:
            self.altered, self._cursor_when_altered = how, replace(self.cursor)
            self._forget_after(self.cursor)

    def before_rewind(self) -> None:
        if self.altered is None:
            self._furthest = self.extent()
        else:
            self.altered = None
            self._forget_after(self._cursor_when_altered)

    def _forget_after(self, cursor: Cursor) -> None:
        self._furthest, self._end_when_full = (0, 0), None
        self._shown.forget_from(cursor.lines)
        self._noted.forget_from(cursor.notes)
        del self._switches[4 * cursor.switches :]
        del self._prints[cursor.lines :]
        del self._marks[max(cursor.frames - 1, 0) // MARK_FRAMES :]
        if self.source is None:
            self._input = Input(self._input.runs(cursor.frames))
            del self._results[cursor.results :]

    def start_over(self, seed: int) -> None:
        """For another run of the same program, which has been put back to its start."""
        self.seed, self.left = seed, None
        self._forget_after(Cursor())

    # The tape

    @property
    def input(self) -> Input:
        return self._input

    @property
    def action_names(self) -> tuple[str, ...]:
        """Of the bits of `input`."""
        if self.source is not None:
            return self.source.actions
        return tuple(name for name, _ in engine_of(self._machine).actions.bindings())

    def extent(self) -> tuple[int, int]:
        """The frames and the statements up to the furthest point that the run has reached."""
        statements, context = self._scheduler.statements, self._scheduler.current.context
        statements -= context is not None and context.hooks.is_at_safepoint
        return max(self._furthest, (engine_of(self._machine).frame, statements))

    def end_here(self, exit_code: int, *, is_cut: bool, failure: str | None = None) -> End:
        return End(*self.extent(), exit_code, is_cut, failure)

    def switches(self) -> list[Switch]:
        numbers = iter(self._switches.copy())
        return [Switch(*each) for each in zip(numbers, numbers, numbers, numbers, strict=False)]

    def tape(self, setup: Setup, end: End) -> Tape:
        """Any thread may ask. Make `end` first, since the run may be going on."""
        inexact = [self.altered] if self.altered else []
        if self._end_when_full is not None:
            end = self._end_when_full
            inexact.append(f"it is full after {MAX_SWITCHES:,} switches, and lacks the rest")
        return Tape(
            setup,
            sources_of(self._machine),
            self.seed,
            end,
            self.action_names,
            Input(self._input.runs()),
            self.switches(),
            self.source.luck if self.source else (),
            self._constants.copy(),
            self._results.copy(),
            self._prints.copy(),
            self._marks.copy(),
            tuple(inexact),
        )
