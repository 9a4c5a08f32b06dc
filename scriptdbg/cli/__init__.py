"""The `scriptdbg` command. A subcommand's code is imported only when it runs, which keeps the
client's libraries out of the debugged process."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import sys
from typing import Any

import click

# Each command, and the module that defines it under that name.
_COMMANDS = {
    "run": "run",
    "debug": "debug",
    "attach": "debug",
    "edit": "edit",
    "explore": "explore",
    "tape": "tape",
    "snapshot": "snapshot",
    "dap": "dap",
    "targets": "targets",
    "demo": "debug",
    "check": "scripts",
    "disasm": "scripts",
}

_OBJECTS_A_COLLECTION = 20_000


class _LazyGroup(click.Group):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """The process is ours. Its collector would spend a quarter of a short run on our modules,
        as they load and again at exit."""
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)
        return super().__call__(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scriptdbg", prog_name="scriptdbg")
def main() -> None:
    """Find out what a threaded script is doing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Scripts and file names hold characters that the terminal's encoding may lack.
        sys.stdout.reconfigure(errors="backslashreplace")
