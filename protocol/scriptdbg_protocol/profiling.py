"""The profiler. Docstrings here go into the protocol reference."""

from __future__ import annotations

from typing import Literal

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.schema import Struct


class Profiled(Struct):
    """A section or a function. Only a function has a `path` and a `line`, and only a graph's event
    an `anchor`."""

    kind: Literal["section", "function"]
    name: str
    path: str | None = None
    line: int | None = None
    anchor: str | None = None


class ThreadProfile(Struct):
    """The tree of one thread's calls, with an item in each list for each node. `thread` is its
    `thread_tag`, or 0 if it stands for many that have ended. A node's parent is an earlier one, or
    -1, and `what` is an index in the profile's `profiled`. Times are in nanoseconds, and leave out
    all time parked in the debugger. `total` is `own` and `waiting` and the children's totals.
    `waiting` was spent on locks, semaphores and joins. Calls under way count as far as they got. A
    node's `calls` is 0 if it only goes on from another, as a section that outlives its function."""

    thread: int
    name: str
    ended: bool = False
    parents: tuple[int, ...] = ()
    what: tuple[int, ...] = ()
    calls: tuple[int, ...] = ()
    total: tuple[int, ...] = ()
    own: tuple[int, ...] = ()
    waiting: tuple[int, ...] = ()


class Profile(Reply, name="profile"):
    """All that was timed in the `seconds` for which the profiler has been on since it was last
    reset, less those of stops. `notes` say what it lacks."""

    seconds: float
    profiled: tuple[Profiled, ...] = ()
    threads: tuple[ThreadProfile, ...] = ()
    notes: tuple[str, ...] = ()


class GetProfile(Request[Profile], name="get_profile"):
    """It works in any state."""


class SetProfiling(Request[Ok], name="set_profiling"):
    """Time the program's own sections, every script function, both or neither. There is one
    profiler for all clients. It goes off with the last of them, unless `--profile` began it."""

    sections: bool = False
    functions: bool = False


class ResetProfile(Request[Ok], name="reset_profile"):
    """Forget what has been timed."""


class ProfilingChanged(Event, name="profiling_changed"):
    """It also comes on joining, if the profiler is on."""

    sections: bool = False
    functions: bool = False


class FinalProfile(Event, name="final_profile"):
    """It comes before `exited`, if anything has been timed."""

    profile: Profile
