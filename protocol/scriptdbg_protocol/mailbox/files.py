"""A mailbox's folder and files. Whoever can write to them can run code in the target."""

from __future__ import annotations

import functools
import os
import stat
import sys
from binascii import crc32
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scriptdbg_protocol.mailbox import MARKER

if sys.platform != "win32":
    import fcntl

KEEPS_OPEN = sys.platform != "win32"
"""There, a file that is open cannot be replaced."""

_SAFELY = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_BOOT_ID = "/proc/sys/kernel/random/boot_id"


class Refusal(OSError):
    """The mailbox may not be used. The text says why."""


def explain(error: OSError, folder: str) -> str:
    if isinstance(error, Refusal):
        return str(error)
    return f"cannot use the mailbox {folder}: {error.strerror or error}"


def check_folder(folder: str) -> None:
    status = os.lstat(folder)
    _check(folder, status, stat.S_IFDIR)
    if sys.platform != "win32" and status.st_mode & 0o022:
        raise Refusal(f"other users can write to {folder}; make it private with chmod 700")


def check_marker(folder: str) -> None:
    """Nothing reads it, so its mode is of no account."""
    with suppress(FileNotFoundError):
        path = os.path.join(folder, MARKER)
        _check(path, os.lstat(path), stat.S_IFREG)


def check_file(path: str, status: os.stat_result) -> None:
    _check(path, status, stat.S_IFREG)
    if status.st_nlink > 1:
        raise Refusal(f"{path} is a hard link, which a mailbox may not hold")
    if sys.platform != "win32" and status.st_mode & 0o066:
        raise Refusal(f"other users can read or write {path}, whose mode must be 600")


def _check(path: str, status: os.stat_result, kind: int) -> None:
    if stat.S_ISLNK(status.st_mode):
        raise Refusal(f"{path} is a symbolic link, which a mailbox does not follow")
    if stat.S_IFMT(status.st_mode) != kind:
        raise Refusal(f"{path} is not a {'folder' if kind == stat.S_IFDIR else 'regular file'}")
    if sys.platform != "win32" and status.st_uid != os.geteuid():
        raise Refusal(
            f"{path} belongs to user {status.st_uid}, and this is user {os.geteuid()}; "
            "run both sides of a mailbox as its owner"
        )


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except FileNotFoundError:
        return None


@functools.cache
def _machine() -> bytes:
    """The same for processes that surely see each other's locks."""
    if sys.platform == "win32":
        return b""
    try:
        with open(_BOOT_ID, "rb") as file:  # Containers share it, and virtual machines do not.
            return file.read()
    except OSError:
        return os.fsencode(" ".join(os.uname()))


class File:
    """One file, whatever becomes of its name."""

    def __init__(self, path: str, flags: int, lowest: int = 0) -> None:
        """The descriptor numbers below `lowest` may be kept for the program."""
        if status := status_of(path):
            check_file(path, status)
        self.path = path
        self.descriptor = os.open(path, flags | _SAFELY, 0o600)
        self._flags = flags & ~(os.O_CREAT | os.O_EXCL)
        try:
            self._status = os.fstat(self.descriptor)
            check_file(path, self._status)
        except OSError:
            os.close(self.descriptor)
            raise
        if sys.platform != "win32" and self.descriptor < lowest:
            with suppress(OSError):
                low = self.descriptor
                self.descriptor = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, lowest)
                os.close(low)
        if not KEEPS_OPEN:
            self.close()

    def matches(self, status: os.stat_result | None) -> bool:
        return status is not None and os.path.samestat(status, self._status)

    def read(self, offset: int, limit: int) -> bytes:
        with self._opened() as descriptor:
            size = os.lseek(descriptor, 0, os.SEEK_END)
            os.lseek(descriptor, offset, os.SEEK_SET)
            return os.read(descriptor, max(0, min(limit, size - offset)))

    def append(self, data: bytes) -> None:
        unwritten = memoryview(data)
        with self._opened() as descriptor:
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]

    @property
    def lock_name(self) -> int:
        """It differs for a copy of the file, and for whoever might not see our lock on it."""
        return crc32(b"%d %d %s" % (self._status.st_dev, self._status.st_ino, _machine())) or 1

    def lock(self) -> bool:
        """Until it is closed. Say whether that could be done."""
        if sys.platform != "win32" and KEEPS_OPEN:
            with suppress(OSError):
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
        return False

    def is_locked(self) -> bool | None:
        """By another. None where there are no locks. Two who ask at once do not see each other."""
        if sys.platform != "win32" and KEEPS_OPEN:
            try:
                with self._opened() as descriptor:
                    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    fcntl.flock(descriptor, fcntl.LOCK_UN)
                return False
            except BlockingIOError:
                return True
            except OSError:
                pass
        return None

    def close(self) -> None:
        with suppress(OSError):
            if self._is_open():
                os.close(self.descriptor)
        self.descriptor = -1

    def _is_open(self) -> bool:
        """The program may have closed our descriptor, and its number may now be the program's."""
        try:
            return self.matches(os.fstat(self.descriptor))
        except OSError:
            return False

    @contextmanager
    def _opened(self) -> Iterator[int]:
        if not KEEPS_OPEN:
            descriptor = os.open(self.path, self._flags | _SAFELY)
            try:
                if not self.matches(os.fstat(descriptor)):
                    raise FileNotFoundError("its file was replaced")
                yield descriptor
            finally:
                os.close(descriptor)
        elif self._is_open():
            yield self.descriptor
        else:
            raise FileNotFoundError("its file was closed")
