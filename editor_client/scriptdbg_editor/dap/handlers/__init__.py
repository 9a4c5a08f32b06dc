"""Which function serves which request. It is given the conversation and the request's arguments,
and gives the response's body."""

# Importing these fills the table.
from scriptdbg_editor.dap.handlers import (  # noqa: F401
    breakpoints,
    data_breakpoints,
    lifetime,
    looking,
    running,
    tapes,
)
from scriptdbg_editor.dap.handlers.table import HANDLERS, Turn

__all__ = ["HANDLERS", "Turn"]
