"""What the scene capture needs from whoever has a scene. All of it is called on main."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from scriptdbg.core.language import Language, Variable
from scriptdbg.core.leash import Leash


class NodeFacts(NamedTuple):
    id: int
    name: str
    type: str
    script: str | None
    children: Sequence[object]


class SceneSource(ABC):
    language: Language

    @abstractmethod
    def find(self, object_id: int | None) -> object:
        """The object with this id, or the tree's root for None. Raises `BadRequest`."""

    @abstractmethod
    def describe(self, node: object) -> NodeFacts:
        """Runs no script."""

    @abstractmethod
    def properties(self, node: object) -> Sequence[Variable]:
        """Runs no script."""

    @abstractmethod
    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None: ...

    @abstractmethod
    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None: ...
