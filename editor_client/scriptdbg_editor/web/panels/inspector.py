"""The chosen node's properties, and the other nodes that run its script."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.panels.scene import PERIOD_SECONDS
from scriptdbg_protocol import replies, requests

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_MOST_INSTANCES = 200


class Inspector(Panel):
    NAME = "inspector"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.node_id: int | None = None
        self._shown: replies.SceneObject | None = None
        self._rows: list[Json] = []
        self._problem: str | None = None

    def view(self) -> View:
        scene, node = self.bench.scene, self.node_id
        if node is None:
            return View({"node": None})
        script = scene.script_of(node)
        near = scene.instances_near(script, node, _MOST_INSTANCES)
        fields = {
            "node": node,
            "title": scene.label_of(node),
            "script": script and self.bench.files.name(script),
            "path": script,
            "instances": [[each, scene.label_of(each)] for each in near],
            "count": len(scene.instances_of(script)),
            "problem": self._problem,
        }
        return View(fields, self._rows)

    def part(self) -> None:
        self.node_id, self._shown, self._rows, self._problem = None, None, [], None

    async def follow(self, session: Session) -> None:
        model, stack, tape = session.model, self.bench.stack, self.bench.tape
        await self.bench.whenever(
            lambda: (self.node_id, model.stop and model.stop.stop, stack.edits, tape.is_travelling),
            partial(self._keep_reading, session),
        )

    @command
    async def choose(self, node: int, reveal: bool = False) -> None:
        self.node_id = node
        if reveal:
            self.bench.scene.reveal(node)

    @command
    async def choose_instance(self, path: str) -> None:
        """Go to the next node that runs a script, beginning with the frame's own."""
        instances = self.bench.scene.instances_of(path)
        if not instances:
            raise Refusal("no node in the scene runs that script")
        own = self.bench.variables.node_id
        if self.node_id in instances:
            node = instances[(instances.index(self.node_id) + 1) % len(instances)]
        else:
            node = own if own is not None and own in instances else instances[0]
        await self.choose(node, reveal=True)

    @command
    async def assign(self, node: int, path: str, expression: str) -> None:
        request = requests.SetObjectProperty(node_id=node, property=path, expression=expression)
        try:
            await self.bench.require_session().ask(request)
        finally:
            self.bench.stack.edits += 1

    async def _keep_reading(self, session: Session) -> None:
        while (node := self.node_id) is not None and not self.bench.tape.is_travelling:
            await self.bench.changes.until(
                lambda: self.bench.pages and not self.bench.scene.is_waiting
            )
            try:
                self._take(await session.ask(requests.InspectObject(node_id=node)))
            except RequestError as error:
                self._shown, self._rows, self._problem = None, [], str(error)
            self.bench.changed(self)
            await trio.sleep(PERIOD_SECONDS)

    def _take(self, found: replies.SceneObject) -> None:
        last = self._shown if self._shown and self._shown.node_id == found.node_id else found
        before = {each.name: each.value for each in last.properties}
        self._shown, self._problem = found, None
        self._rows = [
            {
                "key": f"{found.node_id} {each.name}",
                "name": each.name,
                "depth": 0,
                "value": each.value,
                "type": each.type,
                "path": each.name,
                "watchable": True,
                "changed": before.get(each.name) != each.value,
            }
            for each in found.properties
        ]
