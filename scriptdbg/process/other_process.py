"""What the system tells of another process. Linux tells the most."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

_PROC = Path("/proc")
_PYTHON_NAME = re.compile(r"python[\d.]*[dmtw]*(\.exe)?", re.IGNORECASE)
_PYTHON_LIBRARY = re.compile(r"(/.*)/lib(python\d\.\d+[dmt]*)\.so")


class NotReachable(Exception):
    """Its text names the cause."""


def exists(pid: int) -> bool:
    """On Windows, where asking would kill it, every process is taken to."""
    if pid == 0:  # To `kill`, that is our own group.
        return False
    try:
        if sys.platform != "win32":
            os.kill(pid, 0)
        return not _has_proc() or _status(pid, "State")[0] != "Z"
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)


def find_python(pid: int) -> str:
    """The interpreter that it runs, or one like the library that it embeds."""
    if sys.platform == "win32":
        return sys.executable
    try:
        os.kill(pid, 0)
        program = _program_of(pid)
    except PermissionError:
        raise NotReachable("we have no permission; run scriptdbg as its user, or as root") from None
    if program.endswith(" (deleted)"):
        raise NotReachable(f"its program has been replaced since it started: {program}")
    python = program if _PYTHON_NAME.fullmatch(Path(program).name) else _embedded(pid, program)
    trusted = (0, os.getuid(), int(os.environ.get("SUDO_UID") or 0))
    if _user_of(pid) != os.getuid() and os.stat(python).st_uid not in trusted:
        # We would run it with more rights than its owner has.
        raise NotReachable(f"its Python, {python}, is another user's; run scriptdbg as them")
    return python


def give_to_user_of(pid: int, paths: Iterable[Path]) -> None:
    if sys.platform != "win32" and (user := _user_of(pid)) != os.getuid():
        for path in paths:
            os.chown(path, user, -1)


def can_see(pid: int, path: Path) -> bool:
    return not _has_proc() or Path(f"{_PROC}/{pid}/root{path.resolve()}").exists()


def _program_of(pid: int) -> str:
    return os.readlink(_PROC / f"{pid}/exe") if _has_proc() else _ps(pid, "comm")


def _user_of(pid: int) -> int:
    return int(_status(pid, "Uid")[1] if _has_proc() else _ps(pid, "uid"))


def _embedded(pid: int, program: str) -> str:
    maps = os.fsdecode((_PROC / f"{pid}/maps").read_bytes()) if _has_proc() else ""
    if not (library := _PYTHON_LIBRARY.search(maps)):
        raise NotReachable(f"it is not Python, but {program}")
    folder, name = library.groups()
    if found := shutil.which(name, path=str(Path(folder).parent / "bin")) or shutil.which(name):
        return found
    raise NotReachable(f"it embeds {name}, and no program of that name is on PATH")


def _has_proc() -> bool:
    return (_PROC / "self/exe").exists()


def _status(pid: int, field: str) -> list[str]:
    lines = (_PROC / f"{pid}/status").read_text(errors="replace").splitlines()
    return next(line.split()[1:] for line in lines if line.startswith(f"{field}:"))


def _ps(pid: int, column: str) -> str:
    command = ["ps", "-o", f"{column}=", "-p", str(pid)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
