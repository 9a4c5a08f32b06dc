"""The options with which `attach` and `edit` wait for a target that has no port."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

from scriptdbg_protocol.address import Destination


def _check_addresses(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> tuple[str, ...]:
    try:
        return tuple(str(Destination.parse(each)) for each in texts)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def waiting_options(command: Callable[..., None]) -> Callable[..., None]:
    listen = click.option(
        "--listen",
        metavar="[ws://]HOST:PORT",
        multiple=True,
        callback=_check_addresses,
        help="Wait here for `run --connect`. No HOST means loopback, and port 0 a free one.",
    )
    mailbox = click.option(
        "--mailbox",
        metavar="DIR",
        multiple=True,
        type=click.Path(file_okay=False, path_type=Path),
        help="Wait in this folder for `run --mailbox`.",
    )
    return listen(mailbox(command))
