"""The example's graphs under a debugger, and a client's ways to speak of nodes."""

import json
from pathlib import Path

from tests.support.debuggee import write_script
from tests.support.graph_building import graph, node, wire

EXAMPLE = Path(__file__).parents[2] / "examples/graphs"
DOOR, ALARM, SURVEY = "door.graph.json", "alarm.graph.json", "survey.graph.json"


def house(debug, *options, main="main.gd", respell=None, **settings):
    """`respell` is for `json.dumps`, which writes each graph anew."""
    files = {each.name: each.read_text() for each in EXAMPLE.glob("*.g*")}
    files["game.gd"] = files["game.gd"].replace("% 30", "% 1")  # A knock in every frame.
    for name in DOOR, ALARM, SURVEY:
        if respell is not None:
            files[name] = json.dumps(json.loads(files[name]), **respell)
    return debug(files[main], *options, files=files, name=main, **settings)


def write_host(folder):
    """A Python program, and beside it a mod that is a graph on one line."""
    bell = graph(
        node("ring", "custom", "count", {"parameters": ["times: int"]}),
        node("more", "add", a=wire("ring"), b=1),
        node("count", "set", None, "rings", value=wire("more")),
        variables={"rings": {"type": "int"}},
    )
    host = """
        from pathlib import Path
        from scriptdbg_vm import Mods
        bell = Mods({}).load(Path(__file__).with_name("bell.graph.json"))
        for times in 2, 4:
            bell.call("ring", times)
    """
    write_script(folder / "bell.graph.json", bell)
    return write_script(folder / "host.py", host)


def add(client, path, anchor=None, **options):
    return client.ask("add_breakpoint", path=path, anchor=anchor, **options).breakpoints[0]


def spot(frame):
    """A node as `door#open`, and anything else as its function."""
    if anchor := frame.get("anchor"):
        return f"{Path(frame['path']).name.partition('.')[0]}#{anchor}"
    return frame["function"]


def spots(client, tid=None):
    return [*map(spot, client.stack(tid))]


def trail(client, commands):
    return [client.do(each) and spots(client)[0] for each in commands.split()]


def instances(client, path):
    reply = client.ask("scene:request_instances", path=path)
    return {each["node_path"].rpartition("/")[2]: each for each in reply.instances}


def last_nodes(client, path=DOOR):
    found = instances(client, path).items()
    return {name: each["last"]["anchor"] if "last" in each else None for name, each in found}
