"""Having the editor open a session for each Python process that a launched program starts."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trio

from scriptdbg_editor.connection.connecting import connect
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.launching.program import Launched
from scriptdbg_protocol import requests
from scriptdbg_protocol.targets import USHER_VARIABLE, TargetRecord

CHILD_MARK = "__isChild"
"""In the configuration of a child's session."""

_POLL_SECONDS = 0.05


@contextmanager
def children_waiting() -> Iterator[dict[str, str]]:
    """Gives the variables with which a program's children wait for a client, until the block ends.
    Otherwise they would be past their breakpoints before the editor had set them."""
    with tempfile.NamedTemporaryFile(prefix="scriptdbg-usher-") as marker:
        yield {USHER_VARIABLE: marker.name}


async def usher_children(program: Launched, editor: Editor, inherited: Json) -> None:
    """Until cancelled. `inherited` goes into each child's configuration."""

    async def usher(child: TargetRecord) -> None:
        configuration = {
            **inherited,
            "name": child.name,
            CHILD_MARK: True,
            "target": str(child.pid),
        }
        try:
            await editor.ask("startDebugging", request="attach", configuration=configuration)
        except ClientError as error:
            editor.print("console", f"{child.name} runs undebugged: {error}\n")
            with suppress(ClientError):
                async with connect(child.address, child.token) as client:
                    await client.request(requests.Start())

    known: list[TargetRecord] = []
    async with trio.open_nursery() as ushers:
        while True:
            await trio.sleep(_POLL_SECONDS)
            with suppress(ClientError):
                before, known = known, program.offspring()
                for child in known:
                    if child not in before:
                        ushers.start_soon(usher, child)
