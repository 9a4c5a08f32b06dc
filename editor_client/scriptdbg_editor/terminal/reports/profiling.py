"""The profiler."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Report
from scriptdbg_protocol.schema import Struct


class Timing(Struct):
    """`kind` is `section` or `function`, and only a function has a `path` and a `line`. Times are
    in nanoseconds: `own` and `waiting` were spent in it, and `total` adds all below it. A sum over
    all threads has no `thread`, and thread 0 stands for many that have ended. A graph's event has
    its node's id as `anchor`."""

    kind: str
    name: str
    path: str | None
    line: int | None
    thread: int | None
    thread_name: str | None
    calls: int
    own: int
    total: int
    waiting: int
    anchor: str | None = None


class Branch(Struct):
    """What was timed within the last branch before it whose `depth` is one less. `omitted` counts
    its children that were left out."""

    depth: int
    timing: Timing
    omitted: int


class Profiling(Report, type="profiling"):
    """What the profiler is timing."""

    sections: bool
    functions: bool


class Profile(Report, type="profile"):
    """The first `rows` of the `total`, in the order of `sort`. The profiler has been on for
    `seconds`, and `notes` say what it lacks."""

    rows: tuple[Timing, ...]
    total: int
    sort: str
    seconds: float
    notes: tuple[str, ...]


class ProfileTree(Report, type="profile_tree"):
    """Each thread's calls, the longest first. `omitted` counts the outermost ones that were left
    out. `seconds` and `notes` are as in `profile`."""

    branches: tuple[Branch, ...]
    omitted: int
    seconds: float
    notes: tuple[str, ...]


class SavedProfile(Report, type="saved_profile"):
    """A profile of so many `threads` was written for speedscope."""

    path: str
    threads: int
    seconds: float
    notes: tuple[str, ...]
