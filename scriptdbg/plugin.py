"""All that the adapter of a third party's language needs. docs/languages.md shows its use."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.core.language import (
    Context,
    Frame,
    Language,
    Location,
    Placement,
    Preview,
    Scope,
    Site,
    Source,
    Variable,
)
from scriptdbg.core.leash import Leash
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.process import target

if TYPE_CHECKING:
    from scriptdbg.core.thread import DebugThread

__all__ = [
    "Context",
    "Debugger",
    "Frame",
    "Language",
    "Leash",
    "Location",
    "Placement",
    "Preview",
    "Scope",
    "ScriptFailed",
    "Site",
    "Source",
    "Thread",
    "Variable",
]


class Debugger:
    """What a plug-in's `install` is given. Any thread may use it."""

    def __init__(self, started: target.Target) -> None:
        self._target = started
        self._languages: list[Language] = []

    def add_language(self, language: Language) -> None:
        self._languages.append(language)
        with self._target.host.inside(), self._target.debugger.lock:
            self._target.debugger.languages.append(language)

    def add_source(self, source: Source) -> None:
        """Call it before any of the file runs. Its breakpoints are armed when this returns."""
        if self._is_live():
            with self._target.host.inside():
                self._target.debugger.add_source(source)

    def enter(self, context: Context) -> Thread | None:
        """Script is about to run on the calling thread, until `Thread.leave`.

        None means that it must run undebugged, as when an evaluation is behind the call.
        """
        thread = self._target.host.enter(context) if self._is_live() else None
        return None if thread is None else Thread(self, thread, context)

    def _is_live(self) -> bool:
        """In the child of a fork it is not, and its lock may be held for ever."""
        return target.current() is self._target

    def _withdraw(self) -> None:
        with self._target.host.inside(), self._target.debugger.lock:
            for language in self._languages:
                self._target.debugger.languages.remove(language)


class Thread:
    """The thread that runs a script. Only it may call these, and any of them may stop it."""

    def __init__(self, debugger: Debugger, thread: DebugThread, context: Context) -> None:
        self._debugger = debugger
        self._host = debugger._target.host
        self._thread = thread
        self._context = context

    def safepoint(self, *sites: Site) -> None:
        """Call it before a statement if the context is trapped or one of its sites is armed, with
        those that are. Clear the trap first."""
        if self._debugger._is_live():
            self._thread.safepoint(*sites)

    def frame_returned(self, frame: Frame, caller: Frame | None) -> None:
        """Call it when a followed frame has left the stack. `caller` is None for the outermost."""
        if self._debugger._is_live():
            self._thread.frame_returned(frame, caller)

    def printed(self, line: str) -> None:
        """Give the clients a copy of a line. They get none of what script writes to a stream."""
        if self._debugger._is_live():
            self._thread.report("print", line)

    def stop_at_error(self, text: str) -> None:
        """Call it while the failing frame is still on the stack."""
        if self._debugger._is_live():
            self._thread.stop_for(Reason("error", text, Severity.ERROR))

    def calling_back(self) -> AbstractContextManager[None]:
        """Surround each call from script to a Python function, so that steps go into that."""
        return self._host.calling_back()

    def leave(self) -> None:
        """The script has returned or failed."""
        self._host.leave(self._context)
