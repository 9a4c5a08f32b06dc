"""Node as scripts see it: its methods check their arguments and leave the rest to `node`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fnmatch import fnmatchcase
from functools import partial
from operator import attrgetter

from scriptdbg_vm.engine import node as nodes
from scriptdbg_vm.engine.declaring import add_field, add_property, guarded
from scriptdbg_vm.engine.node import Node, ProcessMode
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.conversion import new_array
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.objects import NULL_OBJECT
from scriptdbg_vm.values.types import STRING_NAME, object_type

NODE = NativeClass("Node", OBJECT, Node)
NODE.add_signals(
    "ready", "renamed", "tree_entered", "tree_exiting", "tree_exited",
    "child_entered_tree", "child_exiting_tree", "child_order_changed",
)  # fmt: skip
NODE.add_constants(
    NOTIFICATION_ENTER_TREE=nodes.ENTER_TREE,
    NOTIFICATION_EXIT_TREE=nodes.EXIT_TREE,
    NOTIFICATION_READY=nodes.READY,
    NOTIFICATION_PAUSED=nodes.PAUSED,
    NOTIFICATION_UNPAUSED=nodes.UNPAUSED,
    NOTIFICATION_PHYSICS_PROCESS=nodes.PHYSICS_PROCESS,
    NOTIFICATION_PROCESS=nodes.PROCESS,
    NOTIFICATION_PARENTED=nodes.PARENTED,
    NOTIFICATION_UNPARENTED=nodes.UNPARENTED,
    NOTIFICATION_INTERNAL_PROCESS=nodes.INTERNAL_PROCESS,
    NOTIFICATION_INTERNAL_PHYSICS_PROCESS=nodes.INTERNAL_PHYSICS_PROCESS,
    NOTIFICATION_POST_ENTER_TREE=nodes.POST_ENTER_TREE,
    # Scripts often test for these. As in a headless Godot, no window ever sends them.
    NOTIFICATION_WM_CLOSE_REQUEST=1006,
    NOTIFICATION_WM_GO_BACK_REQUEST=1007,
    NOTIFICATION_CRASH=2012,
    NOTIFICATION_APPLICATION_RESUMED=2014,
    NOTIFICATION_APPLICATION_PAUSED=2015,
    NOTIFICATION_APPLICATION_FOCUS_IN=2016,
    NOTIFICATION_APPLICATION_FOCUS_OUT=2017,
)
NODE.add_enum("ProcessMode", **{f"PROCESS_MODE_{mode.name}": mode.value for mode in ProcessMode})
NODE.refuse(*nodes.INPUT_CALLBACKS, unless_stubbed="InputEvent")

_method = partial(guarded, NODE)
_INTERNAL = "include_internal: bool = false"  # Accepted, though no child is ever internal.


def node_array(found: Iterable[Node]) -> Array:
    return new_array(list(found), object_type("Node"))


def _label(node: Node) -> str:
    return f'"{node.name or node.describe()}"'


def _required(node: Node | None, method: str) -> Node:
    if node is None or node.freed:
        raise LoggedError(f'"{method}" needs a node, but got {"a freed one" if node else "null"}.')
    return node


def _own_child(parent: Node, child: Node | None, method: str) -> Node:
    child = _required(child, method)
    if child.parent is not parent:
        raise LoggedError(f"{_label(child)} is not a child of {_label(parent)}.")
    parent.check_not_busy(method)
    return child


# Properties


def _set_name(context: Context, node: Node, name: str) -> Steps:
    if not name:
        raise LoggedError("A node's name cannot be empty.")
    node.rename(str(name))
    if node.tree is not None:
        yield from node.emit(context, "renamed")


def _set_owner(_: Context, node: Node, owner: Node | None) -> None:
    if owner is not None and (owner is node or owner not in node.lineage()):
        raise LoggedError("Invalid owner. The owner must be an ancestor of the node.")
    node.owner = owner


def _set_priority(attribute: str, _: Context, node: Node, priority: int) -> None:
    setattr(node, attribute, priority)
    node.changed()


add_property(NODE, "name: StringName", lambda node: StringName(node.name), _set_name)
add_property(NODE, "owner: Node", attrgetter("owner"), _set_owner)
add_field(NODE, "unique_name_in_owner: bool")
add_field(NODE, "process_mode: int")
for _name in ("process_priority", "process_physics_priority"):
    add_property(NODE, f"{_name}: int", attrgetter(_name), partial(_set_priority, _name))


# Changing the tree


@_method("add_child(node: Node, force_readable_name: bool = false) -> void")
def _add_child(context: Context, parent: Node, child: Node | None, readable: bool) -> Steps:
    child = _required(child, "add_child")
    if child.parent is not None:
        raise LoggedError(
            f"Cannot add {_label(child)} to {_label(parent)}: "
            f"it already has the parent {_label(child.parent)}."
        )
    if child in parent.lineage() or child.tree is not None:
        raise LoggedError(f"Cannot add {_label(child)} below itself or move the root.")
    parent.check_not_busy("add_child")
    yield from parent.attach(context, child, readable)


@_method("add_sibling(sibling: Node, force_readable_name: bool = false) -> void")
def _add_sibling(context: Context, node: Node, sibling: Node | None, readable: bool) -> Steps:
    if (parent := node.parent) is None:
        raise LoggedError(f"Cannot add a sibling to {_label(node)}, which has no parent.")
    position = _get_index(node) + 1
    yield from _add_child(context, parent, sibling, readable)
    yield from _move_child(context, parent, sibling, position)


@_method("remove_child(node: Node) -> void")
def _remove_child(context: Context, parent: Node, child: Node | None) -> Steps:
    yield from parent.detach(context, _own_child(parent, child, "remove_child"))


@_method("move_child(child_node: Node, to_index: int) -> void")
def _move_child(context: Context, parent: Node, child: Node | None, index: int) -> Steps:
    child = _own_child(parent, child, "move_child")
    count = len(parent.children)
    if not -count <= index <= count:
        raise LoggedError(f"Invalid new child index: {index}.")
    others = [other for other in parent.children if other is not child]
    others.insert(index + count if index < 0 else index, child)
    parent.children = others
    parent.changed()
    parent.reshaped()
    yield from parent.emit(context, "child_order_changed")


@_method("reparent(new_parent: Node, keep_global_transform: bool = true) -> void")
def _reparent(context: Context, node: Node, parent: Node | None, keep_transform: bool) -> Steps:
    parent = _required(parent, "reparent")
    if node.parent is None or node in parent.lineage():
        raise LoggedError(f"Cannot move {_label(node)}: it has no parent, or is above the new one.")
    if parent is node.parent:
        return
    parent.guard(context, "reparent")
    with node.keeping_place() if keep_transform else nullcontext():
        yield from _remove_child(context, node.parent, node)
        yield from _add_child(context, parent, node, False)


@NODE.methods.define("queue_free() -> void", context=True)
def _queue_free(context: Context, node: Node) -> None:
    tree = node.tree or engine_of(node.machine).tree
    if tree is None:
        raise LoggedError("Cannot queue a node for deletion when there is no SceneTree.")
    tree.queue_delete(context, node)


NODE.methods.add("is_queued_for_deletion() -> bool", attrgetter("queued_for_deletion"))


# Finding nodes

NODE.methods.add("get_parent() -> Node", attrgetter("parent"))
NODE.methods.add("is_inside_tree() -> bool", lambda node: node.tree is not None)
NODE.methods.add(
    "is_ancestor_of(node: Node) -> bool",
    lambda node, other: other is not None and other is not node and node in other.lineage(),
)
_method("get_node_or_null(path: NodePath) -> Node")(lambda _, node, path: node.locate(path))
_method("has_node(path: NodePath) -> bool")(lambda _, node, path: node.locate(path) is not None)
_method(f"get_child_count({_INTERNAL}) -> int")(lambda _, node, __: len(node.children))
_method(f"get_children({_INTERNAL}) -> Array[Node]")(lambda _, node, __: node_array(node.children))


@NODE.methods.define("get_tree() -> SceneTree")
def _get_tree(node: Node) -> Object:
    if (tree := node.tree) is None:
        raise LoggedError(f"{_label(node)} is not inside the tree.", NULL_OBJECT)
    return tree


@_method("get_node(path: NodePath) -> Node")
def _get_node(_: Context, node: Node, path: NodePath) -> Node:
    if (found := node.locate(path)) is None:
        origin = _label(node) if node.tree is None else f'"{node.path()}"'
        raise LoggedError(f'Node not found: "{path.text}" (relative to {origin}).', NULL_OBJECT)
    return found


@_method(f"get_child(idx: int, {_INTERNAL}) -> Node")
def _get_child(_: Context, node: Node, index: int, internal: bool) -> Node:
    try:
        return node.children[index]
    except IndexError:
        text = f"Child index {index} is out of bounds: {_label(node)} has {len(node.children)}."
        raise LoggedError(text, NULL_OBJECT) from None


@NODE.methods.define(f"get_index({_INTERNAL}) -> int")
def _get_index(node: Node, internal: bool = False) -> int:
    parent = node.parent
    siblings = [] if parent is None else parent.children.copy()
    return siblings.index(node) if node in siblings else -1


@NODE.methods.define("get_path() -> NodePath")
def _get_path(node: Node) -> NodePath:
    if node.tree is None:
        raise LoggedError(f"{_label(node)} has no path, as it is not in the tree.", NodePath())
    return NodePath(node.path())


@NODE.methods.define("get_path_to(node: Node) -> NodePath")
def _get_path_to(node: Node, target: Node | None) -> NodePath:
    down = [] if target is None else [*target.lineage()]
    for height, ancestor in enumerate(node.lineage()):
        if ancestor in down:
            names = [step.name for step in reversed(down[: down.index(ancestor)])]
            return NodePath("/".join([".."] * height + names) or ".")
    raise LoggedError("The two nodes have no ancestor in common.", NodePath())


def _is_named(node: Node, pattern: str) -> bool:
    return fnmatchcase(node.name, pattern.replace("[", "[[]"))


@_method("find_parent(pattern: String) -> Node")
def _find_parent(_: Context, node: Node, pattern: str) -> Node | None:
    return next((up for up in node.lineage() if up is not node and _is_named(up, pattern)), None)


def _matching(node: Node, pattern: str, recursive: bool, owned: bool) -> Iterator[Node]:
    for other in node.subtree() if recursive else node.children.copy():
        eligible = other is not node and (other.owner is not None or not owned)
        if eligible and _is_named(other, pattern):
            yield other


@_method("find_child(pattern: String, recursive: bool = true, owned: bool = true) -> Node")
def _find_child(_: Context, node: Node, pattern: str, recursive: bool, owned: bool) -> Node | None:
    return next(_matching(node, pattern, recursive, owned), None)


@_method(
    'find_children(pattern: String, type: String = "", recursive: bool = true, '
    "owned: bool = true) -> Array[Node]"
)
def _find_children(
    _: Context, node: Node, pattern: str, class_name: str, recursive: bool, owned: bool
) -> Array:
    found = _matching(node, pattern or "*", recursive, owned)
    return node_array(other for other in found if not class_name or _is_a(other, class_name))


def _is_a(node: Node, class_name: str) -> bool:
    return any(cls.name == class_name for cls in node.cls.ancestry)


# Reaching a node from any thread


@NODE.methods.define("call_thread_safe(method: StringName, ...) -> Variant", context=True)
def _call_thread_safe(context: Context, node: Node, method: str, *args: Value) -> Steps:
    if node.is_open_to(context):
        yield Call(node.method(method), args)
    else:
        node.machine.defer(node.method(method), args, context)


@NODE.methods.define("set_thread_safe(property: StringName, value) -> void", context=True)
def _set_thread_safe(context: Context, node: Node, name: str, value: Value) -> Steps:
    yield from _call_thread_safe(context, node, "set", name, value)


# Main is the only thread group.
NODE.methods["call_deferred_thread_group"] = OBJECT.methods["call_deferred"]
NODE.methods["set_deferred_thread_group"] = OBJECT.methods["set_deferred"]


# Groups


@_method("add_to_group(group: StringName, persistent: bool = false) -> void")
def _add_to_group(_: Context, node: Node, group: str, persistent: bool) -> None:
    node.groups[group] = None
    node.changed()


@_method("remove_from_group(group: StringName) -> void")
def _remove_from_group(_: Context, node: Node, group: str) -> None:
    node.groups.pop(group, None)
    node.changed()


NODE.methods.add("is_in_group(group: StringName) -> bool", lambda node, group: group in node.groups)
NODE.methods.add(
    "get_groups() -> Array[StringName]", lambda node: new_array([*node.groups.copy()], STRING_NAME)
)


# Processing


def _add_tick_methods(tick: int, verb: str) -> None:
    _method(f"set_{verb}(enable: bool) -> void")(lambda _, node, on: node.set_ticking(tick, on))
    NODE.methods.add(f"is_{verb}ing() -> bool", lambda node: tick in node.ticks)
    NODE.methods.add(f"get_{verb}_delta_time() -> float", lambda it: engine_of(it.machine).delta)


def _add_input_methods(callback: str) -> None:
    setter = _method(f"set_process{callback}(enable: bool) -> void")
    setter(lambda _, node, on: node.inputs.update({callback: on}))
    NODE.methods.add(f"is_processing{callback}() -> bool", lambda n: n.inputs.get(callback, False))


for _callback in nodes.INPUT_CALLBACKS:
    _add_input_methods(_callback)
_add_tick_methods(nodes.PROCESS, "process")
_add_tick_methods(nodes.PHYSICS_PROCESS, "physics_process")
NODE.methods.add("can_process() -> bool", Node.can_process)
NODE.methods.add("is_node_ready() -> bool", lambda node: not node.needs_ready)
_method("request_ready() -> void")(lambda _, node: setattr(node, "needs_ready", True))
