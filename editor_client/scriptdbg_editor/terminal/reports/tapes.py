"""Tapes."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Report
from scriptdbg_protocol.schema import Struct


class Action(Struct):
    """An input action that was pressed `presses` times, and held for `frames` frames in all."""

    name: str
    presses: int
    frames: int


class Tape(Report, type="tape"):
    """`kind` is `free`, `seeded` or `tape`; only a free run cannot go back. `frame` of its `frames`
    have ended, and a seek up to `indexed` is quick. `inexact` says why a replay may differ, and
    `warnings` how this one differs from its tape."""

    kind: str
    seed: int | None
    frame: int
    frames: int
    indexed: int
    travelling: bool
    inexact: tuple[str, ...]
    warnings: tuple[str, ...]
    input: tuple[Action, ...]


class SavedTape(Report, type="saved_tape"):
    """A tape was written. `inexact` says why its replay may differ."""

    path: str
    frames: int
    inexact: tuple[str, ...]
