"""Listing threads, choosing one, and saying what the others do."""

from __future__ import annotations

import typing

from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.commands.stack import select_frame
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import Group, UsageError
from scriptdbg_protocol import requests

GROUP = Group("Threads")

MODES: tuple[typing.Any, ...] = typing.get_args(typing.get_type_hints(requests.SetMode)["mode"])


@GROUP.command("threads", aliases=("info threads",))
async def threads(shell: Shell, text: str) -> reports.Report:
    """List the threads and what they wait for.

    `*` marks the focus, and `>` another thread that is viewed. At a stop it first waits, for up to
    2 seconds, until no thread is still running.
    """
    rows = await shell.session.settled_threads()
    return reports.Threads(
        selected=shell.view.thread.number if shell.view.thread else None,
        threads=tuple(describe.thread(shell.model, row) for row in rows),
    )


@GROUP.command("thread", "[THREAD]", aliases=("t",), completes=("thread",))
async def thread(shell: Shell, text: str) -> reports.Report:
    """Give a thread the focus, to step it.

    A running program is paused on that thread. With no number, it shows the current stop again.
    """
    if not text or not shell.model.started:
        shell.require_stop()
    wanted = arguments.thread(shell, text) if text else shell.model.focus
    before = shell.model.stop
    if wanted is not None and wanted is not shell.model.focus:
        if before is not None:
            await shell.session.settled_threads()  # Else the others would run until it checks in.
        await shell.ask((requests.Thread if before else requests.Break)(tid=wanted.tid))
        await shell.session.until(lambda: shell.model.stop is not before)
    return await shell.outcome()


@GROUP.command("view", "[THREAD]", completes=("thread",))
async def view(shell: Shell, text: str) -> reports.Report:
    """Look at a thread; the focus stays.

    Until the next stop, `bt`, `frame`, `locals`, `print` and the like are about that thread. With
    no number, it goes back to the focused one.
    """
    shell.require_stop()
    await shell.session.settled_threads()
    shell.view.thread = arguments.thread(shell, text) if text else shell.model.focus
    return await select_frame(shell, None)


@GROUP.command("freeze", "[THREAD]", completes=("thread",))
async def freeze(shell: Shell, text: str) -> reports.Report:
    """Keep a thread parked while others run.

    With no number, it is the thread that is viewed.
    """
    chosen = arguments.thread(shell, text) if text else shell.require_stop()
    await shell.ask(requests.Freeze(tid=chosen.tid))
    return describe.settings(shell.model)


@GROUP.command("thaw", "[THREAD | all]", completes=("thread",))
async def thaw(shell: Shell, text: str) -> reports.Report:
    """Undo `freeze`."""
    if text == "all":
        tids = shell.model.settings.frozen
    else:
        tids = ((arguments.thread(shell, text) if text else shell.require_stop()).tid,)
    for tid in tids:
        await shell.ask(requests.Thaw(tid=tid))
    return describe.settings(shell.model)


@GROUP.command("mode", "[MODE]", completes=("mode",))
async def mode(shell: Shell, text: str) -> reports.Report:
    """Choose what the other threads do.

    In `barrier`, the default, they park at each stop and run during a step. In `run` they park
    only for a reason of their own. In `lockstep` each takes one step with the focused thread. In
    `hold` they stay parked during a step.
    """
    if text:
        matches = [each for each in MODES if each.startswith(text)]
        if len(matches) != 1:
            raise UsageError(f"the modes are {', '.join(MODES)}")
        await shell.ask(requests.SetMode(mode=matches[0]))
    return describe.settings(shell.model)
