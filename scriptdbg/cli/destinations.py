"""Checks of a file that a command is to write."""

from __future__ import annotations

import os
from pathlib import Path

import click

from scriptdbg_protocol.tape_names import SOURCE_SUFFIXES, would_spoil


def check_tape_destination(option: str, path: Path) -> None:
    check_destination(option, path, "tape")
    if would_spoil(path):
        raise click.UsageError(f"{option} would replace {path}, which is not a tape.")


def check_destination(option: str, path: Path, what: str) -> None:
    """Before the run, so that none of it is lost."""
    check_folder_of(option, path)
    is_special = os.path.exists(path) and not os.path.isfile(path)
    if path.name.endswith((*SOURCE_SUFFIXES, ".godot")) or is_special:
        raise click.UsageError(f"{option} names the {what} to write, and {path} cannot be one.")


def check_folder_of(option: str, path: Path) -> None:
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):
        raise click.UsageError(f"{option}: cannot make a file in {path.parent}.")
