"""Values as rows: read only where they are unfolded, a page at a time, with changes marked."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.names import NOT_RUN, path_of_child
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Json, toggle
from scriptdbg_editor.web.panels.stack import Call
from scriptdbg_protocol import requests, structs

PAGE = 100
"""More children than this go in ranges, and more ranges than this in ranges of ranges."""

_CALLS_REMEMBERED = 256
_SEPARATOR = "\x1f"

Fetch = Callable[[int, int], Awaitable[Sequence[structs.Variable]]]
"""Takes the index of the first child, and how many to read."""


def _is_shared(key: str, name: str) -> bool:
    """A watchpoint is for what an object holds, which neither a local nor `self` is."""
    return key.rpartition(_SEPARATOR)[0] != "local" and name != "self"


class History:
    """What a call's values were at the last stop that showed them."""

    def __init__(self) -> None:
        self.stop: int | None = None
        self.before: dict[str, str] = {}
        self.now: dict[str, str] = {}

    def has_changed(self, key: str, text: str) -> bool:
        self.now[key] = text
        is_new = key.rpartition(_SEPARATOR)[0] + _SEPARATOR in self.before
        return self.before.setdefault(key, "" if is_new else text) != text


class ValueTree:
    """What lasts from stop to stop."""

    def __init__(self, *unfolded: str) -> None:
        self.unfolded = set(unfolded)
        self.version = 0
        self.getters: set[tuple[Call, str]] = set()
        """The properties that the user has asked for. Each is run again only if asked again."""
        self._histories: OrderedDict[Hashable, History] = OrderedDict()

    def unfold(self, key: str, is_open: bool) -> None:
        toggle(self.unfolded, key, is_open)
        self.version += 1

    def run_getter(self, call: Call, key: str) -> None:
        self.getters = {each for each in self.getters if each[0] == call} | {(call, key)}
        self.version += 1

    def forget(self) -> None:
        self._histories.clear()
        self.getters.clear()

    def history(self, call: Call) -> History:
        history = self._histories.pop(call.identity, None) or History()
        if history.stop != call.stop:
            history.stop, history.before, history.now = call.stop, history.now, {}
        self._histories[call.identity] = history
        if len(self._histories) > _CALLS_REMEMBERED:
            self._histories.popitem(last=False)
        return history


class Walk:
    """One reading of a tree, in one call."""

    def __init__(self, tree: ValueTree, session: Session, call: Call) -> None:
        self.rows: list[Json] = []
        self._tree = tree
        self._session = session
        self._call = call
        self._history = tree.history(call)

    def add(self, key: str, name: str, *, folds: bool = False, **fields: object) -> bool:
        """Add a row, and say whether it is unfolded."""
        is_open = folds and key in self._tree.unfolded
        depth = key.count(_SEPARATOR)
        self.rows.append(
            {"key": key, "name": name, "depth": depth, "open": is_open if folds else None, **fields}
        )
        return is_open

    async def evaluate(self, key: str, name: str, expression: str, path: str | None) -> None:
        try:
            value = await self._session.ask(self._call.evaluation(expression, "watch"))
        except RequestError as error:
            if error.code == "not_stopped":
                raise
            self.add(key, name, error=str(error))
        else:
            await self._value(key, name, value, path)

    async def children(self, key: str, fetch: Fetch, total: int, path: str | None) -> None:
        await self._span(key, fetch, range(total), 0, path)

    async def _value(self, key: str, name: str, value: structs.Value, path: str | None) -> None:
        is_open = self.add(
            key,
            name,
            folds=bool(value.ref and value.size),
            value=value.value,
            type=value.type,
            size=value.items or None,
            path=path,
            watchable=path is not None and _is_shared(key, name),
            getter=value.value == NOT_RUN and path is not None,
            changed=self._history.has_changed(key, f"{value.size} {value.value}"),
        )
        if not is_open:
            return
        fetch, members = partial(self._fetch, value.ref), value.size - value.items
        if value.size > PAGE and members <= PAGE:
            await self._span(key, fetch, range(members), 0, path)
            await self._span(key, fetch, range(members, value.size), members, path)
        else:
            await self.children(key, fetch, value.size, path)

    async def _span(self, key: str, fetch: Fetch, span: range, zero: int, path: str | None) -> None:
        """`zero` is the index of the child that labels count from."""
        if len(span) <= PAGE:
            await self._page(key, await fetch(span.start, len(span)) if span else (), path)
            return
        size = PAGE
        while size * PAGE < len(span):
            size *= PAGE
        for offset in range(0, len(span), size):
            part = span[offset : offset + size]
            inner = f"{key}{_SEPARATOR}{part.start}+{size}"
            if self.add(inner, f"[{part[0] - zero} … {part[-1] - zero}]", folds=True, range=True):
                await self._span(inner, fetch, part, zero, path)

    async def _page(self, key: str, page: Sequence[structs.Variable], path: str | None) -> None:
        taken: set[str] = set()
        for each in page:
            inner = f"{key}{_SEPARATOR}={each.name.replace(_SEPARATOR, ' ')}"
            while inner in taken:  # Previews of keys may be alike.
                inner += "'"
            taken.add(inner)
            reach = path_of_child(path, each)
            if reach and each.value == NOT_RUN and (self._call, inner) in self._tree.getters:
                await self.evaluate(inner, each.name, reach, reach)
            else:
                await self._value(inner, each.name, each, reach)
        self._history.now[key + _SEPARATOR] = ""  # From now on, a name that is added is new.

    async def _fetch(self, ref: int, start: int, count: int) -> Sequence[structs.Variable]:
        request = requests.GetChildren(ref=ref, start=start, count=count)
        return (await self._session.ask(request)).children
