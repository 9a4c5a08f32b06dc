"""The chosen frame's variables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.names import SCOPE_TITLES, Scope
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import together
from scriptdbg_editor.web.panel import Json, Panel, View, command
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_editor.web.value_tree import PAGE, ValueTree, Walk
from scriptdbg_protocol import replies, requests, structs

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_Page = tuple[replies.StackFrameVars, Sequence[structs.Variable]]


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
        unfolded = self._tree.unfolded
        counts = {scope: PAGE * (scope in unfolded) for scope in SCOPE_TITLES}
        if "global" not in unfolded:
            del counts["global"]  # Its row shows even if there are none.
        reads = (partial(_read_scope, session, call, it, 0, count) for it, count in counts.items())
        first_pages = dict(zip(counts, await together(*reads), strict=True))
        self._head = first_pages["local"][0]
        for scope in SCOPE_TITLES:
            await _walk_scope(walk, session, call, scope, first_pages.get(scope))


async def _read_scope(session: Session, call: Call, scope: Scope, start: int, count: int) -> _Page:
    request = requests.GetStackFrameVars(
        tid=call.tid, frame=call.level, scope=scope, start=start, count=count
    )
    return await session.client.variables(request)


async def _walk_scope(
    walk: Walk, session: Session, call: Call, scope: Scope, first: _Page | None
) -> None:
    async def fetch(start: int, count: int) -> Sequence[structs.Variable]:
        page = first if first and not start else None
        return (page or await _read_scope(session, call, scope, start, count))[1]

    total = first[0].total if first else 0
    if (total or scope != "member") and walk.add(
        scope, SCOPE_TITLES[scope], folds=True, scope=True
    ):
        await walk.children(scope, fetch, total, "")
