"""Taking snapshots, and comparing them."""

from __future__ import annotations

from scriptdbg_editor import snapshots
from scriptdbg_editor.snapshots.taking import MAIN_SECONDS
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError

GROUP = Group("Snapshots", yields_prefixes=True, yields_to_variables=True)

_KEPT = 16


@GROUP.command(
    "snapshot", "[FRAMES] [timeout SECONDS]", aliases=("snapshot take",), completes=("patience",)
)
async def take(shell: Shell, text: str) -> reports.Report:
    """Take a snapshot, and show it.

    It has the threads, the scene, and what the program's takers write in one frame or over FRAMES.
    It needs no stop, and does without main if that stays away for a second, or SECONDS. Snapshots
    are numbered, and the last 16 are kept, even through `restart`.
    """
    before, has_timeout, after = (each.strip() for each in text.partition("timeout"))
    frames = arguments.number(before, "the number of frames", default=1)
    timeout = arguments.number(after, "the timeout") if has_timeout else MAIN_SECONDS
    snapshot = await snapshots.take(shell.session.client, frames, timeout=float(timeout))
    kept = shell.following.snapshots
    number = max(kept, default=0) + 1
    kept[number] = snapshot
    kept.pop(number - _KEPT, None)
    return reports.Snapshot(number=number, snapshot=snapshot)


@GROUP.command("snapshot show", "[SNAPSHOT]", completes=("snapshot",), offline=True)
async def show(shell: Shell, text: str) -> reports.Report:
    """Show the last one, or another.

    SNAPSHOT is a number or a file.
    """
    word = text or str(_last(shell))
    number = int(word) if arguments.is_number(word) else None
    return reports.Snapshot(number=number, snapshot=_find(shell, word))


@GROUP.command("snapshot diff", "[OLD [NEW]]", completes=("snapshot",), offline=True)
async def diff(shell: Shell, text: str) -> reports.Report:
    """Show what differs between two.

    Each is a number or a file. NEW is by default the last one taken, and OLD the one before that.
    """
    if len(words := arguments.tokens(text)) > 2:
        raise UsageError("give at most two snapshots")
    if not words and _last(shell) == 1:
        raise CommandError("there is only one snapshot; take another, or name a file")
    old = words[0] if words else str(_last(shell) - 1)
    new = words[1] if words[1:] else str(_last(shell))
    found = snapshots.diff(_find(shell, old), _find(shell, new))
    return reports.SnapshotDiff(
        old=arguments.unquoted(old), new=arguments.unquoted(new), diff=found
    )


@GROUP.command("snapshot save", "[NUMBER] FILE", completes=("snapshot", ".json"), offline=True)
async def save(shell: Shell, text: str) -> reports.Report:
    """Save the last one, or another.

    `scriptdbg snapshot` reads the file too. A snapshot of that name is replaced.
    """
    word, name = arguments.first_token(text)
    if not arguments.is_number(word):
        word, name = "", text
    arguments.check_file_name(name := arguments.unquoted(name), ".json")
    number = int(word or _last(shell))
    path = snapshots.save(_find(shell, str(number)), name)
    return reports.SavedSnapshot(path=path, number=number)


def _last(shell: Shell) -> int:
    if not shell.following.snapshots:
        raise CommandError("there is no snapshot yet; `snapshot` takes one")
    return max(shell.following.snapshots)


def _find(shell: Shell, word: str) -> snapshots.Snapshot:
    if not arguments.is_number(word):
        return snapshots.load(arguments.unquoted(word))
    kept, last = shell.following.snapshots, _last(shell)
    if int(word) not in kept:
        raise CommandError(f"there is no snapshot {word}; those kept are {min(kept)} to {last}")
    return kept[int(word)]
