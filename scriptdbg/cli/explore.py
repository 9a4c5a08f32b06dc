"""`scriptdbg explore`."""

import click


@click.command()
def explore() -> None:
    """Search a GDScript program's schedules for one that fails."""
    raise click.ClickException("explore is being written.")
