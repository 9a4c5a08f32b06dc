"""The execution trace. Each client has a `Selection` and a `Recording`, each language a `Feed`."""

from __future__ import annotations

import functools
from _thread import get_ident
from collections.abc import Callable

from scriptdbg.analysis.locks.graph import LockGraph
from scriptdbg.analysis.locks.model import Actor, Waiting
from scriptdbg.analysis.trace.feed import Feed, Interests
from scriptdbg.analysis.trace.last_places import LastPlaces
from scriptdbg.analysis.trace.selection import Chooser, Selection
from scriptdbg.analysis.trace.tracks import Recording
from scriptdbg.core import own_threads
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Source
from scriptdbg.core.reading import copy_stacks
from scriptdbg.core.sources import real_path
from scriptdbg.core.thread import DebugThread

SEARCH_SECONDS = 0.25
"""From one look for the nodes at the chosen paths to the next."""


class Trace(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._feeds: list[Feed] = []
        self._selections: dict[Recording, Selection] = {}  # Replaced whole.
        self.chooser = Chooser(debugger, self._feeds)
        self.last_places = LastPlaces()

    def add_feed(self, feed: Feed) -> None:
        self._feeds.append(feed)
        if self._selections:
            feed.changed(Interests(self.debugger, self._selections))

    def selection(self, recording: Recording) -> Selection:
        return self._selections.get(recording, Selection())

    def observe(self, recording: Recording, selection: Selection) -> None:
        selections = self._selections | {recording: selection}
        self._change_to({each: it for each, it in selections.items() if not it.is_empty()})
        self._search_later()

    def wait_begun(self, thread: DebugThread, key: object, describe: Callable[[], str]) -> None:
        """On the thread itself, with no lock. It counts if an observed call is on the stack."""
        for recording in self._selections:
            if (track := recording.tracks.get(thread.number)) and (track.calls or track.older_call):
                track.begin_wait(key, describe())

    def wait_ended(self, thread: DebugThread, key: object) -> None:
        for recording in self._selections:
            if track := recording.tracks.get(thread.number):
                track.end_wait(key)

    def add_older_waits(self, recording: Recording) -> None:
        """Those under way in the chosen files, whose threads would show nothing till they wake."""
        files = self.selection(recording).files.values()
        actors = self.debugger.feature(LockGraph).actors.copy() if files else {}
        waits = {number: (it, waiting) for number, it in actors.items() if (waiting := it.waiting)}
        is_chosen = functools.cache(lambda path: any(it.matches(real_path(path)) for it in files))
        for number, stack in copy_stacks(self.debugger, waits).items():
            (actor, waiting), track = waits[number], recording.tracks.get(number)
            where = next((each for each in stack.running if is_chosen(each.path)), None)
            if where and not (track and (track.calls or track.older_call)):
                what = waiting.describe()
                if actor.waiting is waiting and not waiting.is_over():
                    recording.add_track(actor.thread).add_older_wait(where, what)

    def source_added(self, source: Source) -> None:
        self._revise(self.chooser.with_files_placed)

    def detached(self) -> None:
        self.last_places.clear()

    def landed(self) -> None:
        self.last_places.clear()
        for recording in self._selections:
            recording.forget_calls()

    def _search(self) -> None:
        """Once a node is found, other scripts than its own go back to full speed."""
        self._revise(self.chooser.with_nodes_found)
        self._search_later()

    def _search_later(self) -> None:
        if any(each.node_paths for each in self._selections.values()):
            self.debugger.timers.start(self, SEARCH_SECONDS, self._search)

    def _revise(self, revised: Callable[[Selection], Selection]) -> None:
        self._change_to({each: revised(it) for each, it in self._selections.items()})

    def _change_to(self, selections: dict[Recording, Selection]) -> None:
        if selections == self._selections:
            return
        self._selections = selections
        graph = self.debugger.feature(LockGraph)
        others = [each for each in graph.wait_listeners if each != self._hear_of_wait]
        graph.wait_listeners = (*others, self._hear_of_wait) if selections else (*others,)
        interests = Interests(self.debugger, selections) if selections else None
        for feed in self._feeds:
            feed.changed(interests)

    def _hear_of_wait(self, actor: Actor, waiting: Waiting, has_begun: bool) -> None:
        if own_threads.is_own(get_ident()):  # It speaks for another, and too late for a timeline.
            return
        if self.debugger.machine.is_travelling:
            return
        if has_begun:
            self.wait_begun(actor.thread, waiting, waiting.describe)
        else:
            self.wait_ended(actor.thread, waiting)
