"""GDScript's sources and values, as the core asks for them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import scriptdbg_vm
from scriptdbg.core.language import Language, Placement, Preview, Site, Source, Variable
from scriptdbg.languages.gdscript import values
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.syntax import source as syntax
from scriptdbg_vm.values.equality import truth

NAME = "gdscript"
_VM_FOLDER = Path(os.path.realpath(scriptdbg_vm.__file__)).parent


def _decode(data: bytes) -> str:
    try:
        return syntax.Source.decode("", data).text
    except syntax.CompileError as error:  # It cannot run, but can be shown.
        return error.source.text


class GDScript(Language):
    name = NAME
    script_suffixes = (".gd",)

    def __init__(self, *roots: Path) -> None:
        self.roots = tuple(root.resolve() for root in roots)
        """What `res://` means: the project's folder, or each mod's."""

    def locate(self, spelling: str) -> Path | None:
        paths = [root / spelling.removeprefix("res://") for root in self.roots]
        return next(filter(os.path.isfile, paths), paths[0] if paths else None)

    def project_text(self, path: Path) -> str | None:
        is_inside = any(map(path.is_relative_to, self.roots)) and ".." not in path.parts
        if path.suffix in self.script_suffixes and is_inside:
            with suppress(OSError):
                return _decode(path.read_bytes()) if path.is_file() else None
        return None

    def project_folders(self) -> Sequence[Path]:
        return self.roots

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


class ScriptSource(Source):
    def __init__(self, language: GDScript, script: Script, *twins: Script) -> None:
        """`twins` are the same text, as other machines compiled it."""
        self.language = language
        self.path = str(script.path)
        self.text = script.source.text
        self.is_library = script.path.is_relative_to(_VM_FOLDER)  # A bundled stub.
        self._script = script
        self.scripts = (script, *twins)
        self._codes = [code for each in self.scripts for code in each.codes]
        self._sites_by_line: dict[int, list[Site]] = {}
        for code in self._codes:
            for pc, line in code.safepoints.items():
                self._sites_by_line.setdefault(line, []).append((code, pc))

    def matches_file(self, data: bytes) -> bool:
        return _decode(data) == self.text

    def place_line(self, line: int) -> Placement | None:
        if line not in self._sites_by_line:
            line = min((each for each in self._sites_by_line if each > line), default=0)
        return Placement(self.path, line, tuple(self._sites_by_line[line])) if line else None

    def place_function(self, name: str) -> list[Placement]:
        sites_by_line: dict[int, list[Site]] = {}
        for code in self._codes:
            if name in self._names_of(code) and (pc := code.entry_safepoint) is not None:
                sites_by_line.setdefault(code.safepoints[pc], []).append((code, pc))
        return [Placement(self.path, line, tuple(sites)) for line, sites in sites_by_line.items()]

    def _names_of(self, code: Code) -> list[str]:
        owners = (self._script.main_class.global_name, self._script.path.stem)
        qualified = code.qualified_name
        return [code.name, qualified, *(f"{owner}.{qualified}" for owner in owners if owner)]
