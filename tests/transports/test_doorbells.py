"""Waking the I/O thread from a thread of the program's, wherever that is."""

import select
import sys
from contextlib import closing, suppress

from scriptdbg.server.doorbells import Doorbell, Doorbells


def test_a_ring_that_meets_the_recursion_limit_does_not_silence_the_next():
    def ring_at(depth, bell):
        return ring_at(depth - 1, bell) if depth else bell.ring()

    for depth in range(sys.getrecursionlimit() - 200, sys.getrecursionlimit()):
        with closing(Doorbells()) as bells:
            bell = Doorbell(bells)
            with suppress(RecursionError):
                ring_at(depth, bell)
            bell.ring()
            assert select.select([bells._heard], [], [], 0)[0], depth
