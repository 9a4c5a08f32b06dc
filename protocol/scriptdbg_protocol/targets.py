"""Target records: how a client finds the programs that are listening, and their tokens.

Each is a JSON file in a folder that only its user can enter. A target holds its file open and
locked, which the system undoes however the target dies; a pid could be a zombie's, or be reused.
"""

from __future__ import annotations

import json
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.schema import Struct

if sys.platform != "win32":
    import fcntl

TOKEN_VARIABLE = "SCRIPTDBG_TOKEN"
FOLDER_VARIABLE = "SCRIPTDBG_TARGETS_DIR"
USHER_VARIABLE = "_SCRIPTDBG_USHER"
"""Names a file. While that exists, someone brings a client to each followed child process."""


class TargetRecord(Struct):
    version: int = 1
    pid: int
    name: str
    address: str
    token: str
    via: str | None = None
    """`tcp`, `ws` or `mailbox` if `address` is a gateway's. Then `pid` is no process of ours."""
    host: str | None = None
    """What such a target calls its machine."""


def records_folder() -> Path:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen)
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        return Path(runtime, "scriptdbg")
    if sys.platform == "win32":  # Each user has a temporary folder of their own.
        return Path(tempfile.gettempdir(), "scriptdbg")
    return Path(tempfile.gettempdir(), f"scriptdbg-{os.getuid()}")


@contextmanager
def published(record: TargetRecord) -> Iterator[Path]:
    """Keep a record in the folder for the length of the block.

    The child of a fork that leaves the block only closes its copy of the file.
    """
    publisher = os.getpid()
    folder = records_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _check_ours(folder)
    read_records()  # Clears what killed targets left, even if nobody ever lists them.
    descriptor, name = tempfile.mkstemp(".json", f"{record.pid}-", folder)  # Readable by us alone.
    status = os.fstat(descriptor)
    try:
        with open(descriptor, "wb", buffering=0, closefd=False) as file:
            if sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_EX)
            file.write(json.dumps(record.to_wire()).encode())
        yield Path(name)
    finally:
        with suppress(OSError):  # The program may have closed it, and have the number by now.
            if os.path.samestat(status, os.fstat(descriptor)):
                os.close(descriptor)
        if os.getpid() == publisher:
            with suppress(OSError):
                os.unlink(name)


def read_records() -> list[TargetRecord]:
    """The running targets, by pid. Records that killed ones left behind are deleted."""
    folder = records_folder()
    if not folder.is_dir():
        return []
    _check_ours(folder)
    records = []
    for path in folder.glob("*.json"):
        # A target may be starting or ending, and other files are none of our business.
        with suppress(OSError, ValueError, RecursionError, BadMessage):
            record = TargetRecord.from_wire(json.loads(path.read_bytes()), path.name)
            if not _delete_if_abandoned(path):
                records.append(record)
    return sorted(records, key=lambda record: record.pid)


def _delete_if_abandoned(path: Path) -> bool:
    try:
        if sys.platform != "win32":  # There, a file that is open cannot be deleted.
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        path.unlink()
    except (BlockingIOError, PermissionError):
        return False
    return True


def _check_ours(folder: Path) -> None:
    """Whoever can write to the folder could send our clients to a port of theirs."""
    if sys.platform == "win32":
        return
    status = folder.stat()
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(
            f"{folder} can be written by other users; set {FOLDER_VARIABLE} to a private folder"
        )
