"""The profiler."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.debugger import Debugger
from scriptdbg.instruments.problems import encodable
from scriptdbg.instruments.profiler.threads import ThreadTree
from scriptdbg.instruments.profiler.tree import Subject
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.spellings import Spellings
from scriptdbg.telemetry.profiling import Profiling, ProfilingFinished, ProfilingSwitched, Timings
from scriptdbg_protocol import profiling

_MAX_NAME = 400


@handles(Served.AT_ONCE, profiling.SetProfiling)
def _switch(request: profiling.SetProfiling, exchange: Exchange) -> None:
    feature = exchange.debugger.feature(Profiling)
    feature.switch(sections=request.sections, functions=request.functions)


@handles(Served.AT_ONCE, profiling.ResetProfile)
def _reset(request: profiling.ResetProfile, exchange: Exchange) -> None:
    exchange.debugger.feature(Profiling).reset()


@handles(Served.ASIDE, profiling.GetProfile)
def _get(request: profiling.GetProfile, exchange: Exchange) -> Callable[[], profiling.Profile]:
    return lambda: profile_of(exchange.debugger)


@convert.tells(ProfilingSwitched)
def _switched(news: ProfilingSwitched, spellings: Spellings) -> profiling.ProfilingChanged:
    return profiling.ProfilingChanged(sections=news.sections, functions=news.functions)


@convert.tells(ProfilingFinished)
def _finished(news: ProfilingFinished, spellings: Spellings) -> profiling.FinalProfile:
    return profiling.FinalProfile(profile=_message(news.timings))


def profile_of(debugger: Debugger) -> profiling.Profile:
    """Any thread may call it, and it waits for none."""
    return _message(debugger.feature(Profiling).timings())


def _message(timings: Timings) -> profiling.Profile:
    indices: dict[Subject, int] = {}
    threads = tuple(_thread_profile(each, indices) for each in timings.threads)
    profiled = (
        profiling.Profiled(
            kind=each.kind,
            name=encodable(each.name[:_MAX_NAME]),
            path=each.path and encodable(each.path),
            line=each.line,
            anchor=each.anchor,
        )
        for each in indices
    )
    return profiling.Profile(
        seconds=max(timings.seconds, 0.0),
        profiled=tuple(profiled),
        threads=threads,
        notes=tuple(timings.notes),
    )


def _thread_profile(thread: ThreadTree, indices: dict[Subject, int]) -> profiling.ThreadProfile:
    nodes = thread.tree.nodes
    places = {node: place for place, node in enumerate(nodes)}
    parents = tuple(places.get(node.parent, -1) if node.parent else -1 for node in nodes)
    own = tuple(_nanoseconds(node.own) for node in nodes)
    waiting = tuple(_nanoseconds(node.waiting) for node in nodes)
    total = [*map(sum, zip(own, waiting, strict=True))]
    for place in reversed(range(len(nodes))):
        if parents[place] >= 0:
            total[parents[place]] += total[place]
    return profiling.ThreadProfile(
        thread=thread.number,
        name=encodable(thread.name[:_MAX_NAME]),
        ended=thread.has_ended,
        parents=parents,
        what=tuple(indices.setdefault(node.subject, len(indices)) for node in nodes),
        calls=tuple(node.calls for node in nodes),
        total=tuple(total),
        own=own,
        waiting=waiting,
    )


def _nanoseconds(seconds: float) -> int:
    """A signal handler in the middle of an event can leave a node a little short."""
    return max(round(seconds * 1e9), 0)
