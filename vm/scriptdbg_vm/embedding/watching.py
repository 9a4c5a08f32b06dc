"""How a debugger finds the mods of a process, whenever it starts."""

from __future__ import annotations

import os
import threading
import weakref
from typing import TYPE_CHECKING

from scriptdbg_vm.engine import outlet
from scriptdbg_vm.hooks import Hooks

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.machine import ModMachine


class Watcher:
    """The default watches nothing."""

    def hooks_for(self, machine: ModMachine) -> Hooks:
        """Called once for each load of a mod, on any thread. The mod may be running."""
        return Hooks()

    def frame_ended(self) -> None:
        """Called by `Mods.frame`, once all of its mods have had their frame."""


watcher = Watcher()
_machines: dict[weakref.ref[ModMachine], None] = {}  # An ordered set.
_locks: dict[int, threading.RLock] = {}


def _lock() -> threading.RLock:
    """One for each process: in a fork's child, a debugger may start before we could renew it."""
    return _locks.setdefault(os.getpid(), threading.RLock())


def watch(new: Watcher) -> None:
    """Replace the watcher of every mod, present and future."""
    global watcher
    with _lock():
        watcher = new
        for machine in machines():
            machine.change_hooks(new.hooks_for(machine))


def supply(supplier: outlet.Supplier) -> None:
    """Give `Live` its outlets, in the mods that have used it and in every machine to come."""
    outlet.supplier = supplier
    for machine in machines():
        if machine.live.registrations:
            machine.live.outlet()


def frame_ended() -> None:
    if outlet.supplier is not None:
        outlet.supplier.mods_frame_ended()
    watcher.frame_ended()


def machines() -> list[ModMachine]:
    """Oldest first."""
    return [machine for reference in _machines.copy() if (machine := reference()) is not None]


def add(machine: ModMachine) -> None:
    with _lock():
        _machines[weakref.ref(machine, lambda dead: _machines.pop(dead, None))] = None
        machine.change_hooks(watcher.hooks_for(machine))


def remove(machine: ModMachine) -> None:
    with _lock():
        _machines.pop(weakref.ref(machine), None)
        machine.hooks.mod_closed()
