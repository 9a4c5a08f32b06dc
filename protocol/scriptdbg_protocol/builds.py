"""Which text a target runs. Docstrings here go into the protocol reference."""

from __future__ import annotations

import codecs
import hashlib
import tokenize
from contextlib import suppress

from scriptdbg_protocol.message import Reply, Request
from scriptdbg_protocol.schema import Struct


class SourceHash(Struct):
    """`hash` is the SHA-256, in hex, of the text in UTF-8, with no byte order mark and with each
    line ending in LF. It is absent if the file was changed after the program loaded it, and before
    the debugger could read it."""

    path: str
    hash: str | None = None


class SourceHashes(Reply, name="source_hashes"):
    """`root` is the project's folder."""

    sources: tuple[SourceHash, ...]
    root: str | None = None


class GetSourceHashes(Request[SourceHashes], name="get_source_hashes"):
    """Hash the program's own loaded sources, so that a client can warn of a stale build. With
    `unloaded`, also the project's other scripts, as many as can be read in two seconds."""

    unloaded: bool = False


def hash_of_text(text: str) -> str:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return hashlib.sha256(plain.encode(errors="surrogatepass")).hexdigest()


def hashes_of_file(data: bytes) -> set[str]:
    """One for each encoding that a language might read it in."""
    encodings = {"utf-8"}
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings.add("utf-16")
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings.add("utf-32")
    with suppress(SyntaxError, LookupError, UnicodeError):  # 3.14 tries the codec that is named.
        encodings.add(tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)[0])
    hashes = set()
    for encoding in encodings:
        with suppress(LookupError, UnicodeError):
            hashes.add(hash_of_text(data.decode(encoding, "replace")))
    return hashes
