"""What to tell the user before a replay: all that may make it differ from what was recorded."""

from __future__ import annotations

from scriptdbg_vm.syntax.source import CompileError, Source
from scriptdbg_vm.tapes.tape import Tape, digest


def changed_sources(tape: Tape) -> list[str]:
    """Each with what has become of it."""
    changed = []
    for name, recorded in tape.sources.items():
        path = tape.setup.folder / name
        try:
            if not path.is_file():
                changed.append(f"{name} (missing)")
            elif digest(Source.read(path).text) != recorded:
                changed.append(name)
        except (OSError, CompileError):
            changed.append(f"{name} (unreadable)")
    return changed


def cautions(tape: Tape) -> list[str]:
    found = []
    if tape.inexact:
        found.append(f"This tape may not replay exactly: {'; '.join(tape.inexact)}.")
    if changed := changed_sources(tape):
        found.append(f"Changed since the tape was recorded: {', '.join(changed)}.")
    return found
