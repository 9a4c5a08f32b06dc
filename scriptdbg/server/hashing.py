"""The hashes of a program's own sources. It reads files, so call it with no lock held."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Source
from scriptdbg.core.source_files import MAX_SCRIPTS, MAX_SECONDS, list_own
from scriptdbg.core.sources import Sources
from scriptdbg.core.switching import quick_switches
from scriptdbg_protocol.builds import SourceHash, SourceHashes, hash_of_text, hashes_of_file


def source_hashes(sources: Sources, *, unloaded: bool) -> SourceHashes:
    own = [each for each in sources.all() if not each.is_library]
    hashes = chain(map(_of_loaded, own), _of_unloaded(sources, own) if unloaded else ())
    roots = (str(folder) for each in sources.languages for folder in each.project_folders())
    with quick_switches():
        return SourceHashes(sources=tuple(islice(hashes, MAX_SCRIPTS)), root=next(roots, None))


def _of_loaded(source: Source) -> SourceHash:
    """A language may have read the text only when a debugger came, and know it is not what runs."""
    found = hash_of_text(source.text)
    with suppress(OSError):
        if os.path.isfile(path := source.real_path()):
            data = path.read_bytes()
            if found in hashes_of_file(data) and not source.matches_file(data):
                return SourceHash(path=source.path)
    return SourceHash(path=source.path, hash=found)


def _of_unloaded(sources: Sources, loaded: list[Source]) -> Iterator[SourceHash]:
    paths = set(list_own(sources)[1]) - {each.path for each in loaded}
    deadline = time.monotonic() + MAX_SECONDS
    for path in sorted(paths, key=lambda each: (len(Path(each).parts), each)):
        if time.monotonic() > deadline:
            return
        with suppress(BadRequest):
            yield SourceHash(path=path, hash=hash_of_text(sources.text(path)[1]))
