"""Everything that the terminal front can say, as plain data.

These classes are the `--json` format, which is a promise: add fields and types, and never change
or remove one. Their docstrings go into the terminal's reference.
"""

from scriptdbg_editor.terminal.reports.base import Frame, Report, SourceLine
from scriptdbg_editor.terminal.reports.control import (
    Alert,
    Breakpoint,
    Breakpoints,
    Exit,
    Lost,
    Running,
    Selection,
    Settings,
    Source,
    Stack,
    Stacks,
    Stop,
    Thread,
    Threads,
)
from scriptdbg_editor.terminal.reports.data import (
    Node,
    Picture,
    Properties,
    Scene,
    Value,
    Variable,
    Variables,
    World,
)
from scriptdbg_editor.terminal.reports.messages import (
    Capture,
    Child,
    Done,
    Dropped,
    Failure,
    Help,
    Notice,
    Output,
    Topic,
)

__all__ = [
    "Alert",
    "Breakpoint",
    "Breakpoints",
    "Capture",
    "Child",
    "Done",
    "Dropped",
    "Exit",
    "Failure",
    "Frame",
    "Help",
    "Lost",
    "Node",
    "Notice",
    "Output",
    "Picture",
    "Properties",
    "Report",
    "Running",
    "Scene",
    "Selection",
    "Settings",
    "Source",
    "SourceLine",
    "Stack",
    "Stacks",
    "Stop",
    "Thread",
    "Threads",
    "Topic",
    "Value",
    "Variable",
    "Variables",
    "World",
]
