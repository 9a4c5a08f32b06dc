"""Opening a running Python to clients from outside, with `sys.remote_exec`."""

from __future__ import annotations

import ast
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scriptdbg.process import isolation, other_process
from scriptdbg_protocol.tape_names import stem_of
from scriptdbg_protocol.targets import read_records

_POLL_SECONDS = 0.01
_LOADING_SECONDS = 60.0
_HERE = Path(__file__).absolute().parent
_OTHER_WAYS = "start it with `scriptdbg run`, or have it call `scriptdbg.listen()`"

# The sender must be the target's own version and build. Any Python can parse this.
_SENDER = """
import sys
if sys.version_info < (3, 14):
    sys.exit("old " + sys.version.split()[0])
try:
    sys.remote_exec(int(sys.argv[1]), sys.argv[2])
except Exception as error:
    causes = [error]
    while causes[-1].__context__:
        causes.append(causes[-1].__context__)
    if any(isinstance(each, PermissionError) for each in causes):
        sys.exit("denied")
    sys.exit("disabled" if "not enabled" in str(error) else "failed " + str(error))
"""
_REFUSALS = {
    "old": f"it runs Python {{}}, and only 3.14 or later lets a debugger in; {_OTHER_WAYS}",
    "denied": "the system does not let us trace it; try sudo, or see ptrace_scope on Linux",
    "disabled": "its Python has remote debugging disabled (PYTHON_DISABLE_REMOTE_DEBUG, "
    f"-X disable-remote-debug, or the way it was built); {_OTHER_WAYS}",
    "failed": "Python could not reach it: {}",
}


class CannotAttach(Exception):
    """Its text names the cause."""


def is_closed_process(target: str) -> bool:
    """Whether it is the pid of a process, and means none of the targets that we can find."""
    if not (target.isascii() and target.isdigit() and other_process.exists(int(target))):
        return False
    try:
        records = read_records()
    except OSError:
        return True
    return all(target not in (str(each.pid), stem_of(each.name)) for each in records)


def open_process(pid: int, seconds: float) -> tuple[str, str]:
    """Make a process listen, and give its address and token."""
    try:
        python = other_process.find_python(pid)
        with _signals_noted() as signals, closing(_Request(pid, signals)) as request:
            request.send(python)
            outcome = request.outcome(seconds)
    except (other_process.NotReachable, OSError) as error:
        raise CannotAttach(str(error)) from None
    if isinstance(outcome, str):
        raise CannotAttach(f"the debugger could not start in it: {outcome}")
    return outcome


@contextmanager
def _signals_noted() -> Iterator[list[int]]:
    """However we are ended, a request must be sent whole and then withdrawn."""
    received: list[int] = []
    numbers = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    if threading.current_thread() is not threading.main_thread():
        numbers = []  # Main handles them, and must wait for this thread.
    before = {each: signal.signal(each, lambda it, _: received.append(it)) for each in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


class _Request:
    """A folder of the target's user, in which `injected.py` finds its ticket and replies."""

    def __init__(self, pid: int, signals: list[int]) -> None:
        self._pid = pid
        self._signals = signals
        self._folder = Path(tempfile.mkdtemp(prefix="scriptdbg-attach-"))
        self._script = self._folder / "script.py"
        self._ticket = self._folder / "ticket"
        self._reply = self._folder / "reply"
        self._is_sent = self._is_withdrawn = False

    def send(self, python: str) -> None:
        self._write()
        sent = subprocess.run(
            [python, "-E", "-S", "-c", _SENDER, str(self._pid), self._script],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=self._folder.anchor,
            start_new_session=True,  # Out of reach of Ctrl-C.
        )
        self._is_sent = sent.returncode == 0
        if not self._is_sent:
            said = sent.stderr.decode(errors="replace").strip()
            kind, _, detail = said.partition(" ")
            if kind not in _REFUSALS:
                raise CannotAttach(f"its Python, {python}, does not start here: {said}")
            raise CannotAttach(_REFUSALS[kind].format(detail))

    def outcome(self, seconds: float) -> tuple[str, str] | str:
        if not self._is_answered_within(seconds):
            if self._withdraw():
                raise CannotAttach(
                    f"its main thread ran no Python code in {seconds:g} s, so it is waiting for a "
                    "lock, a thread, input or the end of a sleep. Nothing was changed. Try a "
                    f"longer --timeout, or {_OTHER_WAYS}"
                )
            if not self._is_answered_within(_LOADING_SECONDS):
                raise CannotAttach(f"the debugger did not load in it within {_LOADING_SECONDS:g} s")
        outcome: tuple[str, str] | str = ast.literal_eval(self._reply.read_text())
        return outcome

    def close(self) -> None:
        """A script that has yet to run clears up after itself."""
        if not (self._withdraw() and self._is_sent and other_process.exists(self._pid)):
            shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self) -> None:
        paths = (self._script, self._ticket, self._reply, _HERE / "bootstrap.py")
        arguments = (*map(str, paths), isolation.library_path())
        self._ticket.touch()
        self._script.write_text(
            f"__name__ = 'scriptdbg.process.injected'\n{(_HERE / 'injected.py').read_text()}\n"
            f"answer(*{arguments!a})\n"
        )
        other_process.give_to_user_of(self._pid, [self._script, self._folder])
        if not other_process.can_see(self._pid, self._script):
            where = self._folder.parent
            raise CannotAttach(f"it has its own {where}, as in a container; run scriptdbg there")

    def _withdraw(self) -> bool:
        """Whether the script had yet to begin. If so, it will now do nothing."""
        with suppress(FileNotFoundError):
            self._ticket.unlink()
            self._is_withdrawn = True
        return self._is_withdrawn

    def _is_answered_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._reply.exists():
            if self._signals:
                raise CannotAttach("we were interrupted")
            if not other_process.exists(self._pid):
                raise CannotAttach("it has ended")
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True
