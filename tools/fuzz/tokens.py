"""Changes to source text, by whole tokens and whole lines."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from random import Random

_TOKEN = re.compile(r'"[^"\n]*"|\d[\w.]*|@?\w+|[-+*/%<>=!&|^:]+|[ \t]+|.', re.DOTALL)
_LITERAL_KINDS = "0", '"'
_EXTREMES = (
    *("0", "-1", "65", "1e308", "-1e308", "1e-320", "INF", "-INF", "NAN", "null", "2147483648"),
    *("9223372036854775807", "(-9223372036854775807 - 1)", '""', '"²"', '"%"', '"\\u0000"'),
)
_REPEATS = (2, 3, 40, 160, 600)


class Tokens:
    """The dictionary is `words`, and all that the samples have."""

    def __init__(self, samples: Iterable[bytes], words: Iterable[str]) -> None:
        texts = [each.decode() for each in samples]
        self._lines = [line for text in texts for line in text.split("\n") if line.strip()]
        self._words = sorted({*words, *(word for text in texts for word in _TOKEN.findall(text))})
        self._literals = [it for it in self._words if _kind(it) in _LITERAL_KINDS] or self._words
        self._by_kind: dict[str, list[str]] = defaultdict(list)
        for word in self._words:
            self._by_kind[_kind(word)].append(word)

    def mutate(self, data: bytes, random: Random) -> bytes:
        text = data.decode(errors="replace")
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            change = self._change_line if random.random() < 0.25 else self._change_token
            text = change(text, random)
        return text.encode()

    def _change_token(self, text: str, random: Random) -> str:
        tokens = _TOKEN.findall(text)
        at = random.choice([at for at, token in enumerate(tokens) if token.strip()] or [0])
        old, end = "".join(tokens[at : at + 1]), at + random.randint(1, 6)
        match random.randrange(14):
            case 0:
                del tokens[at:end]
            case 1:
                tokens.insert(at, f"{random.choice(self._words)} ")
            case 2:
                tokens[at:end] *= random.choice(_REPEATS)
            case 3:
                borrowed = _TOKEN.findall(random.choice(self._lines).strip())
                tokens[at : at + 1] = borrowed[random.randrange(len(borrowed)) :]
            case 4:
                opener, closer = random.choice(("()", "[]", ("{0:", "}"), ("(func():return ", ")")))
                depth = random.choice((1, 1, 1, *_REPEATS))
                tokens[at : at + 1] = [opener * depth, old, closer * depth]
            case 5 | 6:  # The script's own names are the likeliest to be declared.
                alike = [each for each in tokens if _kind(each) == _kind(old)]
                tokens[at : at + 1] = [random.choice(alike or self._words)]
            case 7 | 8 | 9:
                places = [at for at, each in enumerate(tokens) if _kind(each) in _LITERAL_KINDS]
                at = random.choice(places or [at])
                tokens[at : at + 1] = [random.choice(random.choice((self._literals, _EXTREMES)))]
            case _:
                tokens[at : at + 1] = [random.choice(self._by_kind.get(_kind(old)) or self._words)]
        return "".join(tokens)

    def _change_line(self, text: str, random: Random) -> str:
        lines = text.split("\n")
        at = random.randrange(len(lines))
        indent = lines[at].removesuffix(lines[at].lstrip())
        match random.randrange(5):
            case 0:
                del lines[at]
            case 1:
                lines.insert(at, indent + random.choice(lines).lstrip())
            case 2:
                lines[at] = random.choice((f"\t{lines[at]}", lines[at].removeprefix("\t")))
            case _:
                lines.insert(at, indent + random.choice(self._lines).lstrip())
        return "\n".join(lines)


def _kind(token: str) -> str:
    """A token that takes the place of another of its kind seldom spoils the syntax."""
    first = token[:1]
    if first.isalpha() or first == "_":
        return "A" if first.isupper() else "a"
    return "0" if first.isdigit() else "+" if first in "-+*/%<>=!&|^" else first
