"""Tab completion. The target is asked only when Tab is pressed, since looking at values costs. But
a line for the program's own console also gets hints as it is typed."""

from __future__ import annotations

import builtins
import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.features import profiles
from scriptdbg_editor.features.names import BUILT_INS, names_like, word_at_end
from scriptdbg_editor.terminal.commands import console, events, graphs, places
from scriptdbg_editor.terminal.commands.threads import MODES
from scriptdbg_editor.terminal.outline import graph_members, members, outline
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Phrase, Table
from scriptdbg_editor.text import safe, split_anchor
from scriptdbg_protocol import requests
from scriptdbg_protocol.console import COLORS, CompleteCommand, Completions, GetConsole
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX, SOURCE_SUFFIXES, stem_of

_GATHER_SECONDS = 2.0
_CONTINUED = ("/", os.sep, ":", "#")
_EXPRESSIONS = ("variable", "watchable")
_SCRIPTS = ("file", "script", "source")
_EXCEPTIONS = [name for name in BUILT_INS if hasattr(getattr(builtins, name), "__traceback__")]
_FIXED_WORDS = {
    "mode": MODES,
    "moment": ("end",),
    "switch": ("on", "off"),
    "catch": ("never", "escaping", "always", *_EXCEPTIONS),
    "exception": _EXCEPTIONS,
    "watch option": ("change", "log", "node", "if"),
    "trace filter": ("thread",),
    "script": ("node",),
    "log filter": ("frame", "watch"),
    "graph": graphs.OPTIONS,
    "tie option": ("channel", "verbosity", "color"),
    "color": COLORS,
    "filter": console.FILTER_WORDS,
    "patience": ("timeout",),
    "timed": ("functions",),
    "profile option": ("by", "thread", "threads"),
    "column": profiles.COLUMNS,
}
_AFTER_A_KEYWORD = {
    "filter": {"channel": "channel", "mute": "channel", "verbosity": "", "text": ""},
    "tie option": {"channel": "channel", "verbosity": "", "color": "color"},
    "profile option": {"by": "column"},
}
_PATTERNS_HINTED = 5


@dataclass(frozen=True)
class Blank:
    """The word at the cursor."""

    kind: str
    """As the command table names them. A suffix stands for the files that have it."""
    start: str
    command_words: tuple[str, ...]
    """The words of a command's name that would fit there."""

    def endings(self, words: Iterable[str]) -> dict[str, str]:
        """Each word that fits, and what it adds to the line."""
        fitting = {each for each in words if each.startswith(self.start) and each == safe(each)}
        return {
            each: each[len(self.start) :] + " " * self._is_complete(each)
            for each in sorted({*fitting, *self.command_words})
        }

    def _is_complete(self, word: str) -> bool:
        return word in self.command_words or not (
            self.kind in _EXPRESSIONS or word.endswith(_CONTINUED)
        )


async def complete(shell: Shell, typed: str) -> dict[str, str]:
    """The words that can end `typed`, each with the line that it makes."""
    if (line := _console_line(shell, typed)) is not None:
        found = await _ask_console(shell, line)
        kept = typed[: len(typed) - len(line)] + line[: found.start]
        return {each: f"{kept}{each} " for each in found.words if each == safe(each)}
    blank = find_blank(shell.table, typed, or_python=shell.speaks_python)
    words = list(local_words(blank))
    with trio.move_on_after(_GATHER_SECONDS), suppress(ClientError, CommandError):
        words += await _words_from_target(shell, blank)
    return {word: typed + ending for word, ending in blank.endings(words).items()}


async def hint(shell: Shell, typed: str) -> list[str]:
    """The program's patterns that a line may yet become, and the words that may come next."""
    if (line := _console_line(shell, typed)) is None:
        return []
    found = await _ask_console(shell, line)
    patterns, more = found.patterns[:_PATTERNS_HINTED], len(found.patterns) - _PATTERNS_HINTED
    lines = [*patterns, *[f"… {more} more"] * (more > 0)]
    if found.words and (found.start or more > 0):  # Or the patterns show them all.
        lines.append(f"Tab: {'  '.join(found.words)}")
    return [f"  {safe(each)}" for each in lines]


def _console_line(shell: Shell, typed: str) -> str | None:
    """The part that is meant for the program's console, with the spaces at its end."""
    phrase, rest = shell.table.walk(typed)
    if phrase.command is None or phrase.command.run is not console.run:
        return None
    if rest:
        return typed[len(typed.rstrip()) - len(rest) :]
    return None if typed[-1].isalpha() else ""


async def _ask_console(shell: Shell, line: str) -> Completions:
    with trio.move_on_after(_GATHER_SECONDS), suppress(ClientError):
        return await shell.ask(CompleteCommand(line=line))
    return Completions(start=0)


def find_blank(table: Table, typed: str, *, or_python: bool = False) -> Blank:
    before, _, word = re.sub(r"^\s*!", "! ", typed).rpartition(" ")
    phrase, arguments = table.walk(before)
    kind = _kind_of_next(phrase, arguments.split())
    if kind == "command":
        phrase, arguments = table.walk(arguments)
    command_words = () if arguments else tuple(_next_words(phrase, word))
    is_code = arguments.startswith("=") or not (phrase.words or command_words)
    if or_python and is_code:
        kind = "variable"
    if kind in _EXPRESSIONS:
        word = word_at_end(word)
    return Blank(kind, word, command_words)


def local_words(blank: Blank) -> Iterator[str]:
    yield from _FIXED_WORDS.get(blank.kind, ())
    suffix = ".json" if blank.kind == "snapshot" else blank.kind
    is_suffix = suffix.startswith(".")
    if is_suffix or (blank.kind in _SCRIPTS and blank.start):
        for found in glob.iglob(glob.escape(blank.start) + "*"):
            if os.path.isdir(found):
                yield found + os.sep
            elif not is_suffix and found.endswith(SOURCE_SUFFIXES):
                yield _start_of_place(found) if blank.kind == "file" else found
            elif is_suffix and found.endswith(suffix):
                yield found


async def _words_from_target(shell: Shell, blank: Blank) -> Iterable[str]:
    match blank.kind:
        case "thread":
            return map(str, shell.model.threads)
        case "breakpoint":
            return map(str, [*shell.model.breakpoints, *shell.model.watchpoints])
        case "watch":
            return map(str, shell.model.watchpoints)
        case "finding":
            return map(str, shell.model.findings)
        case "node":
            return shell.node_names
        case "file":
            return await _places(shell, blank.start)
        case "script" | "source":
            return map(os.path.basename, (await shell.ask(requests.GetSources())).paths)
        case "watchable":
            return await _watchable(shell, blank.start)
        case "variable":
            return await _names(shell, blank.start)
        case "event" | "graph":
            return _one_level(await events.known_events(shell), blank.start)
        case "logged event":
            return map(_quoted, shell.following.logged)
        case "watched event":
            return map(_quoted, shell.following.watched)
        case "channel":
            return map(_quoted, (await shell.ask(GetConsole(count=0))).channels)
        case "snapshot":
            return map(str, shell.following.snapshots)
    return ()


def _one_level(names: Collection[str], start: str) -> list[str]:
    """As with files. One that has children ends in a slash, and may be given so."""
    parents = {each.rpartition("/")[0] for each in names}
    level = (each for each in names if each.count("/") == start.count("/"))
    return [_quoted(each + "/" * (each in parents)) for each in level]


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name or name.isdigit() else name


async def _places(shell: Shell, start: str) -> list[str]:
    """Files, and the functions or nodes of the file that is named or else of the current one."""
    if (node := split_anchor(start)) and (nodes := await _nodes(shell, node[0])):
        return [f"{start.rpartition('#')[0]}#{each}" for each in nodes]
    file, colon, _ = start.rpartition(":")
    loaded = () if colon else (await shell.ask(requests.GetSources())).paths
    files = [_start_of_place(os.path.basename(each)) for each in loaded]
    if not start or any(each.startswith(start) for each in files):
        return files
    path = await (places.path(shell, file) if colon else places.current_path(shell))
    if graph := await shell.inspector.graph(path):
        return [file + colon + name for name in graph.methods if name.isidentifier()]
    source = await shell.session.source(path)
    functions = [each.name for each in outline(source.text) if not each.is_class]
    names = {*functions, *(each.rpartition(".")[2] for each in functions)}
    return [file + colon + name for name in names]


def _start_of_place(file: str) -> str:
    return file + ("#" if file.endswith(GRAPH_SUFFIX) else ":")


async def _nodes(shell: Shell, file: str) -> list[str]:
    paths = [await places.path(shell, file)] if file else await places.graphs_in_sight(shell)
    outlines = [await shell.inspector.graph(each, afresh=True) for each in paths]
    return [anchor for each in outlines if each for anchor in each.boxes]


async def _names(shell: Shell, start: str) -> list[str]:
    tid, frame = shell.require_stop().tid, shell.view.frame
    return await names_like(shell.session, tid, frame, start, is_python=shell.speaks_python)


async def _watchable(shell: Shell, start: str) -> list[str]:
    """Names in the frame, if there is one, and the members of the classes in sight."""
    found: list[str] = []
    with suppress(ClientError, CommandError):
        found += await _names(shell, start)
    if shell.has_engine:
        paths = (await shell.ask(requests.GetSources())).paths
    else:  # Python may have hundreds of modules.
        paths = (await places.current_path(shell),)
    for each in paths:
        read = graph_members if each.endswith(GRAPH_SUFFIX) else members
        listed = read((await shell.session.source(each)).text, stem_of(PurePath(each).name))
        found += listed if "." in start else (f"{it.partition('.')[0]}." for it in listed)
    return found


def _kind_of_next(phrase: Phrase, arguments: list[str]) -> str:
    kinds = phrase.command.completes if phrase.command else ()
    if not kinds:
        return ""
    kind, last = kinds[min(len(arguments), len(kinds) - 1)], "".join(arguments[-1:])
    if kind in ("event", "graph"):  # Any word may be an event's name.
        return kind
    if "if" in arguments:
        return "variable"
    if last in ("thread", "node", "watch", "frame") and kind != "tie option":
        return last
    return _AFTER_A_KEYWORD.get(kind, {}).get(last, kind)


def _next_words(phrase: Phrase, start: str) -> Iterable[str]:
    """The words that can go on a command's name. Aliases are offered only if nothing else fits."""
    fitting = {word: each for word, each in phrase.following.items() if word.startswith(start)}
    proper = [word for word, each in fitting.items() if not each.is_alias]
    if phrase.command is not None and phrase.command.completes:
        return proper
    return proper or fitting
