"""Target records: how a client finds the programs that are listening, and their tokens.

Each is a JSON file in a folder that only its user can enter. The folder is worked out here, not by
platformdirs, to keep that library out of the debugged process.
"""

from __future__ import annotations

import json
import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.schema import Struct

TOKEN_VARIABLE = "SCRIPTDBG_TOKEN"
FOLDER_VARIABLE = "SCRIPTDBG_TARGETS_DIR"


class TargetRecord(Struct):
    version: int = 1
    pid: int
    name: str
    address: str
    token: str


def records_folder() -> Path:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen)
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        return Path(runtime, "scriptdbg")
    # Windows gives each user a temporary folder of their own.
    user = "" if sys.platform == "win32" else f"-{os.getuid()}"
    return Path(tempfile.gettempdir(), f"scriptdbg{user}")


def write_record(record: TargetRecord) -> Path:
    """Publish a record atomically, and give the file to delete when the target ends."""
    folder = records_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _check_ours(folder)
    descriptor, draft = tempfile.mkstemp(dir=folder, suffix=".tmp")  # Readable by us alone.
    with open(descriptor, "w", encoding="utf-8") as file:
        json.dump(record.to_wire(), file)
    port = record.address.rpartition(":")[2]
    return Path(draft).replace(folder / f"{record.pid}-{port}.json")


def read_records() -> list[TargetRecord]:
    """The running targets, by pid. Records that killed ones left behind are deleted."""
    folder = records_folder()
    if not folder.is_dir():
        return []
    _check_ours(folder)
    records = []
    for path in folder.glob("*.json"):
        # A target may end while we read, and other files are none of our business.
        with suppress(OSError, ValueError, OverflowError, BadMessage):
            record = TargetRecord.from_wire(json.loads(path.read_bytes()), path.name)
            if _is_running(record.pid):
                records.append(record)
            else:
                path.unlink()
    return sorted(records, key=lambda record: record.pid)


def _check_ours(folder: Path) -> None:
    """Whoever can write to the folder could send our clients to a port of theirs."""
    if sys.platform == "win32":
        return
    status = folder.stat()
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(
            f"{folder} can be written by other users; set {FOLDER_VARIABLE} to a private folder"
        )


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":
        import ctypes  # os.kill would end the process here.

        synchronize, still_running = 0x00100000, 0x102
        kernel = ctypes.windll.kernel32
        handle = kernel.OpenProcess(synchronize, False, pid)
        running = bool(handle) and kernel.WaitForSingleObject(handle, 0) == still_running
        kernel.CloseHandle(handle)
        return running
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError):  # The second: another user has the pid now.
        return False
    return True
