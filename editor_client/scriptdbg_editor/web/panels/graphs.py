"""Live graphs of the debug events that the user has chosen.

Nothing is watched until a page first shows them. From then on they record behind other tabs too, so
that the minute and the hour are whole, but their points are sent only while a page shows them.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.nesting import lineage, parent_of
from scriptdbg_editor.web.panel import Json, Tab, Tally, View, command
from scriptdbg_editor.web.plots import plot_of
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.measuring import Series, SeriesBatch, Span, WatchSeries
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

MOST_GRAPHS = 40

_Plots = dict[tuple[str, Span], Json]


class Graphs(Tab):
    NAME = "graphs"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._was_opened = False
        self._held: _Plots | None = None
        """What is shown while the graphs stand still."""
        self._told = WatchSeries()
        self._plots: _Plots = {}
        self._problem: str | None = None

    def view(self) -> View:
        cards = self._cards()
        fields = {
            "span": self.bench.notebook.kept.span,
            "held": self._held is not None,
            "live": self.bench.session is not None,
            "cards": [self._card(name, depth) for name, depth in cards[:MOST_GRAPHS]],
            "note": self._problem
            or (f"Only the first {MOST_GRAPHS} are drawn" if cards[MOST_GRAPHS:] else ""),
        }
        return View(fields)

    def tally(self) -> Tally:
        return Tally(0)

    def needs_events(self) -> bool:
        """An unfolded graph must learn of new children, even out of sight."""
        is_unfolded = bool(self.bench.notebook.kept.unfolded_graphs)
        return self.bench.is_showing(self) or (self._was_opened and is_unfolded)

    async def run(self) -> None:
        await self.bench.changes.until(lambda: self.bench.is_showing(self))
        self._was_opened = True
        self.bench.changes.announce()

    async def greet(self, session: Session) -> None:
        self._plots, self._told, self._held, self._problem = {}, WatchSeries(), None, None
        await self._watch(session)

    async def follow(self, session: Session) -> None:
        await self.bench.whenever(self._wish, partial(self._watch, session))

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, SeriesBatch):
            self._take(event.series)

    def part(self) -> None:
        self._held = None

    @command
    async def choose(self, name: str, on: bool) -> None:
        """One that has no values of its own comes unfolded."""
        others = (each for each in self.bench.notebook.kept.graphs if each != name)
        self.bench.notebook.keep(graphs=(*others, *[name] * on))
        await self.unfold(name, on and self._is_heading(name))

    @command
    async def unfold(self, key: str, open: bool) -> None:
        """Folding one folds those below it."""
        unfolded = self.bench.notebook.kept.unfolded_graphs
        if open:
            unfolded = (*(each for each in unfolded if each != key), key)
        else:
            unfolded = tuple(each for each in unfolded if key not in lineage(each))
        self.bench.notebook.keep(unfolded_graphs=unfolded)
        self._held = None

    @command
    async def set_span(self, span: Span) -> None:
        self.bench.notebook.keep(span=span)
        self._held = None

    @command
    async def hold(self, on: bool) -> None:
        """They stand still to be read, and record meanwhile."""
        self._held = dict(self._plots) if on else None

    def _wish(self) -> WatchSeries:
        if not self._was_opened:
            return WatchSeries()
        names = tuple(name for name, _ in self._cards()[:MOST_GRAPHS])
        is_drawn = names and self.bench.is_showing(self) and self._held is None
        return WatchSeries(names=names, span=self.bench.notebook.kept.span if is_drawn else None)

    async def _watch(self, session: Session) -> None:
        if (wish := self._wish()) == self._told:
            return
        self._told = wish
        current = {(name, self.bench.notebook.kept.span) for name in wish.names}
        self._plots = {key: each for key, each in self._plots.items() if key in current}
        try:
            series, self._problem = (await session.ask(wish)).series, None
        except RequestError as error:
            series, self._problem = (), f"Cannot watch: {safe(str(error))}"
        self._take(series)

    def _take(self, series: tuple[Series, ...]) -> None:
        self._plots |= {(each.name, each.span): plot_of(each) for each in series}
        self.bench.changed(self)

    def _cards(self) -> list[tuple[str, int]]:
        """Each name once, with its depth. There is one too many if some are left out."""
        kept, children = self.bench.notebook.kept, self.bench.debug_events.children

        def family(name: str, depth: int) -> Iterator[tuple[str, int]]:
            yield name, depth
            for child in children.get(name, ()) if name in kept.unfolded_graphs else ():
                yield from family(child, depth + 1)

        def is_in_a_family(name: str) -> bool:
            parent = parent_of(name)
            is_listed = parent in kept.unfolded_graphs and name in self.bench.debug_events.known
            return is_listed and (parent in kept.graphs or is_in_a_family(parent))

        roots = (each for each in dict.fromkeys(kept.graphs) if not is_in_a_family(each))
        return [*islice((it for root in roots for it in family(root, 0)), MOST_GRAPHS + 1)]

    def _is_heading(self, name: str) -> bool:
        events = self.bench.debug_events
        event = events.known.get(name)
        return (
            name in events.children and event is not None and event.last is None and not event.unit
        )

    def _card(self, name: str, depth: int) -> Json:
        kept, has_children = self.bench.notebook.kept, name in self.bench.debug_events.children
        return {
            "key": name,
            "name": safe(name),
            "depth": depth,
            "open": name in kept.unfolded_graphs if has_children else None,
            "heading": self._is_heading(name),
            "plot": (self._plots if self._held is None else self._held).get((name, kept.span)),
        }
