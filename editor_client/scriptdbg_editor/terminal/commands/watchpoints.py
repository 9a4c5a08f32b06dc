"""Setting watchpoints, and reading their log. The breakpoint commands change them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.features.watchpoints import add_watchpoint, is_member_of_class
from scriptdbg_editor.files import save
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, scene
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import watching
from scriptdbg_protocol.watch_rows import watch_row

GROUP = Group("Watchpoints", yields_prefixes=True)

_OPTIONS = "[log] [node NODE] [if CONDITION]"
_COMPLETES = ("watchable", "watch option")
_GDB_LOCATION = re.compile(r"-l(ocation)?\s+")
"""gdb's way to ask for the place rather than the expression, which is the only way here."""
_CONDITION = re.compile(r"if\b\s*(.+)")
_FILTERS = {"frame": "frame", "watch": "watchpoint_id"}
_HITS_SHOWN = 20


@GROUP.command("watch", f"TARGET [change] {_OPTIONS}", completes=_COMPLETES)
async def watch(shell: Shell, text: str) -> reports.Report:
    """Stop when any thread writes a variable.

    TARGET is a place in the selected frame, such as `hp`, `enemy.hp` or `items[2]`; or
    `Class.member`, for a static or every instance, which needs no stop; or a member of NODE. With
    `change`, a write of the same value does not count. With `log` it never stops, and only fills
    `watchlog`. CONDITION may use `old` and `new`.
    """
    return await _add(shell, text, "write")


@GROUP.command("rwatch", f"TARGET {_OPTIONS}", completes=_COMPLETES)
async def rwatch(shell: Shell, text: str) -> reports.Report:
    """Stop when it is read."""
    return await _add(shell, text, "read")


@GROUP.command("awatch", f"TARGET {_OPTIONS}", completes=_COMPLETES)
async def awatch(shell: Shell, text: str) -> reports.Report:
    """Stop when it is read or written."""
    return await _add(shell, text, "access")


@GROUP.command("watchpoints", aliases=("info watchpoints",), offline=True)
async def watchpoints(shell: Shell, text: str) -> reports.Report:
    """List the watchpoints, with their hits.

    They are numbered with the breakpoints, and `condition`, `hits`, `ignore`, `enable`, `disable`
    and `delete` take them too.
    """
    try:
        listed = (await shell.ask(watching.GetWatchpoints())).watchpoints
    except ConnectionLost:  # The last hits were announced.
        listed = tuple(shell.model.watchpoints.values())
    return reports.Watchpoints(watchpoints=describe.watchpoints(listed))


@GROUP.command(
    "watchlog", "[COUNT] [frame FRAME] [watch ID]", completes=("log filter",), offline=True
)
async def watchlog(shell: Shell, text: str) -> reports.Report:
    """Show the last 20 hits, or COUNT.

    Every hit is logged, whether it stops or not. FRAME keeps those of one of the game's frames,
    and ID those of one watchpoint. It needs no stop.
    """
    word, rest = arguments.first_word(text)
    if word in _FILTERS:
        word, rest = "", text
    count = arguments.number(word, "the count", default=_HITS_SHOWN)
    request = _log_request(rest)
    log = await _read(shell, replace(request, count=min(count, request.count)))
    if count > request.count:
        log = await _read_whole(shell, request)
    hits = tuple(map(describe.watch_hit, log.entries[-count:]))
    return reports.WatchLog(hits=hits, total=log.end, lost=log.first)


@GROUP.command(
    "watchlog export",
    "FILE [frame FRAME] [watch ID]",
    completes=(".jsonl", "log filter"),
    offline=True,
)
async def export(shell: Shell, text: str) -> reports.Report:
    """Save the log as JSON Lines.

    The rows are those of `run --watch-log`. A file of that name is replaced.
    """
    name, rest = arguments.first_word(text)
    arguments.check_file_name(name, ".jsonl")
    log = await _read_whole(shell, _log_request(rest))
    path = save(name, "".join(map(watch_row, log.entries)).encode())
    return reports.Exported(path=path, count=len(log.entries), lost=log.first)


async def _add(shell: Shell, text: str, on: str) -> reports.Report:
    flag = _GDB_LOCATION.match(text)
    target, rest = arguments.first_expression(text[flag.end() :] if flag else text)
    if not target:
        raise UsageError("say what to watch")
    options = await _options(shell, rest, on)
    if "node_id" not in options:
        if shell.view.thread is not None:
            options |= {"tid": shell.view.thread.tid, "frame": shell.view.frame}
        elif not is_member_of_class(target):
            message = f"`{target}` needs a stop; without one, give Class.member, or a node"
            raise CommandError(message, "not_stopped")
    added = await add_watchpoint(shell.session, watching.AddWatchpoint(target=target, **options))
    return reports.Watchpoints(watchpoints=describe.watchpoints([added]))


async def _options(shell: Shell, text: str, on: str) -> dict[str, Any]:
    options: dict[str, Any] = {"on": on}
    while text:
        if condition := _CONDITION.fullmatch(text):
            return options | {"condition": condition[1]}
        word, rest = arguments.first_word(text)
        if word == "change" and on == "write":
            options["on"] = "change"
        elif word == "log":
            options["logs"] = True
        elif word == "node" and "node_id" not in options:
            node, rest = arguments.first_word(rest)
            options["node_id"] = await scene.live_node(shell, node)
        else:
            raise UsageError(f"{text!r} is not expected here")
        text = rest
    return options


def _log_request(text: str) -> watching.GetWatchLog:
    filters: dict[str, Any] = {}
    while text:
        word, rest = arguments.first_word(text)
        if word not in _FILTERS or _FILTERS[word] in filters:
            raise UsageError(f"{text!r} is not expected here")
        which, text = arguments.first_word(rest)
        filters[_FILTERS[word]] = arguments.number(which, f"the {word}", least=0)
    return watching.GetWatchLog(**filters)


async def _read(shell: Shell, request: watching.GetWatchLog) -> watching.WatchLog:
    with suppress(ConnectionLost):
        return await shell.ask(request)
    log = shell.model.last_watch_log
    matching = tuple(
        each
        for each in log.entries
        if request.frame in (None, each.frame)
        and request.watchpoint_id in (None, each.watchpoint_id)
        and each.index >= (request.start or 0)
    )
    return replace(log, entries=matching)


async def _read_whole(shell: Shell, request: watching.GetWatchLog) -> watching.WatchLog:
    """As far as it went at first, since a running program may fill it as fast as we read."""
    log = page = await _read(shell, replace(request, start=0))
    entries, lost = list(log.entries), log.first
    while page.entries and (start := page.entries[-1].index + 1) < log.end:
        page = await _read(shell, replace(request, start=start))
        entries += page.entries
        lost += max(page.first - start, 0)
    return watching.WatchLog(entries=tuple(entries), first=lost, end=page.end)
