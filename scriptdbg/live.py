"""Measuring and steering a running program: events, sections, graphs, a console and snapshots.

All of it works with no debugger, and any thread may call it unless said. Callbacks run on main, in
`game.poll` or `Mods.frame`, or while the debugger holds that thread. Nothing here raises for bad
input: a mistake is reported once with its place, and the program runs on.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, Literal, ParamSpec, TypeVar, cast

import scriptdbg.process.instruments_first  # noqa: F401
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.profiler import hot, sections
from scriptdbg.instruments.python_callbacks import PythonCallback
from scriptdbg.instruments.shared import instruments as _instruments
from scriptdbg.instruments.statistics import no_lines
from scriptdbg.process import mods as _mods

__all__ = [
    "begin",
    "complete",
    "emit",
    "end",
    "graph",
    "messages",
    "run_command",
    "say",
    "section",
    "set_always_on",
    "set_command",
    "set_default_command",
    "set_listener",
    "set_matcher",
    "set_taker",
    "set_time",
    "tie",
    "write",
]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Aggregate = Literal["min", "max", "average", "total", "first", "last", "list", "count", "group"]
_OUR_MODULES = (__name__, hot.__name__, sections.__name__)


def _program_place() -> str:
    frame = sys._getframe(1)
    while frame.f_globals.get("__name__") in _OUR_MODULES and frame.f_back is not None:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _report(misuse: Misuse) -> None:
    _instruments.problems.report(str(misuse), _program_place())


def _forgiving(
    instead: Callable[[], Any] = lambda: None,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def call(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Any:
            try:
                return function(*arguments, **options)
            except Misuse as misuse:
                _report(misuse)
                return instead()

        return call

    return decorate


def _done_by(fast: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """For a function that cannot afford a wrapper: it lends only its name, types and docstring."""

    def decorate(declared: _Function) -> _Function:
        return cast(_Function, functools.wraps(declared)(fast))

    return decorate


def _callback(function: Callable[..., object] | None) -> PythonCallback | None:
    return None if function is None else PythonCallback(function, _program_place())


def emit(name: str, value: float = 1.0) -> None:
    """Give a debug event a value. `a/b` is the child of `a`."""
    try:
        _instruments.events.emit(name, value)
    except Misuse as misuse:
        _report(misuse)


@_forgiving()
def set_listener(name: str, listener: Callable[[str, float], object] | None) -> None:
    """As each frame ends, call `listener(name, value)` for this event and those below it."""
    _instruments.listeners.set(name, _callback(listener))


_section = hot.section_of(_instruments.profiler, _report)
_begin, _end = hot.pair_of(_instruments.profiler, _report)


@_done_by(_section)
def section(name: str) -> AbstractContextManager[object]:
    """Time a `with` block, while the profiler is on or somebody listens to `sections`."""
    raise NotImplementedError


@_done_by(_begin)
def begin(name: str) -> None:
    """Open a section on this thread, within any that is open."""


@_done_by(_end)
def end(name: str = "") -> None:
    """Close this thread's innermost `begin`, which must have the name if one is given."""


@_forgiving()
def set_always_on(name: str, on: bool = True) -> None:
    """Record this event's statistics even while nobody watches them."""
    _instruments.statistics.set_always_on(name, on)


@_forgiving()
def set_time(seconds: float) -> None:
    """Replace the statistics' clock: it reads this until the next call. Below 0, it is real."""
    _instruments.statistics.set_time(seconds)


@_forgiving(no_lines)
def graph(
    name: str,
    span: Literal["second", "minute", "hour"] = "second",
    width: float = 1.0,
    height: float = 1.0,
) -> dict[str, Any]:
    """The lines `min`, `mean` and `max` of an event, as points `(x, y)` in a box with y downwards.

    `bottom` and `top` are the values at the box's edges. Asking counts as watching."""
    return _instruments.statistics.lines(name, span, width, height)


@_forgiving()
def say(text: str, channel: str = "game", verbosity: int = 1, color: str = "") -> None:
    """Put a message on the console. `verbosity` goes from 0, which matters most, to 9."""
    _instruments.console.say(text, channel, verbosity, color)


@_forgiving()
def tie(name: str, text: str, channel: str = "events", verbosity: int = 1, color: str = "") -> None:
    """Say `text`, with `{name}` and `{value}` filled in, for each value. No text unties it."""
    _instruments.console.tie(name, text, channel, verbosity, color)


@_forgiving(list)
def messages(count: int = 20, channel: str = "", verbosity: int = 9) -> list[dict[str, Any]]:
    """The newest last, each with its `text`, `channel`, `verbosity`, `color`, `count`, `frame`."""
    return _instruments.console.newest(count, channel, verbosity)


@_forgiving()
def set_command(
    pattern: str,
    handler: Callable[..., object] | None,
    help: str = "",
    completer: Callable[[str, str], Iterable[str]] | None = None,
) -> None:
    """Have `handler` answer lines like `spawn [kind] [count=1] [tags*]`, with an argument for each
    bracket. `completer(parameter, prefix)` gives the words that may stand for one."""
    _instruments.console.commands.set(pattern, _callback(handler), help, _callback(completer))


@_forgiving()
def set_default_command(handler: Callable[[str], object] | None) -> None:
    """`handler(line)` gets a line that names no command. It gives False to refuse it."""
    _instruments.console.commands.set_default(_callback(handler))


@_forgiving()
def set_matcher(matcher: Callable[[str, str], Iterable[object] | None] | None) -> None:
    """In place of ours, `matcher(pattern, line)` gives the handler's arguments, or else None."""
    _instruments.console.commands.set_matcher(_callback(matcher))


@_forgiving(str)
def run_command(line: str) -> str:
    """For a console that the game draws: give the answer, or what was wrong. Only on main."""
    return _instruments.console.commands.answer(line)


@_forgiving(list)
def complete(line: str) -> list[str]:
    """The whole lines that this one's last word can be completed to. Only on main."""
    return _instruments.console.commands.completed_lines(line)


@_forgiving()
def set_taker(name: str, taker: Callable[[], object] | None) -> None:
    """Call `taker()` for each frame of a snapshot. What it gives to `write` goes under its name."""
    _instruments.takers.set(name, _callback(taker))


@_forgiving()
def write(path: str, value: float | str, aggregate: _Aggregate = "last") -> None:
    """Within a taker. `aggregate` says what becomes of several values at one path."""
    _instruments.takers.write(path, value, aggregate)


_mods.share_instruments()
