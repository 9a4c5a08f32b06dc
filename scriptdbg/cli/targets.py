"""`scriptdbg targets`."""

from __future__ import annotations

import click

from scriptdbg.cli.help import Command


@click.command(cls=Command)
@click.option("--json", is_flag=True, help="Print one JSON object a line.")
def targets(json: bool) -> None:
    """List the running programs that you can attach to."""
    from scriptdbg_editor import ConnectError
    from scriptdbg_editor.terminal.targets import list_targets

    try:
        list_targets(json=json)
    except ConnectError as error:
        raise click.ClickException(str(error)) from None
