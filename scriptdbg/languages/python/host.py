"""The debugger's presence in a Python process."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import FrameType
from typing import Any, TypeVar

from scriptdbg.core import own_threads
from scriptdbg.core.collector import COLLECTOR, STOP
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.host import Host
from scriptdbg.core.language import Context
from scriptdbg.core.leash import Leash
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python import feeds, glance, interrupts, raises
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.feeds.locks import LockTracking
from scriptdbg.languages.python.hooks import Hooks
from scriptdbg.languages.python.language import PythonLanguage
from scriptdbg.languages.python.shelter import MainShelter, hide_our_frames
from scriptdbg.languages.python.stack import PythonContext, Visit
from scriptdbg.languages.python.threads import PythonThread, Roster
from scriptdbg.languages.python.timing import PythonTimer

T = TypeVar("T")

_BREAKPOINT_CALL = Reason("breakpoint", "breakpoint()", Severity.BREAKPOINT_STATEMENT)


class CallBack(AbstractContextManager[None]):
    """The Python frames above a guest's."""

    def __init__(self, member: PythonThread) -> None:
        self.member = member
        self._context = PythonContext(member.roster, member.ident, member.thread.number)

    def __enter__(self) -> None:
        self.push(sys._getframe(1))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.member.thread.pop(self._context)
        self._context.base = None  # That frame holds us.

    def push(self, base: FrameType) -> None:
        self._context.base = base
        self.member.thread.push(self._context)


class PythonHost(Host):
    """It hooks nothing until a client attaches. Untraced, it never does, and only guests stop."""

    def __init__(self, debugger: Debugger, traced: bool = True) -> None:
        self.language = PythonLanguage(debugger, lambda: self._hooks.settled())
        self._debugger = debugger
        self._roster = Roster(debugger, self.language, traced)
        self._events = Events(self._roster)
        self._hooks = Hooks(self._roster, self._events)
        self._breakpoint_hook = self._on_breakpoint
        debugger.languages.append(self.language)
        debugger.host = self
        own_threads.start_spares()
        feeds.install(debugger, self._roster)
        debugger.feature(PythonTimer).begin(self._roster, self._events.contain)
        if traced and sys.breakpointhook is sys.__breakpointhook__:
            sys.breakpointhook = self._breakpoint_hook

    def add_file(self, path: str) -> None:
        """Make the main script known before it runs."""
        self.language.add_script(path)

    def wait_for_start(self) -> None:
        """On main, before the program has a frame."""
        here = sys._getframe()
        context = self._roster.main.thread.segments[0]
        assert isinstance(context, PythonContext)
        context.base = here
        try:
            self.wait_until_started(here)
        finally:
            context.base = None
        with self.inside():
            self.language.reread_script()

    def wait_for_client(self) -> None:
        """On any thread, in a program that may be under way."""
        with self.inside(), self._debugger.lock:
            self._debugger.is_started &= self._debugger.machine.attached
        self.wait_until_started(sys._getframe())

    def wait_until_started(self, frame: FrameType) -> None:
        """It comes out of its shelter after each wake, which may be for a signal."""
        member, wait = self._roster.available(), self._debugger.start_wait
        while member is not None and not self._debugger.is_started:
            self._events.visit(member, Visit(frame), lambda thread, *_: thread.wait(wait()))

    def track_locks(self) -> None:
        """From now on, in a program that may be under way."""
        with self.inside(), self._debugger.lock:
            self._debugger.checks = self._debugger.checks._replace(track_locks=True)
            self._debugger.feature(LockTracking).begin(self._roster)

    def trace_this_thread(self) -> None:
        self._hooks.trace_this_thread()

    def inside(self) -> AbstractContextManager[object]:
        member = self._roster.current()
        return nullcontext() if member is None else member.shelter

    def surveying(self) -> AbstractContextManager[object]:
        return glance.surveying()

    def find_threads(self) -> None:
        self._hooks.find_threads()

    def run_leashed(self, work: Callable[[], T], leash: Leash) -> T:
        with self.inside():
            return interrupts.run_leashed(work, leash)

    def enter(self, guest: Context) -> DebugThread | None:
        member = self._roster.available()
        if member is None:
            return None
        below = member.thread.segments[-1]
        if isinstance(below, PythonContext):
            below.ceiling = sys._getframe(1)
        member.thread.push(guest)
        return member.thread

    def leave(self, guest: Context) -> None:
        if (member := self._roster.current()) is None:
            return
        member.thread.pop(guest)
        below = member.thread.segments[-1]
        if isinstance(below, PythonContext):
            below.ceiling = None

    def calling_back(self) -> AbstractContextManager[None]:
        member = self._roster.available()
        if member is None or isinstance(member.thread.segments[-1], PythonContext):
            return nullcontext()
        return self._call_back(member)

    def close(self) -> int:
        """On main, at exit. Gives the exit code, as far as it can be known."""
        error, traceback = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        if traceback is not None and not raises.is_program(traceback.tb_frame):
            error = None  # The program caught it, and left it there for a console.
        seen_id, exit_code = self._events.last_error or (None, 0)
        if isinstance(error, BaseException) and id(error) != seen_id:
            exit_code = raises.exit_code_for(error)
            # Python 3.11 drops its trace function at the recursion limit, so we missed this one.
            if self._roster.is_traced and traceback:
                self._events.stop_post_mortem(error, traceback, Severity.FATAL)
        if member := self._roster.available():
            self._roster.streams.flush(member.thread)
            member.thread.wait_for_stops()
        with self.inside(), self._debugger.lock:
            self._release()
            self._debugger.machine.detach()
        COLLECTOR.allow(STOP)
        return exit_code

    def abandon(self) -> None:
        """In the child of a fork, where any lock may be held for ever."""
        self._release()
        self._debugger.feature(LockTracking).abandon()
        COLLECTOR.allow_always()
        interrupts.forget_all()
        if isinstance(shelter := self._roster.main.shelter, MainShelter):
            shelter.restore()

    def let_go(self) -> None:
        """After `close` and the last message to a client, or after `abandon`."""
        for feature in reversed(self._debugger.features.values()):
            feature.let_go()

    def _call_back(self, member: PythonThread) -> AbstractContextManager[None]:
        return CallBack(member)

    def _release(self) -> None:
        self._roster.close()
        self._hooks.remove()
        if sys.breakpointhook is self._breakpoint_hook:
            sys.breakpointhook = sys.__breakpointhook__

    def _on_breakpoint(self, *arguments: Any, **options: Any) -> Any:
        try:
            if os.environ.get("PYTHONBREAKPOINT") and not sys.flags.ignore_environment:
                return sys.__breakpointhook__(*arguments, **options)
            if self._debugger.machine.attached:
                self._events.stop(Visit(sys._getframe(1), True), lambda: _BREAKPOINT_CALL)
        except BaseException as error:
            hide_our_frames(error)
            raise
        return None
