"""The live scene tree."""

from __future__ import annotations

import bisect
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import Json, Panel, Reveal, View, command
from scriptdbg_protocol import replies, requests

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

PERIOD_SECONDS = 0.5

_OPEN_DEPTH = 3
"""Nodes above this depth are unfolded to begin with."""
_EMPTY = replies.SceneOutline(version=0)


class Scene(Panel):
    NAME = "scene"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.outline = _EMPTY
        self.is_waiting = False
        self._indexes: dict[int, int] = {}
        self._parents: list[int] = []
        self._instances: dict[str, list[int]] = {}
        self._folds: dict[int, bool] = {}
        self._filter = ""
        self._shown: list[int] = []
        self._reveal: Reveal | None = None
        self.exists = False
        """The program has a scene, or has had one."""

    def view(self) -> View:
        main = self.bench.census.threads.get(1)
        fields = {
            "exists": self.exists,
            "filter": self._filter,
            "count": len(self.outline.node_ids),
            "omitted": self.outline.omitted,
            "waiting": self.is_waiting and (main.row.state if main else "busy"),
        }
        return View(fields, self._shown, self._row, self._reveal)

    def _row(self, index: int) -> Json:
        outline = self.outline
        node, script = outline.node_ids[index], outline.scripts[index]
        is_parent = self._parents[index + 1 : index + 2] == [index] and not self._filter
        return {
            "key": node,
            "depth": outline.depths[index],
            "open": self._is_open(index) if is_parent else None,
            "name": outline.names[index],
            "type": outline.types[index],
            "script": script and self.bench.files.name(script),
            "path": script,
            "chosen": node == self.bench.inspector.node_id,
            "self": node == self.bench.variables.node_id,
            "traced": node in self.bench.trace.observed.found.values(),
        }

    def has(self, node: int) -> bool:
        return node in self._indexes

    def name_of(self, node: int) -> str | None:
        return self.outline.names[self._indexes[node]] if node in self._indexes else None

    def node_at(self, path: str) -> int | None:
        name, outline = path.rpartition("/")[2], self.outline
        named = (
            node for node, it in zip(outline.node_ids, outline.names, strict=True) if it == name
        )
        return next((each for each in named if self.path_of(each) == path), None)

    def script_of(self, node: int) -> str:
        return self.outline.scripts[self._indexes[node]] if node in self._indexes else ""

    def instances_of(self, script: str) -> list[int]:
        return self._instances.get(script, [])

    def instances_near(self, script: str, node: int | None, count: int) -> list[int]:
        """At most `count` of them, around that one."""
        instances = self.instances_of(script)
        first = max(instances.index(node) - count // 2, 0) if node in instances else 0
        return instances[first : first + count]

    def path_of(self, node: int) -> str:
        if node not in self._indexes:
            return f"#{node}"
        line = [self._indexes[node], *self._ancestors(self._indexes[node])]
        return "/".join(self.outline.names[each] for each in reversed(line[:-1] or line))

    def label_of(self, node: int) -> str:
        """Its name comes first, since a narrow panel cuts the end off."""
        if node not in self._indexes:
            return self.path_of(node)
        index = self._indexes[node]
        name, parent = self.outline.names[index], self._parents[index]
        return f"{name} in {self.path_of(self.outline.node_ids[parent])}" if parent > 0 else name

    def reveal(self, node: int) -> None:
        if (index := self._indexes.get(node)) is not None:
            self._folds |= {self.outline.node_ids[each]: True for each in self._ancestors(index)}
            self._arrange()
            self._reveal = Reveal(bisect.bisect_left(self._shown, index))

    async def greet(self, session: Session) -> None:
        self.exists = session.client.hello.languages[:1] == ("gdscript",)

    def part(self) -> None:
        self._take(_EMPTY)
        self.is_waiting, self._reveal = False, None
        self._folds.clear()

    async def follow(self, session: Session) -> None:
        tape = self.bench.tape
        await self.bench.whenever(
            lambda: (tape.journeys, tape.is_travelling), partial(self._keep_reading, session)
        )

    async def _keep_reading(self, session: Session) -> None:
        async def say_waiting() -> None:
            await trio.sleep(PERIOD_SECONDS)
            self.is_waiting = self.exists = True
            self.bench.changed()

        known: int | None = None  # The same version may be another tree after going back.
        while not self.bench.tape.is_travelling:
            await self.bench.changes.until(lambda: self.bench.pages and session.model.started)
            await self.bench.give_way()
            try:
                async with in_background(say_waiting):
                    outline = await session.ask(requests.PollSceneTree(version=known))
            except RequestError as error:
                outline = _EMPTY if error.code == "bad_request" else self.outline
            is_new = outline is not self.outline and (outline is _EMPTY or outline.version != known)
            if is_new:
                self._take(outline)
                known = None if outline is _EMPTY else outline.version
            if is_new or self.is_waiting:
                self.is_waiting = False
                self.bench.changed()
            await trio.sleep(PERIOD_SECONDS)

    @command
    async def unfold(self, key: int, open: bool) -> None:
        self._folds[key] = open
        self._arrange()

    @command
    async def filter(self, text: str) -> None:
        self._filter = text
        self._arrange()

    def _take(self, outline: replies.SceneOutline) -> None:
        self.outline = outline
        self.exists |= bool(outline.node_ids)
        self._indexes = {node: index for index, node in enumerate(outline.node_ids)}
        self._parents, self._instances = [], defaultdict(list)
        above: list[int] = []
        for index, depth in enumerate(outline.depths):
            del above[depth:]
            self._parents.append(above[-1] if above else -1)
            above.append(index)
        for node, script in zip(outline.node_ids, outline.scripts, strict=True):
            if script:
                self._instances[script].append(node)
        if not (self.bench.session and self.bench.session.model.tape):  # Or a node may come again.
            self._folds = {node: it for node, it in self._folds.items() if node in self._indexes}
        self._arrange()

    def _ancestors(self, index: int) -> list[int]:
        found = []
        while (index := self._parents[index]) >= 0:
            found.append(index)
        return found

    def _is_open(self, index: int) -> bool:
        by_default = self.outline.depths[index] < _OPEN_DEPTH
        return self._folds.get(self.outline.node_ids[index], by_default)

    def _arrange(self) -> None:
        self._shown = self._matching() if self._filter else self._unfolded()

    def _unfolded(self) -> list[int]:
        shown, deepest = [], 0
        for index, depth in enumerate(self.outline.depths):
            if depth <= deepest:
                shown.append(index)
                deepest = depth + self._is_open(index)
        return shown

    def _matching(self) -> list[int]:
        """With their ancestors, which say where they are."""
        outline, wanted, shown = self.outline, self._filter.casefold(), set()
        for index, (name, kind) in enumerate(zip(outline.names, outline.types, strict=True)):
            if wanted in f"{name} {kind}".casefold():
                while index >= 0 and index not in shown:
                    shown.add(index)
                    index = self._parents[index]
        return sorted(shown)
