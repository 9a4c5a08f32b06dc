"""Commands from a person at a terminal."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal.completion import CommandCompleter, gather_vocabulary
from scriptdbg_editor.terminal.editor import LineEditor
from scriptdbg_editor.terminal.keyboard import Keyboard
from scriptdbg_editor.terminal.output import write_stdout
from scriptdbg_editor.terminal.script import is_command
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_protocol import requests


async def run_prompt(shell: Shell, keyboard: Keyboard | None) -> None:
    """Run commands until the user leaves or the program ends."""
    lending = [partial(keyboard.lend_between_stops, shell.session)] if keyboard else []
    completer = CommandCompleter(shell.table)
    async with in_background() as tasks:
        editor = LineEditor(completer, on_ctrl_c=lambda: tasks.start_soon(_pause, shell))
        with editor.running():
            shell.output.write = editor.write
            try:
                while shell.leaving is None and not shell.session.ended:
                    typed = await _read(shell, editor, completer)
                    if typed is None:
                        return
                    async with in_background(*lending):
                        await _execute(shell, typed.strip() or shell.repeat_line)
            finally:
                shell.output.write = write_stdout


async def _execute(shell: Shell, text: str) -> None:
    for line in text.split("\n"):  # A paste may hold several.
        if shell.leaving is None and is_command(line):
            await shell.execute(line)


async def _read(shell: Shell, editor: LineEditor, completer: CommandCompleter) -> str | None:
    """The next line, or None at Ctrl-D or the program's end. Meanwhile news shows above it."""
    shown = ""

    async def follow_the_program() -> None:
        while not shell.session.ended:
            await shell.wait_for_news(or_else=lambda: shell.prompt != shown)
            await shell.tell_news()
            await refresh()
        reading.cancel()

    async def refresh() -> None:
        nonlocal shown
        shown = shell.prompt
        completer.vocabulary = await gather_vocabulary(shell)
        editor.set_prompt(shown)

    await shell.tell_news()
    await refresh()
    shell.output.end_line()
    with trio.CancelScope() as reading:
        async with in_background(follow_the_program):
            return await editor.read()
    return None


async def _pause(shell: Shell) -> None:
    if shell.model.started and shell.model.stop is None:
        with suppress(ClientError):
            await shell.ask(requests.Break())
