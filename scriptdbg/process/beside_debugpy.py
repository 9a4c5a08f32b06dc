"""Sharing a process with debugpy, which has the Python frames while we have the scripts."""

from __future__ import annotations

import importlib
import os
import sys
import threading
from contextlib import AbstractContextManager
from importlib.machinery import PathFinder
from typing import Any

from scriptdbg.core import untraced
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Context
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python import files
from scriptdbg.languages.python.host import CallBack, PythonHost
from scriptdbg.languages.python.threads import PythonThread
from scriptdbg.process import isolation
from scriptdbg_protocol.address import LOOPBACK

_QUIET_VARIABLE = "PYDEVD_DISABLE_FILE_VALIDATION"
"""Without it, debugpy warns that Python's frozen modules cannot have breakpoints."""
_NO_STEP = -1


class DebugpyError(Exception):
    """Its text names the cause."""


class Debugpy:
    """It has no public call that steps, nor one that hides files, so those two go to pydevd."""

    def __init__(self, port: int) -> None:
        """Its port has no authentication, so it is on loopback only."""
        is_quiet = _QUIET_VARIABLE in os.environ
        os.environ.setdefault(_QUIET_VARIABLE, "1")
        try:
            self._api = _import_debugpy()
            self._api.configure(subProcess=False)
            self._api.listen((LOOPBACK, port))
        except RuntimeError as error:
            raise DebugpyError(f"debugpy cannot listen on {LOOPBACK}:{port}: {error}") from None
        finally:
            if not is_quiet:
                del os.environ[_QUIET_VARIABLE]
        self._pydevd: Any = importlib.import_module("pydevd")
        self._hide_our_files()

    def step_in(self) -> Any:
        """Stop the calling thread at its next line of the program's own. Gives its step state."""
        state = self._pydevd.set_additional_thread_info(threading.current_thread())
        if not self._api.is_client_connected():
            return None
        state.pydev_original_step_cmd = state.pydev_step_cmd = self._pydevd.CMD_STEP_INTO_MY_CODE
        state.pydev_step_stop = None
        state.update_stepping_info()
        if self._pydevd.PYDEVD_USE_SYS_MONITORING:
            self._pydevd.pydevd_sys_monitoring.update_monitor_events(suspend_requested=True)
            self._pydevd.pydevd_sys_monitoring.restart_events()
        return state

    def end_step(self, state: Any) -> None:
        """What follows is script, so the rest of the step is ours."""
        state.pydev_original_step_cmd = state.pydev_step_cmd = _NO_STEP
        state.pydev_step_stop = None
        state.update_stepping_info()

    def post_mortem(self, error: BaseException) -> None:
        traceback = error.__traceback__
        while traceback is not None and files.of(traceback.tb_frame.f_code).is_hidden:
            traceback = traceback.tb_next
        if traceback is not None:  # Or else the function is all C.
            self._api.trigger_exception_handler((type(error), error, traceback), as_uncaught=False)

    def _hide_our_files(self) -> None:
        homes = isolation.library_path()
        ours = [os.path.join(home, name, "") for home in homes for name in isolation.PACKAGES]
        ours = [each for each in ours if os.path.isfile(os.path.join(each, "__init__.py"))]
        debugger = self._pydevd.get_global_debugger()
        hidden = debugger.dont_trace_external_files
        starts, ends = getattr(hidden, "start_patterns", ()), getattr(hidden, "end_patterns", ())
        self._pydevd.PyDevdAPI().set_dont_trace_start_end_patterns(debugger, (*starts, *ours), ends)


class _Hiding(threading.local):
    """A state and not a count, so that a crossing that a signal cuts short leaves no harm."""

    is_on = False

    def set(self, is_on: bool) -> None:
        if is_on != self.is_on:
            self.is_on = is_on
            (untraced.begin if is_on else untraced.end)()


_hiding = _Hiding()


class _CallBackToDebugpy(CallBack):
    def __init__(self, member: PythonThread, debugpy: Debugpy) -> None:
        super().__init__(member)
        self._debugpy = debugpy
        self._step: Any = None

    def __enter__(self) -> None:
        self.push(sys._getframe(1))
        step = self.member.roster.debugger.machine.step
        if step and step.kind is StepKind.INTO and step.thread == self.member.thread.number:
            self._step = None if step.is_orphan else self._debugpy.step_in()
        _hiding.set(False)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _hiding.set(True)
        try:
            if self._step is not None:
                self._debugpy.end_step(self._step)
            if isinstance(error, Exception):
                self._debugpy.post_mortem(error)
        finally:
            super().__exit__(kind, error, traceback)


class HostBesideDebugpy(PythonHost):
    """debugpy sees nothing of a thread that is in script or in the debugger. Otherwise it could
    freeze one that holds a lock of ours."""

    def __init__(self, debugger: Debugger, debugpy: Debugpy) -> None:
        super().__init__(debugger, traced=False)
        self._debugpy = debugpy

    def enter(self, guest: Context) -> DebugThread | None:
        _hiding.set(True)
        thread = super().enter(guest)
        self._hide_if_in_script()
        return thread

    def leave(self, guest: Context) -> None:
        super().leave(guest)
        self._hide_if_in_script()

    def _hide_if_in_script(self) -> None:
        _hiding.set(self._roster.is_in_guest())

    def _call_back(self, member: PythonThread) -> AbstractContextManager[None]:
        return _CallBackToDebugpy(member, self._debugpy)


def _import_debugpy() -> Any:
    """The program's own copy, or else the one beside us."""
    if isolation.find("debugpy") is None:
        spec = PathFinder.find_spec("debugpy", isolation.library_path())
        if spec is None:
            raise DebugpyError("--debugpy needs debugpy, and it is not installed")
        isolation.instantiate(spec, "debugpy")
    debugpy = importlib.import_module("debugpy")
    if not hasattr(debugpy, "trigger_exception_handler"):
        raise DebugpyError(f"debugpy {debugpy.__version__} is too old; install 1.8.23 or later")
    return debugpy
