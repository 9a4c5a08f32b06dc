"""A compiled file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from scriptdbg_vm.syntax.source import Source, is_graph

if TYPE_CHECKING:
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.runtime.classes import ScriptClass


class Script:
    main_class: ScriptClass

    def __init__(self, path: Path, resource_path: str, source: Source) -> None:
        self.path = path
        """Absolute, with links resolved."""
        self.resource_path = resource_path
        """The path as scripts spell it: `res://...` inside the project."""
        self.source = source
        self.classes: list[ScriptClass] = []
        """The main class, then the inner ones."""
        self.codes: list[Code] = []
        """Every function, accessor, initialiser and lambda, in order of their first lines."""
        self.needs: list[Script] = []
        """The scripts that this one names."""

    @property
    def is_graph(self) -> bool:
        return is_graph(self.resource_path)

    def locate(self, position: int) -> tuple[int, str | None]:
        """Turn what its code calls a line into one of the file, and the id of a graph's node."""
        return self.source.locate(position)

    def __repr__(self) -> str:
        return f"<script {self.resource_path}>"
