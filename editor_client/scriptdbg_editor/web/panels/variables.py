"""The chosen frame's variables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.names import SCOPE_TITLES, Scope
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Json, Panel, View, command
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_editor.web.value_tree import PAGE, ValueTree, Walk
from scriptdbg_protocol import replies, requests, structs

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class ValuePanel(Panel):
    """A panel that shows a tree of values in the chosen frame, and lets the user set them."""

    def __init__(self, bench: Workbench, *unfolded: str) -> None:
        super().__init__(bench)
        self._tree = ValueTree(*unfolded)
        self._rows: list[Json] = []
        self._problem: str | None = None
        self._shown: Call | None = None

    async def _walk(self, walk: Walk, session: Session, call: Call) -> None:
        raise NotImplementedError

    def part(self) -> None:
        self._rows, self._problem, self._shown = [], None, None
        self._tree.forget()

    async def follow(self, session: Session) -> None:
        stack = self.bench.stack
        await self.bench.whenever(
            lambda: (stack.call, stack.edits, self._tree.version), partial(self._read, session)
        )

    async def _read(self, session: Session) -> None:
        call, rows, problem = self.bench.stack.call, [], None
        if call is not None:
            if self.bench.stack.current_call() is None:
                return  # A step is under way.
            walk = Walk(self._tree, session, call)
            try:
                await self._walk(walk, session, call)
            except RequestError as error:
                if self.bench.stack.current_call() is None:
                    return
                problem = str(error)
            rows = walk.rows
        self._rows, self._problem, self._shown = rows, problem, call
        self.bench.changed()

    @command
    async def unfold(self, key: str, open: bool) -> None:
        self._tree.unfold(key, open)

    @command
    async def run_getter(self, key: str) -> None:
        self._tree.run_getter(await self.bench.stack.require_call(), key)

    @command
    async def assign(self, path: str, expression: str) -> None:
        call = await self.bench.stack.require_call()
        request = requests.SetVariable(tid=call.tid, frame=call.level, name=path, value=expression)
        try:
            await self.bench.require_session().ask(request)
        finally:
            self.bench.stack.edits += 1


class Variables(ValuePanel):
    NAME = "variables"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "local", "member")
        self._head: replies.StackFrameVars | None = None

    @property
    def node_id(self) -> int | None:
        """The node that is the frame's `self`."""
        return self._head.node_id if self._head and self._shown else None

    @property
    def shown_stop(self) -> int | None:
        return self._shown.stop if self._shown else None

    def view(self) -> View:
        call = self._shown
        fields = {
            "stop": self.shown_stop,
            "problem": self._problem,
            "changing": bool(call and self._head and self._head.live),
        }
        return View(fields, self._rows)

    async def _walk(self, walk: Walk, session: Session, call: Call) -> None:
        if call.frame is None:
            self._head = None
            return
        for scope in SCOPE_TITLES:
            await self._walk_scope(walk, session, call, scope)

    async def _walk_scope(self, walk: Walk, session: Session, call: Call, scope: Scope) -> None:
        async def read(start: int, count: int) -> Sequence[structs.Variable]:
            request = requests.GetStackFrameVars(
                tid=call.tid, frame=call.level, scope=scope, start=start, count=count
            )
            self._head, variables = await session.client.variables(request)
            return variables

        async def fetch(start: int, count: int) -> Sequence[structs.Variable]:
            return await read(start, count) if start else first_page

        if scope == "global" and scope not in self._tree.unfolded:
            walk.add(scope, SCOPE_TITLES[scope], folds=True, scope=True)
            return
        first_page = await read(0, PAGE if scope in self._tree.unfolded else 0)
        total = self._head.total if self._head else 0
        if (total or scope != "member") and walk.add(
            scope, SCOPE_TITLES[scope], folds=True, scope=True
        ):
            await walk.children(scope, fetch, total, "")
