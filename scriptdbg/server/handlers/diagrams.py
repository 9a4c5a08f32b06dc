"""Sources that are drawn."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.diagram import Box, Diagram, Pin
from scriptdbg.core.errors import BadRequest
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import diagrams


@handles(Served.ASIDE, diagrams.GetDiagram)
def _get(request: diagrams.GetDiagram, exchange: Exchange) -> Callable[[], diagrams.Diagram]:
    sources, spell = exchange.debugger.sources.copy(), exchange.session.spellings.spell

    def draw() -> diagrams.Diagram:
        path, text = sources.text(request.path)
        for language in sources.languages:
            if (found := language.diagram(path, text)) is not None:
                return on_the_wire(spell(path), found)
        raise BadRequest(f"no language of this program draws {request.path}")

    return draw


def on_the_wire(path: str, diagram: Diagram) -> diagrams.Diagram:
    wires = (diagrams.Wire(**each._asdict()) for each in diagram.wires)
    return diagrams.Diagram(path=path, boxes=tuple(map(_box, diagram.boxes)), wires=tuple(wires))


def _box(box: Box) -> diagrams.Box:
    x, y = box.position or (None, None)
    return diagrams.Box(
        anchor=box.anchor,
        kind=box.kind,
        title=box.title,
        line=box.line,
        inputs=tuple(map(_pin, box.inputs)),
        outputs=tuple(map(_pin, box.outputs)),
        x=x,
        y=y,
        can_stop=box.can_stop,
    )


def _pin(pin: Pin) -> diagrams.Pin:
    return diagrams.Pin(name=pin.name, flow=pin.is_flow, value=pin.value)
