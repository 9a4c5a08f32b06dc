"""The scene capture."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from scriptdbg.analysis.trace import Trace
from scriptdbg.captures.instances import find_instances, stopped_places
from scriptdbg.captures.scene import MAX_DEPTH, MAX_NODES, SceneSource
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.sources import real_path
from scriptdbg.core.state import MAIN
from scriptdbg.core.triggers import check_length
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.evaluation import ASSIGNED, EVALUATED, checked_timeout
from scriptdbg.server.handlers.table import Served, admits, handles
from scriptdbg_protocol import diagrams, replies, requests, structs

MAX_NAME = 100
"""Characters. One long name must not make the whole tree too large to send."""
MAX_LISTED_VARIABLES = 10_000
"""Of all the instances in one reply."""


def _shortened(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 1]}…"


def _scene(exchange: Exchange) -> SceneSource:
    scene = exchange.session.hub.captures.scene
    if scene is None:
        raise BadRequest("this program has no scene")
    return scene


@handles(Served.BY_MAIN, requests.RequestSceneTree)
def _tree(
    request: requests.RequestSceneTree, exchange: Exchange, leash: Leash
) -> replies.SceneTree:
    scene, spell = _scene(exchange), exchange.session.spellings.spell
    room = MAX_NODES - 1

    def walk(node: object, depth: int) -> structs.SceneNode:
        nonlocal room
        facts = scene.describe(node)
        # Siblings claim their room before any of their children do.
        shown = facts.children[: room if depth < MAX_DEPTH else 0]
        room -= len(shown)
        return structs.SceneNode(
            node_id=facts.id,
            name=_shortened(facts.name),
            type=facts.type,
            script=facts.script and spell(facts.script),
            children=tuple(walk(child, depth + 1) for child in shown),
            omitted=len(facts.children) - len(shown) or None,
        )

    return replies.SceneTree(root=walk(scene.find(request.node_id), 1))


@admits(requests.PollSceneTree)
@admits(diagrams.RequestInstances)
def _admit_poll(request: object, exchange: Exchange) -> None:
    """The main of a program with no scene may never come to say so."""
    _scene(exchange)


@handles(Served.BY_MAIN, requests.PollSceneTree)
def _poll(
    request: requests.PollSceneTree, exchange: Exchange, leash: Leash
) -> replies.SceneOutline:
    version, outline = _scene(exchange).poll(request.version)
    if outline is None:
        return replies.SceneOutline(version=version)
    spelled = {path: exchange.session.spellings.spell(path) for path in set(outline.scripts)}
    return replies.SceneOutline(
        version=version,
        node_ids=outline.ids,
        depths=outline.depths,
        names=tuple(map(_shortened, outline.names)),
        types=outline.types,
        scripts=tuple(map(spelled.__getitem__, outline.scripts)),
        omitted=outline.omitted,
    )


@handles(Served.BY_MAIN, diagrams.RequestInstances)
def _instances(
    request: diagrams.RequestInstances, exchange: Exchange, leash: Leash
) -> diagrams.Instances:
    scene, debugger, spellings = _scene(exchange), exchange.debugger, exchange.session.spellings
    with debugger.lock:
        sources = debugger.sources.copy()
    file = sources.pattern(check_length(request.path))
    is_wanted = functools.cache(lambda path: file.matches(real_path(path)))
    found, omitted = find_instances(scene, is_wanted)
    stopped = stopped_places(debugger, is_wanted) if found else {}
    last_places, listed = debugger.feature(Trace).last_places, []
    for each in found:
        last = stopped.get(each.id) or last_places.of(each.id, each.script)
        own = scene.own_variables(each.node)[: MAX_LISTED_VARIABLES // len(found)]
        listed.append(
            diagrams.Instance(
                node_id=each.id,
                node_path=each.path,
                variables=_variables(scene, own),
                last=last and convert.stack_frame(last, spellings),
            )
        )
    return diagrams.Instances(instances=tuple(listed), omitted=omitted)


def _variables(scene: SceneSource, variables: Iterable[Variable]) -> tuple[structs.Variable, ...]:
    return tuple(
        structs.Variable(name=each.name, **convert.value_fields(scene.language, each.value, None))
        for each in variables
    )


@handles(Served.BY_MAIN, requests.InspectObject)
def _inspect(
    request: requests.InspectObject | requests.SetObjectProperty, exchange: Exchange, leash: Leash
) -> replies.SceneObject:
    scene = _scene(exchange)
    node = scene.find(request.node_id)
    properties = _variables(scene, scene.properties(node))
    return replies.SceneObject(
        node_id=request.node_id, type=scene.describe(node).type, properties=properties
    )


@handles(Served.BY_MAIN_WITH_SCRIPT, requests.SetObjectProperty)
def _set_property(
    request: requests.SetObjectProperty, exchange: Exchange, leash: Leash
) -> replies.SceneObject:
    scene = _scene(exchange)
    node = scene.find(request.node_id)
    with exchange.debugger.timeline.changing(ASSIGNED):
        if request.expression is None:
            scene.set_property(node, request.property, request.value, leash)
        else:
            scene.set_property_to_result(node, request.property, request.expression, leash)
    return _inspect(request, exchange, leash)


@admits(requests.EvaluateOnMain)
def _admit_evaluation(request: requests.EvaluateOnMain, exchange: Exchange) -> float:
    return checked_timeout(request.timeout)


@handles(Served.BY_MAIN_WITH_SCRIPT, requests.EvaluateOnMain)
def _evaluate(
    request: requests.EvaluateOnMain, exchange: Exchange, leash: Leash
) -> replies.SceneValue:
    text = request.expression
    with exchange.debugger.timeline.changing(EVALUATED):
        if request.node_id is None:
            main = exchange.debugger.threads[MAIN].segments[0]
            language, value = main.language, main.evaluate_as_capture(None, text, leash)
        else:
            scene = _scene(exchange)
            node = scene.find(request.node_id)
            language, value = scene.language, scene.evaluate(node, text, leash)
    return replies.SceneValue(**convert.value_fields(language, value, None))
