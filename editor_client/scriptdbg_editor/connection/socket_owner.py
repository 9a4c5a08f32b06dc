"""Whose process is at the other end of a loopback connection. Only Linux says."""

from __future__ import annotations

import os
import socket
import sys

_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")  # Java reaches an IPv4 port from an IPv6 socket.
_ESTABLISHED = "01"
"""The owner of a socket that is closing is listed as root."""


def can_tell() -> bool:
    return os.path.exists(_TABLES[0])


def is_our_user(their_end: tuple[str, int], our_end: tuple[str, int]) -> bool:
    theirs, ours = _spell(*their_end), _spell(*our_end)
    mapped = "0" * 16 + _word(b"\0\0\xff\xff")
    for table in filter(os.path.exists, _TABLES):
        with open(table, encoding="ascii") as rows:
            for row in rows:
                _, local, remote, state, _, _, _, user, *_ = row.split()
                ends = local.removeprefix(mapped), remote.removeprefix(mapped)
                if ends == (theirs, ours) and state == _ESTABLISHED:
                    return int(user) == os.geteuid()
    return False


def _spell(host: str, port: int) -> str:
    return f"{_word(socket.inet_aton(host))}:{port:04X}"


def _word(packed: bytes) -> str:
    return f"{int.from_bytes(packed, sys.byteorder):08X}"
