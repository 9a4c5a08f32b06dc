"""GDScript's feed of the execution trace, which puts the VM's probes on the observed scripts."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TypeGuard

from scriptdbg.analysis.trace import Trace
from scriptdbg.analysis.trace.feed import PREVIEW_CHARACTERS, Feed, Interests
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.sources import real_path
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.trace.flow import Flow
from scriptdbg.languages.gdscript.feeds.trace.scribe import Scribe
from scriptdbg.languages.gdscript.feeds.trace.writes import LocalWrites, SharedWrites
from scriptdbg.languages.gdscript.places import NAME
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import Object


def install(debugger: Debugger) -> None:
    debugger.feature(Trace).add_feed(_ScriptFeed(debugger.feature(Probes)))


class _ScriptFeed(Feed):
    language = NAME
    has_node_paths = True

    def __init__(self, probes: Probes) -> None:
        self._probes = probes
        self._scribe = scribe = Scribe(self)
        local_writes = LocalWrites(scribe)
        self._own = SharedWrites(scribe), local_writes, Flow(scribe, local_writes)

    def changed(self, interests: Interests | None) -> None:
        self._scribe.serve(interests)
        if interests is None:
            self._probes.detach(*self._own)
        else:
            self._probes.attach(*self._own)

    def files_of(self, node: object) -> Iterable[Path]:
        ancestry = node.cls.ancestry if _is_object(node) else ()
        return [real_path(each.script.path) for each in ancestry if isinstance(each, ScriptClass)]

    def self_of(self, frame: Frame) -> object:
        return frame.registers[0]

    def show(self, value: object) -> str:
        return str(value) if type(value) is int else values.brief(value, PREVIEW_CHARACTERS)

    def path_of(self, instance: object) -> str | None:
        if not isinstance(instance, Node) or instance.tree is None:
            return None
        names = [each.name for each in instance.lineage()][:-1]
        return "/".join([*_above_root(instance.machine), *reversed(names)])

    def node_at(self, path: str) -> object:
        names = path.split("/")
        for machine in {each.main_class.machine for each in self._probes.scripts()}:
            above, tree = _above_root(machine), engine_of(machine).tree
            if tree is not None and names[: len(above)] == above:
                node: Node | None = tree.root
                for name in names[len(above) :]:
                    node = node and next((it for it in node.children[:] if it.name == name), None)
                if node:
                    return node
        return None


def _above_root(machine: Machine) -> list[str]:
    """Each mod's tree is a branch of the scene, under the mod's name."""
    mod = getattr(machine, "mod", None)
    return [] if mod is None else [mod.name]


def _is_object(node: object) -> TypeGuard[Object]:
    """Not `isinstance`, which would ask a host's object for its `__class__`."""
    return issubclass(type(node), Object)
