"""What might yet wake a program whose every thread waits."""

from __future__ import annotations

import functools
import signal
import sys
from types import MethodType

from scriptdbg.analysis.locks import LockGraph, Outlook
from scriptdbg.core import own_threads
from scriptdbg.core.interruption import Interruption
from scriptdbg.core.state import MAIN
from scriptdbg.languages.python import files, glance, snapshots
from scriptdbg.languages.python.feeds.locks import motion, operands
from scriptdbg.languages.python.feeds.locks.recognising import EVENT
from scriptdbg.languages.python.feeds.locks.sightings import SignalWait
from scriptdbg.languages.python.shelter import MainShelter
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.values import static

_SIGNALS = tuple(map(int, signal.valid_signals()))
_OUR_LIBRARIES = "_scriptdbg_private."
"""Their files may lie anywhere."""
_FINALIZERS = ("__del__", "finalize.__call__")
_get_handler = sys.modules["_signal"].getsignal


def of(graph: LockGraph, roster: Roster) -> Outlook:
    """Call it with the debugger's lock held."""
    if not roster.is_open or own_threads.clients:
        return Outlook(can_go_on=True)
    roster.scan()
    main = graph.actors.get(MAIN)
    waiting = main and main.waiting
    is_on_event = isinstance(waiting, SignalWait) and waiting.noun == EVENT
    doubt = _signal_handled(roster) or _interrupt_caught(roster)
    if doubt and is_on_event:  # That is how a server waits to be told to stop.
        return Outlook(can_go_on=True)
    if any(map(motion.is_runnable, roster.idents())):
        return Outlook(can_go_on=True)
    if is_on_event:
        doubt = "main may be waiting on its event for Ctrl-C"
    return Outlook(False, doubt or _foreign_threads(roster) or _at_work_on_ours())


def _signal_handled(roster: Roster) -> str | None:
    shelter = roster.main.shelter
    assert isinstance(shelter, MainShelter)
    for number in _SIGNALS:
        handler = shelter.true_handler(number, _get_handler(number))
        if callable(handler) and not _only_interrupts(handler):
            name = next((it.name for it in signal.Signals if it == number), f"signal {number}")
            return f"the program has a handler for {name}"
    return None


def _only_interrupts(handler: object) -> bool:
    """That of `asyncio.run` cancels a task, which a loop that is blocked never hears of."""
    if type(handler) is functools.partial and type(method := handler.func) is MethodType:
        return static.full_name(type(method.__self__)) == "asyncio.runners.Runner"
    return handler is signal.default_int_handler or type(handler) is Interruption


def _interrupt_caught(roster: Roster) -> str | None:
    for code, offset, *_ in glance.stack_of(roster.main.ident):
        if not files.of(code).is_own:
            continue
        if "KeyboardInterrupt" in code.co_names or operands.catches_all(code, offset):
            return "the program catches KeyboardInterrupt, and may be waiting for Ctrl-C"
    return None


def _foreign_threads(roster: Roster) -> str | None:
    """One that Python knows has no frame between its calls, and so may not be on the roster."""
    tasks, live = motion.count_tasks(), snapshots.live_threads()
    if tasks is None:
        return "this system does not tell whether native code has threads of its own"
    if tasks > len(live) or not all(map(own_threads.is_own, live - roster.idents())):
        return "native code has threads of its own, which may call into Python"
    return None


def _at_work_on_ours() -> str | None:
    """The collector runs finalizers on whichever thread allocates."""
    with glance.surveying():
        ours = filter(own_threads.is_own, snapshots.live_threads())
        if any(_is_programs(each) for ident in ours for each in glance.stack_of(ident)):
            return "a thread of the debugger's is running the program's code, such as a finalizer"
    return None


def _is_programs(place: glance.Place) -> bool:
    file, module = files.of(place.f_code), dict.get(place.f_globals, "__name__")
    if file.is_hidden or (type(module) is str and module.startswith(_OUR_LIBRARIES)):
        return False
    return file.is_own or place.f_code.co_qualname.endswith(_FINALIZERS)
