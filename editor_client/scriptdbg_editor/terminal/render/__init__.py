"""Reports as lines of text for a person."""

# Importing these teaches `render` their reports.
from scriptdbg_editor.terminal.render import (  # noqa: F401
    breakpoints,
    console,
    data,
    findings,
    measuring,
    messages,
    nodes,
    profiling,
    snapshots,
    stops,
    tapes,
    threads,
    tracing,
    watching,
)
from scriptdbg_editor.terminal.render.page import Page, render

__all__ = ["Page", "render"]
