"""The scene capture."""

from __future__ import annotations

from scriptdbg.captures.scene import SceneSource
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.leash import Leash
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import replies, requests, structs

# These keep a tree within one frame, and within the nesting that msgpack libraries accept.
MAX_NODES = 30_000
MAX_DEPTH = 100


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
            name=facts.name,
            type=facts.type,
            script=facts.script and spell(facts.script),
            children=tuple(walk(child, depth + 1) for child in shown),
            omitted=len(facts.children) - len(shown) or None,
        )

    return replies.SceneTree(root=walk(scene.find(request.node_id), 1))


@handles(Served.BY_MAIN, requests.InspectObject)
def _inspect(
    request: requests.InspectObject | requests.SetObjectProperty, exchange: Exchange, leash: Leash
) -> replies.SceneObject:
    scene = _scene(exchange)
    node = scene.find(request.node_id)
    properties = (
        structs.Variable(name=each.name, **convert.value_fields(scene.language, each.value, None))
        for each in scene.properties(node)
    )
    return replies.SceneObject(
        node_id=request.node_id, type=scene.describe(node).type, properties=tuple(properties)
    )


@handles(Served.BY_MAIN_WITH_SCRIPT, requests.SetObjectProperty)
def _set_property(
    request: requests.SetObjectProperty, exchange: Exchange, leash: Leash
) -> replies.SceneObject:
    scene = _scene(exchange)
    node = scene.find(request.node_id)
    if request.expression is None:
        scene.set_property(node, request.property, request.value, leash)
    else:
        scene.set_property_to_result(node, request.property, request.expression, leash)
    return _inspect(request, exchange, leash)
