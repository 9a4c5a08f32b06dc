"""A left-to-right layout that reads as the graph runs. Nothing here recurses, as graphs are deep.

Control decides the plan. Each event has a band of its own. In it, a node and the first that it
leads to are level, and so form a *run*; every other way out starts a run lower down. A node that
only gives a value hangs below and to the left of the first that needs it, its *head*.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scriptdbg_editor.web.diagrams.shapes import HEAD, ROW, Link, Point, Shape, pin_height

BAND_GAP = 56

_FLOW_GAP, _DATA_GAP = 48, 32
_RUN_GAP, _STACK_GAP = 24, 12
_COLUMN = 16
"""The grain of the skyline."""


@dataclass
class _Plan:
    """What a depth-first walk along the flow wires finds."""

    bands: dict[Shape, Shape] = field(default_factory=dict)
    """For each head, in the order met, the one that its band starts with."""
    branches: dict[Shape, list[Link]] = field(default_factory=lambda: defaultdict(list))
    """The wires by which a head was first met, under their sources."""
    forward: dict[Shape, list[Link]] = field(default_factory=lambda: defaultdict(list))
    """All that close no loop, under their targets."""

    def walk(self, root: Shape) -> None:
        self.bands[root] = root
        path, on_path = [(root, iter(root.outgoing))], {root}
        while path:
            shape, links = path[-1]
            if (link := next((each for each in links if each.is_flow), None)) is None:
                on_path.remove(path.pop()[0])
            elif (target := link.target) not in on_path:
                self.forward[target].append(link)
                if target not in self.bands:
                    self.bands[target] = root
                    self.branches[shape].append(link)
                    path.append((target, iter(target.outgoing)))
                    on_path.add(target)

    def in_order(self) -> Iterator[Shape]:
        """Each head after all that lead to it, and otherwise as they were met."""
        heads = list(self.bands)
        ranks = {shape: rank for rank, shape in enumerate(heads)}
        waits = Counter({shape: len(links) for shape, links in self.forward.items()})
        followers = defaultdict(list)
        for target, links in self.forward.items():
            for link in links:
                followers[link.source].append(target)
        ready = [ranks[each] for each in heads if not waits[each]]
        while ready:
            yield (shape := heads[heapq.heappop(ready)])
            for each in followers[shape]:
                waits[each] -= 1
                if not waits[each]:
                    heapq.heappush(ready, ranks[each])


class _Skyline:
    """How far down each column is taken."""

    def __init__(self, top: float) -> None:
        self.bottom = self._top = top
        self._depths: dict[int, float] = {}

    def under(self, x: float, width: float) -> float:
        return max(self._depths.get(each, self._top) for each in _columns(x, width))

    def take(self, x: float, width: float, depth: float) -> None:
        for each in _columns(x, width):
            self._depths[each] = max(self._depths.get(each, self._top), depth)
        self.bottom = max(self.bottom, depth)


def _columns(x: float, width: float) -> range:
    return range(int(x // _COLUMN), int((x + width) // _COLUMN) + 1)


def layered(shapes: Sequence[Shape]) -> dict[Shape, Point]:
    """The top left corner of each. No two overlap."""
    return _Layout(shapes).places


class _Layout:
    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.places: dict[Shape, Point] = {}
        self._plan = plan = _Plan()
        self._lefts: dict[Shape, float] = {}
        self._owners: dict[Shape, Shape] = {}
        self._clusters: dict[Shape, dict[Shape, Point]] = {}
        """Each head and what hangs from it, measured from the head's corner."""
        heads = [each for each in shapes if each.has_flow or not each.outgoing]
        for each in sorted(heads, key=_root_rank):
            if each not in plan.bands:
                plan.walk(each)
        for each in plan.in_order():
            self._place_across(each)
        for each in shapes:
            if each not in self._owners:  # It feeds only a cycle of values.
                plan.walk(each)
                self._place_across(each)
        top = 0.0
        for root in dict.fromkeys(plan.bands.values()):
            top = self._place_band(root, top) + BAND_GAP - _RUN_GAP

    def _place_across(self, head: Shape) -> None:
        plan, lefts = self._plan, self._lefts
        self._owners[head] = head
        feeders = self._claim_feeders(head)
        before = [link.source for link in plan.forward[head]]
        offsets = _offsets(head, feeders)
        reach = -min(offsets.values())
        shelter = self._shelter(head)
        x = max([0.0, *(lefts[each] + each.width + _FLOW_GAP for each in before)])
        x = max(x, lefts[shelter.source] + reach if shelter else x + reach)
        for shape, offset in offsets.items():  # A value comes from the left too.
            for source in (link.source for link in shape.incoming if not link.is_flow):
                if source in lefts and plan.bands[self._owners[source]] is plan.bands[head]:
                    x = max(x, lefts[source] + source.width + _DATA_GAP - offset)
        lefts |= {shape: x + offset for shape, offset in offsets.items()}
        skyline = _Skyline(HEAD + ROW + _STACK_GAP if head.has_flow else 0)
        if shelter:
            depth = shelter.source.height - _drop(shelter) + _STACK_GAP
            skyline.take(lefts[shelter.source] - x, shelter.source.width, depth)
        self._clusters[head] = _hung(head, offsets, skyline)

    def _shelter(self, head: Shape) -> Link | None:
        """The wire from a node that has room beneath it, since nothing else leaves or joins."""
        if len(links := self._plan.forward[head]) != 1:
            return None
        return links[0] if sum(each.is_flow for each in links[0].source.outgoing) == 1 else None

    def _claim_feeders(self, head: Shape) -> list[Shape]:
        """Those that no earlier head has, each after all of them that it feeds."""
        done, path = [], [(head, iter(head.incoming))]
        while path:
            sources = (link.source for link in path[-1][1])
            source = next((it for it in sources if not (it.has_flow or it in self._owners)), None)
            if source is None:
                done.append(path.pop()[0])
            else:
                self._owners[source] = head
                path.append((source, iter(source.incoming)))
        return done[-2::-1]

    def _place_band(self, root: Shape, top: float) -> float:
        """Returns its bottom. The last branch of a run is placed first, so that none cross."""
        skyline, branches = _Skyline(top), self._plan.branches
        waiting: list[Link | None] = [None]
        while waiting:
            entry = waiting.pop()
            head, level = entry.target if entry else root, 0.0
            least = self.places[entry.source].y + _drop(entry) if entry else top
            run: dict[Shape, float] = {}
            while True:
                run |= {shape: level + at.y for shape, at in self._clusters[head].items()}
                if not branches[head]:
                    break
                first, *others = branches[head]
                waiting += reversed(others)
                head, level = first.target, level + _drop(first)
            self._lay(run, least, skyline)
        return skyline.bottom

    def _lay(self, run: dict[Shape, float], least: float, skyline: _Skyline) -> None:
        lefts = self._lefts
        start = min(lefts[each] for each in run)
        span = max(lefts[each] + each.width for each in run) - start
        y = max(least, skyline.under(start, span) - min(run.values()))
        for shape, offset in run.items():
            self.places[shape] = Point(lefts[shape], y + offset)
            skyline.take(lefts[shape], shape.width, y + offset + shape.height + _RUN_GAP)
        skyline.take(start, span, y + HEAD + ROW + _RUN_GAP)  # Its wires.


def _root_rank(shape: Shape) -> int:
    """Events, then what nothing leads to, then loops that nothing enters, then unused values."""
    if not shape.has_flow:
        return 3
    if not any(pin.flow for pin in shape.box.inputs):
        return 0
    return 2 if any(link.is_flow for link in shape.incoming) else 1


def _drop(link: Link) -> int:
    """How much lower than its source a target is, if the wire is level."""
    return pin_height(link.output) - pin_height(link.input)


def _offsets(head: Shape, feeders: list[Shape]) -> dict[Shape, float]:
    """Each feeder is just left of the leftmost that it feeds."""
    offsets = {head: 0.0}
    for shape in feeders:
        fed = (offsets[link.target] for link in shape.outgoing if link.target in offsets)
        offsets[shape] = min(fed) - _DATA_GAP - shape.width
    return offsets


def _hung(head: Shape, offsets: dict[Shape, float], skyline: _Skyline) -> dict[Shape, Point]:
    """Each feeder is as near to level with its pin as those above it allow."""
    places, waiting = {head: Point(0, 0)}, head.incoming[::-1]
    while waiting:
        link = waiting.pop()
        if (shape := link.source) in offsets and shape not in places:
            x = offsets[shape]
            y = max(places[link.target].y - _drop(link), skyline.under(x, shape.width))
            places[shape] = Point(x, y)
            skyline.take(x, shape.width, y + shape.height + _STACK_GAP)
            waiting += reversed(shape.incoming)
    return places
