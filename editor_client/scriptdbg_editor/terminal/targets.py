"""`scriptdbg targets`."""

from __future__ import annotations

from scriptdbg_editor.connection.connecting import label_of, running_targets
from scriptdbg_editor.terminal.output import TextOutput, json_lines
from scriptdbg_editor.terminal.text import columns, titles
from scriptdbg_protocol.targets import TargetRecord


def list_targets(*, json: bool) -> None:
    """Show the running targets, without their tokens."""
    records = running_targets()
    if json:
        print(json_lines(map(_described, records)), end="")
    elif records:
        via = ["Via"] if any(each.via for each in records) else []
        rows = [
            [label_of(each), each.name, each.address, *[each.via or ""] * len(via)]
            for each in records
        ]
        TextOutput().write_lines(columns([titles("Pid", "Name", "Address", *via), *rows]))
    else:
        print("No target is running.")


def _described(record: TargetRecord) -> dict[str, object]:
    remote = {"via": record.via, "host": record.host} if record.via else {}
    return {"pid": record.pid, "name": record.name, "address": record.address, **remote}
