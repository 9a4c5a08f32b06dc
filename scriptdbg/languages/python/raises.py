"""Which exceptions stop a thread, and what such a stop shows."""

from __future__ import annotations

import dis
import signal
import sys
from traceback import walk_tb
from types import FrameType, TracebackType

from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.settings import Raises
from scriptdbg.languages.python import files
from scriptdbg.languages.python.plan import Plan
from scriptdbg.languages.python.snapshots import outwards
from scriptdbg.languages.python.stack import Visit
from scriptdbg.languages.python.threads import BOOTSTRAP
from scriptdbg.languages.python.values import describe_exception

_ENDINGS = (SystemExit, KeyboardInterrupt, GeneratorExit)
_CONTROL_FLOW = {"StopIteration", "StopAsyncIteration", "GeneratorExit", "SystemExit"}
_CANCELLATIONS = {"CancelledError", "Cancelled", "GreenletExit"}
_RAISE = dis.opmap["RAISE_VARARGS"]
_IMPORT_MACHINERY = "<frozen importlib"


def is_root(frame: FrameType) -> bool:
    """Whether no Python code could catch what leaves this frame, but to report it."""
    caller = frame.f_back
    return caller is None or (
        caller.f_code is BOOTSTRAP and frame.f_code.co_name != "invoke_excepthook"
    )


def is_program(frame: FrameType) -> bool:
    """Whether the program is over when this frame is."""
    if frame.f_back is not None:
        return False
    if frame.f_code.co_name == "<module>":
        return frame.f_globals.get("__name__") == "__main__"
    return frame.f_code.co_name == "_run_module_as_main"


def exit_code_for(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt):
        return 128 + signal.SIGINT
    if not isinstance(error, SystemExit):
        return 1
    if isinstance(error.code, int):
        return error.code if sys.platform == "win32" else error.code % 256
    return 0 if error.code is None else 1


def stops_as_uncaught(
    frame: FrameType, error: BaseException, traceback: TracebackType | None
) -> bool:
    """Python itself calls code with no caller, and expects some of it to fail."""
    if isinstance(error, _ENDINGS) or type(error).__name__ == "GreenletExit":
        return False
    if frame.f_back is not None or is_program(frame):
        return True
    return any(files.of(each.f_code).is_own for each, _ in walk_tb(traceback))


def stops_as_raised(
    plan: Plan, frame: FrameType, error: BaseException, traceback: TracebackType | None
) -> bool:
    """Python reports an exception in each frame that it passes. It stops in the first we show."""
    if plan.needs.settings.break_on_raise is not Raises.ALWAYS or not _is_wanted(plan, error):
        return False
    if not plan.is_steppable(files.of(frame.f_code)):
        return False
    if frame.f_code.co_code[frame.f_lasti] == _RAISE:  # It may have an old traceback.
        return True
    deeper = walk_tb(traceback and traceback.tb_next)
    return not any(plan.is_steppable(files.of(each.f_code)) for each, _ in deeper)


def stops_as_escaping(plan: Plan, frame: FrameType, error: BaseException) -> bool:
    if plan.needs.settings.break_on_raise is not Raises.ESCAPING:
        return False
    if not files.of(frame.f_code).is_own or not _is_wanted(plan, error):
        return False
    callers = (each.f_code for each in outwards(frame.f_back))
    caller = next((it for it in callers if not it.co_filename.startswith(_IMPORT_MACHINERY)), None)
    return caller is None or not files.of(caller).is_own


def reason_for(error: BaseException, severity: Severity | None = None) -> Reason:
    """With a severity, it is uncaught."""
    if severity is None:
        return Reason("exception", describe_exception(error), Severity.ERROR)
    return Reason("error", describe_exception(error), severity)


def visit_for(frame: FrameType, error: BaseException, traceback: TracebackType | None) -> Visit:
    """A frame that raised an exception again is in its traceback twice. The later line holds."""
    unwound: dict[FrameType, int] = {}
    for each, line in walk_tb(traceback):
        if each is not frame and not files.of(each.f_code).is_hidden:
            unwound.setdefault(each, line)
    return Visit(frame, True, error, tuple(reversed(unwound.items())))


def _is_wanted(plan: Plan, error: BaseException) -> bool:
    wanted, classes = plan.needs.settings.raise_types, type(error).__mro__
    if not wanted:
        is_cancelled = not isinstance(error, Exception) and classes[0].__name__ in _CANCELLATIONS
        return not is_cancelled and classes[0].__name__ not in _CONTROL_FLOW
    return any(_is_named(each, name) for each in classes for name in wanted)


def _is_named(kind: type, name: str) -> bool:
    """A class goes by where it is found, too: `queue.Empty` is `_queue.Empty`."""
    if f".{kind.__module__}.{kind.__qualname__}".endswith(f".{name}"):
        return True
    module, _, bare_name = name.rpartition(".")
    holder = sys.modules.get(module or "builtins")
    return holder is not None and object.__getattribute__(holder, "__dict__").get(bare_name) is kind
