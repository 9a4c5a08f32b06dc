"""Naming a variable with no frame to look in: `Class.member`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.triggers import check_length

_NAME = r"[^\W\d]\w*"
# A file's name need not be an identifier, and may come with its folders.
_TARGET = re.compile(rf"((?:[^\0\n]+\.gd|[\w/-]+)(?:\.{_NAME})*)\.({_NAME})")


class ClassMember(NamedTuple):
    owner: str
    member: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.member}"


def parse_target(text: str) -> ClassMember:
    found = _TARGET.fullmatch(check_length(text).strip())
    if found is None or found[0].endswith((".gd", ".graph.json")):
        raise BadRequest(f"{text[:80]!r} is not of the form Class.member, such as Player.hp")
    return ClassMember(found[1], found[2])


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """The end of a sentence that says that `wanted` is not there."""
    by_lower = {name.lower(): name for name in sorted(names) if name != wanted}
    nearest = difflib.get_close_matches(wanted.lower(), by_lower, cutoff=0.5)
    return f"; did you mean {' or '.join(map(by_lower.__getitem__, nearest))}?" if nearest else ""
