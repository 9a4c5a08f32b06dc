"""What is kept on each object and container that has been touched. It refers to no script value
that its holder does not, and goes when that does."""

from __future__ import annotations

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING

from scriptdbg.analysis.races.history import History
from scriptdbg.analysis.races.order import Moment
from scriptdbg_vm.probes.accesses import Container

if TYPE_CHECKING:
    from scriptdbg.languages.gdscript.feeds.races.names import Name

MAX_SPANS = 32

making = threading.RLock()
"""Guards giving a holder its shadow. An object's is just a history for each variable."""


class Shadow:
    """A container's. The last two fields are unset until they are known."""

    __slots__ = ("is_accepted", "name", "parts", "spans", "whole", "writer")
    whole: History
    parts: dict[Hashable, History]
    spans: tuple[tuple[range, History], ...]
    """The latest slices that were read. It is replaced whole, under `making`."""
    writer: Moment | None
    """The latest to write the whole, in which any other access is of no account."""
    is_accepted: bool
    """A declaration that accepts races has held it."""
    name: Name


def shadow_of(container: Container) -> Shadow:
    shadow = Shadow()
    shadow.whole, shadow.parts, shadow.spans, shadow.writer = [], {}, (), None
    with making:
        if container.shadow is None:
            container.shadow = shadow
    made: Shadow = container.shadow
    return made


def span_of(shadow: Shadow, indices: range) -> History:
    with making:
        history = next((it for each, it in shadow.spans if each == indices), None)
        if history is None:
            history = []
            shadow.spans = (*shadow.spans[1 - MAX_SPANS :], (indices, history))
        return history


def is_accepted(container: Container) -> bool:
    return hasattr(container.shadow, "is_accepted")
