"""Every command, in the order of `help`. A module holds one group."""

from scriptdbg_editor.terminal.commands import (
    breakpoints,
    console,
    data,
    events,
    findings,
    graphs,
    instances,
    profiling,
    running,
    scene,
    session,
    snapshots,
    stack,
    tapes,
    threads,
    tracing,
    watchpoints,
    world,
)
from scriptdbg_editor.terminal.table import Table

TABLE = Table(
    running.GROUP,
    tapes.GROUP,
    threads.GROUP,
    stack.GROUP,
    data.GROUP,
    breakpoints.GROUP,
    watchpoints.GROUP,
    findings.GROUP,
    tracing.GROUP,
    scene.GROUP,
    instances.GROUP,
    world.GROUP,
    events.GROUP,
    graphs.GROUP,
    profiling.GROUP,
    console.GROUP,
    snapshots.GROUP,
    session.GROUP,
)
