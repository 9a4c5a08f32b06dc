"""What takers write, and the events that a snapshot hears, with no debugger."""

import math
import threading

import pytest

from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.python_callbacks import PythonCallback
from scriptdbg.instruments.takers import sheet as limits
from scriptdbg.instruments.takers.sheet import Sheet
from scriptdbg.instruments.takers.summaries import MAX_SUMMARIES, Summaries
from scriptdbg_protocol.frames import MAX_PAYLOAD
from scriptdbg_protocol.snapshots import Readings, SnapshotValue


def values(sheet):
    return {each.path: each.value for each in sheet.values()}


@pytest.mark.parametrize(
    ("aggregate", "samples", "result"),
    [
        ("min", [3, -1.5, 2], -1.5),
        ("max", [3, -1.5, 7], 7),
        ("average", [1, 2, 6], 3),
        ("total", [1, 2.5, True], 4.5),
        ("first", ["a", 2, "c"], "a"),
        ("last", ["a", "b", 3], 3),
        ("list", [1, "1", 1], [1, "1", 1]),
        ("count", ["a", 5, 5], 3),
        ("group", ["1", 1, 1.0], [[1, 2], ["1", 1]]),
    ],
)
def test_each_aggregate(aggregate, samples, result):
    sheet = Sheet()
    for sample in samples:
        sheet.write("a/b", sample, aggregate)
    assert sheet.values() == [("a/b", aggregate, result, 3)]
    assert sheet.notes() == []


@pytest.mark.parametrize(
    ("path", "value", "aggregate", "cause"),
    [
        ("sum", math.nan, "total", "must be finite, not NaN"),
        ("new", -math.inf, "list", "must be finite, not infinity"),
        ("new", 10**400, "last", "must be finite"),
        ("sum", "3", "total", "must be a number, not a str"),
        ("sum", 1e308, "total", "too large for a float"),
        ("sum", 1, "max", "has the aggregate 'total', so it cannot have 'max'"),
        ("new", None, "last", "a number or a string, not a NoneType"),
        ("new", 1, "median", "must be one of min, max, average"),
        ("new", 1, max, "an aggregate must be a string"),
    ],
)
def test_a_bad_value_changes_nothing(path, value, aggregate, cause):
    sheet = Sheet()
    sheet.write("sum", 1e308, "total")
    with pytest.raises(Misuse, match=cause):
        sheet.write(path, value, aggregate)
    assert sheet.values() == [("sum", "total", 1e308, 1)]


def test_what_is_cut_is_noted_once():
    sheet = Sheet()
    for number in range(limits.MAX_ITEMS + 5):
        sheet.write("list", number, "list")
        sheet.write("group", number, "group")
    sheet.write("group", 7, "group")
    sheet.write("text", "x" * 5000, "last")
    for number in range(limits.MAX_PATHS):
        sheet.write(f"path{number}", 0, "last")
    found = values(sheet)
    assert found["list"] == [*range(limits.MAX_ITEMS)]
    assert (found["group"][0], len(found["group"])) == ([7, 2], limits.MAX_ITEMS)
    assert (len(found["text"]), len(found)) == (limits.MAX_TEXT, limits.MAX_PATHS)
    assert sheet.notes() == [
        "The list at 'list' has only its first 1,000 values.",
        "The group at 'group' has only its first 1,000 values.",
        "A string at 'text' is cut to 1,000 characters.",
        "Only the first 10,000 paths are kept.",
    ]


def test_the_fullest_sheet_leaves_half_of_a_frame_of_the_wire():
    sheet = Sheet()
    for number in range(3000):
        sheet.write(f"grows{number}", "", "last")
    for number in range(3000):
        sheet.write(f"grows{number}", "🐉" * 1000, "last")
        sheet.write("list", "🐉" * 1000, "list")
    found = tuple(SnapshotValue(**each._asdict()) for each in sheet.values())
    assert len(Readings(frame=0, frames=1, values=found).to_frame().encode()) < MAX_PAYLOAD / 2
    assert sheet.notes() == ["Some values are left out: a snapshot keeps 3 MiB of them."]


def test_a_failure_is_told_once_and_keeps_what_came_before_it():
    instruments, told, sheet = Instruments(), [], Sheet()
    instruments.problems.tell, takers = told.append, instruments.takers

    def fail():
        takers.write("before", 1, "count")
        raise KeyError("hp")

    takers.set("bad", PythonCallback(fail, ""))
    for _ in range(3):
        takers.run("bad", sheet, None)
    place = f"{__file__}:{fail.__code__.co_firstlineno + 2}"
    assert told == [f"the taker 'bad' failed: KeyError: 'hp' (at {place})"]
    assert sheet.notes() == [f"The taker 'bad' failed: KeyError: 'hp' (at {place})."]
    assert values(sheet) == {"bad/before": 3}


def test_only_a_running_taker_may_write():
    takers, sheet, refusals = Instruments().takers, Sheet(), []

    def write(path="hp"):
        try:
            takers.write(path, 1, "count")
        except Misuse as misuse:
            refusals.append(str(misuse).split(",")[0])

    def take():
        worker = threading.Thread(target=write)
        worker.start()
        worker.join()
        write("a//b")
        write()

    takers.set("world", PythonCallback(take, ""), owner="mod")
    takers.run("world", sheet, None)
    write()
    outside = "write is only for a taker"
    assert refusals[::2] == [outside, outside]
    assert refusals[1].startswith("a value's path must be printable parts")
    assert values(sheet) == {"world/hp": 1}
    takers.drop("mod")
    assert takers.names() == []


def test_events_are_summarised_within_bounds():
    events, summaries = Instruments().events, Summaries()
    events.subscribe("snapshot", "", summaries.hear, below=True)
    for name, value in ("a", 3), ("a", -1), ("a/huge", 1e308), ("a/huge", 1e308):
        events.emit(name, value)
    (_, small), (_, huge) = summaries.all()
    assert small == (2, 2, -1, 3)
    assert math.isfinite(huge.total)
    for number in range(MAX_SUMMARIES):
        events.emit(f"b{number}", 1)
    assert (len(summaries.all()), summaries.is_cut) == (MAX_SUMMARIES, True)
