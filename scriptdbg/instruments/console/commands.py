"""The commands that a program has registered: finding, running and completing them."""

from __future__ import annotations

import difflib
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from scriptdbg.instruments.callbacks import Bound, Callback, Failed
from scriptdbg.instruments.console.patterns import Mismatch, Part, Pattern, quoted, words_of
from scriptdbg.instruments.problems import Misuse, checked_text
from scriptdbg.instruments.register import Register

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments

MAX_LINE = 4000
MAX_PATTERN = 400
MAX_COMPLETIONS = 200
_NEAREST = 3
_LIKENESS = 0.5


class Refused(Exception):
    """A line is no command. The text says why, and has the nearest patterns."""


class Command(NamedTuple):
    text: str
    pattern: Pattern | None
    """None if only a matcher of the program's can read it."""
    handler: Callback
    help: str
    completer: Callback | None

    def name(self) -> Sequence[str]:
        return self.pattern.name if self.pattern else self.text.casefold().split()[:1]


class Completion(NamedTuple):
    start: int
    words: list[str]
    patterns: list[str]
    prefix: str
    completers: list[tuple[Callback, str]]
    """The program's own, each with its parameter. They have yet to be asked."""


class Commands:
    """A matcher is for the commands of its own owner, so that no mod's can break another's."""

    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments
        self._commands = Register[Command]()
        self._defaults = Register[Callback]()
        self._matchers: dict[Hashable, Callback] = {}

    def set(
        self,
        pattern: object,
        handler: Callback | None,
        help: object,
        completer: Callback | None,
        owner: Hashable = None,
    ) -> None:
        text = checked_text(pattern, "a pattern").strip()
        if not (text and text.isprintable() and len(text) <= MAX_PATTERN):
            raise Misuse(f"a pattern has 1 to {MAX_PATTERN} printable characters: {text[:80]!r}")
        command = None
        if handler is not None:
            summary = checked_text(help, "a command's help")[:MAX_LINE]
            command = Command(text, self._parse(text, owner), handler, summary, completer)
        self._commands.set(text, owner, command)

    def set_default(self, handler: Callback | None, owner: Hashable = None) -> None:
        self._defaults.set("", owner, handler)

    def set_matcher(self, matcher: Callback | None, owner: Hashable = None) -> None:
        if matcher is None:
            self._matchers.pop(owner, None)
        else:
            self._matchers[owner] = matcher

    def drop(self, owner: Hashable) -> None:
        self._commands.drop(owner)
        self._defaults.drop(owner)
        self._matchers.pop(owner, None)

    def all(self) -> list[Command]:
        return sorted(self._commands.winners().values(), key=lambda it: it.text.casefold())

    def default(self) -> Callback | None:
        return self._defaults.winners().get("")

    def check(self, line: str) -> None:
        """Raise `Refused` if that is certain without asking the program. Any thread may."""
        if not self._matchers:
            self._find(line, {}, None)

    def run(self, line: str, bound: Bound | None) -> str:
        """On main. Raises `Refused` or `Failed`."""
        handler, arguments = self._find(line, self._matchers, bound)
        result = handler.call(bound, *arguments)
        if result is False and handler is self.default():
            raise self._unknown(line)
        return _as_text(result)

    def answer(self, line: object) -> str:
        """`run`, for the program itself."""
        text = self._checked_line(line, "run_command")
        try:
            return self.run(text, None)
        except Refused as refusal:
            return str(refusal)
        except Failed as failure:
            self._instruments.problems.report(f"a command failed: {failure.text}", failure.place)
            return f"the command failed: {failure}"

    def complete(self, line: str) -> Completion:
        """Any thread may ask, since it runs nothing of the program's."""
        words = words_of(line[:MAX_LINE])
        last = words.pop() if words and words[-1].end == len(line) else None
        start, prefix = (last.start, last.text) if last else (len(line), "")
        before = [each.text for each in words]
        found = Completion(start, [], [], prefix, [])
        for command in self.all():
            if (part := _next_part(command, before)) is None:
                continue
            fitting = _fitting(part.offers(), prefix)
            if fitting or not part.choices:
                found.patterns.append(command.text)
            found.words.extend(each for each in fitting if each not in found.words)
            if command.completer and not part.choices:
                found.completers.append((command.completer, part.name))
        return found

    def ask_completers(self, found: Completion, bound: Bound | None) -> Completion:
        """On main."""
        words = found.words[:]
        for completer, parameter in found.completers:
            try:
                offered = completer.call(bound, parameter, found.prefix)
            except Failed as failure:
                text = f"a completer failed: {failure.text}"
                self._instruments.problems.report(text, failure.place)
                continue
            if isinstance(offered, list):
                words += _fitting([*map(_as_text, offered)], found.prefix)
        return found._replace(words=[*dict.fromkeys(words)][:MAX_COMPLETIONS], completers=[])

    def completed_lines(self, line: object) -> list[str]:
        text = self._checked_line(line, "complete")
        found = self.ask_completers(self.complete(text), None)
        return [text[: found.start] + each for each in found.words]

    def _checked_line(self, line: object, caller: str) -> str:
        if not self._instruments.is_on_main():
            raise Misuse(f"{caller} is only for the main thread")
        return checked_text(line, "a command's line")

    def _parse(self, text: str, owner: Hashable) -> Pattern | None:
        try:
            return Pattern(text)
        except Misuse:
            if owner not in self._matchers:
                raise
            return None

    def _find(
        self, line: str, matchers: dict[Hashable, Callback], bound: Bound | None
    ) -> tuple[Callback, list[Any]]:
        if len(line) > MAX_LINE:
            raise Refused(f"the line has {len(line):,} characters, and may have {MAX_LINE:,}")
        words, misfits = [each.text for each in words_of(line)], []
        is_the_hosts = False
        for command in sorted(self.all(), key=_precedence):
            if is_the_hosts and command.handler.owner is not None:
                break
            pattern, matcher = command.pattern, matchers.get(command.handler.owner)
            try:
                if matcher is not None:
                    if (arguments := _ask_matcher(matcher, command, line, bound)) is not None:
                        return command.handler, arguments
                elif pattern is not None and pattern.is_named_by(words):
                    return command.handler, pattern.arguments(words)
            except Mismatch as mismatch:
                misfits.append(f"  {command.text}: {mismatch}")
                is_the_hosts = command.handler.owner is None
        if misfits:
            raise Refused("\n".join(["the line does not fit its command:", *misfits]))
        if words and (default := self.default()):
            return default, [line]
        raise self._unknown(line)

    def _unknown(self, line: str) -> Refused:
        words = [each.text for each in words_of(line)]

        def likeness(command: Command) -> float:
            typed = " ".join(words[: len(command.name())]).casefold()[:MAX_PATTERN]
            return difflib.SequenceMatcher(None, typed, " ".join(command.name())).ratio()

        problem = f"no command matches {line.strip()[:80]!r}"
        if not (nearest := sorted(self.all(), key=likeness, reverse=True)[:_NEAREST]):
            return Refused(f"{problem}; the program has registered no pattern")
        shown = [each for each in nearest if likeness(each) >= _LIKENESS] or nearest
        return Refused("\n  ".join([f"{problem}; the nearest:", *(each.text for each in shown)]))


def _precedence(command: Command) -> tuple[bool, int]:
    """A guest cannot take the program's own lines. And `spawn boss` wins over `spawn [kind]`."""
    return command.handler.owner is not None, -len(command.name())


def _ask_matcher(
    matcher: Callback, command: Command, line: str, bound: Bound | None
) -> list[Any] | None:
    arguments = matcher.call(bound, command.text, line)
    if arguments is not None and not isinstance(arguments, list):
        text = f"a matcher must give a list of arguments or nothing, not {arguments!r:.80}"
        raise Failed(text, matcher.place)
    return arguments


def _next_part(command: Command, before: Sequence[str]) -> Part | None:
    if command.pattern is not None:
        return command.pattern.part_after(before)
    return Part("") if before else Part("", True, tuple(command.name()))


def _fitting(words: Sequence[str], prefix: str) -> list[str]:
    return [quoted(each) for each in words if each.casefold().startswith(prefix.casefold())]


def _as_text(result: Any) -> str:
    return "" if result is None else str(result)
