"""A graph's text, and how positions in it become lines and nodes."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from operator import attrgetter

from scriptdbg_vm.graphs.model import Node
from scriptdbg_vm.graphs.node_types import Role
from scriptdbg_vm.syntax.source import CompileError, NodeSpan, Source


class GraphSpan(NodeSpan):
    node: Node | None = None

    @property
    def readers(self) -> tuple[str, ...]:
        if self.node is None or self.node.type.role is not Role.DATA:
            return ()
        found, seen = [self.node], {self.node}
        for each in found:
            if each.type.role is Role.DATA:
                found += (new := dict.fromkeys(set(each.readers) - seen))
                seen.update(new)
        found.sort(key=attrgetter("position"))
        return tuple(each.id for each in found if each.type.role is not Role.DATA)


class GraphSource(Source):
    """A position is one more than an offset into the text, so no two nodes share one."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name, text)
        self._nodes: dict[str, GraphSpan] = {}
        self._starts: list[int] = []
        self._extents: list[tuple[int, str]] = []
        """For each of those: where the node ends, and its id."""

    @property
    def nodes(self) -> dict[str, GraphSpan]:
        return self._nodes

    def add_node(self, node_id: str, start: int, end: int) -> GraphSpan:
        """Nodes come in the order of the file. Of two with one id, the first keeps it."""
        self._starts.append(start)
        self._extents.append((end, node_id))
        return self._nodes.setdefault(node_id, GraphSpan(start, self._line(start), self._line(end)))

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=1))

    def _line(self, position: int) -> int:
        return bisect_right(self._line_starts, position) or 1

    def locate(self, position: int) -> tuple[int, str | None]:
        index = bisect_right(self._starts, position) - 1
        end, node_id = self._extents[index] if index >= 0 else (0, None)
        return self._line(position), node_id if position <= end else None

    def error(self, message: str, position: int, column: int = 1) -> CompileError:
        line, node_id = self.locate(position)
        column = position - self._line_starts[line - 1] + 1
        return CompileError(message, self, line, column, node_id)
