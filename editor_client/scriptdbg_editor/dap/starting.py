"""Starting the program of a launch: as our child, or in the editor's terminal."""

from __future__ import annotations

import subprocess
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from scriptdbg_editor.dap.arguments import Refusal
from scriptdbg_editor.dap.configuration import Launch
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.in_terminal import open_in_terminal
from scriptdbg_editor.launching.child import open_child
from scriptdbg_editor.launching.program import Launched
from scriptdbg_editor.launching.stdio import through_pipes
from scriptdbg_editor.launching.whole_lines import WholeLines
from scriptdbg_protocol.targets import FOLDER_VARIABLE, records_folder


def open_program(
    conversation: Conversation, launch: Launch
) -> AbstractAsyncContextManager[Launched]:
    editor, command = conversation.editor, conversation.host.command_for(launch)
    if launch.shell_words is not None:
        command = ["/bin/sh", "-c", f'exec "$@" {launch.shell_words}', "sh", *command]
    # Its TMPDIR or a terminal's could have it leave its record where we do not look.
    env = {**launch.env, FOLDER_VARIABLE: str(records_folder().absolute())}
    if any("\0" in each for each in (*command, *env, *filter(None, env.values()))):
        raise Refusal("an argument or an environment variable has a null character in it")
    if launch.terminal is not None:
        if conversation.has_terminal:
            return open_in_terminal(editor, launch.terminal, command, launch.cwd, env)
        editor.print("console", "this editor offers no terminal, so output comes here\n")
    wiring = through_pipes(subprocess.DEVNULL, merged=False)
    env = {**wiring.environment, "PYTHONIOENCODING": "utf-8", **env}
    return open_child(command, replace(wiring, environment=env, folder=launch.cwd))


def relay_output(lines: WholeLines, editor: Editor) -> None:
    """Call it once the start has gone well. Until then, what it writes may be why it has not."""
    child = lines.child
    for stream, text in child.written.items():
        lines.take(stream, text)
    child.on_text, child.throttle = lines.take, editor.wait_for_room
