"""What might yet wake a program whose every thread waits."""

from __future__ import annotations

import signal
import sys

from scriptdbg.analysis.locks import LockGraph, Outlook
from scriptdbg.core.state import MAIN
from scriptdbg.languages.python import files, glance, snapshots
from scriptdbg.languages.python.feeds.locks import motion
from scriptdbg.languages.python.feeds.locks.recognising import EVENT
from scriptdbg.languages.python.feeds.locks.sightings import SignalWait
from scriptdbg.languages.python.shelter import MainShelter
from scriptdbg.languages.python.threads import Roster

_SIGNALS = tuple(map(int, signal.valid_signals()))
_get_handler = sys.modules["_signal"].getsignal


def of(graph: LockGraph, roster: Roster) -> Outlook:
    """Call it with the debugger's lock held."""
    if not roster.is_open:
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
    return Outlook(False, doubt or _foreign_threads())


def _signal_handled(roster: Roster) -> str | None:
    shelter = roster.main.shelter
    assert isinstance(shelter, MainShelter)
    for number in _SIGNALS:
        handler = shelter.true_handler(number, _get_handler(number))
        if callable(handler) and handler is not signal.default_int_handler:
            name = next((it.name for it in signal.Signals if it == number), f"signal {number}")
            return f"the program has a handler for {name}"
    return None


def _interrupt_caught(roster: Roster) -> str | None:
    for each in glance.stack_of(roster.main.ident):
        if "KeyboardInterrupt" in each.f_code.co_names and files.of(each.f_code).is_own:
            return "the program catches KeyboardInterrupt, and may be waiting for Ctrl-C"
    return None


def _foreign_threads() -> str | None:
    tasks = motion.count_tasks()
    if tasks is None:
        return "this system does not tell whether native code has threads of its own"
    if tasks > len(snapshots.live_threads()):
        return "native code has threads of its own, which may call into Python"
    return None
