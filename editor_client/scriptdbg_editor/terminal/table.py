"""The command table. Dispatch, help, completion and the reference all read it.

A name may be several words. Any unique prefix will do for a word, except after words that already
name a command: there only an exact word goes on, so that `set v = 1` is not `set var = 1`.
"""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scriptdbg_editor.features.console import COMMAND_PREFIX
from scriptdbg_editor.terminal import reports

if TYPE_CHECKING:
    from scriptdbg_editor.terminal.shell import Shell

Handler = Callable[["Shell", str], Awaitable[reports.Report]]

FOREIGN_COMMANDS = {
    "args": "`locals` shows the arguments too",
    "commands": "`log PLACE MESSAGE` prints at a place, and `-x FILE` scripts a session",
    "display": "`watch` stops when a value is written, and `log PLACE {EXPRESSION}` prints one",
    "interact": "a Python frame takes code as it is, and `!` makes sure of that",
    "jump": "no statement can be skipped, but `until PLACE` runs to one",
    "ptype": "`print` shows the type too",
    "record": "start with `--record TAPE` to go back, or use `tape save FILE`",
    "return": "`finish` runs until the frame returns",
    "source": "`list` shows source, and `-x FILE` runs a file of commands",
}
"""Those of gdb and pdb that we lack, and what to do instead."""


class CommandError(Exception):
    """A command cannot be carried out. The session goes on."""

    def __init__(self, message: str, code: str = "bad_request") -> None:
        super().__init__(message)
        self.code = code


class UsageError(CommandError):
    """The arguments are wrong. The shell adds the command's usage."""


@dataclass(frozen=True)
class Command:
    topic: reports.Topic
    run: Handler
    repeats: str | None
    """What an empty line runs next, with `{}` for the arguments."""
    completes: tuple[str, ...]
    """The kind of word that each argument is. The last stands for all the rest."""
    offline: bool
    """It works after the program has ended."""
    yields_to_variables: bool = False

    @property
    def name(self) -> str:
        return self.topic.name

    @property
    def usage(self) -> str:
        return f"{self.name} {self.topic.arguments}".strip()


@dataclass
class Group:
    title: str
    yields_prefixes: bool = False
    """Its commands make no abbreviation of another group's ambiguous: `fi` stays `finish`."""
    yields_to_variables: bool = False
    """In a Python frame, a line such as `rc` or `events` is more likely a variable."""
    commands: list[Command] = field(default_factory=list)

    def command(
        self,
        name: str,
        arguments: str = "",
        *,
        aliases: tuple[str, ...] = (),
        repeats: str | None = None,
        completes: tuple[str, ...] = (),
        offline: bool = False,
    ) -> Callable[[Handler], Handler]:
        """Add a command. Its docstring is its help: a short summary, then any details."""

        def add(handler: Handler) -> Handler:
            summary, _, details = (inspect.getdoc(handler) or "").partition("\n\n")
            topic = reports.Topic(
                group=self.title,
                name=name,
                arguments=arguments,
                aliases=aliases,
                summary=summary,
                details=" ".join(details.split()),
            )
            command = Command(topic, handler, repeats, completes, offline, self.yields_to_variables)
            self.commands.append(command)
            return handler

        return add


@dataclass
class Phrase:
    """The words read so far: the command that they name, and the words that may follow."""

    words: tuple[str, ...] = ()
    command: Command | None = None
    following: dict[str, Phrase] = field(default_factory=dict)
    yields: bool = True
    """Every command that it leads to yields its prefixes."""

    @property
    def is_alias(self) -> bool:
        if self.command is None:
            return len(self.words) > 1
        return self.command.name != " ".join(self.words)

    def candidates(self, word: str) -> list[str]:
        """The following words that `word` may stand for."""
        if word in self.following:
            return [word]
        if self.command is not None:
            return []
        if word == "i" and not self.words:  # As in gdb. It names no command, so is no alias.
            return ["info"]
        matches = sorted(each for each in self.following if each.startswith(word))
        for rivals in ([each for each in matches if not self.following[each].yields], matches):
            if rivals and all(self._covers(rivals[0], each) for each in rivals[1:]):
                return rivals[:1]
        return [each for each in matches if not self._is_longer_form(each, matches)]

    def _is_longer_form(self, word: str, others: list[str]) -> bool:
        """As `step-back` is of `step`. It need not be named beside that."""
        return "-" in word and word.partition("-")[0] in others

    def _covers(self, first: str, other: str) -> bool:
        """Two words are no rivals if they name one command, or as with `thread` and `threads`."""
        command = self.following[first].command
        same = command is not None and command is self.following[other].command
        return same or other.startswith(first)


class Table:
    def __init__(self, *groups: Group) -> None:
        self.commands = [command for group in groups for command in group.commands]
        self._root = Phrase()
        for group in groups:
            for command in group.commands:
                for spelling in (command.name, *command.topic.aliases):
                    self._enter(spelling, command, yields=group.yields_prefixes)

    def _enter(self, spelling: str, command: Command, *, yields: bool) -> None:
        phrase = self._root
        for word in spelling.split():
            phrase = phrase.following.setdefault(word, Phrase((*phrase.words, word)))
            phrase.yields &= yields
        phrase.command = command

    def walk(self, line: str) -> tuple[Phrase, str]:
        """Read as many words as name something. Gives where that led, and the rest of the line."""
        phrase, rest = self._root, line.strip()
        while rest:
            word = _first_word(rest)
            matches = phrase.candidates(word)
            if len(matches) != 1:
                break
            phrase, rest = phrase.following[matches[0]], rest[len(word) :].lstrip()
        return phrase, rest

    def resolve(self, line: str) -> tuple[Command, str]:
        """The command that a line names, and its arguments."""
        phrase, rest = self.walk(line)
        if phrase.command is None:
            raise CommandError(_why_unknown(phrase, rest), "unknown_command")
        return phrase.command, rest


def _first_word(text: str) -> str:
    word = text[0] if text.startswith(("!", COMMAND_PREFIX)) else text.split(maxsplit=1)[0]
    return word.removesuffix("&") or word


def _why_unknown(phrase: Phrase, rest: str) -> str:
    word = _first_word(rest) if rest else ""
    if word and (matches := phrase.candidates(word)):
        return f"{word!r} could be {_either(matches)}"
    if phrase.words:
        return f"`{' '.join(phrase.words)}` is followed by {_either(sorted(phrase.following))}"
    if word in FOREIGN_COMMANDS:
        return f"there is no command {word!r}; {FOREIGN_COMMANDS[word]}"
    close = difflib.get_close_matches(word, phrase.following, n=1, cutoff=0.7)
    hint = f"did you mean `{close[0]}`?" if close else "`help` lists them"
    return f"there is no command {word!r}; {hint}"


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
