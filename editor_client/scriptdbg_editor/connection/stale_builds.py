"""Finding out that a target runs other text than the user has: a stale build."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import NamedTuple

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_protocol import replies
from scriptdbg_protocol.builds import GetSourceHashes, SourceHashes, hashes_of_file
from scriptdbg_protocol.targets import read_records

PATIENCE_SECONDS = 10.0
"""A slow disk at either end delays the session no longer."""

_MAX_FILE_BYTES = 64 * 1024 * 1024
_NAMED = 5

OwnPath = Callable[[str], str]
"""Gives this machine's path for one of the target's, or else that same path."""


class StaleFile(NamedTuple):
    target_path: str
    own_path: str


async def stale_files(client: Client, own_path: OwnPath = str) -> list[StaleFile]:
    """A file of which we have no copy is not stale."""
    is_remote = not listens_here(client.hello)
    with trio.move_on_after(PATIENCE_SECONDS), suppress(ConnectionLost, RequestError):
        hashes = await client.request(GetSourceHashes(unloaded=is_remote))
        folders = (hashes.root, client.hello.cwd) if is_remote else ()
        compare = partial(_compare, hashes, own_path, [each for each in folders if each])
        return await trio.to_thread.run_sync(compare, abandon_on_cancel=True)
    return []


def warning_of(stale: list[StaleFile]) -> str:
    names = [_shortened(each.own_path) for each in stale[:_NAMED]]
    more = f" and {len(stale) - _NAMED} more" if len(stale) > _NAMED else ""
    return (
        f"Stale build: the target does not run the text that you have in {', '.join(names)}{more}. "
        "Its lines and nodes may differ from yours."
    )


def remote_path(path: str) -> PurePath:
    """The target may be on another kind of system."""
    return PureWindowsPath(path) if PureWindowsPath(path).drive else PurePosixPath(path)


def listens_here(hello: replies.Hello) -> bool:
    """Then its paths are ours, and a file of the same name in our folder is another program's."""
    with suppress(OSError):
        if records := [it for it in read_records() if (it.pid, it.name) == (hello.pid, hello.name)]:
            return all(each.via is None for each in records)
    return hello.pid == os.getpid()  # It is our own process, which writes no record.


def _compare(hashes: SourceHashes, own_path: OwnPath, folders: list[str]) -> list[StaleFile]:
    stale = []
    for source in hashes.sources:
        for path in _candidates(source.path, own_path, folders):
            if (data := _read(path)) is not None:
                if source.hash not in hashes_of_file(data):
                    stale.append(StaleFile(source.path, os.path.abspath(path)))
                break
    return stale


def _candidates(path: str, own_path: OwnPath, folders: list[str]) -> Iterator[str]:
    """Where our copy may be, best first. Our working folder stands for each of `folders`."""
    theirs = remote_path(path)
    if (mapped := own_path(path)) != path:
        yield mapped
    elif theirs.is_absolute():
        for folder in map(remote_path, folders):
            if type(folder) is type(theirs) and theirs.is_relative_to(folder):
                yield str(Path(*theirs.relative_to(folder).parts))
        yield path


def _read(path: str) -> bytes | None:
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and os.path.getsize(path) <= _MAX_FILE_BYTES:
            return Path(path).read_bytes()
    return None


def _shortened(path: str) -> str:
    with suppress(OSError, ValueError):
        return str(Path(path).relative_to(Path.cwd()))
    return path
