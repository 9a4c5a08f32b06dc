"""Scopes, values and their children, as the editor sees them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from scriptdbg_editor.dap.arguments import Refusal
from scriptdbg_editor.dap.editor import present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.numbering import Numbering
from scriptdbg_editor.dap.stacks import Call, Stacks
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.names import NOT_RUN, SCOPE_TITLES, Scope, as_path, path_of_child
from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.session import Session
from scriptdbg_protocol import replies, requests, structs

PAGE = 1000
"""The most children in one answer. A last row leads to the rest."""

_Context = Literal["repl", "watch", "hover"]


class Listing(NamedTuple):
    """What a `variablesReference` stands for: a scope, a value's children, or a property that
    runs when the user opens it."""

    call: Call
    scope: Scope | None = None
    ref: int = 0
    path: str | None = None
    """The expression that reaches the value, if one does."""
    preview: str = ""
    members: int = 0
    """How many of its children come before its items."""
    first: int = 0
    end: int | None = None


class Variables:
    def __init__(self, session: Session, stacks: Stacks) -> None:
        self._session = session
        self._stacks = stacks
        self._listings = Numbering[Listing]("variable reference")
        self._shown: dict[int, dict[str, set[str | None]]] = {}
        """For each reference, the paths of the rows that have had each name."""

    def forget(self) -> None:
        self._listings.clear()
        self._shown.clear()

    async def scopes(self, call: Call) -> list[Json]:
        if not call.height:
            return []
        _, members = await self._fetch(Listing(call, "member"), 0, 0)
        return [
            {
                "name": title,
                "variablesReference": self._listings.number(Listing(call, scope)),
                "expensive": False,
                **({"presentationHint": "locals"} if scope == "local" else {}),
            }
            for scope, title in SCOPE_TITLES.items()
            if scope != "member" or members
        ]

    async def children(self, reference: int, kind: str, start: int, count: int) -> list[Json]:
        """`kind` is `indexed`, `named` or neither."""
        listing = self._listings.find(reference)
        if not (listing.scope or listing.ref):
            result = await self.evaluate(listing.call, listing.path or "", "watch")
            return [{"name": "", "evaluateName": listing.path, **result}]
        first, end = listing.first + start, listing.end
        if kind == "indexed":
            if listing.scope:
                return []
            first += listing.members
        elif kind == "named" and listing.ref and end is None:
            end = listing.members
        if count:
            end = first + count if end is None else min(end, first + count)
        size = PAGE if end is None else max(min(end - first, PAGE), 0)
        found, total = await self._fetch(listing, first, size)
        rows = [self._row(listing, each) for each in found]
        for row in rows:
            shown = self._shown.setdefault(reference, {})
            shown.setdefault(row["name"], set()).add(row.get("evaluateName"))
        end = total if end is None else min(end, total)
        if (left := end - first - PAGE) > 0:
            rest = self._listings.number(listing._replace(first=first + PAGE, end=end))
            rows.append({"name": "…", "value": f"{left} more", "variablesReference": rest})
        return rows

    async def evaluate(self, call: Call, expression: str, context: _Context) -> Json:
        return self._describe(
            call, await self._look(call, expression, context), as_path(expression)
        )

    async def assign(self, call: Call, target: str, expression: str) -> Json:
        tid, frame = await self._stacks.locate(call)
        request = requests.SetVariable(tid=tid, frame=frame, name=target, value=expression)
        value, path = await self._session.ask(request), as_path(target)
        if value.type == "NoneType" and path is not None:  # It may only have run no getter.
            with suppress(RequestError):
                value = await self._look(call, path)
        return self._describe(call, value, path)

    async def assign_child(self, reference: int, name: str, expression: str) -> Json:
        parent = self._listings.find(reference)
        result = await self.assign(*await self.reach_child(reference, name, "set"), expression)
        if parent.path is not None and parent.call.language != PYTHON:
            now = await self._look(parent.call, parent.path)
            self._listings.change(reference, parent._replace(ref=now.ref, preview=now.value))
        return result

    async def reach_child(self, reference: int, name: str, purpose: str) -> tuple[Call, str]:
        """A frame, and the expression that means the row there."""
        parent = self._listings.find(reference)
        if name not in self._shown.get(reference, {}):
            await self.children(reference, "", 0, 0)
        paths = self._shown.get(reference, {}).get(name)
        if not paths:
            raise Refusal(f"there is no variable named {name:.80} there")
        if len(paths) > 1 or (path := next(iter(paths))) is None:
            raise Refusal(f"{name:.80} cannot be {purpose} here: no expression is sure to reach it")
        if parent.path is None:
            return parent.call, path
        now = await self._look(parent.call, parent.path)
        # A script's vector has no identity: it is made anew when it is read or changed.
        is_copy = parent.call.language != PYTHON and not now.items and now.value == parent.preview
        if now.ref != parent.ref and not is_copy:
            raise Refusal(f"{parent.path:.80} is no longer the value that is shown here")
        return parent.call, path

    async def _look(
        self, call: Call, expression: str, context: _Context = "watch"
    ) -> replies.Evaluation:
        tid, frame = await self._stacks.locate(call)
        request = requests.Evaluate(tid=tid, frame=frame, expression=expression, context=context)
        return await self._session.ask(request)

    async def _fetch(
        self, listing: Listing, start: int, count: int
    ) -> tuple[Sequence[structs.Variable], int]:
        """A page, and how many there are in all."""
        if listing.scope is None:
            request = requests.GetChildren(ref=listing.ref, start=start, count=count)
            page = await self._session.ask(request)
            return page.children, page.total
        tid, frame = await self._stacks.locate(listing.call)
        head, variables = await self._session.client.variables(
            requests.GetStackFrameVars(
                tid=tid, frame=frame, scope=listing.scope, start=start, count=count
            )
        )
        return variables, head.total

    def _row(self, parent: Listing, variable: structs.Variable) -> Json:
        path = path_of_child("" if parent.scope else parent.path, variable)
        row = {"name": variable.name, **self._describe(parent.call, variable, path)}
        if path is None:
            return {**row, "presentationHint": {"attributes": ["readOnly"]}}
        if variable.value == NOT_RUN:
            row["variablesReference"] = self._listings.number(Listing(parent.call, path=path))
            row["presentationHint"] = {"kind": "property", "lazy": True}
        return {**row, "evaluateName": path}

    def _describe(self, call: Call, value: structs.Value, path: str | None) -> Json:
        members = value.size - value.items
        listing = Listing(call, ref=value.ref, path=path, preview=value.value, members=members)
        described = {
            "value": value.value,
            "type": value.type,
            "variablesReference": value.ref and self._listings.number(listing),
            "namedVariables": members if value.ref else None,
            "indexedVariables": min(value.items, 2**31 - 1) or None,
        }
        return present(described)
