"""What a program with a frame loop can offer its debugger's clients.

This loads none of the debugger, and while the process has none it only remembers what it is given.
All callbacks run on the main thread, in `poll` or while the debugger holds that thread. They have
2 seconds and hit no breakpoint, and what they raise goes to the clients.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from scriptdbg.process import isolation, target

if TYPE_CHECKING:
    from scriptdbg.captures.program import Program

__all__ = ["poll", "send_message", "set_capture", "set_idle", "set_profiler", "set_scene"]

_RESERVED_PREFIXES = ("scene", "profiler", "viewport")

_settings: dict[tuple[str, ...], Callable[[Program], None]] = {}
"""All that a debugger must be told when it starts. Guarded by `target.changing()`."""
_joined: tuple[target.Target, Program] | None = None


def poll() -> None:
    """Answer captures and tick profilers. Call it once a frame, unless `Mods.frame` is called."""
    if threading.get_ident() != threading.main_thread().ident:
        raise RuntimeError("poll() is only for the main thread")
    if program := _program():
        program.poll()


def set_capture(prefix: str, capture: Callable[[str, list[Any]], object] | None) -> None:
    """Have `capture(name, data)` answer `PREFIX:NAME`. It gives False for an unknown name."""
    _check_prefix(prefix)
    _set(("capture", prefix), lambda program: program.set_capture(prefix, capture), capture)


def set_profiler(
    name: str,
    tick: Callable[[float], object] | None,
    toggle: Callable[[bool, list[Any]], object] | None = None,
) -> None:
    """While a client has it on, call `tick(seconds)` each frame. `toggle` takes `(on, options)`."""
    if not (isinstance(name, str) and name):
        raise ValueError(f"a profiler needs a name, not {name!r}")
    _set(("profiler", name), lambda program: program.set_profiler(name, tick, toggle), tick, toggle)


def set_scene(
    root: object,
    *,
    children: Callable[[Any], Iterable[object]] | None = None,
    name: Callable[[Any], object] | None = None,
) -> None:
    """Show a tree of objects as the scene. By default their `children` and `name` describe it."""
    _set(("scene",), lambda program: program.set_scene(root, children, name), children, name)


def set_idle(idle: Callable[[], object] | None) -> None:
    """Call `idle()` about 30 times a second while the debugger holds the main thread."""
    _set(("idle",), lambda program: program.set_idle(idle), idle)


def send_message(message: str, data: Iterable[Any] = ()) -> None:
    """Send `PREFIX:NAME` and plain data to every client. Any thread may call it."""
    prefix, colon, name = message.partition(":")
    if not (colon and name):
        raise ValueError(f"a message must be named PREFIX:NAME, not {message!r}")
    _check_prefix(prefix)
    if isinstance(data, (str, bytes, dict)):
        raise TypeError(f"a message's data is a list, not a {type(data).__name__}")
    items = list(data)
    if program := _program():
        program.send(message, items)


def _check_prefix(prefix: str) -> None:
    if not (isinstance(prefix, str) and prefix) or ":" in prefix:
        raise ValueError(f"a prefix must be a name with no colon, not {prefix!r}")
    if prefix in _RESERVED_PREFIXES:
        raise ValueError(f"the prefix {prefix!r} belongs to the debugger")


def _set(key: tuple[str, ...], tell: Callable[[Program], None], *callbacks: object) -> None:
    for callback in callbacks:
        if callback is not None and not callable(callback):
            raise TypeError(f"a callback must be callable or None, not {callback!r:.80}")
    with target.changing():
        _settings[key] = tell
        if program := _program():
            tell(program)


def _program() -> Program | None:
    joined = _joined
    return joined[1] if joined is not None and joined[0] is target.current() else None


def _join(started: target.Target) -> None:
    global _joined
    with started.host.inside(), target.changing():
        module = isolation.load("scriptdbg.captures.program")
        program = module.Program(started.debugger, started.captures)
        for tell in _settings.values():
            tell(program)
        _joined = started, program


target.when_started(_join)
