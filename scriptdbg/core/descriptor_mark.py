"""A program may close every descriptor, and open a file of its own under one of our numbers."""

from __future__ import annotations

from os import fstat
from os.path import samestat


class DescriptorMark:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._status = fstat(descriptor)

    def is_still_ours(self) -> bool:
        try:
            return samestat(fstat(self._descriptor), self._status)
        except OSError:
            return False
