"""The profiler."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter

from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.features import profiles
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol.call_trees import Node, roots_of, walk
from scriptdbg_protocol.profiling import Profile, ResetProfile, SetProfiling, ThreadProfile

GROUP = Group("Profiler", yields_prefixes=True, yields_to_variables=True)

_ROWS_SHOWN = 20
_BRANCHES_SHOWN = 40


@GROUP.command("profile on", "[functions]", completes=("timed", ""))
async def on(shell: Shell, text: str) -> reports.Report:
    """Time the program's sections.

    With `functions` it also times every function, with no change to the source. Give it before
    `run` to time from the start.
    """
    if text not in ("", "sections", "functions"):
        raise UsageError(f"{text!r} is not expected here")
    return await _switch(shell, SetProfiling(sections=True, functions=text == "functions"))


@GROUP.command("profile off")
async def off(shell: Shell, text: str) -> reports.Report:
    """Stop timing.

    What was timed stays, and `profile on` adds to it.
    """
    return await _switch(shell, SetProfiling())


@GROUP.command("profile reset")
async def reset(shell: Shell, text: str) -> reports.Report:
    """Forget what was timed."""
    await shell.ask(ResetProfile())
    return reports.Done(message="Forgot what was timed.")


@GROUP.command(
    "profile",
    "[COUNT] [by COLUMN] [threads | thread THREAD]",
    aliases=("profile show",),
    completes=("profile option",),
    offline=True,
)
async def table(shell: Shell, text: str) -> reports.Report:
    """Show the 20 costliest, or COUNT.

    COLUMN is `own`, the default, `total`, `waiting`, `calls` or `name`. The threads are added up,
    unless `threads` sets them apart or THREAD picks one. It needs no stop.
    """
    words = text.split()
    thread, column = _take_thread(words), _take_value(words, "by", "the column") or "own"
    if column not in profiles.COLUMNS:
        raise UsageError(f"the column is one of {', '.join(profiles.COLUMNS)}, not {column!r}")
    count = _count([each for each in words if each != "threads"], _ROWS_SHOWN)
    profile = await _fetch(shell, thread)
    rows = profiles.rows(profile, thread=thread, by_thread="threads" in words, sort=column)
    return reports.Profile(
        rows=tuple(reports.Timing(**asdict(each)) for each in rows[:count]),
        total=len(rows),
        sort=column,
        seconds=profile.seconds,
        notes=profile.notes,
    )


@GROUP.command("profile tree", "[COUNT] [thread THREAD]", completes=("trace filter",), offline=True)
async def tree(shell: Shell, text: str) -> reports.Report:
    """Show what calls what.

    It keeps 40 branches, or COUNT: those with the greatest share of their thread's time.
    """
    words = text.split()
    thread = _take_thread(words)
    count, profile = _count(words, _BRANCHES_SHOWN), await _fetch(shell, thread)
    chosen = (each for each in profile.threads if thread in (None, each.thread))
    forests = [(each, roots_of(each, profile)) for each in chosen]
    shares = {node: share for _, roots in forests for node, share in _shares(roots)}
    # No child is longer than its parent, or comes before it, so no branch is kept without that.
    kept = set(sorted(shares, key=shares.__getitem__, reverse=True)[:count])
    return reports.ProfileTree(
        branches=tuple(it for each in forests for it in _branches(profile, *each, kept)),
        omitted=sum(each not in kept for _, roots in forests for each in roots),
        seconds=profile.seconds,
        notes=profile.notes,
    )


@GROUP.command("profile save", "FILE", completes=(".json",), offline=True)
async def save(shell: Shell, text: str) -> reports.Report:
    """Save the profile for speedscope.

    A file of that name is replaced.
    """
    name = text.replace('"', "")
    arguments.check_file_name(name, ".json")
    profile = await _fetch(shell)
    if not (threads := sum(bool(each.what) for each in profile.threads)):
        raise CommandError("nothing has been timed; `profile on functions` times every function")
    return reports.SavedProfile(
        path=profiles.save_speedscope(profile, name, shell.model.name),
        threads=threads,
        seconds=profile.seconds,
        notes=profile.notes,
    )


async def _switch(shell: Shell, request: SetProfiling) -> reports.Profiling:
    await shell.ask(request)
    await shell.session.sync()
    now = shell.model.profiling
    return reports.Profiling(sections=now.sections, functions=now.functions)


async def _fetch(shell: Shell, thread: int | None = None) -> Profile:
    try:
        profile = await shell.session.profile()
    except ConnectionLost:
        raise CommandError("the program has ended, and left no profile", "ended") from None
    if thread not in (None, *shell.model.threads, *(each.thread for each in profile.threads)):
        raise CommandError(f"the profile has no thread {thread}; `profile threads` shows them")
    return profile


def _take_value(words: list[str], keyword: str, what: str) -> str | None:
    """Take a keyword, and the word after it, out of the list."""
    if keyword not in words:
        return None
    if words[-1] == keyword:
        raise UsageError(f"{what} is missing")
    at = words.index(keyword)
    del words[at]
    return words.pop(at)


def _take_thread(words: list[str]) -> int | None:
    """It may have ended."""
    word = _take_value(words, "thread", "the thread")
    return None if word is None else arguments.number(word, "the thread", least=0)


def _count(words: Sequence[str], default: int) -> int:
    if strays := [each for each in words if each.isalpha()] or words[1:]:
        raise UsageError(f"{strays[0]!r} is not expected here")
    return arguments.number("".join(words), "the count", default=default)


def _shares(roots: list[Node]) -> Iterator[tuple[Node, float]]:
    """By time alone, workers that only wait would crowd out a main thread that idles."""
    whole = sum(each.total for each in roots) or 1
    return ((node, node.total / whole) for is_entering, node in walk(roots) if is_entering)


def _longest_first(nodes: Sequence[Node]) -> list[Node]:
    return sorted(nodes, key=attrgetter("total"), reverse=True)


def _branches(
    profile: Profile, thread: ThreadProfile, roots: list[Node], kept: set[Node]
) -> Iterator[reports.Branch]:
    to_do = [(0, each) for each in reversed(_longest_first(roots)) if each in kept]
    while to_do:
        depth, node = to_do.pop()
        children = [each for each in _longest_first(node.children) if each in kept]
        to_do += ((depth + 1, each) for each in reversed(children))
        timed = profile.profiled[node.what]
        timing = reports.Timing(
            kind=timed.kind,
            name=timed.name,
            path=timed.path,
            line=timed.line,
            anchor=timed.anchor,
            thread=thread.thread,
            thread_name=thread.name,
            calls=node.calls,
            own=node.own,
            total=node.total,
            waiting=node.waiting,
        )
        yield reports.Branch(depth=depth, timing=timing, omitted=len(node.children) - len(children))
