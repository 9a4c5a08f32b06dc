"""What a tape holds. `files.py` reads and writes one, and docs/tapes.md describes the format."""

from __future__ import annotations

import hashlib
import os
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from scriptdbg_vm.engine.program import Options
    from scriptdbg_vm.runtime.machine import Machine

MARK_FRAMES = 60
MAX_PRINTS = 4096


class TapeError(Exception):
    """A tape cannot be read, written or run. The text names the cause."""


class Switch(NamedTuple):
    """At this position of one thread, the turn goes to another than the default."""

    thread: int
    statement: int
    offset: int
    to: int


class Input:
    """The mask of actions for each frame, as runs of equal ones."""

    def __init__(self, runs: Iterable[Sequence[int]] = ()) -> None:
        self._ends: list[int] = []  # No arrays, which are not safe to share with no GIL.
        self._masks: list[int] = []
        for count, mask in runs:
            self.add(mask, count)

    def __len__(self) -> int:
        return self._ends[-1] if self._ends else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Input) and other.runs() == self.runs()

    def add(self, mask: int, count: int = 1) -> None:
        if self._ends and self._masks[-1] == mask:
            self._ends[-1] += count
        elif count:
            self._masks.append(mask)  # First, since another thread may be reading.
            self._ends.append(len(self) + count)

    def at(self, frame: int) -> int:
        index = bisect_right(self._ends, frame)
        return self._masks[index] if index < len(self._ends) else 0

    def runs(self, frames: int | None = None) -> list[tuple[int, int]]:
        """Each is a count of frames and their mask. Any thread may ask."""
        ends = self._ends.copy()
        if frames is not None:
            ends = [min(end, frames) for end in ends]
        spans = zip([0, *ends], ends, self._masks.copy(), strict=False)
        return [(end - start, mask) for start, end, mask in spans if end > start]


@dataclass(frozen=True)
class Setup:
    """How the program was started. Scripts and stubs are named from its project's folder."""

    folder: Path
    script: str
    args: tuple[str, ...] = ()
    call: str | None = None
    frames: int | None = None
    stubs: tuple[str, ...] = ()
    threads: bool = True
    races: bool = False
    host: Mapping[str, Any] | None = None
    """For a mod: what its host offered it, as plain data. The host's doings are in the results."""

    @classmethod
    def of(cls, options: Options, machine: Machine) -> Setup:
        root = machine.loader.root
        stubs = tuple(name_within(root, each) for each in options.stubs)
        script, args = name_within(root, options.file), tuple(options.args)
        return cls(root, script, args, options.call, options.frames, stubs, options.threads)


@dataclass(frozen=True)
class End:
    frames: int
    """How many had ended."""
    statements: int | None
    """How many had begun, if they were counted."""
    exit_code: int
    is_cut: bool = False
    """The program would have gone on, so a replay is ended here."""
    failure: str | None = None
    """What went wrong, in a line."""


@dataclass(frozen=True)
class Tape:
    setup: Setup
    sources: Mapping[str, str]
    """The `digest` of each script that was loaded, and of project.godot."""
    seed: int
    end: End
    actions: tuple[str, ...] = ()
    """The name of each bit of the input."""
    input: Input = field(default_factory=Input)
    switches: Sequence[Switch] = ()
    luck: Sequence[int] = ()
    """The first draws of entropy. Any later ones follow from the seed."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    results: Sequence[tuple[str, Any]] = ()
    """What came from outside, in order: each is a kind and a value."""
    prints: Sequence[int] | None = None
    """A checksum of each of the first `MAX_PRINTS` prints and reports, to compare a replay with."""
    marks: Sequence[int] = ()
    """Likewise: the count of statements after every `MARK_FRAMES` frames."""
    inexact: tuple[str, ...] = ()
    """Why a replay may differ from what was recorded, if it may."""


def moved_to(actions: Sequence[str], mask: int, recorded: Sequence[str]) -> int:
    """A tape's mask, for a program whose actions may be more or in another order.

    One that it no longer has was renamed, if a new one is in its place."""
    moved = 0
    for bit in (bit for bit in range(mask.bit_length()) if mask >> bit & 1):
        if bit < len(recorded) and recorded[bit] in actions:
            moved |= 1 << actions.index(recorded[bit])
        elif bit < len(actions) and actions[bit] not in recorded:
            moved |= 1 << bit
    return moved


def name_within(folder: Path, path: Path) -> str:
    real = os.path.realpath(path)
    try:
        return Path(os.path.relpath(real, folder)).as_posix()
    except ValueError:  # It is on another drive.
        return Path(real).as_posix()


def printable(text: str) -> str:
    """Keeps a tape's control characters away from the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def digest(text: str) -> str:
    """Of decoded text, so that a checkout with other line endings is no change."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def sources_of(machine: Machine) -> dict[str, str]:
    project = machine.loader.project
    scripts = (each for each in machine.loader.scripts() if not project.is_bundled(each.path))
    found = {name_within(project.root, each.path): digest(each.source.text) for each in scripts}
    return found | (
        {"project.godot": digest(project.settings.text)} if project.settings.text else {}
    )
