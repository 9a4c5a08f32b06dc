"""Lets the mods of a host with no debugger use its instruments."""

from __future__ import annotations

from scriptdbg.process.import_watch import when_imported


def share_instruments() -> None:
    """Now, or once the program has imported the VM."""
    when_imported("scriptdbg_vm", _supply)


def _supply() -> None:
    from scriptdbg.languages.gdscript.supply import supply_instruments

    supply_instruments()
