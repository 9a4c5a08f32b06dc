"""The nodes of the scene that run one graph or script."""

from __future__ import annotations

from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import places, scene
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import Group
from scriptdbg_protocol.diagrams import RequestInstances

GROUP = Group("Instances", yields_prefixes=True, yields_to_variables=True)


@GROUP.command("instances", "[FILE]", aliases=("info instances",), completes=("source",))
async def instances(shell: Shell, text: str) -> reports.Report:
    """List the nodes that run a graph or script.

    Each has its own variables, and the place where it is stopped or, with `trace FILE`, last ran.
    FILE is as for `break`, and by default the current one. Like `scene`, it needs no stop.
    """
    name = text.replace('"', "")
    path = await (places.path(shell, name) if name else places.current_path(shell))
    path = (await shell.session.source(path)).path  # A mistyped name must not pass for unused.
    with scene.waiting_for_main():
        found = await shell.ask(RequestInstances(path=path))
    return reports.Instances(
        path=path, instances=tuple(map(describe.instance, found.instances)), omitted=found.omitted
    )
