"""Graphs and profiles as text, from figures that no real clock would give twice."""

import sys

import pytest
import trio

from scriptdbg_editor.session import Session
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.output import JsonOutput, TextOutput
from scriptdbg_editor.terminal.render import Page, render
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.text import colour_style
from scriptdbg_protocol.measuring import POINT, DebugEvent, DebugEvents, Series, SeriesPoints
from scriptdbg_protocol.profiling import Profile, Profiled, ThreadProfile
from tests.support.fake_target import connected

MS = 1_000_000
PROFILE = Profile(
    seconds=2.0,
    profiled=(
        Profiled(kind="function", name="tick", path="/g/a.gd", line=3),
        Profiled(kind="section", name="ai"),
        Profiled(kind="function", name="tiny", path="/g/a.gd", line=9),
    ),
    threads=(
        ThreadProfile(
            thread=1,
            name="main",
            parents=(-1, 0, 0),
            what=(0, 2, 1),
            calls=(10, 100, 10),
            own=(2 * MS, MS, 5 * MS),
            waiting=(0, 0, 12 * MS),
        ),
        ThreadProfile(
            thread=2, name="work", parents=(-1,), what=(1,), calls=(1,), own=(MS * 3,), waiting=(0,)
        ),
    ),
)


async def text_of(line, *answers, width=80):
    async def behave(peer):
        for answer in answers:
            await peer.answer(await peer.receive(), answer)
        await trio.sleep_forever()

    async with connected(behave) as client:
        _, report = await Shell(Session(client), TABLE, JsonOutput()).run(line)
    lines = render(report, Page(width, {}, has_python=False))
    return ["".join(part.text for part in each) for each in lines]


async def graph_of(points, width=80):
    packed = b"".join(POINT.pack(*each) for each in points)
    series = Series(name="load", unit="ms", span="minute", step=1.0, time=0.0, points=packed)
    known = DebugEvents(events=(DebugEvent(event_id=7, name="load", always_on=True),))
    return await text_of(
        "graph 7 minute", known, *[SeriesPoints(series=(series,))] * 2, width=width
    )


async def test_a_graph_has_each_points_range_and_mean_and_leaves_gaps():
    assert await graph_of([(1, 0, 0, 0), (0, 9, 9, 9), (2, 9, 2, 7), (3, 9, 2, 4)]) == [
        "load in ms, last minute",
        "7 ┤  │",
        "  │  │",
        "  │  │",
        "  │  ●│",
        "  │  │●",
        "  │  ││",
        "  │",
        "0 ┤●",
        "  └ 1 minute ago  now",
        "min 0  ● mean 3  max 7  count 6  sum 18",
    ]


async def test_a_narrow_graph_keeps_a_spike_and_any_figures_can_be_drawn():
    spike = [(1, 1, 1, 1)] * 40 + [(1, 9, 9, 9)] + [(1, 1, 1, 1)] * 19
    lines = await graph_of(spike, width=24)
    assert max(map(len, lines)) <= 24
    assert lines[1] == "9 ┤" + " " * 13 + "│"
    most = sys.float_info.max
    assert "●" in (await graph_of([(2, float("inf"), most, most), (1, -most, -most, -most)]))[1]
    assert await graph_of([(0, 0, 0, 0)]) == ["load has no values in the last minute."]


async def test_the_table_adds_up_the_threads_and_sorts():
    assert await text_of("profile 2 by calls", PROFILE) == [
        "Calls   Own  Total  Waiting  Name",
        "  100  1.00   1.00           tiny a.gd:9",
        "   11  8.00  20.00    12.00  ai (section)",
        "Times are in ms, over 2.0 s. The first 2 of 3.",
    ]


async def test_the_tree_keeps_the_longest_branches_and_counts_the_rest():
    assert await text_of("profile tree 3", PROFILE) == [
        "Calls   Own  Total  Waiting",
        "                             Thread 1 (main)",
        "   10  2.00  20.00             tick a.gd:3 +1 more",
        "   10  5.00  17.00    12.00      ai (section)",
        "                             Thread 2 (work)",
        "    1  3.00   3.00             ai (section)",
        "Times are in ms, over 2.0 s.",
    ]
    assert "Thread 2" in (await text_of("profile tree 2", PROFILE))[3], "each thread has its share"


@pytest.mark.parametrize("colour", ["link https://example.com", "blink", "#ff0000 on red", None])
def test_a_colour_from_a_program_is_no_other_style(colour):
    assert colour_style(colour) == ""


def test_a_passing_report_is_erased_whole_by_what_comes_next():
    written, output = [], TextOutput()
    output.write, output.can_redraw = written.append, True
    output.set_status("status", below=reports.Answer(text="one\ntwo"))
    output.relay_verbatim("from the program\n")
    assert written == [
        "\r\x1b[Kone\ntwo\nstatus",
        "\r\x1b[K\x1b[A\x1b[K\x1b[A\x1b[K",
        "from the program\n",
    ]
