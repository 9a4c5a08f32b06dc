"""What a program can offer its debugger: callbacks for a frame loop, claims and labels.

This loads none of the debugger, and while the process has none it only remembers what it is given.
All callbacks run on the main thread, in `poll` or while the debugger holds that thread. They have
2 seconds and hit no breakpoint, and what they raise goes to the clients.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import scriptdbg.process.instruments_first  # noqa: F401
from scriptdbg.instruments.shared import instruments
from scriptdbg.process import isolation, mods, target

if TYPE_CHECKING:
    from scriptdbg.captures.program import Program
    from scriptdbg.core.language import Context
    from scriptdbg.core.thread import DebugThread
    from scriptdbg.languages.python.feeds.claims import PythonClaims

__all__ = [
    "claim_read",
    "claim_write",
    "label",
    "poll",
    "release_claim",
    "send_message",
    "set_capture",
    "set_idle",
    "set_profiler",
    "set_scene",
]

_RESERVED_PREFIXES = ("scene", "profiler", "viewport", "console")

_settings: dict[tuple[str, ...], Callable[[Program], None]] = {}
"""All that a debugger must be told when it starts. Guarded by `target.changing()`."""
_joined: tuple[target.Target, Program, PythonClaims] | None = None
_has_claimed = False
_latest_label: ContextVar[_Label | None] = ContextVar("scriptdbg label", default=None)


def poll() -> None:
    """End a frame, and answer captures. Call it once a frame, unless `Mods.frame` is called."""
    if threading.get_ident() != threading.main_thread().ident:
        raise RuntimeError("poll() is only for the main thread")
    instruments.end_frame()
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


def claim_read(resource: str) -> AbstractContextManager[None]:
    """Say that this thread reads the resource until `release_claim`, or to the end of a `with`."""
    return _Claim(resource, writes=False)


def claim_write(resource: str) -> AbstractContextManager[None]:
    """As `claim_read`. It clashes with any claim of another thread's, and never waits."""
    return _Claim(resource, writes=True)


def release_claim(resource: str) -> None:
    """End this thread's latest claim to the resource."""
    name = _resource_name(resource)
    if claims := _claims():
        claims.release(name, sys._getframe(1))


@contextmanager
def label(text: str) -> Iterator[None]:
    """Have the watch log show `text` beside what this thread or task does within the block."""
    if not isinstance(text, str):
        raise TypeError(f"a label is a string, not {text!r:.80}")
    _latest_label.set(entered := _Label(text))
    try:
        yield
    finally:
        entered.is_over = True
        _latest_label.set(_current_label())


class _Claim(AbstractContextManager[None]):
    def __init__(self, resource: str, *, writes: bool) -> None:
        global _has_claimed
        _has_claimed = True
        name, claims = _resource_name(resource), _claims()
        self._end = claims.claim(name, writes, sys._getframe(2)) if claims else None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        end, self._end = self._end, None
        if end is not None:
            end()


class _Label:
    """A task or a thread that starts within its block may inherit it, and outlive the block."""

    def __init__(self, text: str) -> None:
        claims = _claims()
        self.text = str.__str__(text)  # A subclass's methods must not run in the debugger.
        self.outer = _current_label()
        self.segment = claims.segment() if claims else None
        self.thread = threading.get_ident()
        self.is_over = False


def _current_label() -> _Label | None:
    found = _latest_label.get()
    while found is not None and (found.is_over or found.thread != threading.get_ident()):
        found = found.outer
    return found


def _read_label(thread: DebugThread, segment: Context) -> str | None:
    found = _current_label()
    is_here = found is not None and segment in (found.segment, thread.segments[0])
    return found.text if found and is_here else None


def _resource_name(resource: str) -> str:
    if not isinstance(resource, str):
        raise TypeError(f"a resource is named by a string, not {resource!r:.80}")
    if not resource:
        raise ValueError("a resource needs a name, and this one is empty")
    return str.__str__(resource)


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


def _claims() -> PythonClaims | None:
    joined = _joined
    return joined[2] if joined is not None and joined[0] is target.current() else None


def _join(started: target.Target) -> None:
    global _joined
    with started.host.inside(), target.changing():
        module = isolation.load("scriptdbg.captures.program")
        program = module.Program(started.debugger, started.captures)
        for tell in _settings.values():
            tell(program)
        feed = isolation.load("scriptdbg.languages.python.feeds.claims")
        claims = started.debugger.feature(feed.PythonClaims)
        claims.table.has_missed_some |= _has_claimed
        claims.labels.add_reader(_read_label)
        _joined = started, program, claims


target.when_started(_join)
mods.share_instruments()
