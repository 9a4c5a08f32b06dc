"""What fits the beginning of one of the program's commands."""

from __future__ import annotations

from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.console import CompleteCommand, GetCommands

_MOST_WORDS = 50
_MOST_PATTERNS = 8


async def suggestions(session: Session, lead: str, line: str) -> Json:
    """`lead` stands before the line at the prompt. Each of the words may follow the `head`."""
    found = await session.ask(CompleteCommand(line=line))
    listed = await session.ask(GetCommands())
    helps = {each.pattern: each.help for each in listed.commands}
    note = ""
    if (more := len(found.patterns) - _MOST_PATTERNS) > 0:
        note = f"and {more:,} more"
    elif not (helps or listed.has_default):
        note = "The program has registered no command" + " yet" * (not session.model.started)
    return {
        "head": lead + line[: found.start],
        "words": [each for each in found.words if each.isprintable()][:_MOST_WORDS],
        "patterns": [
            (safe(each), safe(" ".join(helps.get(each, "").split())))
            for each in found.patterns[:_MOST_PATTERNS]
        ],
        "note": note,
    }
