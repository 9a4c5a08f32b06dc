"""The `scriptdbg` command. A subcommand's code is imported only when it runs, which keeps the
client's libraries out of the debugged process."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from scriptdbg.cli.help import Group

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
    "check": "check",
    "disasm": "check",
}
# What users of rr and py-spy try.
_GUESSES = {
    "record": "run --record",
    "replay": "tape replay",
    "profile": "run --profile",
    "dump": "snapshot take",
    "ps": "targets",
    "version": "--version",
}

_OBJECTS_A_COLLECTION = 20_000


class _LazyGroup(Group):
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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [*args[1:], "--help"] if args[:1] == ["help"] else args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (args[0] in _COMMANDS or args[0].startswith("-") or ctx.resilient_parsing):
            ctx.fail(f"No such command {args[0]!r}. {_what_was_meant(args[0])}".strip())
        return super().resolve_command(ctx, args)


def _what_was_meant(word: str) -> str:
    import difflib
    import shlex

    if close := difflib.get_close_matches(word, [*_COMMANDS, *_GUESSES], n=1, cutoff=0.75):
        return f"Did you mean `scriptdbg {_GUESSES.get(close[0], close[0])}`?"
    if os.path.isfile(word):
        return f"Put run, debug or edit before it, as in `scriptdbg debug {shlex.quote(word)}`."
    return ""


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`scriptdbg COMMAND --help` says more. To look around, try `scriptdbg demo`.",
)
@click.version_option(package_name="scriptdbg", prog_name="scriptdbg")
def main() -> None:
    """Find out what a threaded script is doing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Scripts and file names hold characters that the terminal's encoding may lack.
        sys.stdout.reconfigure(errors="backslashreplace")
