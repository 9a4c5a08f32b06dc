"""What a line means in a Python frame, where, as in pdb, it may be code rather than a command."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.terminal.table import FOREIGN_COMMANDS, CommandError
from scriptdbg_protocol import requests

if TYPE_CHECKING:
    from scriptdbg_editor.terminal.shell import Shell

_PDB_SPELLINGS = {"u": "up", "d": "down", "r": "finish", "return": "finish"}
_PDB_ARGUMENTS = ("a", "args")
_COMMON_VARIABLE = "out"
"""Looking at one must not leave its frame."""
_RESTART = "restart"
"""Typing `res` a line too early must not cost the user this run."""
_ASSIGNMENT_OR_DELETION = re.compile(r"\w+\s*(\*\*|//|<<|>>|[-+*/%&|^@])?=|del\s+[^\W\d]")
_TWO_WORDS = re.compile(r'\w+\s+(?!(and|or|not|in|is|if)\b)[\w"]')
"""No code begins so, with a variable."""
_BLOCK_OPENING = re.compile(r"!?\s*((for|while|if|with|def|class|try|async|match)\b.*:|@.+)\s*")


def opens_block(line: str) -> bool:
    return _BLOCK_OPENING.fullmatch(line) is not None


async def as_command(shell: Shell, line: str) -> str:
    """The command line that it stands for. A variable wins over a mere prefix, so `k` is no
    `kill`, and loses to a command's name or alias."""
    phrase, _ = shell.table.walk(line)
    word = line.split()[0]
    if line in _PDB_SPELLINGS:
        return _PDB_SPELLINGS[line]
    if line in _PDB_ARGUMENTS and not await _is_variable(shell, line):
        return "locals"
    if phrase.command is None or _ASSIGNMENT_OR_DELETION.match(line):
        return f"python {line}"
    may_be_code = (word != phrase.words[0] and word.isidentifier()) or word == _COMMON_VARIABLE
    if may_be_code and (phrase.words[0] == _RESTART or await _is_variable(shell, word)):
        return f"python {line}"
    if (
        phrase.command.yields_to_variables
        and word.isidentifier()
        and not _TWO_WORDS.match(line)
        and await _is_variable(shell, word)
    ):
        return f"python {line}"
    return line


def as_typo(shell: Shell, line: str, failure: RequestError) -> CommandError | None:
    """Why a line is no command, if Python could make nothing of its first word either."""
    word = line.split()[0]
    if word.isidentifier() and not _ASSIGNMENT_OR_DELETION.match(line):
        complaint = str(failure)
        if complaint.startswith(("SyntaxError", f"NameError: name '{word}'")):
            try:
                shell.table.resolve(line)
            except CommandError as unknown:
                if word in FOREIGN_COMMANDS:
                    return unknown
                return CommandError(f"{unknown}\nAs Python: {complaint}", unknown.code)
    return None


async def _is_variable(shell: Shell, name: str) -> bool:
    tid, frame = shell.require_stop().tid, shell.view.frame
    try:
        await shell.ask(requests.Evaluate(tid=tid, frame=frame, expression=name, context="hover"))
    except RequestError:
        return False
    return True
