"""Where a thread is and what it waits for, in words. Ask on the thread that has the turn."""

from __future__ import annotations

from typing import NamedTuple

from scriptdbg.languages.gdscript.naming import name_of
from scriptdbg.languages.gdscript.places import location
from scriptdbg_vm.bytecode import access
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.engine.roster import MAIN_THREAD_ID
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.probes.wrappers import call_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.seeded.scheduler import Scheduler

_PLAIN_WAITS = {"delay": "a delay to pass", "frame": "the next frame", "idle": "a pool task to run"}
_VERBS = {
    access.get_member: "reads",
    access.get_static: "reads",
    access.get_attribute: "reads",
    access.get_index: "reads",
    access.set_member: "writes",
    access.set_static: "writes",
    access.set_attribute: "writes",
    access.set_index: "writes",
    access.add_to_member: "writes",
}


class Spot(NamedTuple):
    file: str
    mark: str
    """What follows the file's name: its line, or its node."""
    function: str
    text: str

    @classmethod
    def of(cls, site: Site) -> Spot:
        script, where = site.code.script, location(site.code, site.line)
        quoted = () if script.is_graph else script.source.lines[where.line - 1 : where.line]
        return cls(script.source.name, where.mark(), where.function, "".join(quoted).strip())


def site_of(context: Context | None) -> Site | None:
    if context is None or not context.frames:
        return None
    return Site(context.frames[-1].code, context.frames[-1].pc)


def spot_of(context: Context | None) -> Spot | None:
    return Spot.of(site) if (site := site_of(context)) else None


def unit_at(site: Site | None) -> str:
    return "node" if site is not None and site.code.script.is_graph else "line"


def who(runner: Runner) -> str:
    return "main" if runner.number == MAIN_THREAD_ID else f"thread {runner.number} ({runner.name})"


def is_idle(runner: Runner) -> bool:
    """It is a pool worker with no task, or main with nothing to do in its frames."""
    wait = runner.wait
    return wait is not None and (wait.kind == "idle" or wait.idle_at is not None)


def holders_of(scheduler: Scheduler, wait: Wait) -> list[Runner | None]:
    """None stands for one that has ended."""
    return [scheduler.runner_of(context.origin) for context in wait.holders()]


def waits_for(scheduler: Scheduler, runner: Runner) -> str:
    wait = runner.wait
    assert wait is not None
    if wait.kind in _PLAIN_WAITS:
        return _PLAIN_WAITS[wait.kind]
    holders = ", ".join(map(who, filter(None, holders_of(scheduler, wait))))
    if isinstance(task := wait.resource, int):
        return f"pool task {task}" + (f", on {holders}" if holders else "")
    if wait.kind == "join":
        return f"{holders or 'a thread'} to end"
    if isinstance(mutex := wait.resource, Mutex):
        title = _title(scheduler, "mutex", mutex)
        if not (owners := mutex.holders()):
            return title
        spot = Spot.of(Site(*mutex.taken_at)) if mutex.taken_at else None
        where = f" at {spot.file}{spot.mark}" if spot else ""
        return f"{title}, locked{where} by {holders or f'{owners[0].name}, which has ended'}"
    if wait.kind == "semaphore" and isinstance(wait.resource, Object):
        return _title(scheduler, "semaphore", wait.resource)
    return "a script to load"


def _title(scheduler: Scheduler, kind: str, resource: Object) -> str:
    stacks = [each.context.frames for each in scheduler.runners.values() if each.context]
    name = name_of(resource, stacks)
    return f"{kind} {name}" if name else f"a {kind}"


def coming_access(site: Site | None) -> str:
    """What follows "before it", of a thread that rests in the middle of a statement."""
    if site is not None and (verb := _VERBS.get(site.opcode)):
        operands = site.operands
        name = operands["field"].name if "field" in operands else operands.get("name")
        return f"{verb} {name or 'an element'}"
    if site is not None and (call := call_of(site)):
        return f"calls {call[1]}()"
    return "uses a shared value"
