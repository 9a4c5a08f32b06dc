"""The frames of a GDScript program, and what they draw."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from scriptdbg_editor.errors import ClientError, ConnectionLost
from scriptdbg_editor.features.picture import to_png
from scriptdbg_editor.files import save
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments, running
from scriptdbg_editor.terminal.commands.scene import waiting_for_main
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group
from scriptdbg_protocol import requests

GROUP = Group("World")


@GROUP.command("world freeze")
async def freeze(shell: Shell, text: str) -> reports.Report:
    """Stop the frames; other threads run on.

    Main still answers, so `scene`, `print` and `screenshot` work. The world thaws when the last
    client leaves.
    """
    async with _watching(shell):
        return await _set_frozen(shell, True)


@GROUP.command("world thaw")
async def thaw(shell: Shell, text: str) -> reports.Report:
    """Let the frames go on.

    A program that is at a stop stays there.
    """
    async with _watching(shell):
        return await _set_frozen(shell, False)


@GROUP.command("world step", "[COUNT]", repeats="world step {}")
async def step(shell: Shell, text: str) -> reports.Report:
    """Run one frame, or COUNT, and freeze.

    It starts or resumes the program if need be, and a frame that was interrupted counts as the
    first. If a stop comes first it gives that, and `continue` runs the frames that are left.
    """
    count = arguments.number(text, "the count", default=1)
    if shell.has_untold_stop or shell.session.ended:
        return await shell.outcome()
    async with _watching(shell):
        before = await _set_frozen(shell, True)  # This also drops what is left of an earlier step.
        with waiting_for_main():
            await shell.ask(requests.AdvanceWorld(frames=count))
        if not isinstance(resumed := await running.continue_(shell, "&"), reports.Running):
            return resumed
        with shell.interruptible():
            await shell.session.until(lambda: shell.model.stop or shell.world != before)
            return await shell.outcome() if shell.world == before else shell.world
        return await running.pause(shell)


@GROUP.command("screenshot", "FILE", completes=(".png",))
async def screenshot(shell: Shell, text: str) -> reports.Report:
    """Save the viewport as a PNG.

    It works while the program runs, and at a stop. A file of that name is replaced.
    """
    name = text.replace('"', "")
    arguments.check_file_name(name, ".png")
    _require_engine(shell)
    with waiting_for_main():
        shown = await shell.ask(requests.RequestDrawList())
    try:
        png = await trio.to_thread.run_sync(to_png, shown, abandon_on_cancel=True)
    except ClientError as error:
        raise CommandError(str(error)) from None
    return reports.Picture(
        path=save(name, png),
        width=shown.width,
        height=shown.height,
        frame=shown.frame,
        omitted=shown.omitted,
    )


def _require_engine(shell: Shell) -> None:
    if not shell.has_engine:
        raise CommandError("this program has no viewport and no frames, as it is not GDScript")


@asynccontextmanager
async def _watching(shell: Shell) -> AsyncIterator[None]:
    """Keeps `shell.world` up to date. A watcher is also sent each picture, so it does not last."""
    _require_engine(shell)
    try:
        await shell.ask(requests.WatchViewport(enabled=True))
        yield
    finally:
        with suppress(ConnectionLost):
            await shell.ask(requests.WatchViewport(enabled=False))


async def _set_frozen(shell: Shell, frozen: bool) -> reports.World:
    with waiting_for_main():
        await shell.ask(requests.FreezeWorld(frozen=frozen))
    return shell.world
