"""docs/graphs.md says what the table of node types does."""

import re
from pathlib import Path

from scriptdbg_vm.graphs.fields import CONSTRUCTED
from scriptdbg_vm.graphs.node_types import NODE_TYPES, Role

MANUAL = (Path(__file__).parents[2] / "docs" / "graphs.md").read_text("utf-8")


def cell(names):
    return ", ".join(name if name == "…" else f"`{name}`" for name in names)


def row(kind):
    inputs = [
        each.name
        + ("" if each.is_required else "?" if each.default is None else f"={each.default}")
        for each in kind.inputs
    ]
    cells = [
        cell([kind.name]),
        cell([*kind.needs, *(f"{key}?" for key in kind.allows)]),
        cell(inputs + ["…"] * ("arguments" in kind.allows)),
        cell([*kind.outputs, *["…"] * ("parameters" in kind.allows)]),
        cell(kind.flows if len(kind.flows) > 1 else ()),
        kind.meaning,
    ]
    unused = {Role.EVENT: (2, 4), Role.EXECUTION: (), Role.DATA: (3, 4)}[kind.role]
    return "| " + " | ".join(text for i, text in enumerate(cells) if i not in unused) + " |"


def test_it_lists_every_node_type_setting_and_kind_of_value():
    tables = MANUAL.split("## Node types")[1].split("### Settings")[0]
    assert re.findall(r"^\| `.*", tables, re.MULTILINE) == list(map(row, NODE_TYPES.values()))

    settings = MANUAL.split("### Settings")[1].split("\n## ")[0]
    used = {key for kind in NODE_TYPES.values() for key in (*kind.needs, *kind.allows)}
    assert set(re.findall(r"^\| `(\w+)`", settings, re.MULTILINE)) == used
    assert all(name in MANUAL for name in CONSTRUCTED)
