"""What the VM tells whoever watches it.

The classes here are the defaults: they observe nothing, and wait on a plain semaphore. A debugger
subclasses them. Except for `ThreadHooks.wake`, a hook is called on the thread that it is about,
with no VM lock held and every frame's `pc` up to date, and it may take as long as it likes.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scriptdbg_vm.engine.debugger import EngineProfiler
    from scriptdbg_vm.runtime.context import Context, Frame
    from scriptdbg_vm.runtime.script import Script

WaitKind = Literal["mutex", "semaphore", "join", "delay", "frame", "thaw", "idle", "turn"]
DiagnosticKind = Literal["warning", "error", "script_error", "assert", "deadlock"]


class Aborted(BaseException):
    """Raised by a hook to unwind a whole context. Scripts cannot see or survive it."""


@dataclass(frozen=True, slots=True)
class Wait:
    """What a context is about to wait for."""

    kind: WaitKind
    """A `turn` is not the script's own: it is about to run a statement, and makes way for other
    threads. It is over when `context.turns` offers a seat, or when the trap is set. In a seeded
    run it is over only when the scheduler gives the thread its turn."""
    resource: object = None
    """The Mutex, Semaphore or Thread object, or the id of a pool task."""
    deadline: float | None = None
    """When the wait ends by itself, on `time.monotonic`. It is infinite if that is when a seeded
    run's own clock says so, and then the thread is woken."""
    holders: Callable[[], tuple[Context, ...]] = tuple
    """Who must move for the wait to end, where known. Takes no lock, and any thread may call it."""
    since: float = field(default_factory=time.monotonic)
    idle_at: float | None = None
    """Of a wait for a frame that will run nothing unless another thread gives it work: a moment at
    which that was so. Such waits in a row share their `since`."""
    again: Callable[[], object] | None = None
    """Does what is left of the call that waits, for a thread that a checkpoint has put back."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A warning or an error. It is reported while the frame that caused it is still on top.

    A `warning` or an `error` is only logged. A `script_error` or a failed `assert` ends the
    function. A `deadlock`, which only a VM without threads reports, ends the program.
    """

    kind: DiagnosticKind
    text: str
    cause: Exception | None = None
    is_repeat: bool = False
    """A seeded run is passing over it again, so the user has been told."""

    @property
    def ends_function(self) -> bool:
        return self.kind in ("script_error", "assert")


class ThreadHooks:
    """The hooks of one context."""

    is_errand = False
    """The debugger itself is behind the script, so it draws on no budget of the program's."""
    is_at_safepoint = False
    """A debugger has the context before a statement, of which nothing has run."""

    def __init__(self) -> None:
        self._wakeup = threading.Lock()  # Used as a semaphore that counts to one.
        self._wakeup.acquire()

    def safepoint(self, at_breakpoint: bool) -> bool:
        """The top frame is about to run a statement, and the trap is set or it is patched.

        Called once a statement, after the trap was cleared. Return true to have it set again.
        """
        return False

    def breakpoint_statement(self) -> None:
        """The script ran `breakpoint`."""

    def wait(self, wait: Wait) -> None:
        """Sleep until `wake` or the deadline. Returning early is harmless: the VM checks again."""
        if wait.deadline is None:
            self._wakeup.acquire()
        else:
            remaining = max(0.0, wait.deadline - time.monotonic())
            self._wakeup.acquire(timeout=min(remaining, threading.TIMEOUT_MAX))

    def timed_wait(self, wait: Wait) -> float:
        """`wait`, for a context on a budget. Return the seconds that are the script's own doing."""
        began = time.monotonic()
        self.wait(wait)
        return time.monotonic() - began

    def call_host(self, function: Callable[[], object]) -> object:
        """A mod calls a function of its host's, or reads or writes an attribute. Make the call."""
        return function()

    def wake(self) -> None:
        """End the current wait, or else the next one. Any thread may call it; it never blocks."""
        with suppress(RuntimeError):  # Already woken.
            self._wakeup.release()

    def mutex_taken(self, mutex: object, may_wait: bool) -> None:
        """The context's owner did not hold it before. `may_wait` is false for `try_lock`."""

    def mutex_releasing(self, mutex: object) -> None:
        """Its owner is about to let go of it for the last time."""

    def deadlocked(self, wait: Wait) -> bool:
        """Without threads, nothing can end this wait. Return true if the user has been told."""
        return False

    def printed(self, text: str) -> None:
        """The script printed `text`, which has no final newline."""

    def diagnosed(self, diagnostic: Diagnostic) -> None:
        """The script caused a warning or an error."""

    def frame_left(self, frame: Frame, successor: Frame | None) -> None:
        """A `followed` frame returned, failed or was unwound.

        `successor` is the script frame that goes on from it: the one that awaits it, else the
        nearest one below it on this stack.
        """

    def frame_suspended(self, frame: Frame) -> None:
        """A `followed` frame is leaving this stack at an `await`; nobody can resume it yet."""

    def frame_resumed(self, frame: Frame) -> None:
        """A `followed` frame came back from an `await`, and is on top of this stack."""

    def thread_ended(self) -> None:
        """The context has run its last statement. Its joiners are woken after this."""


class Hooks:
    """The hooks of a whole VM."""

    is_debugging = False
    """What `EngineDebugger.is_active` says."""
    instruments: object = None
    """What a debugger has for a program's `Live`. Only an `Outlet` knows what it is."""

    def thread_started(self, context: Context) -> ThreadHooks:
        """Called on each script thread, main included, before its first statement.

        Each call from a host into a mod is a context too, on the host's thread.
        """
        return ThreadHooks()

    def script_loaded(self, script: Script) -> None:
        """A script was compiled, and none of it has run. Called on the thread that loaded it."""

    def program_ready(self) -> None:
        """Called on main when the program is compiled, before any of it runs."""

    def frame_began(self) -> None:
        """Called on main when a program's wait for its next frame is over."""

    def frame_ended(self) -> None:
        """Called on main once a frame, while no script is on its stack."""

    def actions_held(self) -> int:
        """Called on main as a frame begins. Bit N is action N of `Actions.bindings`."""
        return 0

    def is_world_frozen(self) -> bool:
        """Asked on main between a program's frames. While it is true, each frame is skipped."""
        return False

    def frame_skipped(self, has_redrawn: bool) -> None:
        """Takes the place of `frame_ended`. Nothing has run but the redraws that were queued."""

    def program_ending(self) -> None:
        """Called on main when the program is over, before the tree is torn down."""

    def mod_closed(self) -> None:
        """The machine was a mod's, and will run no more: it was unloaded, replaced or refused."""

    # EngineDebugger calls these three. They must not block, and may raise `LoggedError` to refuse.

    def capture_changed(self, prefix: str, callable: object) -> None:
        """A Callable was registered, or None took its place."""

    def profiler_changed(self, name: str, profiler: EngineProfiler | None) -> None:
        """A profiler was registered, or None took its place."""

    def message_sent(self, name: str, data: object) -> None:
        """The script has an Array for the debugger's clients."""

    # And these two, which may stop the thread.

    def claimed(self, context: Context, resource: str, writes: bool) -> None:
        """The script claims access to something that the VM cannot see."""

    def claim_released(self, context: Context, resource: str) -> None:
        """It gives up its latest claim to that."""
