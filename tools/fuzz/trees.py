"""Changes to JSON and msgpack that leave them well-formed, and so get past the decoder."""

from __future__ import annotations

import copy
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

_ODD_NUMBERS = (
    *(0, 1, -1, 2, 16, 17, 101, 1 << 16, 1 << 31, 1 << 53, (1 << 63) - 1, -(1 << 63), 1 << 63),
    *(1 << 64, 10**400, 0.5, 1.0, -0.0, 1e308, -1e308, math.inf, math.nan),
)
_ABYSS, _ABYSS_DEPTH = "<abyss>", 3000
"""Stands for lists that are nested more deeply than Python's own encoder goes."""
_ODD_TEXTS = (
    *("", " ", "\0", "\n", "\x1b[2J", "\ud800", "\udc80", "é", "²", "\U0001f600"),
    *("/", ".", "#", ":", "[", "{", "%s", "x" * 300, "9" * 5000, _ABYSS),
)
_ODD_VALUES: tuple[Any, ...] = (None, True, False, [], {}, [[]], [None], *_ODD_NUMBERS, *_ODD_TEXTS)
_DEPTHS = (1, 1, 2, 30, 70, 200, 340)
_REPEATS = (1, 1, 1, 2, 20, 200)

_Place = tuple[Any, Any, str]
"""A container, a key or an index in it, and the nearest key at or above that."""


class Trees:
    """Most new values are ones that the samples have under the same key."""

    def __init__(self, samples: Iterable[Any], odd: Iterable[Any] = ()) -> None:
        self._odd = (*_ODD_VALUES, *odd)
        self._donors: dict[str, list[Any]] = defaultdict(list)
        for holder, key, name in _places([*samples]):
            self._donors[name].append(holder[key])
        self._names = [*self._donors]

    def mutate_json(self, data: bytes, random: Random) -> bytes:
        try:
            text = json.dumps(self.mutate(json.loads(data), random))
        except (ValueError, RecursionError):
            return data
        return text.replace(f'"{_ABYSS}"', "[" * _ABYSS_DEPTH + "]" * _ABYSS_DEPTH).encode()

    def mutate(self, tree: Any, random: Random) -> Any:
        root = [tree]
        for _ in range(random.choice((1, 1, 1, 2, 4))):
            by_name: dict[str, list[_Place]] = defaultdict(list)
            for place in _places(root):  # So that a long list does not get all the changes.
                by_name[place[2]].append(place)
            self._change(random.choice(random.choice([*by_name.values()])), root, random)
        return root[0]

    def _change(self, place: _Place, root: list[Any], random: Random) -> None:
        holder, key, name = place
        value = holder[key]
        match random.randrange(10):
            case 0 if holder is not root:
                del holder[key]
            case 1 if holder is not root and type(holder) is list:
                copies = (copy.deepcopy(value) for _ in range(random.choice(_REPEATS)))
                holder[key:key] = copies if len(repr(value)) < 300 else [next(copies)]
            case 1 if type(holder) is dict:
                holder[random.choice([*self._names, *_ODD_TEXTS])] = holder.pop(key)
            case 2 if type(value) is dict:
                other = random.choice(self._names)
                value[other] = self._donated(other, random)
            case 2 if type(value) is list:
                value.insert(random.randint(0, len(value)), self._donated(f"{name}[]", random))
            case 3:
                holder[key] = copy.deepcopy(random.choice(self._odd))
            case 4 if type(holder) is dict and type(value) is list and random.random() < 0.2:
                for _ in range(random.choice(_DEPTHS)):  # It holds its own kind.
                    holder[key] = [holder.copy()]
            case 4 if random.random() < 0.2:
                for _ in range(random.choice(_DEPTHS)):
                    holder[key] = [holder[key]]
            case 4 | 5 | 6 if type(value) in (int, float):
                holder[key] = random.choice((value + 1, value - 1, random.choice(_ODD_NUMBERS)))
            case 4 | 5 if type(value) is str:
                cut = random.randint(0, len(value))
                holder[key] = value[:cut] + random.choice(_ODD_TEXTS) + value[cut:]
            case 4 | 5 if type(value) is bool:
                holder[key] = not value
            case 7:  # Ids refer to each other within one document.
                alike = (it[at] for it, at, _ in _places(root) if type(it[at]) is type(value))
                holder[key] = copy.deepcopy(random.choice([*alike]))
            case _:
                holder[key] = self._donated(name, random)

    def _donated(self, name: str, random: Random) -> Any:
        return copy.deepcopy(random.choice(self._donors.get(name) or self._odd))


def _places(root: list[Any]) -> Iterator[_Place]:
    holders: list[tuple[Any, str]] = [(root, "")]
    for holder, above in holders:
        is_map = type(holder) is dict
        for key in holder if is_map else range(len(holder)):
            name = str(key) if is_map else f"{above.removesuffix('[]')}[]"
            yield holder, key, name
            if type(holder[key]) in (dict, list):
                holders.append((holder[key], name))
