"""Hiding a thread from every tracer: ours, a profiler, or another debugger.

Python does this to a thread while it is in a trace function. The two calls nest.
"""

from __future__ import annotations

try:
    import ctypes

    _thread_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
    _on_state = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
    _suspend = _on_state(("PyThreadState_EnterTracing", ctypes.pythonapi))
    _resume = _on_state(("PyThreadState_LeaveTracing", ctypes.pythonapi))
    _IS_POSSIBLE = True
except (ImportError, AttributeError):
    _IS_POSSIBLE = False


def begin() -> None:
    if _IS_POSSIBLE:
        _suspend(_thread_state())


def end() -> None:
    if _IS_POSSIBLE:
        _resume(_thread_state())
