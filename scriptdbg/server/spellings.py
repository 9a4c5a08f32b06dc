"""Paths as one client writes them, so that an editor does not open a second copy of a file that
it reaches through a link."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path

_REMEMBERED = 4096


class Spellings:
    """The I/O thread learns, and any thread spells."""

    def __init__(self) -> None:
        self._by_real_path: dict[Path, Path] = {}  # Files and folders. Replaced, never changed.
        self.spell: Callable[[str], str] = str

    def learn(self, spelling: str) -> None:
        spelled = Path(spelling)
        if not (spelled.is_absolute() and os.path.isfile(spelled)):
            return
        learned = {_real(path): path for path in (*spelled.parents[::-1], spelled)}
        self._by_real_path = self._by_real_path | learned
        self.spell = functools.lru_cache(_REMEMBERED)(functools.partial(_spell, self._by_real_path))


def _spell(known: dict[Path, Path], path: str) -> str:
    if os.path.isabs(path):
        real = _real(Path(path))
        # Every path shares the root, which says nothing about how this one is spelled.
        for nearest in (real, *real.parents[:-1]):
            if nearest in known:
                return str(known[nearest] / real.relative_to(nearest))
    return path


@functools.lru_cache(_REMEMBERED)
def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
