"""What to tell the user before a replay: all that may make it differ from what was recorded."""

from __future__ import annotations

import os

from scriptdbg_vm.project.index import PROJECT_FILE, read_text
from scriptdbg_vm.tapes.tape import Tape, digest, printable


def changed_sources(tape: Tape) -> list[str]:
    """Each with what has become of it."""
    folder, changed = tape.setup.folder, []
    for name, recorded in tape.sources.items():
        if not os.path.isfile(folder / name):
            changed.append(f"{name} (missing)")
        elif digest(read_text(folder / name)) != recorded:
            changed.append(name)
    is_program = tape.setup.host is None
    if is_program and PROJECT_FILE not in tape.sources and read_text(folder / PROJECT_FILE):
        changed.append(f"{PROJECT_FILE} (new)")
    return [*map(printable, changed)]


def inexactness(tape: Tape) -> str | None:
    reasons = printable("; ".join(tape.inexact))
    return f"This tape may not replay exactly: {reasons}." if reasons else None


def cautions(tape: Tape) -> list[str]:
    found = [*filter(None, [inexactness(tape)])]
    if changed := changed_sources(tape):
        found.append(f"Changed since the tape was recorded: {', '.join(changed)}.")
    return found
