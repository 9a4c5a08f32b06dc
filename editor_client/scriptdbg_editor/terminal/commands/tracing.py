"""Choosing what the execution trace observes, and reading it."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.files import save
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, places, scene
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_editor.text import split_lines
from scriptdbg_editor.trace.entries import GAP, Entry
from scriptdbg_editor.trace.export import chrome_trace
from scriptdbg_protocol.tracing import SetTrace

GROUP = Group("Trace", yields_prefixes=True)

_WHAT = "[FILE...] [node NODE...]"
_ENTRIES_SHOWN = 40


@GROUP.command("trace", _WHAT, completes=("script",), offline=True)
async def trace(shell: Shell, text: str) -> reports.Report:
    """Record calls, lines, writes and waits.

    It adds these scripts, and the calls whose `self` is one of these nodes, to what is observed.
    FILE is as for `break`, and NODE as for `scene`. Give it before `run` to trace from the start.
    With neither, it says what is observed.
    """
    if text:
        paths, nodes = _split(text)
        for each in paths:
            _check_script(each)
        now = shell.traced
        node_ids = [await scene.live_node(shell, each) for each in nodes]
        paths = [await places.path(shell, each) for each in paths]
        await observe(shell, [*now.paths, *paths], [*now.node_ids, *node_ids])
    return _state(shell)


@GROUP.command("trace off", _WHAT, completes=("script",))
async def off(shell: Shell, text: str) -> reports.Report:
    """Stop observing these, or everything.

    What was recorded stays.
    """
    now = shell.traced
    paths, node_ids = (list(now.paths), list(now.node_ids)) if text else ([], [])
    files, nodes = _split(text)
    for file in files:
        paths.remove(await _traced_path(shell, paths, file))
    for node in nodes:
        with scene.waiting_for_main():
            node_id = await scene.find_node(shell, node)
        if node_id not in node_ids:
            raise CommandError(f"node {node} is not traced")
        node_ids.remove(node_id)
    await observe(shell, paths, node_ids)
    return _state(shell)


@GROUP.command("trace show", "[COUNT] [thread THREAD]", completes=("trace filter",), offline=True)
async def show(shell: Shell, text: str) -> reports.Report:
    """Show the last 40 entries, or COUNT.

    They are indented by call, and a gap marks each place where some were lost. It needs no stop.
    """
    before, has_thread, after = (each.strip() for each in text.partition("thread"))
    count = arguments.number(before, "the count", default=_ENTRIES_SHOWN)
    thread = arguments.number(after, "the thread") if has_thread else None  # It may have ended.
    store = shell.trace
    matching = [each for each in store.entries if thread in (None, each.thread)]
    shown, lost, forgotten = matching[-count:], store.lost, store.forgotten
    wheres = [each.where for each in shown if each.where]
    scripts = {each.path for each in wheres if each.anchor is None}
    sources = {path: await _source_lines(shell, path) for path in scripts}
    for path in {each.path for each in wheres if each.anchor is not None}:
        with suppress(ClientError):
            await shell.inspector.graph(path, sure=True)
    return reports.Trace(
        entries=tuple(describe.trace_entry(each, _code(shell, each, sources)) for each in shown),
        total=len(matching),
        lost=lost,
        forgotten=forgotten,
    )


@GROUP.command("trace clear", offline=True)
async def clear(shell: Shell, text: str) -> reports.Report:
    """Forget what was recorded."""
    shell.trace.clear()
    return _state(shell)


@GROUP.command("trace autoclear", "[on | off]", completes=("switch",), offline=True)
async def autoclear(shell: Shell, text: str) -> reports.Report:
    """Clear the trace at each `restart`.

    It is on to begin with. When it is off, each run follows the one before it.
    """
    if text:
        shell.trace.clears_on_start = arguments.switch(text)
    return _state(shell)


@GROUP.command("trace export", "FILE", completes=(".json",), offline=True)
async def export(shell: Shell, text: str) -> reports.Report:
    """Save the trace for Perfetto.

    It is in Chrome's trace format. A file of that name is replaced.
    """
    name, store = text.replace('"', ""), shell.trace
    arguments.check_file_name(name, ".json")
    return reports.Exported(
        path=save(name, chrome_trace(store, shell.model.name).encode()),
        count=sum(each.kind != GAP for each in store.entries),
        lost=store.lost + store.forgotten,
    )


async def observe(shell: Shell, paths: Iterable[str], node_ids: Iterable[int] = ()) -> None:
    request = SetTrace(paths=tuple(dict.fromkeys(paths)), node_ids=tuple(dict.fromkeys(node_ids)))
    shell.traced = await shell.ask(request)
    for path in shell.traced.paths:
        with suppress(ClientError):  # Its lines may be wanted after the program has ended.
            await shell.inspector.graph(path) or await shell.session.source(path)


def _state(shell: Shell) -> reports.Tracing:
    traced = shell.traced
    return reports.Tracing(
        paths=traced.paths,
        pending=traced.pending,
        nodes=traced.node_ids,
        entries=len(shell.trace.entries),
        autoclear=shell.trace.clears_on_start,
    )


def _split(text: str) -> tuple[list[str], list[str]]:
    """The files, and the nodes."""
    words = [each.replace('"', "") for each in arguments.tokens(text)]
    if "node" not in words:
        return words, []
    if words[-1] == "node":
        raise UsageError("the node is missing")
    at = words.index("node")
    return words[:at], [each for each in words[at:] if each != "node"]


def _check_script(word: str) -> None:
    """The target takes any name for a script that is yet to load, a mistyped `show` too."""
    if not Path(word).suffix and not os.path.isfile(word):
        others = [each.name for each in GROUP.commands if each.name != "trace"]
        begun = [each for each in others if each.startswith(f"trace {word}")]
        close = begun or difflib.get_close_matches(f"trace {word}", others, n=1, cutoff=0.85)
        hint = f"; did you mean `{close[0]}`?" if close else ", such as player.gd"
        raise CommandError(f"{word!r} is not the name of a script{hint}", "usage")


async def _traced_path(shell: Shell, paths: list[str], file: str) -> str:
    if (spelled := await places.path(shell, file)) in paths:
        return spelled
    ends = f"/{file}", f"/{spelled}"
    found = [each for each in paths if Path(each).as_posix().endswith(ends)]
    if len(found) != 1:
        raise CommandError(
            f"{file} could be {' or '.join(found)}" if found else f"{file} is not traced"
        )
    return found[0]


async def _source_lines(shell: Shell, path: str) -> list[str]:
    with suppress(ClientError):
        return split_lines((await shell.session.source(path)).text)
    if shell.launched:  # It has ended, but its files are ours too.
        with suppress(OSError, ValueError):
            return split_lines(Path(path).read_text("utf-8", "replace"))
    return []


def _code(shell: Shell, entry: Entry, sources: dict[str, list[str]]) -> str | None:
    if entry.kind != "line" or entry.where is None:
        return None
    if (anchor := entry.where.anchor) is not None:
        graph = shell.inspector.graphs.get(entry.where.path)
        return graph.boxes[anchor].title if graph and anchor in graph.boxes else None
    number = entry.where.line
    return "".join(sources[entry.where.path][number - 1 : number]).strip() or None
