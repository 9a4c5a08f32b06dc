"""What one client has chosen to observe."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.sources import FilePattern
from scriptdbg.core.triggers import check_length

if TYPE_CHECKING:
    from scriptdbg.analysis.trace.feed import Feed

MAX_CHOICES = 4096
"""Of each kind."""


class Node(NamedTuple):
    id: int
    address: int
    reference: Callable[[], object]
    files: frozenset[Path]


class Selection(NamedTuple):
    files: Mapping[str, FilePattern] = {}
    """By the client's spelling."""
    nodes: tuple[Node, ...] = ()
    node_paths: Mapping[str, frozenset[Path] | None] = {}
    """With the scripts of the node that was last seen there. Until one is, it may have any."""

    def is_empty(self) -> bool:
        return not (self.files or self.nodes or self.node_paths)

    def includes(self, other: Selection) -> bool:
        return (
            self.files.keys() >= other.files.keys()
            and {each.id for each in self.nodes} >= {each.id for each in other.nodes}
            and self.node_paths.keys() >= other.node_paths.keys()
        )


class Chooser:
    """Call it with the debugger's lock held."""

    def __init__(self, debugger: Debugger, feeds: Sequence[Feed]) -> None:
        self._debugger = debugger
        self._sources = debugger.sources
        self._feeds = feeds

    def choose(
        self,
        before: Selection,
        paths: Sequence[str],
        node_ids: Sequence[int],
        node_paths: Sequence[str],
        find: Callable[[int], object],
    ) -> Selection:
        """Raises `BadRequest`. What was chosen `before` is not refused for having gone since, or
        a client could change nothing else."""
        if max(len(paths), len(node_ids), len(node_paths)) > MAX_CHOICES:
            raise BadRequest(f"a trace takes at most {MAX_CHOICES} paths and as many nodes")
        known = {each.id: each for each in before.nodes}
        selection = Selection(
            {each: before.files.get(each) or self._file(each) for each in paths},
            tuple(known.get(each) or self._node(each, find) for each in dict.fromkeys(node_ids)),
            {_node_path(each): before.node_paths.get(each) for each in node_paths},
        )
        return self.with_nodes_found(selection)

    def pending(self, selection: Selection) -> list[str]:
        files = [it for it, file in selection.files.items() if not self._sources.matching(file)]
        return files + [each for each in selection.node_paths if self._node_at(each) is None]

    def with_files_placed(self, selection: Selection) -> Selection:
        """A guest's project comes with its first script, and only then can `res://` be placed."""
        placed = {
            spelling: self._sources.pattern(spelling)
            for spelling, file in selection.files.items()
            if self._is_in_guest(spelling) and not self._sources.matching(file)
        }
        return selection._replace(files={**selection.files, **placed})

    def with_nodes_found(self, selection: Selection) -> Selection:
        found = {
            path: files if (node := self._node_at(path)) is None else self._files_of(node)
            for path, files in selection.node_paths.items()
        }
        return selection._replace(node_paths=found)

    def _is_in_guest(self, spelling: str) -> bool:
        return self._debugger.host is not None and "://" in spelling

    def _file(self, spelling: str) -> FilePattern:
        file = self._sources.pattern(check_length(spelling))
        if loaded := self._sources.matching(file):
            language = loaded[0].language.name
            if all(each.language != language for each in self._feeds):
                raise BadRequest(f"{spelling} is {language}, which cannot be traced here")
            return file
        suffixes = {it for each in self._debugger.languages for it in each.script_suffixes}
        if os.path.isdir(file.path):
            raise BadRequest(f"{spelling} is a folder; name the scripts in it")
        if not file.path.name.endswith(tuple(suffixes)):
            endings = " or ".join(sorted(suffixes))
            raise BadRequest(f"{spelling} is not a script: its name does not end in {endings}")
        is_placed = file.path.is_absolute() and not self._is_in_guest(spelling)
        if is_placed and not os.path.isfile(file.path):
            raise BadRequest(f"there is no file {spelling}")
        return file

    def _node(self, node_id: int, find: Callable[[int], object]) -> Node:
        node = find(node_id)
        if not (files := self._files_of(node)):
            raise BadRequest(f"node {node_id} has no script that can be traced")
        return Node(node_id, id(node), weakref.ref(node), files)

    def _files_of(self, node: object) -> frozenset[Path]:
        return frozenset(path for feed in self._feeds for path in feed.files_of(node))

    def _node_at(self, path: str) -> object:
        nodes = (each.node_at(path) for each in self._feeds)
        return next((each for each in nodes if each is not None), None)


def _node_path(path: str) -> str:
    if not {"", ".", ".."}.isdisjoint(check_length(path).split("/")):
        raise BadRequest(f"{path!r} is not a path of names below the root, such as World/Player")
    return path
