"""Why a request failed. None of these ends a stop."""


class DebugError(Exception):
    """Its text is written for the user."""


class BadRequest(DebugError):
    pass


class NotStopped(DebugError):
    def __init__(self, text: str = "the program is running; pause it first") -> None:
        super().__init__(text)


class Busy(DebugError):
    pass


class TimedOut(DebugError):
    pass


class Cancelled(DebugError):
    pass


class ScriptFailed(DebugError):
    """Script that the debugger ran did not compile, or ended in an error."""


def disowned(error: Exception) -> Exception:
    """With no traceback, and none of the errors that led to it. Those reach the whole stack of a
    thread of the program's, and in a cycle would keep its objects alive past their time."""
    for name in "__context__", "__cause__":
        BaseException.__setattr__(error, name, None)  # A class of the program's may be frozen.
    return error.with_traceback(None)
