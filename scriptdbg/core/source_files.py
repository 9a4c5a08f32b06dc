"""The sources as they are on disk. All of this may be slow, so call it with no lock held."""

from __future__ import annotations

import os
import stat
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from scriptdbg.core.language import Source
from scriptdbg.core.sources import Sources
from scriptdbg.core.switching import quick_switches

MAX_SCRIPTS = 5000
MAX_ENTRIES = 50_000
MAX_SECONDS = 2.0
"""A project's folder may be a home directory, or on a slow network."""
MAX_SCRIPT_BYTES = 2 * 1024 * 1024
"""However it is encoded, this much fits a frame of the wire."""

_FOREIGN_NAMES = {"__pycache__", "__pypackages__", "node_modules", "site-packages", "dist-packages"}
_FOREIGN_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".gdignore", "project.godot"}
"""A folder that holds one of these is no part of the project around it."""
_CLOCK_GRAIN_SECONDS = 2.0
"""A file can change again within this long, and keep its times."""


def list_own(sources: Sources) -> tuple[str | None, list[str]]:
    """The project's folder, and the program's own scripts, in order. If the search has to be cut
    short, it has found the nearest."""
    loaded = sources.by_real_path()
    found = {path: each.path for path, each in loaded.items() if not each.is_library}
    roots = [
        (folder, language.script_suffixes)
        for language in sources.languages
        for folder in language.project_folders()
    ]
    with quick_switches():
        for entry in _scripts(roots):
            if len(found) >= MAX_SCRIPTS:
                break
            if (path := Path(entry)) not in loaded and _is_readable(entry):
                found[path] = entry.path
    return str(roots[0][0]) if roots else None, sorted(filter(_can_be_sent, found.values()))


def _scripts(roots: list[tuple[Path, tuple[str, ...]]]) -> Iterator[os.DirEntry[str]]:
    """Those with their root's suffixes, nearest first. No link is followed."""
    room, deadline = MAX_ENTRIES, time.monotonic() + MAX_SECONDS

    def is_in_time(entry: object = None) -> bool:
        return time.monotonic() < deadline

    pending = deque((str(folder), suffixes, True) for folder, suffixes in roots)
    while pending and room and is_in_time():
        folder, suffixes, is_root = pending.popleft()
        with suppress(OSError):
            with os.scandir(folder) as listing:
                entries = {it.name: it for it in takewhile(is_in_time, islice(listing, room))}
            room -= len(entries)
            if not (is_root or _FOREIGN_MARKS.isdisjoint(entries)):
                continue
            for name in takewhile(is_in_time, sorted(entries.keys() - _FOREIGN_NAMES)):
                if name.startswith("."):
                    continue
                if entries[name].is_dir(follow_symlinks=False):
                    pending.append((entries[name].path, suffixes, False))
                elif name.endswith(suffixes):
                    yield entries[name]


def _is_readable(entry: os.DirEntry[str]) -> bool:
    try:
        facts = entry.stat(follow_symlinks=False)
    except OSError:
        return False
    is_plain = stat.S_ISREG(facts.st_mode) and facts.st_size <= MAX_SCRIPT_BYTES
    return is_plain and os.access(entry, os.R_OK)


def _can_be_sent(path: str) -> bool:
    """A name that is not valid UTF-8 would not come back the same."""
    return path.encode(errors="replace").decode() == path


class ChangeFinder:
    """It reads a file again only once that has been touched. Any thread may use it."""

    def __init__(self) -> None:
        self._verdicts: dict[Path, tuple[Source, object, bool]] = {}

    def has_changed(self, source: Source) -> bool:
        path = source.real_path()
        try:
            facts = os.stat(path)
            signature = facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
            known = self._verdicts.get(path)
            if known is not None and known[0] is source and known[1] == signature:
                return known[2]
            is_same = stat.S_ISREG(facts.st_mode) and source.matches_file(path.read_bytes())
        except OSError:
            return True
        if time.time() - facts.st_ctime > _CLOCK_GRAIN_SECONDS:
            self._verdicts[path] = source, signature, not is_same
        return not is_same
