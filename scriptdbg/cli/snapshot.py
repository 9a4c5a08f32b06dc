"""`scriptdbg snapshot`. Each command imports what it needs as it runs."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from scriptdbg.cli.by_pid import NOTICE_SECONDS, open_process
from scriptdbg.cli.help import Group
from scriptdbg.cli.options import BadInput
from scriptdbg_protocol.snapshots import MAX_FRAMES

if TYPE_CHECKING:
    from scriptdbg_editor.snapshots import Line, Snapshot

_DIFFERS = 1
_MAX_SECONDS = 600
_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "dim": {"dim": True},
    "note": {"fg": "yellow"},
    "added": {"fg": "green"},
    "removed": {"fg": "red"},
    "changed": {"fg": "cyan"},
}

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class _SnapshotGroup(Group):
    def invoke(self, ctx: click.Context) -> Any:
        from scriptdbg_editor import ClientError, RequestError
        from scriptdbg_editor.text import safe

        try:
            return super().invoke(ctx)
        except ClientError as error:
            kind = BadInput if isinstance(error, RequestError) else click.ClickException
            raise kind(safe(str(error))) from None


@click.group(cls=_SnapshotGroup)
def snapshot() -> None:
    """Take, show and compare snapshots of a running program.

    A snapshot has the program's threads, scene and values.
    """


@snapshot.command()
@click.argument("target", required=False)
@click.option("--out", metavar="FILE", help="Also save it. Only a snapshot is overwritten.")
@click.option(
    "--frames",
    metavar="N",
    type=click.IntRange(1, MAX_FRAMES),
    default=1,
    help="Run the program's takers for N frames.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, _MAX_SECONDS, min_open=True),
    help="How long to wait for the scene, and for each frame. By default it is 1.",
)
@_json_option
def take(
    target: str | None, out: str | None, frames: int, timeout: float | None, as_json: bool
) -> None:
    """Print a live or hung program's stacks, scene and values.

    TARGET is as for `attach`: a pid, a name or HOST:PORT, and by default the only running target.
    It is not stopped, and runs on.
    """
    import trio

    from scriptdbg_editor import connect, snapshots
    from scriptdbg_editor.connection.connecting import locate
    from scriptdbg_editor.snapshots.taking import MAIN_SECONDS
    from scriptdbg_editor.text import safe

    if timeout != timeout:
        raise click.BadParameter("nan is not a number of seconds.", param_hint="'--timeout'")
    if out is not None:
        snapshots.check_destination(out)
    opened = target and open_process(target, max(timeout or 0, NOTICE_SECONDS))
    address, token = opened or locate(target)

    async def visit() -> Snapshot:
        async with connect(address, token) as client:
            return await snapshots.visit(client, frames, timeout=timeout or MAIN_SECONDS)

    taken = trio.run(visit)
    try:
        saved = None if out is None else snapshots.save(taken, out)
    finally:  # A moment that cannot be saved is at least seen.
        _show_snapshot(taken, as_json)
    if saved is not None:
        click.echo(f"Saved to {safe(saved)}.", err=True)


@snapshot.command()
@click.argument("file")
@_json_option
def show(file: str, as_json: bool) -> None:
    """Print a saved snapshot."""
    from scriptdbg_editor import snapshots

    _show_snapshot(snapshots.load(file), as_json)


@snapshot.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@_json_option
def diff(before: str, after: str, as_json: bool) -> None:
    """Show what changed from A to B, and the threads that have not moved.

    The exit code is 1 if a value, a node or a thread differs, and 0 if not.
    """
    from scriptdbg_editor import snapshots

    found = snapshots.diff(snapshots.load(before), snapshots.load(after))
    if as_json:
        click.echo(json.dumps(found.to_wire()))
    else:
        _show(snapshots.diff_lines(found))
    sys.exit(_DIFFERS if found.differs else 0)


def _show_snapshot(taken: Snapshot, as_json: bool) -> None:
    from scriptdbg_editor import snapshots

    if as_json:
        click.echo(json.dumps(snapshots.document(taken)))
    else:
        _show(snapshots.lines(taken))


def _show(lines: Iterable[Line]) -> None:
    styled = (click.style(str(line), **_STYLES.get(line.kind, {})) for line in lines)
    click.echo("\n".join(styled), color=False if os.environ.get("NO_COLOR") else None)
