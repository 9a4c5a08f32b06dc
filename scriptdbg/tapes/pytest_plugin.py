"""The `replay_tape` fixture. Every pytest run of a user loads this, so it imports nothing yet."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable

    from scriptdbg.tapes.regression import Replay


@pytest.fixture
def replay_tape(request: pytest.FixtureRequest) -> Callable[..., Replay]:
    """Replay a scriptdbg tape, and fail the test if its program errs, deadlocks or races.

    `replay_tape(tape, *, project=None, races=False, new_scripts=False, hashes=True, check=True,
    timeout=300)` gives `stdout`, `stderr`, `exit_code`, `hashes`, `faults` and `warnings`. A path
    starts at the test's folder, or else at the working one.
    """
    from scriptdbg.tapes.regression import replay

    return partial(replay, request.path.parent)
