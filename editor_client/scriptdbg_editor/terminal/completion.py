"""Tab completion. It reads only words gathered beforehand, so it never waits for the target."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import trio
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.terminal.commands.threads import MODES
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import Phrase, Table
from scriptdbg_editor.terminal.text import safe
from scriptdbg_protocol import requests

Vocabulary = Mapping[str, Sequence[str]]
"""The words of each kind that the command table names."""

_GATHER_SECONDS = 0.5
_CONTINUED = ("/", os.sep, ":")


async def gather_vocabulary(shell: Shell) -> Vocabulary:
    words: dict[str, Sequence[str]] = {
        "mode": MODES,
        "switch": ("on", "off"),
        "thread": [str(number) for number in shell.model.threads],
        "breakpoint": [str(number) for number in shell.model.breakpoints],
        "node": shell.node_names,
    }
    with trio.move_on_after(_GATHER_SECONDS), suppress(ClientError):
        paths = (await shell.ask(requests.GetSources())).paths
        words["file"] = [f"{os.path.basename(path)}:" for path in paths]
        if thread := shell.view.thread:
            request = requests.GetStackFrameVars(tid=thread.tid, frame=shell.view.frame)
            _, variables = await shell.session.client.variables(request)
            words["variable"] = [variable.name for variable in variables]
    return words


class CommandCompleter(Completer):
    def __init__(self, table: Table) -> None:
        self.vocabulary: Vocabulary = {}
        """Another thread replaces it, whole."""
        self._table = table

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        before, _, word = document.text_before_cursor.rpartition(" ")
        phrase, arguments = self._table.walk(before)
        kind = _kind_of_next(phrase, arguments.split())
        if kind == "command":
            phrase, arguments = self._table.walk(arguments)
        if kind == "variable":
            word = re.split(r"[^\w.]", word)[-1]
        words = [*self._words(kind, word), *(() if arguments else _next_words(phrase, word))]
        for each in sorted({each for each in words if each.startswith(word)}):
            if each == safe(each):
                ending = "" if kind == "variable" or each.endswith(_CONTINUED) else " "
                yield Completion(each + ending, -len(word), display=each)

    def _words(self, kind: str, start: str) -> Iterator[str]:
        yield from self.vocabulary.get(kind, ())
        if kind == "file" and start:
            for path in glob.iglob(glob.escape(start) + "*"):
                if os.path.isdir(path):
                    yield path + os.sep
                elif path.endswith(".gd"):
                    yield path + ":"


def _kind_of_next(phrase: Phrase, arguments: list[str]) -> str:
    kinds = phrase.command.completes if phrase.command else ()
    if not kinds:
        return ""
    if arguments[-1:] == ["thread"]:
        return "thread"
    return kinds[min(len(arguments), len(kinds) - 1)]


def _next_words(phrase: Phrase, start: str) -> Iterable[str]:
    """The words that can go on a command's name. Aliases are offered only if nothing else fits."""
    fitting = {word: each for word, each in phrase.following.items() if word.startswith(start)}
    proper = [word for word, each in fitting.items() if not each.is_alias]
    if phrase.command is not None and phrase.command.completes:
        return proper
    return proper or fitting
