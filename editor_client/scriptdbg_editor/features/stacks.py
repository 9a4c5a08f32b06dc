"""Telling a program's own frames from those of its libraries."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg_protocol.structs import StackFrame


def own_frames(frames: Sequence[StackFrame]) -> Sequence[StackFrame]:
    """Or all of them, for a thread that runs only a library's code."""
    return [each for each in frames if not each.library] or frames


def innermost_own(frames: Sequence[StackFrame]) -> int:
    """The index of the first of `own_frames`."""
    return next((index for index, each in enumerate(frames) if not each.library), 0)
