"""`tape info`."""

from __future__ import annotations

import shlex

from scriptdbg_vm.engine.state import FRAMES_PER_SECOND
from scriptdbg_vm.tapes.changes import changed_sources
from scriptdbg_vm.tapes.tape import Tape


def summary(tape: Tape) -> list[str]:
    setup, end = tape.setup, tape.end
    words = [f"--stubs={each}" for each in setup.stubs]
    words += [f"--call={setup.call}"] * (setup.call is not None)
    words += [f"--frames={setup.frames}"] * (setup.frames is not None)
    words += ["--no-threads"] * (not setup.threads) + ["--races"] * setup.races
    held = 0
    for _, mask in tape.input.runs():
        held |= mask
    ending = f"exit code {end.exit_code}" + ", cut while it ran" * end.is_cut
    rows = {
        "Program": shlex.join([*words, setup.script, *setup.args]),
        "Host": "it was a mod" if setup.host is not None else "",
        "Project": str(setup.folder),
        "Sources": f"{len(tape.sources):,}",
        "Changed": ", ".join(changed_sources(tape)),
        "Seed": str(tape.seed),
        "Frames": f"{end.frames:,} ({end.frames / FRAMES_PER_SECOND:.1f} s)",
        "Input": ", ".join(name for bit, name in enumerate(tape.actions) if held >> bit & 1),
        "Switches": f"{len(tape.switches):,} out of turn",
        "Results": f"{len(tape.results):,}" if tape.results else "",
        "End": ending,
        "Failure": end.failure,
        "Exact": f"no: {'; '.join(tape.inexact)}" if tape.inexact else "yes",
    }
    return [f"{title:9}{text}" for title, text in rows.items() if text]
