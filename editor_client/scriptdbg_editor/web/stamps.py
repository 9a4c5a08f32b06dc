"""Telling which files were written since they were last looked at."""

from __future__ import annotations

import os
from collections.abc import Iterable


class Stamps:
    def __init__(self) -> None:
        self._seen: dict[str, object] = {}

    def changed(self, paths: Iterable[str]) -> list[str]:
        """A file that is seen for the first time has not changed."""
        now = {each: stamp_of(each) for each in paths}
        found = [each for each, stamp in now.items() if self._seen.get(each, stamp) != stamp]
        self._seen |= now
        return found

    def new_or_changed(self, paths: set[str]) -> list[str]:
        return [*(paths - self._seen.keys()), *self.changed(paths)]


def stamp_of(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
