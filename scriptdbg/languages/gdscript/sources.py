"""A compiled file, and where breakpoints land in it: on lines, or on the nodes of a graph."""

from __future__ import annotations

import os
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import cast

import scriptdbg_vm
from scriptdbg.analysis.watching.targets import suggestion
from scriptdbg.core.language import Placement, Site, Source
from scriptdbg.languages.gdscript.language import GDScript, decode
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.syntax.source import script_stem

_VM_FOLDER = Path(os.path.realpath(scriptdbg_vm.__file__)).parent
_MAX_SUGGESTED_FROM = 500
"""Nodes. The debugger's lock is held while each of their ids is compared."""


def source_of(language: GDScript, script: Script, *twins: Script) -> ScriptSource:
    """`twins` are the same text, as other machines compiled it."""
    return (_GraphSource if script.is_graph else ScriptSource)(language, script, *twins)


class ScriptSource(Source):
    def __init__(self, language: GDScript, script: Script, *twins: Script) -> None:
        self.language = language
        self.path = str(script.path)
        self.text = script.source.text
        self.is_library = script.path.is_relative_to(_VM_FOLDER)  # A bundled stub.
        self._script = script
        self.scripts = (script, *twins)
        self._codes = [code for each in self.scripts for code in each.codes]
        self._sites: dict[int, list[Site]] = {}
        """By position."""
        for code in self._codes:
            for pc, position in code.safepoints.items():
                self._sites.setdefault(position, []).append((code, pc))

    def matches_file(self, data: bytes) -> bool:
        return decode(data) == self.text

    def place_line(self, line: int) -> Placement | None:
        if line not in self._sites:
            line = min((each for each in self._sites if each > line), default=0)
        return self._placement(line, self._sites[line]) if line else None

    def place_function(self, name: str) -> list[Placement]:
        entries: dict[int, list[Site]] = {}
        for code in self._codes:
            if name in self._names_of(code) and (pc := code.entry_safepoint) is not None:
                entries.setdefault(code.safepoints[pc], []).append((code, pc))
        return [self._placement(position, sites) for position, sites in entries.items()]

    def _placement(self, position: int, sites: list[Site]) -> Placement:
        line, node = self._script.locate(position)
        return Placement(self.path, line, tuple(sites), node)

    def _names_of(self, code: Code) -> list[str]:
        owners = (self._script.main_class.global_name, script_stem(self._script.path))
        qualified = code.qualified_name
        return [code.name, qualified, *(f"{owner}.{qualified}" for owner in owners if owner)]


class _GraphSource(ScriptSource):
    def __init__(self, language: GDScript, script: Script, *twins: Script) -> None:
        super().__init__(language, script, *twins)
        self._nodes = script.source.nodes
        self._hints: dict[str, str] = {}

    def place_anchor(self, anchor: str) -> Placement | None:
        """A data node has no stop of its own, so its breakpoint goes where its value arrives."""
        if (node := self._nodes.get(anchor)) is None:
            return None
        sites = self._sites.get(node.position) or [
            site for reader in node.readers for site in self._arrivals_at(reader)
        ]
        return self._placement(node.position, sites) if sites else None

    def place_line(self, line: int) -> Placement | None:
        """A node that begins on the line comes before one that only ends there."""
        ids, lines = self._in_order
        first = bisect_left(lines, line)
        if first and line not in lines[first : first + 1]:
            first -= self._nodes[ids[first - 1]].end_line >= line
        placements = (self.place_anchor(ids[index]) for index in range(first, len(ids)))
        return next(filter(None, placements), None)

    def why_unmatched(self, position: int | str) -> str:
        if isinstance(position, int):
            return f"no node that can run is at or after line {position}"
        if position in self._nodes:
            return f"no event leads to the node {position}, so it never runs"
        if (
            position not in self._hints
            and len(self._hints) + len(self._nodes) <= _MAX_SUGGESTED_FROM
        ):
            self._hints[position] = suggestion(position, self._nodes)
        return f"the loaded graph has no node {position}{self._hints.get(position, '')}"

    @cached_property
    def _in_order(self) -> tuple[list[str], list[int]]:
        return [*self._nodes], [each.line for each in self._nodes.values()]

    def _arrivals_at(self, reader: str) -> list[Site]:
        """A `for` node has a second site, for its later passes, and reads no pin there."""
        firsts: dict[Code, int] = {}
        sites = self._sites.get(self._nodes[reader].position, ())
        for code, pc in cast(list[tuple[Code, int]], sites):
            firsts.setdefault(code, pc)
        return [*firsts.items()]
