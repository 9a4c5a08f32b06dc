"""What clients have chosen about errors and library code. It goes with the last client."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Raises(StrEnum):
    """Which exceptions stop a thread, though the program may yet handle them."""

    NEVER = "never"
    ESCAPING = "escaping"  # Those that leave the program's own code for a library's.
    ALWAYS = "always"


@dataclass(frozen=True, slots=True)
class Settings:
    """Immutable, so that a running thread can look at them with no lock."""

    break_on_error: bool = True
    break_on_raise: Raises = Raises.NEVER
    raise_types: tuple[str, ...] = ()
    """The names of the classes that `break_on_raise` is limited to, if it is."""
    step_into_libraries: bool = False
