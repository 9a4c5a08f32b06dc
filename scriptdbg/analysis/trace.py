"""The execution trace: who observes what, and how a language tells them.

A language has a `Feed`. Whenever the `Interests` change, it asks them for the `Audience` of each of
its files, and hooks the code of those that have one. A place is any `Location`: no more is assumed.
"""

from __future__ import annotations

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scriptdbg.analysis.locks.graph import LockGraph
from scriptdbg.analysis.locks.model import Actor, Waiting
from scriptdbg.analysis.trace_tracks import Recording
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Location, Source
from scriptdbg.core.sources import FilePattern
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.triggers import check_length

MAX_CHOICES = 4096
"""Of paths, and of nodes."""
PREVIEW_CHARACTERS = 80
NO_VALUE = object()


class Feed(ABC):
    language: str

    @abstractmethod
    def changed(self, interests: Interests | None) -> None:
        """With None, leave no hook behind. The debugger's lock is held."""

    @abstractmethod
    def files_of(self, node: object) -> Iterable[Path]:
        """The real paths of the scripts with its methods, if it is this language's."""

    @abstractmethod
    def self_of(self, frame: Any) -> object:
        """The object whose method the frame runs, or None."""

    @abstractmethod
    def show(self, value: object) -> str:
        """In about `PREVIEW_CHARACTERS`. It takes no lock, and runs none of the program."""


class Node(NamedTuple):
    id: int
    address: int
    reference: Callable[[], object]
    files: frozenset[Path]


class Selection(NamedTuple):
    files: Mapping[str, FilePattern] = {}
    """By the client's spelling."""
    nodes: tuple[Node, ...] = ()

    def is_empty(self) -> bool:
        return not (self.files or self.nodes)


class Audience:
    """Those who hear of one file's code."""

    def __init__(
        self,
        debugger: Debugger,
        feed: Feed,
        listeners: list[tuple[Recording, dict[int, Node] | None]],
    ) -> None:
        """Each listener has its nodes by address, or None if it hears of every call."""
        self._feed = feed
        self._listeners = listeners
        self._node_of = lambda frame: _node_id(debugger, feed.self_of(frame))

    def note(
        self,
        thread: DebugThread,
        kind: int,
        frame: object,
        where: Location,
        name: str = "",
        value: object = NO_VALUE,
    ) -> None:
        """On the thread itself. `frame` is anything that is the same object throughout a call."""
        text = "" if value is NO_VALUE else None
        for recording, nodes in self._listeners:
            if nodes is not None:
                instance = self._feed.self_of(frame)
                node = nodes.get(id(instance))
                if node is None or node.reference() is not instance:
                    continue
            if text is None:
                text = self._feed.show(value)
            track = recording.tracks.get(thread.number) or recording.add_track(thread)
            track.note(kind, frame, where, name, text, self._node_of)


def _node_id(debugger: Debugger, instance: object) -> int:
    return 0 if instance is None else debugger.node_id_of(instance) or 0


class Interests:
    """What all the clients observe. Its answers never change, and any thread may ask."""

    def __init__(self, debugger: Debugger, selections: Mapping[Recording, Selection]) -> None:
        self._debugger = debugger
        self._selections = dict(selections)

    def audience(self, feed: Feed, real_path: Path) -> Audience | None:
        listeners: list[tuple[Recording, dict[int, Node] | None]] = []
        for recording, selection in self._selections.items():
            if any(each.matches(real_path) for each in selection.files.values()):
                listeners.append((recording, None))
            elif nodes := {it.address: it for it in selection.nodes if real_path in it.files}:
                listeners.append((recording, nodes))
        return Audience(self._debugger, feed, listeners) if listeners else None


class Trace(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._feeds: list[Feed] = []
        self._selections: dict[Recording, Selection] = {}  # Replaced whole.

    def add_feed(self, feed: Feed) -> None:
        self._feeds.append(feed)
        if self._selections:
            feed.changed(Interests(self.debugger, self._selections))

    def selection(self, recording: Recording) -> Selection:
        return self._selections.get(recording, Selection())

    def choose(
        self,
        paths: Sequence[str],
        node_ids: Sequence[int],
        find: Callable[[int], object],
        before: Selection,
    ) -> Selection:
        """Raises `BadRequest`. What was chosen `before` is not refused for having gone since, or
        a client could change nothing else."""
        if max(len(paths), len(node_ids)) > MAX_CHOICES:
            raise BadRequest(f"a trace takes at most {MAX_CHOICES} paths and as many nodes")
        files = {each: before.files.get(each) or self._file(each) for each in paths}
        known = {each.id: each for each in before.nodes}
        nodes = [known.get(each) or self._node(each, find) for each in dict.fromkeys(node_ids)]
        return Selection(files, tuple(nodes))

    def observe(self, recording: Recording, selection: Selection) -> None:
        selections = self._selections | {recording: selection}
        self._change_to({each: it for each, it in selections.items() if not it.is_empty()})

    def pending(self, selection: Selection) -> list[str]:
        matching = self.debugger.sources.matching
        return [spelling for spelling, file in selection.files.items() if not matching(file)]

    def source_added(self, source: Source) -> None:
        """A guest's project comes with its first script, and only then can `res://` be placed."""
        if self._selections:
            self._change_to({each: self._placed(it) for each, it in self._selections.items()})

    def _placed(self, selection: Selection) -> Selection:
        sources = self.debugger.sources
        placed = {
            spelling: sources.pattern(spelling)
            for spelling, file in selection.files.items()
            if self._is_in_guest(spelling) and not sources.matching(file)
        }
        return selection._replace(files={**selection.files, **placed})

    def _change_to(self, selections: dict[Recording, Selection]) -> None:
        if selections != self._selections:
            self._selections = selections
            graph = self.debugger.feature(LockGraph)
            others = [each for each in graph.wait_listeners if each != self._hear_of_wait]
            graph.wait_listeners = (*others, self._hear_of_wait) if selections else (*others,)
            interests = Interests(self.debugger, selections) if selections else None
            for feed in self._feeds:
                feed.changed(interests)

    def _hear_of_wait(self, actor: Actor, waiting: Waiting, has_begun: bool) -> None:
        """On the thread itself. A wait counts if an observed call is on its stack."""
        for recording in self._selections:
            if (track := recording.tracks.get(actor.thread.number)) and track.calls:
                if has_begun:
                    track.begin_wait(waiting.describe())
                else:
                    track.end_wait()

    def _is_in_guest(self, spelling: str) -> bool:
        return self.debugger.host is not None and "://" in spelling

    def _file(self, spelling: str) -> FilePattern:
        file = self.debugger.sources.pattern(check_length(spelling))
        if loaded := self.debugger.sources.matching(file):
            language = loaded[0].language.name
            if all(each.language != language for each in self._feeds):
                raise BadRequest(
                    f"{spelling} is {language}, which cannot be traced in this program"
                )
            return file
        suffixes = {it for each in self.debugger.languages for it in each.script_suffixes}
        if os.path.isdir(file.path):
            raise BadRequest(f"{spelling} is a folder; name the scripts in it")
        if file.path.suffix not in suffixes:
            endings = " or ".join(sorted(suffixes))
            raise BadRequest(f"{spelling} is not a script: its name does not end in {endings}")
        if file.path.is_absolute() and not (
            os.path.isfile(file.path) or self._is_in_guest(spelling)
        ):
            raise BadRequest(f"there is no file {spelling}")
        return file

    def _node(self, node_id: int, find: Callable[[int], object]) -> Node:
        node = find(node_id)
        files = frozenset(path for feed in self._feeds for path in feed.files_of(node))
        if not files:
            raise BadRequest(f"node {node_id} has no script that can be traced")
        return Node(node_id, id(node), weakref.ref(node), files)
