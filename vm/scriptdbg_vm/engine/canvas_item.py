"""CanvasItem: whether a node is seen, what it last drew, and when it draws again."""

from __future__ import annotations

from itertools import takewhile
from operator import attrgetter

from scriptdbg_vm.engine.declaring import add_field, add_guarded_query, add_property, guarded
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.node_class import NODE
from scriptdbg_vm.engine.scene_tree import SceneTree
from scriptdbg_vm.engine.shapes import Drawing
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.callables import Callable, HostCallable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.runtime.symbols import Symbol
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.geometry import Rect2

_NOTIFICATION_DRAW = 30
_WHITE = Color(1.0, 1.0, 1.0)
MAX_REDRAWS = 64
"""Of one item in one frame. A further one waits for the next frame, or two items that ask for each
other's would never let this one end."""

_GUARDED_GETTERS: dict[Symbol | None, Builtin] = {}
"""Unlike a plain Node's properties, these are closed to other threads even for reading."""


class CanvasItem(Node):
    drawing: Drawing | None = None
    """What it last drew. It stays on show during the next `_draw`, where a debugger may stop."""
    unfinished_drawing: Drawing | None = None

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.visible = True
        self.modulate = _WHITE
        self.self_modulate = _WHITE
        self.z_index = 0

    def read(self, context: Context, name: str, target: Target) -> Value:
        may_look = self.is_open_to(context) or context.is_aside  # A debugger sees the true value.
        if not may_look and (getter := _GUARDED_GETTERS.get(self.find(name))):
            return calls.call_builtin(context, getter, self, (), target)
        return super().read(context, name, target)

    def is_visible_in_tree(self) -> bool:
        items = takewhile(lambda node: isinstance(node, CanvasItem), self.lineage())
        return self.tree is not None and all(map(attrgetter("visible"), items))

    def on_entering(self) -> None:
        self.queue_redraw()

    def connect(self, name: str, callable: Callable, flags: int = 0, past: Past = None) -> bool:
        was_spared = name == "draw" and not self._may_draw()  # Of the redraw on entering the tree.
        is_new = super().connect(name, callable, flags, past)
        if was_spared:
            self.queue_redraw()
        return is_new

    def queue_redraw(self) -> None:
        tree = self.tree
        if tree is not None and self._may_draw() and self not in tree.undrawn:
            tree.undrawn[self] = None
            tree.redraws[self] = tree.redraws.get(self, 0) + 1
            if tree.redraws[self] <= MAX_REDRAWS:
                self.machine.defer(_REDRAW, (self, tree))

    def defer_any_left_over(self, tree: SceneTree, count: int) -> None:
        """A frame begins, and in the last one it was queued so many times."""
        if count > MAX_REDRAWS and self in tree.undrawn:
            self.machine.defer(_REDRAW, (self, tree))

    def _may_draw(self) -> bool:
        functions = self.cls.functions
        is_scripted = "_draw" in functions or "_notification" in functions
        return is_scripted or "draw" in (self.connections or ())

    def redraw(self, context: Context, tree: SceneTree) -> Steps:
        if self not in tree.undrawn:  # It was done while the world was frozen.
            return
        drawing = Drawing()
        try:
            if self.is_visible_in_tree():
                self.unfinished_drawing = drawing
                yield from self.notify(context, _NOTIFICATION_DRAW)
                yield from self.emit(context, "draw")
                yield from self.call_virtual("_draw")
        finally:
            # Only now, so that a `_draw` that asks for a redraw does not run for ever.
            del tree.undrawn[self]
            self.unfinished_drawing = None
            self.drawing = drawing if drawing.shapes or drawing.omitted else None
            tree.has_drawn |= self.drawing is not None


_REDRAW = HostCallable("_draw", lambda context, item, tree: item.redraw(context, tree))


def _guard_getter(cls: NativeClass[Object], name: str, verb: str = "get") -> None:
    method = f"{verb}_{name}"
    add_guarded_query(cls, f"{method}() -> {cls.methods[method].returns}", attrgetter(name))
    _GUARDED_GETTERS[cls.symbols[name]] = cls.methods[method]


def add_guarded_fields(cls: NativeClass[Object], *declarations: str) -> None:
    for declaration in declarations:
        add_field(cls, declaration)
        _guard_getter(cls, declaration.partition(":")[0])


def _set_visible(context: Context, item: CanvasItem, visible: bool) -> Steps:
    below = [node for node in item.subtree() if isinstance(node, CanvasItem)]
    before = [node.is_visible_in_tree() for node in below]
    item.visible = visible
    for node, was_visible in zip(below, before, strict=True):
        if node.is_visible_in_tree() != was_visible:
            if not was_visible:
                node.queue_redraw()
            yield from node.emit(context, "visibility_changed")


CANVAS_ITEM = NativeClass("CanvasItem", NODE, CanvasItem, instantiable=False)
CANVAS_ITEM.add_signals("visibility_changed", "draw")
CANVAS_ITEM.add_constants(NOTIFICATION_DRAW=_NOTIFICATION_DRAW)
add_property(CANVAS_ITEM, "visible: bool", attrgetter("visible"), _set_visible)
_guard_getter(CANVAS_ITEM, "visible", "is")
add_guarded_fields(CANVAS_ITEM, "modulate: Color", "self_modulate: Color", "z_index: int")
add_guarded_query(CANVAS_ITEM, "is_visible_in_tree() -> bool", CanvasItem.is_visible_in_tree)
guarded(CANVAS_ITEM, "show() -> void", calls_back=True)(lambda c, it: _set_visible(c, it, True))
guarded(CANVAS_ITEM, "hide() -> void", calls_back=True)(lambda c, it: _set_visible(c, it, False))
guarded(CANVAS_ITEM, "queue_redraw() -> void")(lambda _, item: item.queue_redraw())


@guarded(CANVAS_ITEM, "get_viewport_rect() -> Rect2")
def _viewport_rect(_: Context, item: CanvasItem) -> Rect2:
    if item.tree is None:
        raise LoggedError("A node that is not inside the tree has no viewport.", Rect2())
    display = engine_of(item.machine).display
    return Rect2((0, 0), (display.width, display.height))
