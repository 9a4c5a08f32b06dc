"""Python's trace."""

from __future__ import annotations

from scriptdbg.analysis.trace import Trace
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.traced import PythonFeed


def install(debugger: Debugger, roster: Roster) -> None:
    feed = debugger.feature(PythonFeed)
    feed.roster = roster
    if roster.is_traced:
        debugger.feature(Trace).add_feed(feed)
