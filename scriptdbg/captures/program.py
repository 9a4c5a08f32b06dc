"""The captures, profilers, scene and idle callback that a Python program supplies."""

from __future__ import annotations

import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from scriptdbg.captures.node_count import NodeCount
from scriptdbg.captures.node_ids import NodeIds
from scriptdbg.captures.registry import Captures, Profiler
from scriptdbg.captures.scene import NodeFacts, Outline, SceneSource, walk
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Busy, DebugError, ScriptFailed
from scriptdbg.core.jobs import CAPTURE_SECONDS, Job
from scriptdbg.core.language import Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN
from scriptdbg.instruments import shared

MAX_PROPERTIES = 500
MAX_SEARCHED = 100_000

_T = TypeVar("_T")


class Program:
    """What `scriptdbg.game` does when there is a debugger."""

    def __init__(self, debugger: Debugger, captures: Captures) -> None:
        assert debugger.host is not None
        self.main = debugger.threads[MAIN]
        self.node_ids = NodeIds()
        """They outlast a change of scene."""
        self._debugger = debugger
        self._captures = captures
        self._host = debugger.host

    def poll(self) -> None:
        self._captures.end_frame(self._debugger)

    def send(self, name: str, data: list[Any]) -> None:
        try:
            with self._host.inside():  # It takes each client's lock.
                self._captures.send(name, data)
        except BadRequest as error:
            self.main.report("error", f"the message {name!r:.80} was not sent: {error}")

    def set_capture(self, prefix: str, capture: Callable[[str, list[Any]], object] | None) -> None:
        def deliver(name: str, data: list[Any], leash: Leash) -> bool:
            assert capture is not None
            return self.run(partial(capture, name, data), leash) is not False

        self._captures.set_capture(prefix, None if capture is None else deliver)

    def set_profiler(
        self,
        name: str,
        tick: Callable[[float], object] | None,
        toggle: Callable[[bool, list[Any]], object] | None,
    ) -> None:
        profiler = None if tick is None else _Profiler(self, tick, toggle)
        self._captures.set_profiler(name, profiler)

    def set_scene(
        self,
        root: object,
        children: Callable[[Any], Iterable[object]] | None,
        name: Callable[[Any], object] | None,
    ) -> None:
        scene = _Scene(self, root, children or _own_children, name or _own_name)
        self._captures.set_scene(None if root is None else scene)
        counter = _NodeCounter(self, NodeCount(root, children or _own_children))
        vitals = shared.instruments.statistics.vitals
        vitals.count_own_nodes = None if root is None else counter.count

    def set_idle(self, idle: Callable[[], object] | None) -> None:
        def finished(outcome: object) -> None:
            if isinstance(outcome, Exception) and self.main.idle_job is make_job:
                self.set_idle(None)  # It would fail thirty times a second.
                self.main.report("error", f"the idle callback is not called again: {outcome}")

        def make_job() -> Job | None:
            return None if idle is None else Job(partial(self.run, idle), finished)

        self.main.idle_job = make_job

    def run(self, callback: Callable[[], _T], leash: Leash | None = None) -> _T:
        """Whatever the program's code raises, even `SystemExit`, only fails the request."""
        try:
            leash = leash or Leash(self._debugger.new_parker(), CAPTURE_SECONDS)
            return self._host.run_leashed(callback, leash)
        except DebugError:
            raise
        except (Exception, SystemExit) as error:
            raise ScriptFailed(_describe(error)) from None


def _describe(error: BaseException) -> str:
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    text = "".join(traceback.format_exception_only(error)).strip()
    is_ours = str(frame.f_globals.get("__name__")).startswith("scriptdbg.")
    return text if is_ours else f"{text} (at {frame.f_code.co_filename}:{line})"


class _Profiler(Profiler):
    def __init__(
        self,
        program: Program,
        tick: Callable[[float], object],
        toggle: Callable[[bool, list[Any]], object] | None,
    ) -> None:
        self._program = program
        self._tick = tick
        self._toggle = toggle
        self._is_enabled = False
        self._last_tick = 0.0

    def is_enabled(self) -> bool:
        return self._is_enabled

    def toggle(self, enable: bool, options: list[Any], leash: Leash) -> None:
        self._is_enabled = False  # So it stays, if the program's toggle fails.
        if self._toggle is not None:
            self._program.run(partial(self._toggle, enable, options), leash)
        self._is_enabled, self._last_tick = enable, time.monotonic()

    def tick(self, leash: Leash) -> None:
        before, self._last_tick = self._last_tick, time.monotonic()
        self._program.run(partial(self._tick, self._last_tick - before), leash)


class _NodeCounter:
    def __init__(self, program: Program, nodes: NodeCount) -> None:
        self._program = program
        self._nodes = nodes
        self._has_failed = False

    def count(self, is_heard: bool) -> int | None:
        if is_heard and not self._has_failed:
            walk_on = partial(self._program.run, self._nodes.walk_on)
            self._program.main.serve_captures(first=Job(walk_on, self._finished))
        if self._has_failed or not is_heard:
            self._nodes.forget()
        return self._nodes.last

    def _finished(self, outcome: object) -> None:
        if isinstance(outcome, Exception) and not isinstance(outcome, Busy):
            self._has_failed = True  # It would fail sixty times a second.
            text = f"nodes are not counted until the scene is set again: {outcome}"
            self._program.main.report("error", text)


def _own_children(node: Any) -> Iterable[object]:
    children: Iterable[object] = getattr(node, "children", ())
    return children


def _own_name(node: Any) -> object:
    try:
        return node.name
    except AttributeError:
        return type(node).__name__


class _Scene(SceneSource):
    """A node is found by a search, so that none is kept alive for us."""

    def __init__(
        self,
        program: Program,
        root: object,
        children: Callable[[Any], Iterable[object]],
        name: Callable[[Any], object],
    ) -> None:
        self._context = program.main.segments[0]
        self.language = self._context.language
        self._program = program
        self._root = root
        self._children = children
        self._name = name
        self._ids = program.node_ids
        self._classes = NodeIds()
        """Those of the nodes seen so far, kept weakly."""
        self._classes.of(type(root))

    def find(self, object_id: int | None) -> object:
        return (
            self._root if object_id is None else self._program.run(partial(self._search, object_id))
        )

    def peek(self, object_id: int) -> object:
        if (node := self._ids.find(object_id)) is None:
            why = "it may be gone, or its class has __slots__ without __weakref__"
            raise BadRequest(f"node {object_id} cannot be found: {why}")
        return node

    def _search(self, object_id: int) -> object:
        pending = deque([self._root])
        seen: dict[int, object] = {}
        while pending and len(seen) < MAX_SEARCHED:
            node = pending.popleft()
            if self._ids.known(node) == object_id:
                return node
            if id(node) not in seen:
                seen[id(node)] = node
                pending += islice(self._children(node), MAX_SEARCHED)
        raise BadRequest(f"there is no node {object_id}; it may have left the scene")

    def describe(self, node: object) -> NodeFacts:
        def ask() -> tuple[str, list[object]]:
            return str(self._name(node)), [*islice(self._children(node), MAX_SEARCHED)]

        name, children = self._program.run(ask)
        kind, script = self._describe_class_of(node)
        return NodeFacts(self._ids.of(node), name, kind, script or None, children)

    def outline(self) -> Outline:
        seen = {id(self._root): self._root}

        def new_children(node: object) -> Sequence[object]:
            """A node is shown once, which also ends any cycle."""
            children = self._children(node)
            if type(children) in (list, tuple) and not children:  # Most nodes are leaves.
                return ()
            found = []
            for child in islice(children, MAX_SEARCHED):
                if id(child) not in seen:
                    seen[id(child)] = child
                    found.append(child)
            return found

        def ask() -> tuple[list[object], tuple[int, ...], int, tuple[str, ...]]:
            nodes, depths, omitted = walk(self._root, new_children)
            return nodes, depths, omitted, tuple(map(str, map(self._name, nodes)))

        nodes, depths, omitted, names = self._program.run(ask)
        self._ids.note_whole_scene(seen)
        classes = [*map(id, map(type, nodes))]  # Hashing a class may run its metaclass.
        examples = dict(zip(classes, nodes, strict=True))
        by_class = {key: self._describe_class_of(node) for key, node in examples.items()}
        facts = [*map(by_class.__getitem__, classes)]
        types, scripts = (tuple(map(itemgetter(part), facts)) for part in (0, 1))
        return Outline(tuple(self._ids.of_all(nodes)), depths, names, types, scripts, omitted)

    def id_of(self, value: object) -> int | None:
        """Only the program's code could say whether it is in the scene, so its class decides."""
        return self._ids.of(value) if self._classes.known(type(value)) else self._ids.known(value)

    def evaluate(self, node: object, expression: str, leash: Leash) -> object:
        return self._context.evaluate_as_capture(node, expression, leash)

    def _describe_class_of(self, node: object) -> tuple[str, str]:
        self._classes.of(type(node))
        return type(node).__name__, self.language.script_defining(node) or ""

    def properties(self, node: object) -> Sequence[Variable]:
        return self.language.children(node, 0, MAX_PROPERTIES)

    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None:
        def assign() -> None:
            if name not in dir(node):  # Python would take a misspelt name for a new attribute.
                raise BadRequest(f"a {type(node).__name__} has no attribute {name!r:.80}")
            setattr(node, name, plain_value)

        self._program.run(assign, leash)

    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None:
        self.set_property(node, name, self._context.evaluate(None, expression, leash), leash)
