"""Reports as lines of text for a person."""

# Importing these teaches `render` their reports.
from scriptdbg_editor.terminal.render import breakpoints, data, messages, stops, threads  # noqa: F401
from scriptdbg_editor.terminal.render.page import Page, render

__all__ = ["Page", "render"]
