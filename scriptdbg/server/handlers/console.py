"""The program's console."""

from __future__ import annotations

from scriptdbg.core.errors import BadRequest, ScriptFailed, TimedOut
from scriptdbg.core.jobs import CaptureQueue, Job
from scriptdbg.core.leash import Leash
from scriptdbg.instruments.callbacks import Failed
from scriptdbg.instruments.console.commands import Commands, Completion, Refused
from scriptdbg.instruments.problems import Misuse
from scriptdbg.server import convert
from scriptdbg.server.console_sender import ConsoleSender, filter_from, message_struct
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.evaluation import checked_timeout
from scriptdbg.server.handlers.table import Served, admits, handles
from scriptdbg.telemetry import Telemetry
from scriptdbg_protocol import console

COMPLETER_SECONDS = 0.25
MAX_HISTORY_CHARACTERS = 1_000_000
"""In one reply, which keeps that within a frame of the wire."""


def _commands(exchange: Exchange) -> Commands:
    return exchange.debugger.feature(Telemetry).instruments.console.commands


@handles(Served.AT_ONCE, console.WatchConsole)
def _watch(request: console.WatchConsole, exchange: Exchange) -> None:
    only = None if request.filter is None else filter_from(request.filter)
    exchange.session.subscription(ConsoleSender).watch(only, with_history=request.history)


@handles(Served.AT_ONCE, console.GetConsole)
def _history(request: console.GetConsole, exchange: Exchange) -> console.ConsoleHistory:
    if request.count < 0:
        raise BadRequest("count cannot be negative")
    messages = exchange.debugger.feature(Telemetry).instruments.console.messages
    found = messages.newest(request.count, filter_from(request.filter or console.ConsoleFilter()))
    excess = (
        sum(len(each.text) + len(each.style.channel) for each in found) - MAX_HISTORY_CHARACTERS
    )
    while excess > 0:
        excess -= len(found.pop(0).text)
    return console.ConsoleHistory(
        messages=tuple(map(message_struct, found)),
        channels=tuple(sorted({each.style.channel for each in messages.all()})),
    )


@handles(Served.AT_ONCE, console.TieEvent)
def _tie(request: console.TieEvent, exchange: Exchange) -> None:
    sender = exchange.session.subscription(ConsoleSender)
    style = request.channel, request.verbosity, request.color or ""
    try:
        sender.instruments.console.tie(request.name, request.text or "", *style, owner=sender)
    except Misuse as misuse:
        raise BadRequest(str(misuse)) from None


@handles(Served.AT_ONCE, console.GetCommands)
def _list(request: console.GetCommands, exchange: Exchange) -> console.Commands:
    commands = _commands(exchange)
    patterns = (
        console.CommandPattern(pattern=each.text, help=each.help, place=each.handler.place)
        for each in commands.all()
    )
    return console.Commands(commands=tuple(patterns), has_default=commands.default() is not None)


@admits(console.RunCommand)
def _admit_command(request: console.RunCommand, exchange: Exchange) -> float:
    """A wrong line is refused at once, since main may never come to say so."""
    seconds = checked_timeout(request.timeout)
    if not exchange.debugger.is_started:  # It has had no chance to register any.
        return seconds
    try:
        _commands(exchange).check(request.line)
    except Refused as refusal:
        raise BadRequest(str(refusal)) from None
    return seconds


@handles(Served.BY_MAIN_WITH_SCRIPT, console.RunCommand)
def _run(request: console.RunCommand, exchange: Exchange, leash: Leash) -> console.CommandResult:
    debugger = exchange.debugger
    try:
        with debugger.timeline.changing("a console command changed the program"):
            text = _commands(exchange).run(request.line, debugger.feature(Telemetry).bound(leash))
    except Refused as refusal:
        raise BadRequest(str(refusal)) from None
    except Failed as failure:
        kind = ScriptFailed if leash.failure is None else type(leash.failure)
        raise kind(f"the command failed: {convert.bounded(str(failure))}") from None
    finally:
        with debugger.lock:  # What the command said comes before its answer.
            if exchange.session.is_subscribed(ConsoleSender):
                exchange.session.subscription(ConsoleSender).flush()
    return console.CommandResult(text=convert.bounded(text))


@handles(Served.BY_OWN_JOB, console.CompleteCommand)
def _complete(request: console.CompleteCommand, exchange: Exchange) -> None:
    debugger, commands, queue = exchange.debugger, _commands(exchange), CaptureQueue()
    known = commands.complete(request.line)

    def ask(leash: Leash) -> Completion:
        with debugger.timeline.changing("completing a command changed the program"):
            return commands.ask_completers(known, debugger.feature(Telemetry).bound(leash))

    def answer(outcome: object) -> None:
        found = outcome if isinstance(outcome, Completion) else known
        words, patterns = tuple(found.words), tuple(found.patterns)
        exchange.answer(console.Completions(start=found.start, words=words, patterns=patterns))

    if not known.completers:
        answer(known)
        return
    job, late = Job(ask, answer), TimedOut("main did not come to it")
    exchange.is_aside = True
    debugger.jobs.submit_capture(job, queue)
    # Once main takes the job, its leash's timer takes the place of this one.
    debugger.timers.start(job, COMPLETER_SECONDS, lambda: debugger.jobs.withdraw(job, queue, late))
