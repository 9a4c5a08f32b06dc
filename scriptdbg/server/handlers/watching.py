"""Setting watchpoints, and reading their log."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from scriptdbg.analysis.watching.log import Entry, Page
from scriptdbg.analysis.watching.log_file import LogFile
from scriptdbg.analysis.watching.model import On, Options, Subject, Watchpoint
from scriptdbg.analysis.watching.targets import ClassMember, parse_target
from scriptdbg.analysis.watching.watchpoints import (
    LogClosed,
    WatchpointChanged,
    WatchpointRemoved,
    Watchpoints,
)
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Cancelled, disowned
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
from scriptdbg.core.triggers import Trigger, check_length
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.evaluation import submit_in_frame
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import watching
from scriptdbg_protocol.watch_rows import watch_row

MAX_ENTRIES_IN_A_REPLY = 10_000

_Found = tuple[str, Subject]


def open_log(debugger: Debugger) -> None:
    """Have the hits of `--watch` go to the file of `--watch-log`, if there is one."""
    if debugger.checks.watch_log is not None:
        file, spellings = LogFile(debugger.checks.watch_log), Spellings()
        log = debugger.feature(Watchpoints).log
        log.write_out = lambda index, entry: file.write(watch_row(_entry(index, entry, spellings)))


@handles(Served.BY_OWN_JOB, watching.AddWatchpoint)
def _add(request: watching.AddWatchpoint, exchange: Exchange) -> None:
    if not check_length(request.target).strip():
        raise BadRequest("a watchpoint needs a target, such as Player.hp")
    debugger, options = exchange.debugger, _options(request)
    watchpoints = debugger.feature(Watchpoints)

    def finish(outcome: object) -> None:
        """Only now is it added: a search that was given up may yet run to its end."""
        with debugger.lock:
            if not isinstance(outcome, Exception):
                try:
                    if not debugger.machine.attached:
                        raise Cancelled("the client has gone")
                    make = watchpoints.propose if request.dry_run else watchpoints.add
                    outcome = _listing([make(*cast(_Found, outcome), options)])
                    debugger.settle()
                except Exception as error:  # Our own faults too: this may be a script thread.
                    outcome = disowned(error)
            exchange.answer(outcome)

    def find(context: Context, frame: Frame | None, leash: Leash) -> _Found:
        with debugger.timeline.looking(request.target):
            return watchpoints.find_in(context, frame, request.target, leash)

    is_in_frame = request.frame is not None or request.tid is not None
    if request.node_id is not None and is_in_frame:
        raise BadRequest("a watchpoint takes a frame or a node, and not both")
    if request.node_id is not None:
        if (scene := exchange.session.hub.captures.scene) is None:
            raise BadRequest("this program has no scene, and so no nodes")
        finish(watchpoints.find_on(scene.peek(request.node_id), request.target.strip()))
    elif is_in_frame:
        submit_in_frame(exchange, request.tid, request.frame or 0, find, finish)
    else:
        target = parse_target(request.target)
        finish((str(target), target))


@handles(Served.AT_ONCE, watching.ChangeWatchpoint)
def _change(request: watching.ChangeWatchpoint, exchange: Exchange) -> watching.Watchpoints:
    watchpoints = exchange.debugger.feature(Watchpoints)
    watchpoint = watchpoints.get(request.watchpoint_id)
    changed = replace(_struct(watchpoint), **request.to_wire())
    watchpoints.change(watchpoint, _options(changed, changed.enabled))
    return _listing([watchpoint])


@handles(Served.AT_ONCE, watching.RemoveWatchpoint)
def _remove(request: watching.RemoveWatchpoint, exchange: Exchange) -> None:
    watchpoints = exchange.debugger.feature(Watchpoints)
    watchpoints.remove(watchpoints.get(request.watchpoint_id))


@handles(Served.AT_ONCE, watching.GetWatchpoints)
def _get(request: watching.GetWatchpoints, exchange: Exchange) -> watching.Watchpoints:
    watchpoints = exchange.debugger.feature(Watchpoints)
    watchpoints.review()
    return _listing(watchpoints)


@handles(Served.AT_ONCE, watching.GetWatchLog)
def _get_log(request: watching.GetWatchLog, exchange: Exchange) -> watching.WatchLog:
    if request.count < 0 or (request.start or 0) < 0:
        raise BadRequest("start and count cannot be negative")

    def is_wanted(entry: Entry) -> bool:
        is_its = request.watchpoint_id in (None, entry.watchpoint_id)
        return is_its and request.frame in (None, entry.frame)

    log = exchange.debugger.feature(Watchpoints).log
    page = log.read(request.start, min(request.count, MAX_ENTRIES_IN_A_REPLY), is_wanted)
    entries = _entries(page, exchange.session.spellings)
    return watching.WatchLog(entries=entries, first=page.first, end=page.end)


@convert.tells(WatchpointChanged)
def _changed(news: WatchpointChanged, spellings: Spellings) -> watching.WatchpointChanged:
    return watching.WatchpointChanged(watchpoint=_struct(news.watchpoint))


@convert.tells(WatchpointRemoved)
def _removed(news: WatchpointRemoved, spellings: Spellings) -> watching.WatchpointRemoved:
    return watching.WatchpointRemoved(watchpoint_id=news.id)


@convert.tells(LogClosed)
def _closed(news: LogClosed, spellings: Spellings) -> watching.WatchLogClosed:
    page = news.page
    return watching.WatchLogClosed(
        entries=_entries(page, spellings), first=page.first, end=page.end
    )


def _options(given: watching.AddWatchpoint | watching.Watchpoint, enabled: bool = True) -> Options:
    condition, hit_condition = (
        (each or "").strip() or None for each in (given.condition, given.hit_condition)
    )
    return Options(On(given.on), Trigger(condition, hit_condition, enabled=enabled), given.logs)


def _listing(watchpoints: Iterable[Watchpoint]) -> watching.Watchpoints:
    return watching.Watchpoints(watchpoints=tuple(map(_struct, watchpoints)))


def _struct(watchpoint: Watchpoint) -> watching.Watchpoint:
    options = watchpoint.options
    return watching.Watchpoint(
        watchpoint_id=watchpoint.id,
        target=watchpoint.target,
        on=options.on.value,
        state=watchpoint.standing.state,
        every_instance=isinstance(watchpoint.subject, ClassMember),
        condition=options.trigger.condition,
        hit_condition=options.trigger.hit_condition,
        logs=options.logs,
        enabled=options.trigger.enabled,
        hits=watchpoint.hits,
        message=watchpoint.standing.message,
    )


def _entries(page: Page, spellings: Spellings) -> tuple[watching.WatchEntry, ...]:
    return tuple(_entry(index, entry, spellings) for index, entry in page.entries)


def _entry(index: int, entry: Entry, spellings: Spellings) -> watching.WatchEntry:
    return watching.WatchEntry(
        index=index,
        watchpoint_id=entry.watchpoint_id,
        target=entry.target,
        object=entry.holder,
        access="write" if entry.is_write else "read",
        frame=entry.frame,
        tid=convert.tid(entry.thread),
        thread=entry.thread,
        thread_name=entry.thread_name,
        where=convert.stack_frame(entry.where, spellings) if entry.where else None,
        caller=convert.stack_frame(entry.caller, spellings) if entry.caller else None,
        old=entry.old,
        new=entry.new,
        label=entry.label,
    )
