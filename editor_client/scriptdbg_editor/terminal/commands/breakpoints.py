"""Setting and changing breakpoints."""

from __future__ import annotations

import difflib
import re
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, places, scene
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import requests, structs, watching
from scriptdbg_protocol.tape_names import stem_of

GROUP = Group("Breakpoints")

_BREAK = "[PLACE] [thread THREAD] [node NODE] [if CONDITION]"
_NO_PLACE = re.compile(r"(thread|if)(?![\w.:/#])|node\s+(?!(thread|node|if)\s)")
_CONDITION = re.compile(r"if\b\s*(.+)")
_TRAILING_THREAD = re.compile(r"(if\b.+?)\s+(thread\s+\d+)")
_PDB_CONDITION = re.compile(r"([^\s,(\"]+)\s*,\s*(.+)")
_CATCH_WHEN = {"never": "never", "escaping": "escaping", "always": "always", "throw": "always"}


@GROUP.command("break", _BREAK, aliases=("b",), completes=("file", "variable"))
async def break_(shell: Shell, text: str) -> reports.Report:
    """Set a breakpoint.

    PLACE is `FILE:LINE`, `LINE`, `FUNCTION` or `FILE:FUNCTION`, or for a graph's node `FILE#ID` or
    `#ID`. By default it is the selected frame's line or node. FUNCTION may be `Class.method`. FILE
    may be any unique end of a path, in double quotes if it has spaces; before a function, only its
    name counts. A line with no code gives way to the next that has some. `thread THREAD` may also
    follow the condition, and pdb's `PLACE, CONDITION` will do too. With NODE, which is as for
    `scene`, it stops only where `self` is that node.
    """
    return await _add(shell, **await _break_options(shell, text))


@GROUP.command("tbreak", _BREAK, completes=("file", "variable"))
async def tbreak(shell: Shell, text: str) -> reports.Report:
    """Set one that goes after its first stop."""
    return await _add(shell, temporary=True, **await _break_options(shell, text))


@GROUP.command("log", "PLACE MESSAGE", aliases=("logpoint",), completes=("file", "variable"))
async def log(shell: Shell, text: str) -> reports.Report:
    """Print a message there, and do not stop.

    Each `{expression}` in the message is filled in.
    """
    place, message = arguments.first_word(text)
    if not message:
        raise UsageError("give a place and a message")
    if quoted := re.fullmatch(r'"(.+)"', message):
        message = quoted[1]
    return await _add(shell, log=message, **await _place(shell, place))


@GROUP.command("condition", "ID [CONDITION]", completes=("breakpoint", "variable"))
async def condition(shell: Shell, text: str) -> reports.Report:
    """Set or clear a condition.

    Here and below, an ID is a breakpoint's or a watchpoint's.
    """
    which, expression = arguments.first_word(text)
    return await _change(shell, [_existing(shell, which)], condition=expression)


@GROUP.command("hits", "ID [TEST]", completes=("breakpoint", ""))
async def hits(shell: Shell, text: str) -> reports.Report:
    """Stop only on some hits.

    TEST is `5`, `>5`, `>=5`, `<5`, `<=5` or `%5`, and counts the passes that met the condition.
    With no test, every hit stops again.
    """
    which, test = arguments.first_word(text)
    return await _change(shell, [_existing(shell, which)], hit_condition=test.replace(" ", ""))


@GROUP.command("ignore", "ID COUNT", completes=("breakpoint", ""))
async def ignore(shell: Shell, text: str) -> reports.Report:
    """Pass over the next COUNT hits."""
    which, rest = arguments.first_word(text)
    chosen, count = _existing(shell, which), arguments.number(rest, "the count", least=0)
    listed = await _list(shell)
    so_far = sum(it.hits for it in listed.breakpoints if it.id == chosen)
    so_far += sum(it.hits for it in listed.watchpoints if it.id == chosen)
    return await _change(shell, [chosen], hit_condition=f">{so_far + count}" if count else "")


@GROUP.command("enable", "[ID...]", completes=("breakpoint",))
async def enable(shell: Shell, text: str) -> reports.Report:
    """Enable breakpoints, or all of them."""
    return await _change(shell, _chosen(shell, text), enabled=True)


@GROUP.command("disable", "[ID...]", aliases=("dis",), completes=("breakpoint",))
async def disable(shell: Shell, text: str) -> reports.Report:
    """Disable breakpoints, or all of them."""
    return await _change(shell, _chosen(shell, text), enabled=False)


@GROUP.command("delete", "[ID...]", aliases=("d",), completes=("breakpoint",))
async def delete(shell: Shell, text: str) -> reports.Report:
    """Delete breakpoints, or all of them.

    As with `enable` and `disable`, an ID may be a range such as `2-4`.
    """
    return await _remove(shell, _chosen(shell, text))


@GROUP.command("clear", "[PLACE]", completes=("file",))
async def clear(shell: Shell, text: str) -> reports.Report:
    """Delete the breakpoints at a place.

    PLACE is as for `break`.
    """
    place = await _place(shell, text.replace('"', ""))
    spellings = [place]  # A pending breakpoint keeps its path as it was given.
    if "path" in place:
        with suppress(RequestError):
            spellings.append(place | {"path": (await shell.session.source(place["path"])).path})
    held = shell.model.breakpoints.items()
    chosen = [number for number, each in held if any(_is_at(each, **it) for it in spellings)]
    if not chosen and text in map(str, shell.model.breakpoints):  # pdb's `clear` takes an ID.
        raise CommandError(f"there is no breakpoint at line {text}; did you mean `delete {text}`?")
    if not chosen:
        raise CommandError(f"there is no breakpoint at {text or 'this line'}")
    return await _remove(shell, chosen)


@GROUP.command("breakpoints", aliases=("info breakpoints",))
async def breakpoints(shell: Shell, text: str) -> reports.Report:
    """List the breakpoints, with their hits.

    Watchpoints are listed among them.
    """
    return await _list(shell)


@GROUP.command("skip", "[on | off]", completes=("switch",))
async def skip(shell: Shell, text: str) -> reports.Report:
    """Pass over all breakpoints.

    Errors and `breakpoint` statements still stop.
    """
    if text:
        await shell.ask(requests.SetSkipBreakpoints(skip=arguments.switch(text)))
    return describe.settings(shell.model)


@GROUP.command("errors", "[on | off]", completes=("switch",))
async def errors(shell: Shell, text: str) -> reports.Report:
    """Stop at script errors and uncaught exceptions.

    It is on to begin with, and covers failed asserts.
    """
    if text:
        await shell.ask(requests.SetBreakOnError(enabled=arguments.switch(text)))
    return describe.settings(shell.model)


@GROUP.command("catch", "[WHEN] [TYPE...]", completes=("catch", "exception"))
async def catch(shell: Shell, text: str) -> reports.Report:
    """Stop where Python exceptions are raised.

    WHEN is `never`, as it is to begin with; `escaping`, for those that leave your code for a
    library's, such as a thread pool's; or `always`, which is the default with a TYPE. TYPE is a
    class such as `KeyError` or `queue.Empty`, with its subclasses. `catch off` is `catch never`,
    or `errors off` if it is that already, and `catch on` is `errors on`.
    """
    if text == "off" and shell.model.settings.break_on_raise != "never":
        text = "never"
    if text in ("", "on", "off"):
        return await errors(shell, text)
    words = text.replace(",", " ").split()
    when: Any = _CATCH_WHEN[words.pop(0)] if words and words[0] in _CATCH_WHEN else "always"
    for word in words:
        if close := difflib.get_close_matches(word, _CATCH_WHEN, n=1, cutoff=0.8):
            raise UsageError(f"{word!r} is not a class; did you mean `catch {close[0]} ...`?")
        if not arguments.is_function(word):
            raise UsageError(f"{word!r} is not the name of a class")
    if words and when == "never":
        raise UsageError("`never` takes no types")
    await shell.ask(requests.SetBreakOnRaise(when=when, types=tuple(words)))
    return describe.settings(shell.model)


async def _break_options(shell: Shell, text: str) -> dict[str, Any]:
    if as_in_pdb := _PDB_CONDITION.fullmatch(text):
        text = f"{as_in_pdb[1]} if {as_in_pdb[2]}"
    place, rest = ("", text) if _NO_PLACE.match(text) else arguments.first_word(text)
    options = await _place(shell, place)
    if trailing := _TRAILING_THREAD.fullmatch(rest):
        rest = f"{trailing[2]} {trailing[1]}"
    while True:
        word, after = arguments.first_word(rest)
        which, after = arguments.first_word(after)
        if word == "thread" and "tid" not in options:
            options["tid"] = arguments.thread(shell, which).tid
        elif word == "node" and "node_id" not in options:
            options["node_id"] = await scene.live_node(shell, which)
        else:
            break
        rest = after
    if _TRAILING_THREAD.fullmatch(rest):
        raise UsageError("give only one thread")
    if match := _CONDITION.fullmatch(rest):
        options["condition"] = match[1]
    elif rest:
        raise UsageError(f"{rest!r} is not expected here")
    return options


async def _place(shell: Shell, text: str) -> dict[str, Any]:
    if not text:
        if (frame := await shell.selected_frame()) is None:
            raise UsageError("there is no current line, so give a place")
        line = frame.line if frame.anchor is None else None
        return places.Place(frame.path, line, frame.anchor)._asdict()
    if place := await places.place(shell, text):
        return place._asdict()
    file, _, function = text.rpartition(":")
    if _stem(file) and arguments.is_function(function):
        return {"function": f"{_stem(file)}.{function}"}
    if not arguments.is_function(text):
        raise UsageError(f"{text!r} is not FILE:LINE, FILE#ID, a line or a function")
    return {"function": text}


def _stem(path: str) -> str:
    return stem_of(PurePath(path).name)


def _is_at(
    breakpoint: structs.Breakpoint,
    path: str = "",
    line: int | None = None,
    anchor: str | None = None,
    function: str = "",
) -> bool:
    if anchor is not None:
        return (breakpoint.path, breakpoint.anchor) == (path, anchor)
    if not function:
        return (breakpoint.path, breakpoint.line) == (path, line)
    if breakpoint.function is None:
        return False
    in_its_file = f".{_stem(breakpoint.path or '')}.{breakpoint.function}"
    return in_its_file.endswith(f".{function}")


async def _remove(shell: Shell, chosen: list[int]) -> reports.Report:
    breakpoints, watchpoints = _by_kind(shell, chosen)
    for each in breakpoints:
        await shell.ask(requests.RemoveBreakpoint(breakpoint_id=each))
    for each in watchpoints:
        await shell.ask(watching.RemoveWatchpoint(watchpoint_id=each))
    deleted = " and ".join(
        f"{kind}{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"
        for kind, ids in (("breakpoint", breakpoints), ("watchpoint", watchpoints))
        if ids
    )
    return reports.Done(message=f"Deleted {deleted}." if chosen else "None set.")


async def _list(shell: Shell) -> reports.Breakpoints:
    listed = (await shell.ask(requests.GetBreakpoints())).breakpoints
    if not shell.model.watchpoints:
        return describe.breakpoints(shell.model, listed)
    watched = (await shell.ask(watching.GetWatchpoints())).watchpoints
    return describe.breakpoints(shell.model, listed, watched)


async def _add(shell: Shell, **options: Any) -> reports.Report:
    added = await shell.ask(requests.AddBreakpoint(**options))
    return describe.breakpoints(shell.model, added.breakpoints)


async def _change(shell: Shell, chosen: list[int], **options: Any) -> reports.Report:
    breakpoints, watchpoints = _by_kind(shell, chosen)
    changes = (requests.ChangeBreakpoint(breakpoint_id=each, **options) for each in breakpoints)
    changed = [(await shell.ask(change)).breakpoints[0] for change in changes]
    others = (watching.ChangeWatchpoint(watchpoint_id=each, **options) for each in watchpoints)
    watched = [(await shell.ask(change)).watchpoints[0] for change in others]
    return describe.breakpoints(shell.model, changed, watched)


def _ids(shell: Shell) -> set[int]:
    """The target numbers both kinds in one series."""
    return {*shell.model.breakpoints, *shell.model.watchpoints}


def _by_kind(shell: Shell, chosen: list[int]) -> tuple[list[int], list[int]]:
    watched = shell.model.watchpoints
    return [it for it in chosen if it not in watched], [it for it in chosen if it in watched]


def _existing(shell: Shell, text: str) -> int:
    wanted = arguments.number(text, "the breakpoint's ID")
    if wanted not in _ids(shell):
        raise CommandError(f"there is no breakpoint {wanted}")
    return wanted


def _chosen(shell: Shell, text: str) -> list[int]:
    """The breakpoints that a list of ids and ranges names. An empty one names them all."""
    chosen = set() if text else _ids(shell)
    for word in text.replace(",", " ").split():
        first, dash, last = word.partition("-")
        if dash:
            span = range(arguments.number(first, "an ID"), arguments.number(last, "an ID") + 1)
            chosen.update(each for each in _ids(shell) if each in span)
        else:
            chosen.add(_existing(shell, word))
    return sorted(chosen)
