"""What a target is, and what all of them demand.

An input is accepted, or else refused with an error of our own that is safe to show. A target's
`check` returns in both cases. Whatever it raises is a finding.
"""

from __future__ import annotations

import importlib
import pkgutil
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import cast

from tools.fuzz import targets

ROOT = Path(__file__).parents[2]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_MOST_CUTS = 4


@dataclass(frozen=True)
class Target:
    check: Callable[[bytes], str | None]
    """Gives the refusal, if there was one."""
    seeds: Sequence[bytes]
    mutate: Callable[[bytes, Random], bytes] | None
    """Knows the format. It takes turns with libFuzzer's own changes to bytes."""
    covers: Sequence[str]
    """The source files that it is meant to reach, as patterns from the root."""


def names() -> list[str]:
    return [each.name for each in pkgutil.iter_modules(targets.__path__)]


def prepared(name: str, scratch: Path) -> AbstractContextManager[Target]:
    """`scratch` is an empty folder, and the only one that the target writes to."""
    module = importlib.import_module(f"{targets.__name__}.{name}")
    return cast(AbstractContextManager[Target], module.prepare(scratch))


def samples(*patterns: str) -> list[bytes]:
    """The project's own files."""
    return [path.read_bytes() for each in patterns for path in sorted(ROOT.glob(each))]


def shown(text: object) -> str:
    """For all that a user is to read."""
    text = str(text)
    assert text.strip(), "a message is empty"
    assert not _CONTROL.search(text), f"a message has a control character: {text[:300]!r}"
    return text


def pieces(data: bytes) -> Iterator[bytes]:
    """Cut up at places that depend only on the data, so that a finding can be repeated."""
    random = Random(zlib.crc32(data))
    cuts = sorted(random.randint(0, len(data)) for _ in range(_MOST_CUTS))
    return (data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
