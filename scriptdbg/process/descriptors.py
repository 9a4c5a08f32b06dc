"""Leaving the low descriptor numbers to the program, which may `dup2` onto them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_OUR_FIRST = 100


@contextmanager
def low_numbers_reserved() -> Iterator[None]:
    with ExitStack() as reserved:
        try:
            while (descriptor := os.open(os.devnull, os.O_RDONLY)) < _OUR_FIRST:
                reserved.callback(os.close, descriptor)
            os.close(descriptor)
        except OSError:  # The limit is lower than that.
            reserved.close()
        yield
