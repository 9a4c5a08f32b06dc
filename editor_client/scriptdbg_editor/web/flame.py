"""A profile as a flame graph: the part that a page can see, at the detail that it can show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.call_trees import roots_of
from scriptdbg_protocol.profiling import Profile, Profiled

ROOT = 0

_LEAST_PIXELS = 3
_MOST_PIXELS = 4000
_MOST_ROWS = 120
_EXACT_IN_JAVASCRIPT = 2**53


@dataclass(slots=True, eq=False)
class _Call:
    """All calls by one path. `key` comes of that path, so it is the same in each later profile."""

    key: int
    what: Profiled | None
    parent: _Call | None
    calls: int = 0
    own: int = 0
    waiting: int = 0
    total: int = 0
    children: list[_Call] = field(default_factory=list, repr=False)


_Block = tuple[str, _Call, float, float]
"""Its kind, its call, where it starts and how wide it is."""


class Flame:
    def __init__(self, profile: Profile, thread: int | None) -> None:
        """That of one thread, or of all as one tree."""
        root = _Call(ROOT, None, None)
        self._calls = {ROOT: root}
        hashes = [hash((it.kind, it.name, it.path, it.line)) for it in profile.profiled]
        threads = (each for each in profile.threads if thread in (None, each.thread))
        to_do = [(root, node) for each in threads for node in roots_of(each, profile)]
        root.total = sum(node.total for _, node in to_do)
        while to_do:
            parent, node = to_do.pop()
            key = hash((parent.key, hashes[node.what])) % _EXACT_IN_JAVASCRIPT
            if (call := self._calls.get(key)) is None:
                call = self._calls[key] = _Call(key, profile.profiled[node.what], parent)
                parent.children.append(call)
            call.calls += node.calls
            call.own += node.own
            call.waiting += node.waiting
            call.total += node.total
            to_do += ((call, child) for child in node.children)

    def draw(
        self, zoom: int, pixels: int, rows: range, describe: Callable[[Profiled], Json]
    ) -> Json:
        """The call `zoom` fills the width, under its callers. A block's `left` and `width` are
        shares of that, and `what` is an index in the list of that name."""
        levels = self._levels(self._calls.get(zoom, self._calls[ROOT]), pixels)
        rows = rows[:_MOST_ROWS]
        indexes: dict[Profiled, int] = {}
        blocks = [
            {
                "key": call.key,
                "kind": kind,
                "depth": depth,
                "left": round(left, 5),
                "width": round(width, 5),
                "what": call.what and indexes.setdefault(call.what, len(indexes)),
                "calls": call.calls,
                "own": call.own,
                "waiting": call.waiting,
                "total": call.total,
            }
            for depth, level in enumerate(levels)
            if depth in rows
            for kind, call, left, width in level
        ]
        return {
            "height": len(levels),
            "total": self._calls[ROOT].total,
            "blocks": blocks,
            "what": [*map(describe, indexes)],
        }

    def caller_of(self, key: int) -> int:
        call = self._calls.get(key)
        return call.parent.key if call and call.parent else ROOT

    def has(self, key: int) -> bool:
        return key in self._calls

    def _levels(self, top: _Call, pixels: int) -> list[list[_Block]]:
        levels: list[list[_Block]] = []
        caller = top
        while caller.parent:
            caller = caller.parent
            levels.append([("caller", caller, 0, 1)])
        levels.reverse()
        whole = max(top.total, 1)
        least = whole * _LEAST_PIXELS / min(max(pixels, 1), _MOST_PIXELS)
        level: list[_Block] = [("call", top, 0, 1)]
        while level:
            levels.append(level)
            above, level = level, []
            for kind, call, start, _ in above:
                left = start
                for part, child in _parts(call, least) if kind == "call" else ():
                    level.append((part, child, left, child.total / whole))
                    left += child.total / whole
        return levels


def _parts(call: _Call, least: float) -> list[tuple[str, _Call]]:
    """What is drawn under a call: its callees, then as one those too narrow to see, then its wait.
    The last two have the call's own key. Callees go by name, so that a refresh moves none."""
    wide = sorted((each for each in call.children if each.total >= least), key=_name)
    parts = [("call", each) for each in wide]
    narrow = [each.total for each in call.children if each.total < least]
    for kind, count, total in ("rest", len(narrow), sum(narrow)), ("wait", 0, call.waiting):
        if total * _LEAST_PIXELS >= least:
            parts.append((kind, _Call(call.key, call.what, call, calls=count, total=total)))
    return parts


def _name(call: _Call) -> tuple[str, int]:
    return call.what.name if call.what else "", call.key
