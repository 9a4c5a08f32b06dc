"""A program may close every descriptor, and open a file of its own under one of our numbers."""

from __future__ import annotations

import os


class DescriptorMark:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._status = os.fstat(descriptor)

    def is_still_ours(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), self._status)
        except OSError:
            return False
