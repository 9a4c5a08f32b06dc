"""The scripts and nodes that are ticked for the trace. They last through a restart."""

from __future__ import annotations

from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.session import Session
from scriptdbg_protocol.tracing import SetTrace

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Observed:
    def __init__(self, bench: Workbench) -> None:
        self.paths: tuple[str, ...] = ()
        self.nodes: tuple[str, ...] = ()
        """Paths in the scene, since an id is that of one run."""
        self.found: dict[str, int] = {}
        """The ids of those that the scene has now."""
        self._bench = bench
        self._session: Session | None = None
        self._sent = SetTrace()
        self._editing = trio.StrictFIFOLock()

    def start_over(self, paths: tuple[str, ...]) -> None:
        self.paths, self.nodes = paths, ()

    async def enter(self, session: Session) -> None:
        self._session, self._sent = session, SetTrace()
        await self.refresh()

    def leave(self) -> None:
        self._session, self.found = None, {}

    async def refresh(self) -> None:
        """The target or its scene is new."""
        async with self._editing:
            try:
                await self._change(self.paths, self.nodes)
            except RequestError as error:
                self._bench.console.complain(f"Cannot trace what is ticked: {error}")

    async def tick_script(self, path: str, on: bool) -> None:
        async with self._editing:
            await self._change(_ticked(self.paths, path, on), self.nodes)

    async def tick_node(self, path: str, on: bool) -> None:
        async with self._editing:
            await self._change(self.paths, _ticked(self.nodes, path, on))

    async def _change(self, paths: tuple[str, ...], nodes: tuple[str, ...]) -> None:
        found = {each: node for each in nodes if (node := self._bench.scene.node_at(each))}
        if session := self._session:
            # A target follows a path from the moment that a node has it, but only in GDScript.
            needs_ids = PYTHON in session.client.hello.languages
            ids = tuple(found.values()) if needs_ids else ()
            request = SetTrace(paths=paths, node_ids=ids, node_paths=nodes)
            if request != self._sent:
                await session.ask(request)
                self._sent = request
        self.paths, self.nodes, self.found = paths, nodes, found if self._session else {}


def _ticked(items: tuple[str, ...], item: str, on: bool) -> tuple[str, ...]:
    others = tuple(each for each in items if each != item)
    return (*others, item) if on else others
