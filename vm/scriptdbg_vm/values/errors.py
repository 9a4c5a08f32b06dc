"""The two ways in which an operation on values fails."""

from typing import Any, TypeAlias

Value: TypeAlias = Any
"""Anything that a script can hold."""


class ScriptError(Exception):
    """An error that ends the script function in which it happens."""

    def __init__(self, text: str, cause: Exception | None = None) -> None:
        super().__init__(text)
        self.text = text
        self.cause = cause
        """The Python exception behind it, such as that of a host's function."""


class LoggedError(Exception):
    """A built-in failed mildly: `text` is logged, and the script goes on with `default`."""

    def __init__(self, text: str, default: Value = None) -> None:
        super().__init__(text)
        self.text = text
        self.default = default
