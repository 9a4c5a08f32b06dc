"""Patterns such as `spawn [kind] [count=1] [tags*]`, and the lines that they match.

word          must be typed as it stands, in any case
[name]        a required word
[name=1]      an optional one. If the default is a number or a boolean, it must be one too
[name*]       any number of words, as a list
[name:a|b]    one of these words. It may have a default or a star as well
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from scriptdbg.instruments.problems import Misuse

_PART = re.compile(r"\s*(?:\[([^\[\]]*)\]|([^\s\[\]]+))(?=\s|$)")
_PARAMETER = re.compile(
    r"(?P<name>\w+)(?::(?P<choices>[^=*\s]*))?(?:=(?P<default>.*)|(?P<star>\*))?"
)
_WORD = re.compile(r""""(?P<double>[^"]*)"?|'(?P<single>[^']*)'?|(?P<bare>\S+)""")
_TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Mismatch(Exception):
    """Its text says what is wrong with the line."""


class Word(NamedTuple):
    text: str
    start: int
    end: int


def words_of(line: str) -> list[Word]:
    """Quotes keep words together. One that is left open runs to the end of the line."""
    return [Word(it[it.lastgroup or 0], *it.span()) for it in _WORD.finditer(line)]


def quoted(word: str) -> str:
    if [each.text for each in words_of(word)] == [word]:
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'


class Part(NamedTuple):
    name: str
    is_keyword: bool = False
    choices: tuple[str, ...] = ()
    default: Any = None
    is_many: bool = False

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.is_many

    def offers(self) -> tuple[str, ...]:
        """The words that are known to fit."""
        return self.choices or (("true", "false") if type(self.default) is bool else ())

    def value_of(self, word: str) -> Any:
        if self.choices:
            for choice in self.choices:
                if choice.casefold() == word.casefold():
                    return choice
            wanted = self.choices[0] if self.is_keyword else f"one of {', '.join(self.choices)}"
            subject = "the next word" if self.is_keyword else self.name
            raise Mismatch(f"{subject} must be {wanted}, not {word!r}")
        kind, value = type(self.default), _typed(word)
        if kind is bool:
            value = _TRUTHS.get(word.casefold())
        elif kind is float and type(value) is int:
            value = float(value)
        if kind not in _KINDS:
            return word
        if type(value) is not kind:
            raise Mismatch(f"{self.name} must be {_KINDS[kind]}, not {word!r}")
        return value


_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def _typed(word: str) -> Any:
    """An integer has 64 bits, as a script's does."""
    if word in ("true", "false"):
        return word == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    is_number = re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", word)
    return float(word) if is_number and math.isfinite(float(word)) else word


class Pattern:
    def __init__(self, text: str) -> None:
        """Raises `Misuse`."""
        try:
            self.parts = _parse(text)
        except Mismatch as fault:
            raise Misuse(f"the pattern {text!r} is bad: {fault}") from None
        keywords = next((i for i, it in enumerate(self.parts) if not it.is_keyword), None)
        self.name = tuple(each.name.casefold() for each in self.parts[:keywords])
        """The keywords that it begins with."""

    def is_named_by(self, words: Sequence[str]) -> bool:
        return tuple(each.casefold() for each in words[: len(self.name)]) == self.name

    def arguments(self, words: Sequence[str]) -> list[Any]:
        """One for each bracket. Raises `Mismatch`."""
        values: list[Any] = []
        for index, part in enumerate(self.parts):
            if part.is_many:
                return [*values, [*map(part.value_of, words[index:])]]
            if index >= len(words) and part.is_required:
                raise Mismatch(f"{part.name} is missing")
            value = part.value_of(words[index]) if index < len(words) else part.default
            if not part.is_keyword:
                values.append(value)
        if len(words) > len(self.parts):
            raise Mismatch(f"{words[len(self.parts)]!r} is one word too many")
        return values

    def part_after(self, words: Sequence[str]) -> Part | None:
        """What the next word would stand for, if these fit and one may follow."""
        parts = self.parts + self.parts[-1:] * len(words) if self.parts[-1].is_many else self.parts
        try:
            for part, word in zip(parts, words, strict=False):
                part.value_of(word)
        except Mismatch:
            return None
        return parts[len(words)] if len(words) < len(parts) else None


def _parse(text: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    position, text = 0, text.strip()
    while position < len(text):
        if (found := _PART.match(text, position)) is None:
            raise Mismatch(f"the brackets or spaces in {text[position:].strip()!r} are wrong")
        part = Part(found[2], True, (found[2],)) if found[2] else _parameter(found[1])
        if parts and parts[-1].is_many:
            raise Mismatch(f"nothing may follow [{parts[-1].name}*]")
        if parts and part.is_required and not parts[-1].is_required:
            raise Mismatch(f"{part.name} is required, so it cannot follow an optional word")
        if not part.is_keyword and any(it.name == part.name and not it.is_keyword for it in parts):
            raise Mismatch(f"it has {part.name} twice")
        parts.append(part)
        position = found.end()
    if not (parts and parts[0].is_keyword):
        raise Mismatch("it must begin with the command's name")
    return tuple(parts)


def _parameter(text: str) -> Part:
    if (found := _PARAMETER.fullmatch(text)) is None:
        raise Mismatch(f"[{text}] is not [name], [name=default], [name*] or [name:one|other]")
    choices = () if found["choices"] is None else tuple(found["choices"].split("|"))
    if not all(choices):
        raise Mismatch(f"[{text}] has an empty choice")
    part = Part(found["name"], choices=choices, is_many=bool(found["star"]))
    if (default := found["default"]) is None:
        return part
    return part._replace(default=part.value_of(default) if choices else _typed(default))
