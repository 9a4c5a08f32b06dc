"""The first frame of a replay that is not as saved hashes have it."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg.tapes.following import QuietReplay, ended_before
from scriptdbg.tapes.hashes import FrameHash, Hasher


def first_difference(replay: QuietReplay, saved: Sequence[FrameHash]) -> list[str]:
    """Nothing if all frames agree. A new member changes the state of every frame, so it goes on
    until the drawing differs too."""
    hasher, told = Hasher(replay.program), []
    state_at = draw_at = None

    def compare(frame: int) -> bool:
        nonlocal state_at, draw_at
        if frame == len(saved):
            return False
        if state_at is None and hasher.state() != saved[frame].state:
            state_at = frame
        if hasher.draw() != saved[frame].draw:
            draw_at = frame
        return draw_at is None

    replay.run(compare)
    reached = -1 if replay.frames is None else replay.frames
    if state_at is not None and state_at == draw_at:
        told.append(f"Frame {state_at} is the first that differs, in state and in drawing.")
    elif state_at is not None:
        told.append(f"Frame {state_at} is the first that differs, in state.")
        if draw_at is not None:
            told.append(f"The drawing differs from frame {draw_at}.")
    elif draw_at is not None:
        told.append(f"Frame {draw_at} is the first that differs, in drawing.")
    elif reached == len(saved):
        told.append(f"Frame {reached} is the first that differs: the hashes end before it.")
    elif reached < len(saved) - 1:
        told.append(f"Frame {reached + 1} is the first that differs.")
        told.append(ended_before(reached + 1, replay.frames))
    return told
