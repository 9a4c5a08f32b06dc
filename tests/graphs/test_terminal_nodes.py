"""Graphs in the terminal: naming nodes, and showing them."""

import json
import shutil
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from scriptdbg_editor import connect, snapshots
from scriptdbg_editor.session import Session
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.completion import complete
from scriptdbg_editor.terminal.graph_outline import GraphOutline
from scriptdbg_editor.terminal.output import TextOutput
from scriptdbg_editor.terminal.render import Page
from scriptdbg_editor.terminal.render.nodes import node_rows
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.text import split_anchor
from scriptdbg_protocol.diagrams import Box, Diagram, Pin, Wire
from tests.graphs.debugging import DOOR, EXAMPLE, house, write_host
from tests.support.terminal import driving


@asynccontextmanager
async def typing_at(debuggee):
    """Gives the shell, and a function from a command to its lines, with single spaces."""
    output, written = TextOutput(), []
    output.write = written.append

    async def type_(command):
        written.clear()
        await shell.execute(command)
        return [" ".join(each.split()) for each in "".join(written).splitlines()]

    async with connect(debuggee.record.address, debuggee.record.token) as client:
        shell = Shell(Session(client), TABLE, output)
        async with shell.session.following():
            yield shell, type_


def ids(lines):
    return " ".join(each.partition("#")[2].split()[0] for each in lines[1:])


async def test_nodes_are_named_and_shown_even_when_the_json_is_one_line(launch, tmp_path):
    async with typing_at(house(launch, respell={})) as (shell, type_):
        assert await type_("break #open") == ["Breakpoint 1 door.graph.json#open"]
        assert "door.graph.json#opn unmatched" in (await type_("break door#opn"))[0]
        assert "new.graph.json#x pending" in (await type_("break new.graph.json#x"))[0]
        assert await type_("clear new.graph.json#x") == ["Deleted breakpoint 3."]
        assert "#one_more is in " in (await type_("break #one_more"))[0]
        assert "the node's id is missing" in (await type_("break door.graph.json#"))[0]
        await type_("log door.graph.json#tell told {who}")
        await type_("trace door.graph.json")
        await type_("watch door.is_open log")

        assert (await type_("run"))[-4:] == [
            "Thread 1 (main) hit breakpoint 1 in knock at door.graph.json#open",
            "#check branch condition ← #locked true → #refuse false → #open",
            "●→ #open set is_open value = true next → #tell",
            "● #tell emit opened who ← #knock.who next → #opened_ok",
        ]
        assert (await type_("bt"))[1] == "→ #0 knock door.graph.json#open graph"
        assert (await type_("threads"))[1] == "* 1 main focused door.graph.json#open knock"
        assert await type_("tbreak") == ["Breakpoint 6 door.graph.json#open temporary"]
        assert await type_("clear") == ["Deleted breakpoints 1, 6."]
        assert await type_("tbreak #one_more") == [
            "Breakpoint 7 door.graph.json#one_more temporary"
        ]

        knock = "knock knocks one_more count locked check refuse open tell opened_ok"
        assert ids(await type_("longlist")) == ids(await type_("list door.graph.json")) == knock
        assert ids(await type_("list")) == "shut close"
        assert "nothing more to list" in (await type_("list"))[0]
        assert ids(await type_("list -")) == knock
        assert "shut" in ids(await type_("list shut"))
        assert "did you mean #open?" in (await type_("list #opn"))[0]
        assert "neither loaded" in (await type_("list new.graph.json#x"))[0]

        assert await complete(shell, "break doo") == {"door.graph.json#": "break door.graph.json#"}
        assert [*await complete(shell, "until #op")] == ["#open", "#opened_ok"]
        assert await complete(shell, "list alarm#arm") == {"alarm#armed": "list alarm#armed "}
        assert [*await complete(shell, f"break {DOOR}:s")] == [f"{DOOR}:shut"]
        assert [*await complete(shell, "watch door.")] == [
            "door.is_open",
            "door.knocks",
            "door.locked",
        ]
        events = await complete(shell, "tbreak alarm.graph.json:")
        landed = [(await type_(each))[0].rpartition("#")[2] for each in events.values()]
        assert landed == ["intruder temporary", "start temporary"]

        assert (await type_("until #opened_ok"))[:2] == [
            "[1] told Ada",
            "Thread 1 (main) stepped in knock at door.graph.json#opened_ok",
        ]
        front, cellar, _ = (await type_("instances"))[1:]
        assert front.endswith(
            "door.graph.json#opened_ok is_open = true, locked = false, knocks = 1"
        )
        assert cellar.startswith("Main/Cellar") and "graph.json" not in cellar
        assert "door.graph.json#open knock" in (await type_("watchlog"))[-1]

        await shell.session.until(lambda: any(e.name == "is_open" for e in shell.trace.entries))
        assert any(it.endswith(f"{DOOR}#check branch") for it in await type_("trace show"))
        await type_(f"trace export {tmp_path}/trace.json")
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        (check,) = (each for each in events if each["name"] == f"{DOOR}#check")
        assert check["args"]["anchor"] == "check"

        snapshots.save(await snapshots.take(shell.session.client), tmp_path / "saved.json")
        shown = await type_(f"snapshot show {tmp_path}/saved.json")
        assert "knock at door.graph.json#opened_ok" in shown

    before = snapshots.load(tmp_path / "saved.json")
    (main,) = before.threads

    def change_with(**place):
        moved = replace(main, stack=(replace(main.stack[0], **place), *main.stack[1:]))
        return snapshots.diff(before, replace(before, threads=(moved,))).threads[0].how

    assert change_with(line=50) == "unmoved" != change_with(anchor="tell")


@pytest.mark.slow
def test_a_breakpoint_follows_its_node_over_a_restart(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "c#" / "house")
    with driving("debug", project / "main.gd") as debug:
        (by_id,) = debug(f"break {project / DOOR}#open")["breakpoints"]
        (by_line,) = debug(f"break {project / DOOR}:{by_id['line']}")["breakpoints"]
        assert by_id["anchor"] == by_line["anchor"] == "open"
        door = json.loads((project / DOOR).read_text())
        door["nodes"].reverse()
        (project / DOOR).write_text(json.dumps(door, indent=1))
        debug("restart")
        stop = debug("run")
        assert (stop["breakpoints"], stop["source"]) == ([1, 2], [])
        assert stop["frame"]["anchor"] == "open" and stop["frame"]["line"] != by_id["line"]
        (node,) = (each for each in stop["nodes"] if each["current"])
        assert (node["kind"], node["breakpoint"]) == ("set", True)
        assert node["inputs"][0]["wires"] == [{"anchor": "check", "pin": "false"}]
        assert debug("instances")["instances"][0]["last"]["anchor"] == "open"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("#open", ("", "open")),
        ("door#open", (DOOR, "open")),
        ("c#/take#2.graph.json#a-1", ("c#/take#2.graph.json", "a-1")),
        ("c#/main.gd", None),
        ("take#2.gd:3", None),
        ("take#2.graph.json", None),
    ],
)
def test_a_path_may_have_the_sign_in_it(text, meaning):
    assert split_anchor(text) == meaning


def test_a_long_loop_with_a_long_chain_of_values_is_outlined():
    size, flow, value = 3000, (Pin(name="f", flow=True),), (Pin(name="v"),)
    boxes, wires = [], [Wire(source="d0", output="v", target="e0", input="v")]
    for n in range(size):
        box = Box(anchor=f"e{n}", kind="", title="", line=1, inputs=flow + value, outputs=flow)
        boxes += box, replace(box, anchor=f"d{n}", inputs=value, outputs=value)
        wires.append(Wire(source=f"e{n}", output="f", target=f"e{(n + 1) % size}", input="f"))
        wires.append(Wire(source=f"d{n + 1}", output="v", target=f"d{n}", input="v"))
    graph = GraphOutline(Diagram(path=DOOR, boxes=tuple(boxes), wires=tuple(wires)))
    assert graph.order == [f"d{n}" for n in range(size)][::-1] + [f"e{n}" for n in range(size)]
    assert graph.around("e0") == [f"e{size - 1}", "d0", "e0", "e1"]
    assert graph.around("d0") == ["d1", "d0", "e0"]


def test_pins_that_do_not_fit_go_on_below():
    readers = tuple(reports.WireEnd(anchor=name, pin="a") for name in "tuvwxy")
    pins = [reports.Pin(name=name, flow=False, value="1" * 20, wires=()) for name in "ab"]
    node = reports.GraphNode(
        anchor="sum",
        kind="add",
        title="add",
        line=1,
        inputs=tuple(pins),
        outputs=(reports.Pin(name="result", flow=False, value=None, wires=readers),),
        current=False,
        breakpoint=False,
        reached=False,
    )
    assert ["".join(it.text for it in row) for row in node_rows([node], Page(64, {}, False))] == [
        "   #sum  add  a = 11111111111111111111  b = 11111111111111111111",
        "              result → #t.a, #u.a, #v.a, #w.a and 2 more",
        "              (no event reaches it)",
    ]


@pytest.mark.slow
def test_a_mods_graph_is_listed_before_its_host_has_imported_the_vm(tmp_path):
    host = write_host(tmp_path)
    (tmp_path / "bad.graph.json").write_text(
        (tmp_path / "bell.graph.json").read_text().replace('"next": "count"', '"next": "x"')
    )
    with driving("debug", host) as debug:
        listed = debug(f"list {tmp_path / 'bell.graph.json'}")["nodes"]
        assert [each["anchor"] for each in listed] == ["ring", "more", "count"]
        assert debug("break #count")["breakpoints"][0]["state"] == "pending"
        assert "bad.graph.json#ring" in debug(f"list {tmp_path / 'bad.graph.json'}#ring")["message"]
        assert debug("run")["frame"]["anchor"] == "count"
        assert debug.value("value") == "3"
