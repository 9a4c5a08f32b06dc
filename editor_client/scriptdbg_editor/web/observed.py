"""The scripts and nodes that are ticked for the trace. They last through a restart."""

from __future__ import annotations

from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_protocol.tracing import SetTrace

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Observed:
    def __init__(self, bench: Workbench) -> None:
        self.paths: tuple[str, ...] = ()
        self.nodes: dict[str, int | None] = {}
        """By their paths in the scene, since an id is that of one run. None until it is seen."""
        self._bench = bench
        self._session: Session | None = None
        self._sent = SetTrace()
        self._editing = trio.StrictFIFOLock()

    def forget(self) -> None:
        self.paths, self.nodes = (), {}

    async def enter(self, session: Session) -> None:
        async with self._editing:
            self._session, self._sent = session, SetTrace()
            await self._send_or_complain()

    def leave(self) -> None:
        self._session, self.nodes = None, dict.fromkeys(self.nodes)

    async def find_nodes(self) -> None:
        """Take up those that the scene has now. A freed one may have a namesake in its place."""
        async with self._editing:
            scene = self._bench.scene
            self.nodes = {
                path: node if node is not None and scene.has(node) else scene.node_at(path)
                for path, node in self.nodes.items()
            }
            await self._send_or_complain()

    async def tick_script(self, path: str, on: bool) -> None:
        async with self._editing:
            others = tuple(each for each in self.paths if each != path)
            await self._change((*others, path) if on else others, self.nodes)

    async def tick_node(self, path: str, node: int | None, on: bool) -> None:
        async with self._editing:
            others = {
                each: known
                for each, known in self.nodes.items()
                if each != path and (node is None or known != node)
            }
            await self._change(self.paths, others | {path: node} if on else others)

    async def _change(self, paths: tuple[str, ...], nodes: dict[str, int | None]) -> None:
        session = self._session
        await self._send(paths, nodes)
        self.paths, self.nodes = paths, nodes if session is self._session else dict.fromkeys(nodes)

    async def _send_or_complain(self) -> None:
        try:
            await self._send(self.paths, self.nodes)
        except RequestError as error:
            self._bench.console.complain(f"Cannot trace what is ticked: {error}")

    async def _send(self, paths: tuple[str, ...], nodes: dict[str, int | None]) -> None:
        ids = tuple(each for each in nodes.values() if each is not None)
        request = SetTrace(paths=paths, node_ids=ids)
        if self._session and request != self._sent:
            await self._session.ask(request)
            self._sent = request
