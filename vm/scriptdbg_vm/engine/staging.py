"""Setting a scene tree up and taking it down, for a program or a mod. `main` is on main."""

from __future__ import annotations

from scriptdbg_vm.engine.launch import Launch
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.scene_tree import SCENE_TREE, SceneTree
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object


def set_stage(main: Context, launch: Launch, *, as_scene: bool) -> tuple[SceneTree, Object]:
    """Make the tree, the autoloads and the script's instance, which is in the tree `as_scene`."""
    cls = launch.main_class
    tree = cls.allocate() if cls.native is SCENE_TREE else SCENE_TREE.create(main.machine)
    assert isinstance(tree, SceneTree)
    is_tree = tree.cls is cls
    engine_of(main.machine).tree = tree
    if is_tree:
        main.run(cls.construct(tree, ()))
    _add_autoloads(main, tree, launch)
    instance: Object | None = tree if is_tree else None
    if as_scene and is_tree:
        main.run(tree.call_virtual("_initialize"))
    elif as_scene:
        instance = tree.current_scene = _node(main, cls, launch.scene_name)
        main.run(tree.root.attach(main, tree.current_scene))
    main.run(tree.root.enter(main, tree))
    return tree, _instance(main, cls) if instance is None else instance


def strike_stage(main: Context, tree: SceneTree) -> None:
    """Call `Roster.begin_teardown` first, and then let go of the script's instance."""
    main.collect()
    tree.tear_down(main)
    engine_of(main.machine).threads.abandon_jobs(main)


def _add_autoloads(main: Context, tree: SceneTree, launch: Launch) -> None:
    for autoload, cls in launch.autoloads:
        node = _node(main, cls, autoload.name)
        if autoload.is_global:
            main.machine.autoloads[autoload.name] = node
        main.run(tree.root.attach(main, node))


def _instance(main: Context, cls: ScriptClass) -> Object:
    instance = cls.allocate()
    main.run(cls.construct(instance, ()))
    return instance


def _node(main: Context, cls: ScriptClass, default_name: str) -> Node:
    node = _instance(main, cls)
    assert isinstance(node, Node)
    node.rename(node.name or default_name)
    return node
