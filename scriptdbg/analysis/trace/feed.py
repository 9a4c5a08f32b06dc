"""How a language feeds the trace.

Whenever the `Interests` change, its `Feed` asks them for the `Audience` of each of its files, and
hooks the code of those that have one. A place is any `Location`: no more is assumed of it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scriptdbg.analysis.trace.selection import Node, Selection
from scriptdbg.analysis.trace.tracks import Recording
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Location
from scriptdbg.core.thread import DebugThread

PREVIEW_CHARACTERS = 80
NO_VALUE = object()


class Feed(ABC):
    """No method runs any of the program, and any thread may call them."""

    language: str
    has_node_paths = False
    """Whether it has `path_of` and `node_at`."""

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
        """In about `PREVIEW_CHARACTERS`."""

    def path_of(self, instance: object) -> str | None:
        """Its names below the scene's root, if it is a node there."""
        return None

    def node_at(self, path: str) -> object:
        """The debugger's lock is held."""
        return None


class _Instances(NamedTuple):
    by_address: dict[int, Node]
    paths: set[str]
    ids: set[int]
    """In a run that can go back, a node is another object each time, and keeps only its id."""

    def has(self, instance: object, feed: Feed, debugger: Debugger) -> bool:
        if self.ids and debugger.node_id_of(instance) in self.ids:
            return True
        if (node := self.by_address.get(id(instance))) and node.reference() is instance:
            return True
        return bool(self.paths) and feed.path_of(instance) in self.paths


_Listener = tuple[Recording, int, _Instances | None]
"""With the number of its choice. With None, it hears of every call."""


class Audience:
    """Those who hear of one file's code."""

    def __init__(self, debugger: Debugger, feed: Feed, listeners: list[_Listener]) -> None:
        self._debugger = debugger
        self._feed = feed
        self._listeners = listeners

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
        if self._debugger.machine.is_travelling:
            return
        text, feed = "" if value is NO_VALUE else None, self._feed
        for recording, choice, instances in self._listeners:
            track = recording.tracks.get(thread.number)
            # A call is followed to its end, even if its node moves meanwhile.
            is_heard = instances is None or (track and track.is_in(frame))
            if is_heard or (instances and instances.has(feed.self_of(frame), feed, self._debugger)):
                if text is None:
                    text = feed.show(value)
                track = track or recording.add_track(thread)
                track.note(kind, frame, where, name, text, self._node_of, choice)

    def _node_of(self, frame: object) -> int:
        instance = self._feed.self_of(frame)
        return 0 if instance is None else self._debugger.node_id_of(instance) or 0


class Interests:
    """What all the clients observe. Its answers never change, and any thread may ask."""

    def __init__(self, debugger: Debugger, selections: Mapping[Recording, Selection]) -> None:
        self._debugger = debugger
        self._choices = [(each, each.choice, it) for each, it in selections.items()]

    def audience(self, feed: Feed, real_path: Path) -> Audience | None:
        listeners: list[_Listener] = []
        for recording, choice, selection in self._choices:
            paths = selection.node_paths.items() if feed.has_node_paths else ()
            nodes = [each for each in selection.nodes if real_path in each.files]
            instances = _Instances(
                {each.address: each for each in nodes},
                {path for path, files in paths if files is None or real_path in files},
                {each.id for each in nodes if self._debugger.machine.is_scheduled},
            )
            if any(each.matches(real_path) for each in selection.files.values()):
                listeners.append((recording, choice, None))
            elif any(instances):
                listeners.append((recording, choice, instances))
        return Audience(self._debugger, feed, listeners) if listeners else None
