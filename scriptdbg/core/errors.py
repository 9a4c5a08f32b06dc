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
