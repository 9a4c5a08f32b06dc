"""What only the main thread can answer: the scene tree, and the program's own captures."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import replies, requests, structs

GROUP = Group("Scene")

MAIN_TIMEOUT = 5.0


@GROUP.command("scene", "[NODE]", aliases=("scene tree",), completes=("node",))
async def scene(shell: Shell, text: str) -> reports.Report:
    """Show the scene tree, or a branch.

    NODE is an id, or any unique end of a path, such as `Player` or `World/Player`. Only the main
    thread answers, so these commands give up if it is busy for 5 seconds.
    """
    with waiting_for_main():
        node_id = await find_node(shell, text.replace('"', "")) if text else None
        tree = await shell.ask(requests.RequestSceneTree(node_id=node_id))
    shell.node_names = tuple(path.rpartition("/")[2] for path, _ in _paths(tree.root, ""))
    return reports.Scene(root=describe.node(tree.root))


@GROUP.command("scene inspect", "NODE", aliases=("inspect",), completes=("node",))
async def inspect(shell: Shell, text: str) -> reports.Report:
    """Show a node's properties."""
    with waiting_for_main():
        node_id = await find_node(shell, text.replace('"', ""))
        return _properties(await shell.ask(requests.InspectObject(node_id=node_id)))


@GROUP.command("scene set", "NODE NAME = VALUE", completes=("node", ""))
async def set_property(shell: Shell, text: str) -> reports.Report:
    """Set a node's property.

    VALUE is an expression, and the property's setter runs. After a timeout it may still be set.
    """
    node, rest = arguments.first_word(text)
    name, expression = arguments.assignment(rest)
    with waiting_for_main():
        node_id = await find_node(shell, node)
        request = requests.SetObjectProperty(node_id=node_id, property=name, expression=expression)
        return _properties(await shell.ask(request), only=name)


@GROUP.command("send", "PREFIX:NAME [JSON]")
async def send(shell: Shell, text: str) -> reports.Report:
    """Send a message to the program's capture.

    It goes to the callable given to `EngineDebugger.register_message_capture(PREFIX, ...)`. JSON
    is the list of data, or its only item.
    """
    name, given = arguments.first_word(text)
    if not re.fullmatch(r"[^:]+:.+", name):
        raise UsageError("a capture is named PREFIX:NAME")
    try:
        data = json.loads(given or "[]")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the data is not JSON ({error})") from None
    with waiting_for_main():
        await shell.session.send_capture(name, data if isinstance(data, list) else [data])
    return reports.Done(message=f"Sent {name}.")


@contextmanager
def waiting_for_main() -> Iterator[None]:
    try:
        with trio.fail_after(MAIN_TIMEOUT):
            yield
    except trio.TooSlowError:
        message = f"main has been busy for {MAIN_TIMEOUT:g} s, and no other thread can answer this"
        raise CommandError(message, "timeout") from None


async def find_node(shell: Shell, text: str) -> int:
    if not text:
        raise UsageError("the node is missing")
    if arguments.is_number(text.removeprefix("#")):
        return int(text.removeprefix("#"))
    root = (await shell.ask(requests.RequestSceneTree())).root
    found = [(path, id_) for path, id_ in _paths(root, "") if _names(text, path)]
    if not found:
        raise CommandError(f"there is no node {text!r}; `scene` lists them")
    if len(found) > 1:
        some = ", ".join(f"{path} (#{id_})" for path, id_ in found[:3])
        raise CommandError(f"{len(found)} nodes match {text!r}, such as {some}")
    return found[0][1]


async def live_node(shell: Shell, text: str) -> int:
    """The target takes any id, and a mistyped one would silently never stop."""
    with waiting_for_main():
        node_id = await find_node(shell, text)
        return (await shell.ask(requests.InspectObject(node_id=node_id))).node_id


def _paths(node: structs.SceneNode, parent: str) -> Iterator[tuple[str, int]]:
    path = f"{parent}/{node.name}"
    yield path, node.node_id
    for child in node.children:
        yield from _paths(child, path)


def _names(text: str, path: str) -> bool:
    return path == text if text.startswith("/") else path.endswith(f"/{text}")


def _properties(reply: replies.SceneObject, only: str | None = None) -> reports.Report:
    shown = [each for each in reply.properties if each.name == only] or reply.properties
    return reports.Properties(
        id=reply.node_id, node_type=reply.type, properties=describe.variables(shown)
    )
