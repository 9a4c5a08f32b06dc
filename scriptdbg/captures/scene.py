"""What the scene capture needs from whoever has a scene. It is called on main, unless said."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from scriptdbg.core.language import Language, Variable
from scriptdbg.core.leash import Leash

# These keep a tree within one frame, and within the nesting that msgpack libraries accept.
MAX_NODES = 30_000
MAX_DEPTH = 100

_VERSIONS = 2**53 - 1
"""JavaScript can hold each."""

_Node = TypeVar("_Node")


class NodeFacts(NamedTuple):
    id: int
    name: str
    type: str
    script: str | None
    children: Sequence[object]


class Outline(NamedTuple):
    """Each has an item for each node, and a node's descendants follow it."""

    ids: tuple[int, ...]
    depths: tuple[int, ...]
    names: tuple[str, ...]
    types: tuple[str, ...]
    scripts: tuple[str, ...]
    omitted: int


def walk(
    root: _Node, children_of: Callable[[_Node], Sequence[_Node]]
) -> tuple[list[_Node], tuple[int, ...], int]:
    """An outline's nodes, their depths, and how many children were left out."""
    nodes, depths, omitted, room = [], [], 0, MAX_NODES - 1
    levels = [iter([root])]
    while levels:
        depth = len(levels) - 1
        for node in levels[depth]:
            nodes.append(node)
            depths.append(depth)
            if children := children_of(node):
                # Siblings claim their room before any of their children do.
                shown = children[: room if len(levels) < MAX_DEPTH else 0]
                room -= len(shown)
                omitted += len(children) - len(shown)
                levels.append(iter(shown))
                break
        else:
            levels.pop()
    return nodes, tuple(depths), omitted


class SceneSource(ABC):
    language: Language
    _polled: tuple[Hashable, int] | None = None
    """The stamp and the version of the last outline."""

    def poll(self, known_version: int | None) -> tuple[int, Outline | None]:
        """The tree's version, and its outline unless that is the known one."""
        stamp = self.stamp()  # First, so that a change during the walk is not missed.
        if stamp is not None and self._polled and self._polled == (stamp, known_version):
            return self._polled[1], None
        outline = self.outline()
        version = hash(outline) % _VERSIONS + 1
        self._polled = stamp, version
        return version, None if version == known_version else outline

    def stamp(self) -> Hashable:
        """Something cheap that changes whenever the outline does, or None if there is nothing."""
        return None

    @abstractmethod
    def outline(self) -> Outline:
        """Runs no script. Raises `BadRequest` if there is no tree."""

    @abstractmethod
    def id_of(self, value: object) -> int | None:
        """Its id, if it is a node and is not freed. Any thread may ask, and nothing of the
        program's runs."""

    @abstractmethod
    def evaluate(self, node: object, expression: str, leash: Leash) -> object:
        """With the node as `self`."""

    @abstractmethod
    def find(self, object_id: int | None) -> object:
        """The object with this id, or the tree's root for None. Raises `BadRequest`."""

    def peek(self, object_id: int) -> object:
        """As `find`, but any thread may ask, and nothing of the program's runs. The object allows
        a weak reference."""
        return self.find(object_id)

    @abstractmethod
    def describe(self, node: object) -> NodeFacts:
        """Runs no script."""

    @abstractmethod
    def properties(self, node: object) -> Sequence[Variable]:
        """Runs no script."""

    def scripts_of(self, node: object) -> Sequence[str]:
        """The paths of its script and of those that this extends. Runs no script."""
        script = self.describe(node).script
        return [script] if script else []

    def own_variables(self, node: object) -> Sequence[Variable]:
        """The properties that its scripts declare. Runs no script."""
        return self.properties(node)

    @abstractmethod
    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None: ...

    @abstractmethod
    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None: ...
