"""GDScript and node graphs, as the core asks for them. To it they are one language: the VM's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from scriptdbg.core.diagram import Box, Diagram, Pin, Wire
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language, Preview, Site, Variable
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.places import GRAPH, NAME
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.syntax import source as syntax
from scriptdbg_vm.values.equality import truth


def decode(data: bytes) -> str:
    try:
        return syntax.Source.decode("", data).text
    except syntax.CompileError as error:  # It cannot run, but can be shown.
        return error.source.text


def _pins(pins: Iterable[tuple[str, bool, str | None]]) -> tuple[Pin, ...]:
    return tuple(map(Pin._make, pins))


class GDScript(Language):
    name = NAME
    dialects = (GRAPH,)
    script_suffixes = syntax.SCRIPT_SUFFIXES

    def __init__(self, *roots: Path) -> None:
        self.roots = tuple(root.resolve() for root in roots)
        """What `res://` means: the project's folder, or each mod's."""

    def locate(self, spelling: str) -> Path | None:
        paths = [root / spelling.removeprefix("res://") for root in self.roots]
        return next(filter(os.path.isfile, paths), paths[0] if paths else None)

    def project_text(self, path: Path) -> str | None:
        is_inside = any(map(path.is_relative_to, self.roots)) and ".." not in path.parts
        if syntax.is_script(path) and is_inside:
            with suppress(OSError):
                return decode(path.read_bytes()) if path.is_file() else None
        return None

    def project_folders(self) -> Sequence[Path]:
        return self.roots

    def diagram(self, path: str, text: str) -> Diagram | None:
        if not syntax.is_graph(path):
            return None
        from scriptdbg_vm.graphs.drawing import describe  # Most programs have no graph.

        try:
            drawing = describe(path, text)
        except CompileFailed as failure:
            raise BadRequest(str(failure)) from None
        boxes = (
            Box(*box[:4], _pins(box.inputs), _pins(box.outputs), box.position, box.can_stop)
            for box in drawing.boxes
        )
        return Diagram(tuple(boxes), tuple(map(Wire._make, drawing.wires)))

    def arm(self, site: Site) -> None:
        code, pc = cast(tuple[Code, int], site)
        code.patch(pc)

    def disarm(self, site: Site) -> None:
        code, pc = cast(tuple[Code, int], site)
        code.unpatch(pc)

    def preview(self, value: object) -> Preview:
        return values.preview(value)

    def children(self, value: object, start: int, count: int) -> Sequence[Variable]:
        return values.children(value, start, count)

    def is_true(self, value: object) -> bool:
        return truth(value)

    def to_text(self, value: object) -> str:
        return values.log_text(value)
