"""Python's watchpoints.

No tracer could serve: none reports a `setattr`, and on 3.11 any slows down every line. So a watch
puts a descriptor on the class, under the attribute's name, which leaves all other code as it is.
"""

from __future__ import annotations

from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python.feeds.watchpoints.watcher import PythonWatcher
from scriptdbg.languages.python.threads import Roster


def install(debugger: Debugger, roster: Roster) -> None:
    debugger.feature(Watchpoints).add_watcher(PythonWatcher(roster))
