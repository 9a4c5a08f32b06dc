"""Lends the fronts the VM's reading of graphs, for when their target has no VM."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg_protocol.diagrams import Diagram


def describe_graph(path: str, text: str) -> Diagram:
    from scriptdbg.core.errors import BadRequest
    from scriptdbg.languages.gdscript.language import GDScript
    from scriptdbg.server.handlers.diagrams import on_the_wire
    from scriptdbg_editor.errors import RequestError

    try:
        found = GDScript().diagram(path, text)
    except BadRequest as error:
        raise RequestError("bad_request", str(error)) from None
    assert found is not None
    return on_the_wire(path, found)
