"""Gives the process's VMs their instruments. Little is loaded until a script uses `Live`."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from scriptdbg_vm.embedding import watching
from scriptdbg_vm.engine.outlet import Outlet, Supplier
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Diagnostic
from scriptdbg_vm.runtime.machine import Machine

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class _Supplier(Supplier):
    def outlet_for(self, machine: Machine) -> Outlet:
        from scriptdbg.languages.gdscript.live import ScriptOutlet

        return ScriptOutlet(machine)

    def mods_frame_ended(self) -> None:
        from scriptdbg.instruments.shared import instruments

        if threading.get_ident() == threading.main_thread().ident:  # The host's listeners run.
            instruments.statistics.vitals.count_nodes = _count_nodes_of_mods
            instruments.end_frame()


def _count_nodes_of_mods() -> int:
    return sum(each.engine.count_nodes() or 0 for each in watching.machines())


def dedicate(instruments: Instruments, machine: Machine) -> None:
    """To a VM that is the program."""
    engine, vitals = engine_of(machine), instruments.statistics.vitals
    instruments.frame, instruments.is_on_main = engine.frame, machine.is_on_main
    vitals.count_nodes, vitals.count_threads = engine.count_nodes, engine.count_threads
    if (console := machine.console).is_redirected:  # As in a search, which shows no run's output.
        instruments.problems.tell = lambda text: console.report(Diagnostic("error", text), ())


def supply_instruments() -> None:
    """Whatever runs script calls this first, or a replay would differ from its recording."""
    watching.supply(_Supplier())
