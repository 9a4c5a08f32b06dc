"""Getting a graph's diagram, from a target that can read graphs or else from its text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_protocol.diagrams import Diagram, GetDiagram
from scriptdbg_protocol.requests import GetSource
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

Describer: TypeAlias = Callable[[str, str], Diagram]
"""From a graph's path and text. It raises `RequestError` for a faulty one, as a target would. The
command line supplies it, since the client knows no VM."""


async def diagram_of(session: Session, path: str, describer: Describer | None) -> Diagram:
    """A Python program has no VM until it imports one, and no request may make it import."""
    try:
        return await session.ask(GetDiagram(path=path))
    except RequestError:
        reads_graphs = "graph" in session.client.hello.languages
        if describer is None or reads_graphs or not path.endswith(GRAPH_SUFFIX):
            raise
    source = await session.ask(GetSource(path=path))
    return await diagram_from_text(source.path, source.text, describer)


async def diagram_from_text(path: str, text: str, describer: Describer) -> Diagram:
    return await trio.to_thread.run_sync(describer, path, text, abandon_on_cancel=True)
