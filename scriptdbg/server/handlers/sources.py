"""The program's files. Whatever may look at the disk many times does so aside."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.source_files import MAX_SCRIPTS, list_own
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.hashing import source_hashes
from scriptdbg_protocol import builds, replies, requests


@handles(Served.ASIDE, requests.GetSources)
def _get_sources(
    request: requests.GetSources, exchange: Exchange
) -> replies.Sources | Callable[[], replies.Sources]:
    sources, spell = exchange.debugger.sources.copy(), exchange.session.spellings.spell
    if not request.own:
        return replies.Sources(paths=tuple(spell(each.path) for each in sources.all()))

    def look() -> replies.Sources:
        root, paths = list_own(sources)
        return replies.Sources(paths=tuple(map(spell, paths)), root=root and spell(root))

    return look


@handles(Served.ASIDE, requests.GetChangedSources)
def _get_changed(
    request: requests.GetChangedSources, exchange: Exchange
) -> Callable[[], replies.Sources]:
    if len(request.paths) > MAX_SCRIPTS:  # The work would go on long after its client had gone.
        raise BadRequest(f"ask about at most {MAX_SCRIPTS} paths at once, not {len(request.paths)}")
    sources, finder = exchange.debugger.sources.copy(), exchange.session.change_finder

    def has_changed(spelling: str) -> bool:
        return any(map(finder.has_changed, sources.spelled(spelling)))

    return lambda: replies.Sources(paths=tuple(filter(has_changed, dict.fromkeys(request.paths))))


@handles(Served.ASIDE, builds.GetSourceHashes)
def _get_hashes(
    request: builds.GetSourceHashes, exchange: Exchange
) -> Callable[[], builds.SourceHashes]:
    sources = exchange.debugger.sources.copy()
    return lambda: source_hashes(sources, unloaded=request.unloaded)


@handles(Served.AT_ONCE, requests.GetSource)
def _get_source(request: requests.GetSource, exchange: Exchange) -> replies.Source:
    path, text = exchange.debugger.sources.text(request.path)
    return replies.Source(path=exchange.session.spellings.spell(path), text=text)
