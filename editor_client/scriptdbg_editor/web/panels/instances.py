"""The entities that run the open graph, with the chosen one's own variables and last node."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.diagrams.shapes import label
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.panels.scene import PERIOD_SECONDS
from scriptdbg_protocol.diagrams import Instance, RequestInstances

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Instances(Panel):
    NAME = "instances"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._path: str | None = None
        """The graph that the rest is of."""
        self._listed: dict[int, Instance] = {}
        self._before: dict[int, Instance] = {}
        self._omitted = 0
        self._problem: str | None = None
        self._choices: dict[str, str] = {}
        """For each graph, a path in the scene, since an id is that of one run."""

    @property
    def chosen(self) -> int | None:
        shown = self._chosen()
        return shown.node_id if shown else None

    def view(self) -> View:
        if self._path is None or self._path != self._graph():
            return View({"instances": [], "chosen": None})
        chosen, own = self._chosen(), self.bench.variables.node_id
        shown = chosen or self._listed.get(own or 0)
        limits = self.bench.breakpoints.limits_in(self._path)
        fields = {
            "instances": [[each.node_id, label(each.node_path)] for each in self._listed.values()],
            "omitted": self._omitted,
            "problem": self._problem,
            "chosen": self.chosen,
            "shown": shown and self._describe(shown),
            "can_limit": bool(chosen and limits),
            "limited": bool(chosen) and limits == {self.chosen},
        }
        return View(fields)

    def last_in(self, path: str) -> tuple[str, str] | None:
        """The node where the chosen instance last ran, and the instance's name."""
        chosen = self._chosen()
        if chosen and chosen.last and chosen.last.anchor and chosen.last.path == path:
            return chosen.last.anchor, label(chosen.node_path.rpartition("/")[2])
        return None

    def limit_in(self, path: str) -> int | None:
        """The chosen instance, if all of a graph's breakpoints are limited to it."""
        is_limited = path == self._path and self.bench.breakpoints.limits_in(path) == {self.chosen}
        return self.chosen if is_limited else None

    def part(self) -> None:
        self._path, self._listed, self._before = None, {}, {}

    async def follow(self, session: Session) -> None:
        model, stack, tape = session.model, self.bench.stack, self.bench.tape
        await self.bench.whenever(
            lambda: (
                self._graph(),
                model.stop and model.stop.stop,
                stack.edits,
                tape.is_travelling,
            ),
            partial(self._keep_reading, session),
        )

    @command
    async def choose(self, node: int | None) -> None:
        """Breakpoints that are limited to the chosen one follow the choice."""
        if self._path is None or (node is not None and node not in self._listed):
            raise Refusal("that instance is gone")
        path, was_limited = self._path, self.limit_in(self._path)
        if node is None:
            self._choices.pop(path, None)
        else:
            self._choices[path] = self._listed[node].node_path
            await self.bench.inspector.choose(node, reveal=True)
        if was_limited:
            await self.bench.breakpoints.limit_all(path, node)

    @command
    async def limit(self, on: bool) -> None:
        if self._path is None or self.chosen is None:
            raise Refusal("choose an instance first")
        await self.bench.breakpoints.limit_all(self._path, self.chosen if on else None)

    def _graph(self) -> str | None:
        document = self.bench.source.document
        return document.path if document and document.drawing else None

    def _chosen(self) -> Instance | None:
        wanted = self._choices.get(self._path or "") if self._path == self._graph() else None
        return next((each for each in self._listed.values() if each.node_path == wanted), None)

    def _describe(self, instance: Instance) -> Json:
        earlier = self._before.get(instance.node_id, instance)
        before = {each.name: each.value for each in earlier.variables}
        return {
            "name": label(instance.node_path),
            "last": self.bench.files.spot(instance.last),
            "variables": [
                {
                    "name": label(each.name),
                    "value": label(each.value),
                    "changed": before.get(each.name) != each.value,
                }
                for each in instance.variables
            ],
        }

    async def _keep_reading(self, session: Session) -> None:
        bench = self.bench
        while (path := self._graph()) and not bench.tape.is_travelling:
            await bench.changes.until(
                lambda: bench.pages and session.model.started and not bench.scene.is_waiting
            )
            try:
                found = await session.ask(RequestInstances(path=path))
                listed = {each.node_id: each for each in found.instances}
                self._omitted, self._problem = found.omitted, None
            except RequestError as error:
                listed, self._omitted, self._problem = {}, 0, str(error)
            self._path, self._before, self._listed = path, self._listed, listed
            bench.changed(self)
            bench.changed(bench.diagram)
            await trio.sleep(PERIOD_SECONDS)
