"""Telling our words on a command line from those of the program that it names."""

from __future__ import annotations

import itertools

import click

from scriptdbg.cli.help import Command
from scriptdbg.cli.options import GDSCRIPT, language_of


class ProgramCommand(Command):
    """Takes its options before FILE, and leaves all that follows to the program."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours, program = self.split(ctx, args)
        return super().parse_args(ctx, [*ours, "--", *program] if program else ours)

    def split(self, ctx: click.Context, args: list[str]) -> tuple[list[str], list[str]]:
        """Our words, and FILE with the program's."""
        takes_value = self.value_takers(ctx)
        ours: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                return ours, list(words)
            if not word.startswith("-") or word == "-":
                return ours, [word, *words]
            if word.startswith("-m") and word != "-m":  # As Python takes `-mpytest`.
                return [*ours, "-m"], [word.removeprefix("-m"), *words]
            ours += [word, *itertools.islice(words, takes_value.get(word, False))]
        return ours, []

    def value_takers(self, ctx: click.Context) -> dict[str, bool]:
        """For each spelling of an option, whether a value follows it."""
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        return {name: not option.is_flag for option in options for name in option.opts}


class RunningCommand(ProgramCommand):
    """`run game.gd --races` finds no race, and must not seem to have looked for one."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours, program = self.split(ctx, args)
        if _is_bare_script(args, ours, program):
            names = (word.partition("=")[0] for word in program[1:] if word.startswith("--"))
            if late := next(filter(self.value_takers(ctx).__contains__, names), None):
                click.echo(
                    f"scriptdbg: {late} goes to the script, since it follows FILE. "
                    "Options go first; to silence this, put -- before FILE.",
                    err=True,
                )
        return super().parse_args(ctx, args)


class DebuggingCommand(ProgramCommand):
    """After a GDScript file it takes its own options too, and leaves all other words to the script.

    Click's `ignore_unknown_options` will not do: it finds our `-x` in the script's `-max`.
    """

    def split(self, ctx: click.Context, args: list[str]) -> tuple[list[str], list[str]]:
        ours, rest = super().split(ctx, args)
        if not _is_bare_script(args, ours, rest):
            return ours, rest
        takes_value = self.value_takers(ctx)
        del takes_value["-m"]
        program, words = rest[:1], iter(rest[1:])
        for word in words:
            name = word.partition("=")[0] if word.startswith("--") else word
            if word == "--":
                program += words
            elif name not in takes_value:
                program.append(word)
            elif not takes_value.get(word):
                ours.append(word)
            elif (value := next(words, None)) is not None:
                ours += [word, value]
            else:
                return [*ours, word], []  # Click says that the value is missing.
        return ours, program


def _is_bare_script(args: list[str], ours: list[str], program: list[str]) -> bool:
    """FILE is the VM's, and has no `--` before it."""
    if not program or args[len(ours) : len(ours) + 1] == ["--"]:
        return False
    return language_of(program[0], "-m" in ours) == GDSCRIPT
