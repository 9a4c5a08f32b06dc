"""What the fronts share of tapes: fetching one, and putting its state into words."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from scriptdbg_editor import files
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_protocol import events, tape_names, tapes

_MAX_BYTES = 256 << 20
_AFTER_ALL_INPUT = 1 << 53
_FRAME = re.compile(r"([-+]?) *([0-9]{1,15})")


@dataclass(frozen=True)
class TapeFile:
    data: bytes
    frames: int
    inexact: tuple[str, ...]
    """Why a replay of it may differ."""


class ActionUse(NamedTuple):
    action: str
    presses: int
    frames: int


class Cautions:
    """Gives each warning of a tape, and each reason why it is inexact, once."""

    def __init__(self) -> None:
        self._told: set[str] = set()
        self._notice = ""

    def hear(self, notice: events.Notice) -> None:
        """A change to a seeded run is announced just before the state that gives it as a reason."""
        self._notice = notice.text

    def new_in(self, state: tapes.TapeState) -> list[str]:
        cause, self._notice = self._notice.partition(", so ")[0], ""
        self._told.update(as_caution(it) for it in state.inexact if cause and it.startswith(cause))
        texts = dict.fromkeys([*map(as_caution, state.inexact), *state.warnings])
        new = [text for text in texts if text not in self._told]
        self._told.update(new)
        return new


def as_caution(inexact: str) -> str:
    return f"a replay may differ: {inexact}"


def position(kind: str, seed: int | None, frame: int, frames: int) -> str:
    """A sentence that says what kind of run it is, and how far it has got."""
    if kind == "free":
        return f"A free run at frame {frame}. The flight recorder is on, but it cannot go back."
    seeded = "" if seed is None else f" with seed {seed}"
    of_all = f" of {frames}" if kind == "tape" or frames > frame else ""
    return f"{'A tape' if kind == 'tape' else 'A live run'}{seeded}, at frame {frame}{of_all}."


async def fetch_state(session: Session) -> tapes.TapeState:
    """Unlike the model's, its `frame` is not behind."""
    return (await session.ask(tapes.GetTape(first=_AFTER_ALL_INPUT))).state


async def fetch_summary(session: Session) -> tuple[tapes.TapeState, list[ActionUse]]:
    """The state, and how much each action that was ever pressed was used."""
    page = await session.ask(tapes.GetTape())
    state, actions = page.state, page.actions
    presses, frames, before = Counter[int](), Counter[int](), 0
    while page.runs:
        for count, mask in zip(page.runs[::2], page.runs[1::2], strict=False):
            presses[mask & ~before] += 1
            frames[mask] += count
            before = mask
        if not page.first < (end := page.first + sum(page.runs[::2])) < state.frames:
            break
        page = await session.ask(tapes.GetTape(first=end))

    def total(counts: Counter[int], bit: int) -> int:
        return sum(count for mask, count in counts.items() if mask >> bit & 1)

    uses = (ActionUse(it, total(presses, n), total(frames, n)) for n, it in enumerate(actions))
    return state, [use for use in uses if use.frames]


async def frame_meant(session: Session, text: str) -> int:
    """Read `120`, `+5`, `-5` or `end`. A move stops short at either end of a tape."""
    if text == "end":
        return (await fetch_state(session)).frames
    if (match := _FRAME.fullmatch(text)) is None:
        raise RequestError("usage", f"{text!r:.80} is no frame; give a number, +N, -N or end")
    if not match[1]:
        return int(match[2])
    state = await fetch_state(session)
    frame = max(state.frame + int(match[1] + match[2]), 0)
    return min(frame, state.frames) if state.kind == "tape" else frame


async def fetch_tape(session: Session) -> TapeFile:
    """The run so far. A target keeps one dump for each client, so these take turns."""
    async with session.dumping:
        first = await session.ask(tapes.DumpTape())
        if first.size > _MAX_BYTES:
            raise RequestError("bad_request", f"the tape is too large: {first.size:,} bytes")
        data = bytearray(first.data)
        while len(data) < first.size:
            part = await session.ask(tapes.DumpTape(offset=len(data)))
            if not part.data:
                raise RequestError("bad_request", "the target sent only a part of the tape")
            data += part.data
    return TapeFile(bytes(data), first.frames, first.inexact)


async def save_tape(session: Session, name: str) -> tuple[str, TapeFile]:
    """Write the run so far, whole or not at all, and over no other kind of file. Gives the full
    path too."""
    path = os.path.expanduser(name)
    is_source = path.endswith(tape_names.SOURCE_SUFFIXES)
    if is_source or tape_names.would_spoil(path):
        raise RequestError("bad_request", f"{name} is no tape; choose a new name, such as run.tape")
    tape = await fetch_tape(session)
    return files.save(name, tape.data), tape
