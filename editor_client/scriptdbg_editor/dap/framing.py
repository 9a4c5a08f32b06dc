"""Messages to bytes and back. After bad bytes, the decoder finds the next message."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

Json = dict[str, Any]

MAX_MESSAGE_BYTES = 16 * 1024 * 1024

_MAX_HEADER_BYTES = 1024
_LENGTH = re.compile(rb"content-length:([^\r\n]{0,100}+)\r?\n", re.IGNORECASE)
"""Bodies are searched with it too, so it is bounded and never backtracks."""
_HEADER = re.compile(rb"\s*(?:content-[a-z]+:[^\r\n]*\r?\n)+\r?\n", re.IGNORECASE)
_HEADER_SO_FAR = re.compile(rb"\s*(?:content-[a-z]+:[^\r\n]*\r?\n)*\r?([^\r\n]*)\r?", re.IGNORECASE)
_SEQ = re.compile(rb'"seq"\s*:\s*([0-9]{1,9})\b')
_COMMAND = re.compile(rb'"command"\s*:\s*"(\w{1,80})"')


class Garbled(NamedTuple):
    cause: str
    seq: int | None = None
    """That of the request that it was meant to be, if it shows."""
    command: str = ""


def encode(message: Json) -> bytes:
    body = json.dumps(message, separators=(",", ":")).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Decoder:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._is_skipping = False
        """What comes before the next header belongs to a fault that has been told."""
        self._searched = 0
        """How much of an unfinished message is known to have no header in it."""

    @property
    def is_midway(self) -> bool:
        return bool(self._buffer) and not self._is_skipping

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next(self, *, has_stalled: bool = False) -> Json | Garbled | None:
        """None if more bytes are needed. Once none have come for a while, say `has_stalled`: a
        length that is too large would otherwise keep a whole message waiting."""
        if self._is_skipping and not self._skip_to_header():
            return None
        if (header := _HEADER.match(self._buffer, 0, _MAX_HEADER_BYTES)) is None:
            return None if self._may_be_header() else self._refuse_header("is no header")
        declared = _LENGTH.search(header[0])
        if declared is None or not declared[1].strip().isdigit():
            return self._refuse_header("does not give a Content-Length in digits")
        start, length = header.end(), int(declared[1])
        if length > MAX_MESSAGE_BYTES:
            return self._refuse_header(f"is over the limit of {MAX_MESSAGE_BYTES} bytes")
        is_short = len(self._buffer) < start + length
        # JSON cannot hold a header, as it has no line breaks in its strings.
        unsearched, self._searched = max(start, self._searched - _MAX_HEADER_BYTES), 0
        if is_short and not has_stalled and not _LENGTH.search(self._buffer, unsearched):
            self._searched = len(self._buffer)
            return None
        return self._take_body(start, length, is_short)

    def _take_body(self, start: int, length: int, is_short: bool) -> Json | Garbled | None:
        body = bytes(self._buffer[start : start + length])
        try:
            if not is_short:
                message = json.loads(body.decode())
                del self._buffer[: start + length]
                return message if isinstance(message, dict) else Garbled("it is not a JSON object")
            problem = "it ends too soon"
        except (ValueError, RecursionError) as error:
            problem = str(error)
        following = _LENGTH.search(self._buffer, start)
        end = following.start() if following else len(self._buffer)
        whole = bytes(self._buffer[start:end])
        if (true_length := _json_length(whole)) is not None:
            cause = f"its Content-Length is {length}, but it has {true_length} bytes"
        elif is_short and not following:
            return None  # It may only be slow.
        else:
            cause, end = f"it is not valid JSON ({problem})", min(end, start + length)
        return self._refuse(cause, end, whole)

    def _may_be_header(self) -> bool:
        so_far = len(self._buffer) < _MAX_HEADER_BYTES and _HEADER_SO_FAR.fullmatch(self._buffer)
        return bool(so_far and b"content-".startswith(so_far[1][:8].lower()))

    def _refuse_header(self, problem: str) -> Garbled:
        first_line = bytes(self._buffer[:_MAX_HEADER_BYTES]).strip().partition(b"\n")[0]
        shown = first_line[:60].decode(errors="replace").strip()
        skipped = len(self._buffer) - len(self._buffer.lstrip()) + 1
        following = _LENGTH.search(self._buffer, skipped)
        rest = bytes(self._buffer[: following.start() if following else None])
        return self._refuse(f"{shown!r} {problem}", skipped, rest)

    def _refuse(self, cause: str, size: int, clues: bytes) -> Garbled:
        del self._buffer[:size]
        self._is_skipping = True
        seq, command = _SEQ.search(clues), _COMMAND.search(clues)
        return Garbled(cause, int(seq[1]) if seq else None, command[1].decode() if command else "")

    def _skip_to_header(self) -> bool:
        found = _LENGTH.search(self._buffer)
        del self._buffer[: found.start() if found else -_MAX_HEADER_BYTES]
        self._is_skipping = found is None
        return found is not None


def _json_length(data: bytes) -> int | None:
    """The size of the object that they begin with, if they do."""
    try:
        text = data.decode()
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return len(text[:end].encode()) if isinstance(value, dict) else None
