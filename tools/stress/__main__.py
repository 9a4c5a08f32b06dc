from __future__ import annotations

import sys
import time
from collections import Counter

import click

from tools.stress.failure import Failure
from tools.stress.run import Summary, stress
from tools.stress.subjects import SUBJECTS


@click.command()
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--commands",
    type=click.IntRange(min=1000),
    default=100_000,
    show_default=True,
    help="For each language.",
)
@click.option(
    "--language",
    "languages",
    type=click.Choice(list(SUBJECTS)),
    multiple=True,
    help="By default, all of them.",
)
@click.option("--verbose", is_flag=True, help="Show progress, and how each kind of command fared.")
def main(seed: int, commands: int, languages: tuple[str, ...], verbose: bool) -> None:
    """Send random commands to threaded programs, which run on this Python, from clients that are
    killed, cut off and stalled. Exits with 1 if one hangs, loses a hit, changes a result, or grows
    in memory, threads or file descriptors. It needs Linux."""
    has_failed = False
    for language in languages or SUBJECTS:
        began = time.monotonic()
        try:
            summary = stress(
                language, seed, commands, tell=_show_tally if verbose else lambda _: None
            )
        except Failure as failure:
            has_failed = True
            click.echo(f"{language} FAILED with seed {seed}: {failure}\n", err=True)
        else:
            click.echo(f"{language} passed with seed {seed}, in {time.monotonic() - began:.0f} s")
            _show(summary, verbose)
    sys.exit(has_failed)


def _show_tally(tally: Counter[str]) -> None:
    click.echo("  " + ", ".join(f"{count} {what}" for what, count in sorted(tally.items())))


def _show(summary: Summary, verbose: bool) -> None:
    obeyed, refused = summary.obeyed, summary.refused
    _show_tally(summary.tally)
    click.echo(f"  {obeyed.total()} requests were obeyed, and {refused.total()} refused")
    click.echo(f"  after warm-up: {summary.warm}\n  at the end:    {summary.last}")
    for name in sorted(obeyed + refused) if verbose else ():
        click.echo(f"  {obeyed[name]:7} {refused[name]:7} {name}")


main()
