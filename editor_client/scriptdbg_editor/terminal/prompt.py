"""Commands from a person at a terminal."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal.completion import complete, hint
from scriptdbg_editor.terminal.keyboard import Keyboard
from scriptdbg_editor.terminal.line_editor import CONTINUATION, LineEditor
from scriptdbg_editor.terminal.output import write_stdout
from scriptdbg_editor.terminal.python_lines import opens_block
from scriptdbg_editor.terminal.script import is_command
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.text import styled
from scriptdbg_protocol import requests


async def run_prompt(shell: Shell, keyboard: Keyboard | None) -> None:
    """Run commands until the user leaves, or the program ends and leaves nothing to read."""
    lending = [partial(keyboard.lend_between_stops, shell.session)] if keyboard else []
    async with in_background() as tasks:
        editor = LineEditor(
            partial(complete, shell), partial(hint, shell), lambda: tasks.start_soon(_pause, shell)
        )
        with editor.running():
            shell.output.write = editor.write
            try:
                await _converse(shell, editor, lending)
            finally:
                shell.output.write = write_stdout


async def _converse(
    shell: Shell, editor: LineEditor, lending: Sequence[Callable[[], Awaitable[None]]]
) -> None:
    while shell.leaving is None and not shell.session.ended:
        if (typed := await _read(shell, editor)) is None:
            break
        lines = await _commands_in(shell, editor, typed.strip() or shell.repeat_line)
        async with in_background(*lending):
            await _execute(shell, lines)
    if shell.leaving is None and shell.session.ended and shell.readers:
        await _linger(shell, editor)


async def _linger(shell: Shell, editor: LineEditor) -> None:
    shell.tell_end()
    readers = ", ".join(f"`{each}`" for each in shell.readers)
    ways_on = "`restart` or `quit`" if shell.launched else "`quit`"
    advice = f"You can still use {readers}; then {ways_on}."
    if shell.awaits_return:
        waiting = f"Waiting for {shell.model.name} to come back."
        advice = f"{waiting} Until then you can use {readers}, or `quit`."
    shell.output.write_lines([styled(advice, "dim")])
    editor.set_prompt(shell.prompt)
    while shell.leaving is None and (typed := await editor.read()) is not None:
        await _execute(shell, typed.split("\n"))
    shell.leaving = shell.leaving or "quit"  # At Ctrl-D.


async def _execute(shell: Shell, lines: list[str]) -> None:
    for line in lines:
        if shell.leaving is None and is_command(line):
            await shell.execute(line.strip())


async def _commands_in(shell: Shell, editor: LineEditor, text: str) -> list[str]:
    """A paste may hold several. A block of Python is one, and a typed one ends at an empty line."""
    lines = text.split("\n")
    if not (shell.speaks_python and opens_block(lines[0])):
        return lines
    if len(lines) == 1:
        while (more := await _read(shell, editor, CONTINUATION)) and more.strip():
            lines.append(more)
        if more is None:
            return []
    return ["\n".join(lines)]


async def _read(shell: Shell, editor: LineEditor, prompt: str = "") -> str | None:
    """The next line, or None at Ctrl-D or the program's end. Meanwhile news shows above it."""
    shown = ""

    async def follow_the_program() -> None:
        while not shell.session.ended:
            await shell.wait_for_news(or_else=lambda: shell.prompt != shown)
            await catch_up()
        reading.cancel()

    async def catch_up() -> None:
        nonlocal shown
        await shell.tell_news()
        shown = shell.prompt
        editor.set_prompt(prompt or shown)

    await catch_up()
    shell.output.end_line()
    with trio.CancelScope() as reading:
        async with in_background(follow_the_program):
            return await editor.read()
    return None


async def _pause(shell: Shell) -> None:
    if shell.model.started and shell.model.stop is None:
        with suppress(ClientError):
            await shell.ask(requests.Break())
