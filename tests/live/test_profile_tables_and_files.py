"""A profile as rows, and in speedscope's format."""

from __future__ import annotations

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.profiles import rows, save_speedscope
from scriptdbg_protocol.profiling import Profile, Profiled, ThreadProfile
from scriptdbg_protocol.speedscope import speedscope_file

PROFILED = (
    Profiled(kind="section", name="frame"),
    Profiled(kind="function", name="fib", path="/game/a.gd", line=3),
    Profiled(kind="function", name="Load", path="/game/a.gd", line=9),
)
MAIN = ThreadProfile(  # frame > fib > Load > fib
    thread=1,
    name="main",
    parents=(-1, 0, 1, 2),
    what=(0, 1, 2, 1),
    calls=(1, 2, 3, 4),
    total=(100, 90, 65, 40),
    own=(10, 20, 25, 40),
    waiting=(0, 5, 0, 0),
)
WORKER = ThreadProfile(
    thread=2,
    name="worker",
    parents=(-1,),
    what=(1,),
    calls=(7,),
    total=(9,),
    own=(1,),
    waiting=(8,),
)
PROFILE = Profile(seconds=1.0, profiled=PROFILED, threads=(MAIN, WORKER))


def table(profile: Profile = PROFILE, **options: Any) -> list[tuple[object, ...]]:
    return [
        (row.thread_name, row.name, row.calls, row.own, row.total, row.waiting)
        for row in rows(profile, **options)
    ]


def time_by_stack(file: bytes) -> dict[str, dict[str, int]]:
    """Read as speedscope does, which refuses events that go back in time or do not nest."""
    document = json.loads(file)
    frames = document["shared"]["frames"]
    threads = {}
    for profile in document["profiles"]:
        stack: list[int] = []
        now, times = profile["startValue"], Counter[str]()
        for event in profile["events"]:
            assert event["at"] >= now
            times[";".join(frames[each]["name"] for each in stack)] += event["at"] - now
            now = event["at"]
            if event["type"] == "O":
                stack.append(event["frame"])
            else:
                assert stack.pop() == event["frame"]
        assert (stack, now) == ([], profile["endValue"])
        threads[profile["name"]] = dict(+times)
    return threads


def test_rows_sum_the_threads_and_count_recursion_once() -> None:
    assert table() == [
        (None, "fib", 13, 61, 99, 13),
        (None, "Load", 3, 25, 65, 0),
        (None, "frame", 1, 10, 100, 0),
    ]


def test_rows_of_one_thread_and_of_each() -> None:
    assert table(thread=2) == [("worker", "fib", 7, 1, 9, 8)]
    assert table(thread=3) == []
    assert table(by_thread=True, sort="waiting")[:2] == [
        ("worker", "fib", 7, 1, 9, 8),
        ("main", "fib", 6, 60, 90, 5),
    ]


def test_names_sort_up_and_numbers_down() -> None:
    assert [row.name for row in rows(PROFILE, sort="name")] == ["fib", "frame", "Load"]
    assert [row.name for row in rows(PROFILE, sort="total")] == ["frame", "fib", "Load"]


def test_speedscope_gets_a_profile_a_thread_and_waits_as_a_frame(tmp_path: Path) -> None:
    file = Path(save_speedscope(PROFILE, str(tmp_path / "out.json"))).read_bytes()
    assert time_by_stack(file) == {
        "main": {
            "frame": 10,
            "frame;fib": 20,
            "frame;fib;(waiting)": 5,
            "frame;fib;Load": 25,
            "frame;fib;Load;fib": 40,
        },
        "worker": {"fib": 1, "fib;(waiting)": 8},
    }
    assert json.loads(file)["shared"]["frames"][:2] == [
        {"name": "frame"},
        {"name": "fib", "file": "/game/a.gd", "line": 3},
    ]
    with pytest.raises(RequestError, match=r"cannot write .*No such file"):
        save_speedscope(PROFILE, str(tmp_path / "no" / "out.json"))
    assert [each.name for each in tmp_path.iterdir()] == ["out.json"]


def test_an_empty_profile_is_still_a_file_that_opens() -> None:
    assert time_by_stack(speedscope_file(Profile(seconds=0.0))) == {"nothing was timed": {}}


def test_no_depth_is_too_great() -> None:
    ones = (1,) * 5000
    deep = ThreadProfile(
        thread=1, name="main", parents=tuple(range(-1, 4999)), what=ones, calls=ones, own=ones,
        waiting=(0,) * 5000,
    )  # fmt: skip
    profile = Profile(seconds=1.0, profiled=PROFILED, threads=(deep,))
    assert table(profile) == [(None, "fib", 5000, 5000, 5000, 0)]
    assert json.loads(speedscope_file(profile))["profiles"][0]["endValue"] == 5000


def test_lists_that_make_no_sense_still_give_rows_and_a_file_that_agree() -> None:
    chance = random.Random(1)
    for _ in range(300):
        lists: dict[str, Any] = {
            name: tuple(chance.randint(-2, 3) for _ in range(chance.randint(4, 9)))
            for name in ("parents", "what", "calls", "total", "own", "waiting")
        }
        thread = ThreadProfile(thread=1, name="t", **lists)
        profile = Profile(seconds=1.0, profiled=PROFILED, threads=(thread,))
        (times,) = time_by_stack(speedscope_file(profile)).values()
        assert sum(times.values()) == sum(row.own + row.waiting for row in rows(profile))
        assert all(row.total >= row.own + row.waiting >= 0 for row in rows(profile))
