"""Ending Python code that the debugger runs.

No trace event fires in that code, so it cannot check its leash as it goes. Another thread *hits* it
instead, with an asynchronous exception. Python raises that after a call, on entering a function or
at a loop's back edge, and nowhere else.

A hit is sent only under the run's lock and while the run is open. To close a run, its thread clears
the flag and passes through the lock, with no such point between. At most one hit is then pending,
and it is made to land at once, inside a `try`. It is not withdrawn, since on 3.11 that leaves every
thread polling for it for ever.
"""

from __future__ import annotations

import dis
import sys
import time
from _thread import allocate_lock, get_ident
from collections.abc import Callable, Iterator
from ctypes import c_int, c_ulong, c_void_p, py_object
from itertools import starmap
from operator import call
from types import FrameType
from typing import TypeVar

from scriptdbg.core.leash import Leash
from scriptdbg.core.parking import take_sent_exception
from scriptdbg.languages.python.snapshots import top_frames
from scriptdbg.languages.python.thread_states import api, this_state

_raise_in = api("PyThreadState_SetAsyncExc", c_int, c_ulong, py_object)
_suspend_tracing = api("PyThreadState_EnterTracing", None, c_void_p)
_resume_tracing = api("PyThreadState_LeaveTracing", None, c_void_p)

T = TypeVar("T")

CLEANUP_SECONDS = 0.1
"""After a hit, `finally` blocks have at least this long before the next."""
FOLLOW_UPS = 8
"""How many handlers in a row a swallowed hit is sent on past."""


class Interrupted(BaseException):
    """The debugger has ended this code."""

    def __del__(self) -> None:
        """If the code swallowed it, hit again right now, just past the handler. A hit from another
        thread would nearly always land inside the same `try`."""
        run = _runs.get(get_ident())
        if run is not None and run.is_open and run.follow_ups:
            run.follow_ups -= 1
            run.hit_at = time.monotonic()
            # Not a call, or it would land in here.
            (_,) = starmap(_raise_in, [(run.ident, Interrupted)])


class _Run:
    __slots__ = ("follow_ups", "hit_at", "ident", "is_open", "leash", "lock", "outer")

    def __init__(self, leash: Leash) -> None:
        self.leash = leash
        self.ident = get_ident()
        self.outer = _runs.get(self.ident)
        self.lock = allocate_lock()
        self.is_open = False
        """Only its own thread writes this."""
        self.hit_at: float | None = None
        self.follow_ups = 0

    def passage(self) -> Iterator[object]:
        """Unpacking this waits for a hit that is being sent."""
        steps: tuple[Callable[[], object], ...] = (self.lock.acquire, self.lock.release)
        return map(call, steps)

    def hit(self) -> None:
        with self.lock:
            if not self.is_open:
                return
            if self.hit_at is not None and time.monotonic() < self.hit_at + CLEANUP_SECONDS:
                return
            if not _is_delicate(top_frames().get(self.ident)):
                self.hit_at, self.follow_ups = time.monotonic(), FOLLOW_UPS
                _raise_in(self.ident, Interrupted)


_runs: dict[int, _Run] = {}
"""The innermost run of each thread. Only that thread changes its entry."""


def run_leashed(work: Callable[[], T], leash: Leash) -> T:
    """Give what the work gives, or raise the leash's verdict if it had to be hit.

    No tracer sees the work, since a hit could land in a trace function.
    """
    if leash.failure is not None:
        raise leash.failure
    run = _Run(leash)
    passage = run.passage()
    on_pull = leash.on_pull
    state = [this_state()]
    resuming = map(_resume_tracing, state)
    (_,) = map(_suspend_tracing, state)  # Not calls, as an outer run may be hit at any time.
    try:
        try:
            _runs[run.ident] = run
            leash.on_pull = run.hit
            run.is_open = True
            result = work()
        finally:
            run.is_open = False
            leash.on_pull = on_pull
            if run.outer is None:
                del _runs[run.ident]
            else:
                _runs[run.ident] = run.outer
            _, _ = passage
            take_sent_exception()
    except BaseException:
        if run.hit_at is None:
            raise
    else:
        if run.hit_at is None:
            return result
    finally:
        (_,) = resuming
    raise leash.verdict() or leash.timeout_error()


def shielded(work: Callable[[], T]) -> T:
    """For the debugger's own code that leashed code may call, such as a call into a guest
    language. No hit lands in it, so it can take locks and start threads."""
    return _shielded(_runs.get(get_ident()), work)


def enforce() -> None:
    """Hit each run that must end. Call this a few times a second."""
    for innermost in _runs.copy().values():
        run: _Run | None = innermost
        while run is not None:
            if run.leash.verdict() is not None:
                run.hit()
            run = run.outer


def is_any_running() -> bool:
    return bool(_runs)


def forget_all() -> None:
    """In the child of a fork. Leashed code that forked is let go, with a lock that is free."""
    run = _runs.get(get_ident())
    _runs.clear()
    if run is not None:
        _runs[run.ident] = run
    while run is not None:
        run.is_open = False
        run.lock._at_fork_reinit()  # type: ignore[attr-defined]
        run = run.outer


def _shielded(run: _Run | None, work: Callable[[], T]) -> T:
    if run is None or not run.is_open:
        return work()
    passage = run.passage()
    run.is_open = False
    try:
        _, _ = passage
        result = _shielded(run.outer, work)
    finally:
        run.is_open = True
    if run.leash.failure is not None:  # A loop that is nearly always in here would never be hit.
        run.hit_at = time.monotonic()
        raise Interrupted
    return result


def _is_delicate(frame: FrameType | None) -> bool:
    """Whether a hit at this point would harm the program."""
    return frame is not None and (_is_taking_lock(frame) or _is_starting_thread(frame))


def _is_taking_lock(frame: FrameType) -> bool:
    """The hit would land once it has the lock, before the `try` that gives it back."""
    code, offset = frame.f_code, frame.f_lasti
    if code.co_qualname == "Condition.wait":  # That lock is its own, and is thrown away.
        return False
    try:
        done = [each for each in dis.get_instructions(code) if each.offset <= offset]
    except ValueError:  # It has a constant that is too long to print.
        return False
    if not done or done[-1].opname not in ("PRECALL", "CALL"):
        return False
    callee = next(each for each in reversed(done[:-1]) if each.opname != "PRECALL")
    return callee.argrepr.replace("NULL|self", "").strip(" +") in ("acquire", "__enter__")


def _is_starting_thread(frame: FrameType | None) -> bool:
    """On 3.11 a new thread bears its starter's ident at first, and would take the hit."""
    while frame is not None and sys.version_info < (3, 12):
        if frame.f_code.co_qualname == "Thread.start":
            return True
        frame = frame.f_back
    return False
