"""Finding the variable that holds a mutex or a semaphore. It runs no script, on any thread.

The search starts from what all threads share, so that each of them knows a lock by one name: a
philosopher's `left` is `forks[2]`, and an account's own `mutex` is `accounts[0].mutex`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime import inspection
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.names import StringName

MAX_VALUES = 10_000
"""That are looked at from one starting point."""
MAX_DEPTH = 4
_FRAMES_AT_EACH_END = 6
_MAX_KEY = 40

_Named = tuple[str, object]


def name_of(resource: Object, stacks: Iterable[Sequence[Frame]]) -> str | None:
    """`stacks` have the outermost frame first, and may be running."""
    seen: set[int] = set()
    for roots in _starting_points(resource, stacks):
        if name := _search(resource, roots, seen):
            return name
    return None


def _starting_points(resource: Object, stacks: Iterable[Sequence[Frame]]) -> Iterator[list[_Named]]:
    machine = resource.machine
    if (tree := engine_of(machine).tree) is not None:
        yield _variables_of(tree.current_scene or tree)
    yield list(machine.autoloads.copy().items())
    frames = [frame for stack in stacks for frame in _both_ends(list(stack))]
    for instance in {id(it): it for frame in frames if (it := frame.instance) is not None}.values():
        yield _variables_of(instance)
    for cls in dict.fromkeys(frame.code.owner for frame in frames):
        yield [(each.name, each.value) for each in inspection.statics(cls)]
    yield [
        (f"{cls.name}.{each.name}", each.value)
        for script in machine.loader.scripts()
        for cls in script.classes
        for each in inspection.statics(cls)
    ]
    for frame in frames:
        yield [(each.name, each.value) for each in frame.variables()]


def _both_ends(frames: list[Frame]) -> list[Frame]:
    del frames[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END]
    return frames


def _search(resource: Object, roots: list[_Named], seen: set[int]) -> str | None:
    """Breadth first, for the shortest name."""
    queue = deque((name, value, 1) for name, value in roots)
    room = MAX_VALUES
    while queue:
        name, value, depth = queue.popleft()
        if value is resource:
            return name
        if depth < MAX_DEPTH and room > 0 and _may_hold(value) and id(value) not in seen:
            seen.add(id(value))
            children = _children(value, room)
            room -= len(children)
            queue += (
                (name + step, child, depth + 1)
                for key, child in children
                if (child is resource or _may_hold(child)) and (step := _step(value, key))
            )
    return None


def _may_hold(value: object) -> bool:
    return bool(value.members) if isinstance(value, Object) else type(value) in (Array, Dictionary)


def _variables_of(instance: Object) -> list[_Named]:
    if len(instance.members) < len(instance.cls.fields):  # It is being made, or has been freed.
        return []
    variables = *inspection.members(instance), *inspection.statics(instance.cls)
    return [(each.name, each.value) for each in variables]


def _children(value: object, room: int) -> Sequence[tuple[object, object]]:
    if isinstance(value, Array):
        return list(enumerate(value.items[:room]))
    if isinstance(value, Dictionary):
        try:
            return value.pairs(0, room)
        except ScriptError:  # Another thread keeps changing it.
            return ()
    assert isinstance(value, Object)
    return _variables_of(value)


def _step(parent: object, key: object) -> str | None:
    if isinstance(parent, Object):
        return f".{key}"
    if type(key) is int:
        return f"[{key}]"
    if isinstance(key, str | StringName):
        return f'["{str(key)[:_MAX_KEY]}"]'
    return None
