"""Tapes, and going back in a seeded run. Docstrings here go into the protocol reference."""

from __future__ import annotations

from typing import Literal

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.requests import Resume
from scriptdbg_protocol.schema import Struct


class TapeState(Struct):
    """`kind` is `free` where only the flight recorder runs, `seeded` for a live run that can go
    back, and `tape` for a replay. `frame` of its `frames` have ended, and a seek up to `indexed` is
    quick. While `travelling`, it runs to another moment and no stop counts. `inexact` says why a
    replay of it may differ, and `warnings` what differs from the tape that it replays."""

    kind: Literal["free", "seeded", "tape"]
    frame: int
    frames: int
    indexed: int = 0
    seed: int | None = None
    travelling: bool = False
    inexact: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class TapeChanged(Event, name="tape_changed"):
    """Only a seeded run or a replay sends it: on joining, as a journey begins, goes on and ends,
    and when `indexed`, `inexact` or `warnings` change. It does not come for each frame."""

    state: TapeState


class TapeInput(Reply, name="tape_input"):
    """`runs` is flat: a count of frames, their mask, and so on, from the frame `first`. Bit N of a
    mask is `actions[N]`."""

    state: TapeState
    actions: tuple[str, ...] = ()
    first: int = 0
    runs: tuple[int, ...] = ()


class GetTape(Request[TapeInput], name="get_tape"):
    """The state of the tape, and its input from the frame `first` on. It works in any state."""

    first: int = 0


class TapeData(Reply, name="tape_data"):
    """A part of a tape file of `size` bytes."""

    data: bytes
    size: int
    frames: int
    inexact: tuple[str, ...] = ()


class DumpTape(Request[TapeData], name="dump_tape"):
    """The run so far as a tape, from the flight recorder unless it is seeded. It works in any
    state. An `offset` of 0 makes the file, and others fetch the rest of that one."""

    offset: int = 0


class StepBack(Resume, name="step_back"):
    """Go back to the focused thread's previous statement: whichever it ran last for `into`, that of
    the same call for `over`, and the one that made the call for `out`. Breakpoints do not count.

    This and the three that follow begin a journey, in which threads exit and come again under the
    same TIDs. It ends in a stop, and `break` ends it early."""

    kind: Literal["into", "over", "out"] = "over"


class ReverseContinue(Resume, name="reverse_continue"):
    """Go back to the last breakpoint, watchpoint or error, or else to the start."""


class Seek(Request[Ok], name="seek"):
    """Go to where `frame` frames have ended, earlier or later. It needs no stop."""

    frame: int


class GoToWrite(Resume, name="go_to_write"):
    """Go back to just before the last write of a variable, a member or an element, named as in
    `evaluate`, and stop for the reason `write`. If there was none, it comes back to the same place,
    with a `pause` whose text says so. An empty `expression` is the place that was last sought."""

    expression: str = ""
    tid: bytes | None = None
    frame: int = 0
