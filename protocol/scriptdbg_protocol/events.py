"""What a target tells every client. Docstrings here go into the protocol reference."""

from __future__ import annotations

from scriptdbg_protocol import structs
from scriptdbg_protocol.message import Event


class ThreadInfo(Event, name="thread_info"):
    """Comes before any other message about that TID. TIDs on one OS thread share a `thread_tag`,
    which is the `number` that clients show. A thread gets another TID when it first runs another
    language. Requests take any of them, and events give the first. It comes again if the thread is
    renamed."""

    tid: bytes
    is_main: bool
    name: str
    language: str
    thread_tag: int


class DebugEnterThread(Event, name="debug_enter_thread"):
    """This thread has the focus. `stop` counts up. `reason` is `breakpoint`, `step`, `pause`,
    `focus`, `entry`, `error`, `exception` (one that may yet be handled), `deadlock`, `race` or
    `watch`. After a journey it may also be `seek`, `write`, `start` or `end`, and a tape stops at
    its `end` anyway. The `text` may have several lines. `severity` is 0 for none, 1 for a
    breakpoint or watchpoint, 2 for a `breakpoint` statement, 3 for an error, exception or finding,
    and 4 if it is fatal. If `can_continue` is false, going on ends the program. The `released`
    threads run on."""

    tid: bytes
    is_main: bool
    stop: int
    reason: str
    text: str
    severity: int
    can_continue: bool
    breakpoint_ids: tuple[int, ...] = ()
    released: tuple[bytes, ...] = ()
    finding_id: int | None = None
    watchpoint_id: int | None = None


class DebugExitThread(Event, name="debug_exit_thread"):
    """It gave the focus up. With `has_successor`, another thread has already taken that."""

    tid: bytes
    has_successor: bool = False


class ThreadPaused(Event, name="thread_paused"):
    """It is checked in, paused or blocked, and readable. For a thread that was alerted, this
    means that the alert was dropped."""

    tid: bytes
    is_main: bool


class ThreadAlert(Event, name="thread_alert"):
    """It wants the focus, while another thread has that or is stepping. It stays parked until it
    gets it."""

    tid: bytes
    is_main: bool
    reason: str
    text: str
    severity: int
    can_continue: bool
    has_stack_dump: bool
    breakpoint_ids: tuple[int, ...] = ()
    finding_id: int | None = None
    watchpoint_id: int | None = None


class ThreadContinued(Event, name="thread_continued"):
    """The debugger no longer holds it."""

    tid: bytes


class ThreadsChanged(Event, name="threads_changed"):
    """After `set_batching`: `thread_continued` for each of `continued`, and then `thread_paused`
    for each of `paused`."""

    continued: tuple[bytes, ...] = ()
    paused: tuple[bytes, ...] = ()


class ThreadExited(Event, name="thread_exited"):
    """It has ended."""

    tid: bytes


class Output(Event, name="output"):
    """Prints, warnings and errors, always ahead of the stop that follows them. `dropped` counts
    the entries that were lost before these because the client fell behind."""

    entries: tuple[structs.OutputEntry, ...]
    dropped: int


class BreakpointChanged(Event, name="breakpoint_changed"):
    """A breakpoint was added, changed, or found its place when a source loaded. Hits are not
    announced."""

    breakpoint: structs.Breakpoint


class BreakpointRemoved(Event, name="breakpoint_removed"):
    """A breakpoint is gone."""

    breakpoint_id: int


class Settings(Event, name="settings"):
    """One of these changed. `frozen` lists the frozen threads."""

    mode: str
    skip_breakpoints: bool
    break_on_error: bool
    frozen: tuple[bytes, ...]
    break_on_raise: str = "never"
    raise_types: tuple[str, ...] = ()
    step_into_libraries: bool = False


class Notice(Event, name="notice"):
    """Something that the user should read, such as that other threads were let run."""

    text: str


class Dropped(Event, name="dropped"):
    """`count` messages were lost from a full queue of `channel`, on their way `in` to the target
    or `out` of it. It comes on that channel, and only to the client concerned."""

    channel: int
    direction: str
    count: int


class Started(Event, name="started"):
    """A client let the waiting program begin."""


class Exited(Event, name="exited"):
    """The program is over, and the connection is about to close."""

    code: int


class ViewportDrawn(Event, structs.DrawList, name="viewport:drawn"):
    """A `DrawList` that differs from the last. It comes on DISCARDABLE, to those that watch. If a
    node is outlined, `lit` is its id and the last commands are the overlay."""

    lit: int | None = None


class ViewportState(Event, name="viewport:state"):
    """One of these changed. It comes on MAIN, to those that watch. `frame` is given while the world
    is `frozen`."""

    actions: tuple[structs.InputAction, ...]
    frozen: bool
    frame: int | None = None
