"""When a breakpoint fires: its options, hit conditions and log messages."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from scriptdbg.core.errors import BadRequest, DebugError

MAX_OPTION_CHARACTERS = 4096

_HIT_CONDITION = re.compile(r"\s*(==|>=|<=|>|<|%|=|)\s*([0-9]{1,18})\s*")
_HIT_TESTS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq,
    "=": operator.eq,
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "%": lambda hits, every: hits % every == 0,
}
# An escaped brace, or an expression that may itself hold one level of braces.
_LOG_FIELD = re.compile(r"\\([{}])|\{((?:[^{}]|\{[^{}]*\})+)\}")


@dataclass(frozen=True, slots=True)
class Trigger:
    """Immutable, so that a thread can test it with no lock while a client replaces it."""

    condition: str | None = None
    hit_condition: str | None = None
    log: str | None = None
    thread: int | None = None
    enabled: bool = True
    temporary: bool = False
    node: int | None = None
    """The scene's id for the `self` that it is limited to."""

    def __post_init__(self) -> None:
        for text in self.condition, self.hit_condition, self.log:
            check_length(text or "")
        if self.node is not None and self.node < 0:
            raise BadRequest(f"{self.node} is not the id of a node")
        self.accepts_hit(1)  # Refuse a bad hit condition now, not on some thread later.

    @property
    def is_filtered(self) -> bool:
        """Some passes are turned away before its condition is asked."""
        return self.thread is not None or self.node is not None

    def accepts_hit(self, hits: int) -> bool:
        if self.hit_condition is None:
            return True
        found = _HIT_CONDITION.fullmatch(self.hit_condition)
        if found is None or (found[1] == "%" and int(found[2]) == 0):
            raise BadRequest(
                f"{self.hit_condition[:40]!r} is not a hit condition, such as 5, >5, <=5 or %5"
            )
        return _HIT_TESTS[found[1]](hits, int(found[2]))


def check_length(text: str) -> str:
    """For any text in a breakpoint, since every client is sent all of them."""
    if len(text) > MAX_OPTION_CHARACTERS:
        raise BadRequest(f"{text[:20]!r}… is longer than {MAX_OPTION_CHARACTERS} characters")
    return text


def fill_log_message(template: str, evaluate: Callable[[str], str]) -> str:
    def fill(field: re.Match[str]) -> str:
        try:
            return field[1] or evaluate(field[2])
        except DebugError as error:
            return f"<{field[2]}: {error}>"

    return _LOG_FIELD.sub(fill, template)
