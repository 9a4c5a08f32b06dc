"""Which checkpoints are kept."""

import threading
from itertools import pairwise

import pytest

from scriptdbg_vm.seeded import checkpoints
from scriptdbg_vm.seeded.checkpoints import FIRST_SPACING, Checkpoint, Checkpoints


def at(point, size=100):
    return Checkpoint(point, 0, None, 0, bytes(size), [])


@pytest.fixture
def kept(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 2000)
    return Checkpoints(Checkpoint(0, None, None, 0, b"", []))


def gaps(kept, end):
    points = sorted({kept.before(point).point for point in range(0, end, FIRST_SPACING // 2)})
    return {later - earlier for earlier, later in pairwise(points[1:])}


def test_they_stay_within_the_limit_and_evenly_spread(kept):
    end = 300 * FIRST_SPACING
    for point in range(1, end, FIRST_SPACING // 10):
        if kept.is_due(point, 0):
            kept.add(at(point))
            assert kept.size <= 2000
    assert len(kept) > 10
    assert gaps(kept, end) == {16 * FIRST_SPACING}


def test_two_sources_at_once_lose_none_and_double_none(kept):
    points = range(1, 20 * FIRST_SPACING, FIRST_SPACING)

    def add(some):
        for point in some:
            kept.add(at(point))

    threads = [threading.Thread(target=add, args=[each]) for each in (points[:14], points[:5:-1])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(kept) == 1 + len(points)
    assert [kept.before(point).point for point in points] == [*points]


def test_one_that_is_too_large_does_not_drive_out_the_rest(kept):
    kept.add(at(1))
    kept.add(at(2 * FIRST_SPACING, size=5000))
    assert kept.before(3 * FIRST_SPACING).point == 1
