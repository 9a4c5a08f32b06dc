"""The probe that sees the writes to one place, while a journey searches for the last."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from scriptdbg.languages.gdscript.feeds.trace import naming
from scriptdbg.languages.gdscript.feeds.watchpoints.access import is_same
from scriptdbg.languages.gdscript.travel.routes import LocalRoot, Route, VariableRoot
from scriptdbg_vm.bytecode import access, flow
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.bytecode.probe import After, Listener, Site
from scriptdbg_vm.probes.accesses import AccessProbe, Container
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.seeded.runner import NEVER, Rest
from scriptdbg_vm.seeded.scheduler import Scheduler

_PART_STORES = access.set_attribute, access.set_index
_STORES = *_PART_STORES, access.set_member, access.set_static


class WriteFinder(AccessProbe):
    """A write to the place counts, as does one to what it lies in or to an element that it has.
    What is aimed elsewhere, such as `sort()` or `v.y = 1`, counts only if it changes the value."""

    reads = False

    def __init__(self, scheduler: Scheduler, route: Route, note: Callable[[int], object]) -> None:
        """Make it before the run moves. `note` is given the point just before each write."""
        self._scheduler, self._route, self._note = scheduler, route, note
        root = route.root
        self.names = (root.symbol.name,) if isinstance(root, VariableRoot) else ()
        self.containers = () if CONTAINERS.isdisjoint(map(type, route.values())) else None
        self._unfinished = self._statement_under_way(root) if isinstance(root, LocalRoot) else NEVER

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        root = self._route.root
        if context.is_aside or not isinstance(root, VariableRoot) or holder is not root.holder():
            return None
        if self._is_aimed_elsewhere(site, depth=0):
            return self._if_changed(self._scheduler.point)
        self._note(self._scheduler.point)  # Now, since the search may end in a signal's handler.
        return None

    def element(
        self, context: Context, container: Container, key: Hashable, how: int, site: Site | None
    ) -> After:
        if (depth := self._depth_of(context, container)) is None:
            return None
        steps, point = self._route.steps, self._scheduler.point
        if depth < len(steps) and steps[depth].key() != key:
            return None
        if self._is_aimed_elsewhere(site, depth + 1):
            return self._if_changed(point)
        return self._if_done(point)

    def whole(self, context: Context, container: Container, how: int, site: Site | None) -> After:
        if (depth := self._depth_of(context, container)) is None:
            return None
        point = self._scheduler.point
        return self._if_done(point) if depth == len(self._route.steps) else self._if_changed(point)

    # A local is no shared thing, so its write has no point but that of its statement.

    def listen(self, site: Site) -> Listener | None:
        """A parameter or a capture is written by the call."""
        root, code = self._route.root, site.code
        if not isinstance(root, LocalRoot) or code is not root.code:
            return None
        if site.pc != code.entry_safepoint or root.local.kind == "local":
            return None

        def called(context: Context) -> None:
            if root.is_in(context.frames[-1]):
                self._note(getattr(context.frames[-2:][0], "at", root.born))

        return called

    def wrap(self, site: Site, op: Op) -> Op:
        op, root = super().wrap(site, op), self._route.root
        if not isinstance(root, LocalRoot) or site.code is not root.code:
            return op
        operands = site.operands
        is_part = site.opcode in _PART_STORES
        if is_part:
            local = naming.local_in(site.code, site.pc, operands["base"])
        else:
            local = naming.local_written(site)
        if local is not root.local:
            return op
        is_elsewhere = is_part and self._differs([_part_named(site), *_parts_written(site)], 0)
        body = operands["body"] if site.opcode is flow.next_ else None

        def run(r: Registers, context: Context) -> int | None:
            frame = context.frames[-1]
            is_shared = is_part and not isinstance(r[local.register], tuple | str)
            if is_shared or not root.is_in(frame) or frame.at >= self._unfinished:
                return op(r, context)
            after = self._if_changed(frame.at) if is_elsewhere else self._if_done(frame.at)
            following = op(r, context)
            if body is None or following in (body, None):
                after()
            return following

        return run

    def _statement_under_way(self, root: LocalRoot) -> int:
        """In `x = f()`, the instruction that writes `x` has begun while `f` runs."""
        scheduler = self._scheduler
        for runner in scheduler.runners.values():
            is_between = runner is not scheduler.current and runner.rest is Rest.STATEMENT
            if is_between and runner.context and root.is_in(runner.context.frames[-1]):
                return NEVER
        frame = root.frame()
        return NEVER if frame is None else frame.at

    def _depth_of(self, context: Context, container: Container) -> int | None:
        """How many steps lead to it, if it lies on the route."""
        found = () if context.is_aside else self._route.values()
        return next((depth for depth, each in enumerate(found) if each is container), None)

    def _is_aimed_elsewhere(self, site: Site | None, depth: int) -> bool:
        return site is not None and self._differs(_parts_written(site), depth)

    def _differs(self, parts: list[str | None], depth: int) -> bool:
        steps = self._route.steps[depth:]
        return any(part != step.key() for part, step in zip(parts, steps, strict=False))

    def _if_done(self, point: int) -> Callable[[], None]:
        def after() -> None:
            self._note(point)

        return after

    def _if_changed(self, point: int) -> Callable[[], None]:
        old = self._route.value()

        def after() -> None:
            new = self._route.value()
            if new is not old and (type(new) in CONTAINERS or not is_same(old, new)):
                self._note(point)

        return after


def _parts_written(site: Site) -> list[str | None]:
    """`a.rect.size.x = 1` stores a whole Rect2 in `a.rect`, and for that store gives size and x."""
    parts: list[str | None] = []
    while site.opcode in _STORES and site.pc not in site.code.safepoints and site.pc:
        stored, site = site.operands["a"], Site(site.code, site.pc - 1)
        if site.opcode is flow.if_shared:
            site = Site(site.code, site.pc - 1)
        if site.opcode not in _PART_STORES or site.operands["base"] != stored:
            break
        parts.append(_part_named(site))
    return parts


def _part_named(site: Site) -> str | None:
    """None for an index, which only running would tell."""
    return site.operands.get("name")
