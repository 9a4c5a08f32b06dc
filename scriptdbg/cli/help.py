"""How `--help` is laid out."""

from __future__ import annotations

import re
import sys

import click

_SECTIONS = {
    "Python": ("-m", "--python", "--python-arg", "--follow-forks", "--debugpy", "--no-track-locks"),
    "GDScript and graphs": ("--call", "--frames", "--stubs", "--no-threads"),
    "Checks": ("--races", "--watch", "--watch-log", "--dump-after", "--profile"),
    "Seeds and tapes": ("--seed", "--record", "--project", "--new-scripts"),
}
_SECTION_OF = {flag: title for title, flags in _SECTIONS.items() for flag in flags}
_RANGE = re.compile(r"  \[\S*x\S*\]$")
"""As in `[0<=x<=9007199254740991]`. Whoever goes beyond one is told it then."""


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """A command that takes all of a program's options has them in sections."""
        rows = {
            each.opts[0]: (record[0], _RANGE.sub("", record[1]))
            for each in self.get_params(ctx)
            if isinstance(each, click.Option) and (record := each.get_help_record(ctx))
        }
        section_of = _SECTION_OF if _SECTION_OF.keys() <= rows.keys() else {}
        for title in "Options", *_SECTIONS:
            if own := [rows[flag] for flag in rows if section_of.get(flag, "Options") == title]:
                with formatter.section(title):
                    formatter.write_dl(own)


class Group(click.Group):
    command_class = Command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """A summary that does not fit is wrapped, where click would cut it off."""
        rows = [
            (name, command.get_short_help_str(limit=sys.maxsize))
            for name in self.list_commands(ctx)
            if (command := self.get_command(ctx, name))
        ]
        with formatter.section("Commands"):
            formatter.write_dl(rows)
