"""Getting into a process that does not listen, for each front that attaches by pid."""

from __future__ import annotations

from scriptdbg_editor.errors import ConnectError

NOTICE_SECONDS = 5.0


def open_process(target: str, timeout: float = NOTICE_SECONDS) -> tuple[str, str] | None:
    """Its new address and token, or None if `target` is no such process."""
    from scriptdbg.process import injection

    if not injection.is_closed_process(target):
        return None
    try:
        return injection.open_process(int(target), timeout)
    except injection.CannotAttach as error:
        raise ConnectError(f"cannot attach to process {target}: {error}") from None
