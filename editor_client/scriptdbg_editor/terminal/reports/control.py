"""Stops, threads, stacks and the settings that govern them."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Frame, Report, SourceLine
from scriptdbg_editor.terminal.reports.data import Variable
from scriptdbg_editor.terminal.reports.nodes import GraphNode
from scriptdbg_editor.terminal.reports.watching import Watchpoint
from scriptdbg_protocol.schema import Struct


class Thread(Struct):
    """`state` is `running`, `paused`, `alert`, `focused`, `blocked` or `native`. `waiting_on` says
    in words what it waits for, and `waiting_for` lists the threads that can end the wait. `reason`
    is why an alerted or focused thread stopped. One that `has_focus` may be `native`. `code` is
    the text of the line in `where`, for a native thread whose wait is not known."""

    number: int
    name: str
    state: str
    frozen: bool
    where: Frame | None
    waiting_on: str | None
    waiting_for: tuple[int, ...]
    reason: str | None
    has_focus: bool
    code: str | None = None


class Stack(Struct):
    """`omitted` counts the outer frames that were left out. `locals` is empty, except that with
    `full` it has a list for each frame."""

    thread: Thread
    frames: tuple[Frame, ...]
    omitted: int
    locals: tuple[tuple[Variable, ...], ...] = ()


class Breakpoint(Struct):
    """`state` is `enabled`, `disabled`, `pending` (its source is not loaded) or `unmatched` (no
    code is there), and `message` explains the last two. `node` is the id of the node that it is
    limited to, in the scene. `anchor` is the id of the graph's node that it is on."""

    id: int
    state: str
    path: str | None
    line: int | None
    function: str | None
    thread: int | None
    condition: str | None
    hit_condition: str | None
    log: str | None
    temporary: bool
    hits: int
    message: str | None
    node: int | None = None
    anchor: str | None = None


class Stop(Report, type="stop"):
    """A thread has the focus. `reason` is `breakpoint`, `step`, `pause`, `focus`, `entry`, `error`,
    `exception`, `deadlock`, `race` or `watch`; `finding` or `watchpoint` is the ID of its cause.
    `text` may have several lines. `frame` is the selected one, or null if the thread is running no
    script. `inside` is the library call that it is making, and `waiting_on` what a native thread
    waits for. If a pause finds it waiting, and there are others, `threads` lists them all. In
    a seeded run or a tape, `tape_frame` frames have ended, and `reason` may also be `seek`,
    `write`, `start` or `end`. In a graph `source` is empty, and `nodes` has the frame's node and
    its neighbours."""

    thread: int
    thread_name: str
    reason: str
    text: str
    breakpoints: tuple[int, ...]
    can_continue: bool
    frame: Frame | None
    source: tuple[SourceLine, ...]
    inside: Frame | None = None
    waiting_on: str | None = None
    threads: tuple[Thread, ...] = ()
    finding: int | None = None
    watchpoint: int | None = None
    tape_frame: int | None = None
    nodes: tuple[GraphNode, ...] = ()


class Alert(Report, type="alert"):
    """A thread has stopped for a reason of its own, and waits for the focus."""

    thread: int
    thread_name: str
    reason: str
    text: str
    breakpoints: tuple[int, ...]
    finding: int | None = None
    watchpoint: int | None = None


class Running(Report, type="running"):
    """The program is running: a command ended with `&`, or `wait` ran out of time."""


class Exit(Report, type="exit"):
    """The program has ended."""

    code: int


class Lost(Report, type="lost"):
    """The connection ended before the program did."""

    message: str


class Threads(Report, type="threads"):
    """The live threads, and which one commands look at."""

    selected: int | None
    threads: tuple[Thread, ...]


class Stacks(Report, type="stacks"):
    """One stack or all of them, and which frame commands look at. `folded` concerns only the text
    form: no library frame is ever left out here."""

    selected: int
    selected_frame: int
    stacks: tuple[Stack, ...]
    folded: bool


class Selection(Report, type="frame"):
    """The thread and frame that commands now look at. `inside`, `waiting_on` and `nodes` are as
    in `stop`."""

    thread: int
    thread_name: str
    focused: bool
    frame: Frame | None
    source: tuple[SourceLine, ...]
    inside: Frame | None = None
    waiting_on: str | None = None
    nodes: tuple[GraphNode, ...] = ()


class Source(Report, type="source"):
    """Lines of a script, or else `nodes` of a graph."""

    path: str
    source: tuple[SourceLine, ...]
    nodes: tuple[GraphNode, ...] = ()


class Breakpoints(Report, type="breakpoints"):
    """Every breakpoint and watchpoint, or those that a command set or changed."""

    breakpoints: tuple[Breakpoint, ...]
    watchpoints: tuple[Watchpoint, ...] = ()


class Settings(Report, type="settings"):
    """All the settings, as they now are. `catch` is `never`, `escaping` or `always`."""

    mode: str
    skip_breakpoints: bool
    stop_on_errors: bool
    frozen: tuple[int, ...]
    catch: str
    catch_types: tuple[str, ...]
    step_into_libraries: bool
