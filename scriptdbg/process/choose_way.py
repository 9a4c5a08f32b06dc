"""From what `scriptdbg run` or `scriptdbg.listen` was given to a `Way`. It loads no debugger."""

from __future__ import annotations

import os

from scriptdbg.server.links import DoorError
from scriptdbg.server.ways import CONNECT, LISTEN, MAILBOX, Way, require_token
from scriptdbg_protocol.address import LOOPBACK, Address, Destination


def choose(
    address: object,
    connect: str | None,
    mailbox: str | os.PathLike[str] | None,
    *,
    wait: bool,
    follow_forks: bool,
) -> Way | None:
    """None for a mailbox that is switched off. Raises `ValueError` for what is ill-formed, and
    `DoorError` for what is missing."""
    if sum(each is not None for each in (address, connect, mailbox)) > 1:
        raise ValueError("give only one of an address, connect and mailbox")
    if connect is not None:
        way = Way(CONNECT, _as_destination(connect))
        require_token()
        return way
    if mailbox is None:
        return Way() if address is None else Way(LISTEN, str(_as_address(address)))
    if not os.fspath(mailbox):
        raise ValueError("the mailbox needs the name of a folder")
    way = Way(MAILBOX, os.path.abspath(mailbox))
    if follow_forks:
        way.for_children()
    return way if _is_switched_on(way.place, wait) else None


def _is_switched_on(folder: str, wait: bool) -> bool:
    from scriptdbg.server.mailbox import MARKER, is_switched_on

    is_on = is_switched_on(folder)
    if wait and not is_on:
        raise DoorError(
            f"no client can come, since there is no {os.path.join(folder, MARKER)}: "
            "make that file, or start `scriptdbg attach --mailbox` first"
        )
    return is_on


def _as_destination(given: object) -> str:
    if not isinstance(given, str) or not Destination.parse(given).address.port:
        raise ValueError(f"{given!r:.80} is not [ws://]HOST:PORT, with a port from 1 to 65535")
    return given


def _as_address(given: object) -> Address:
    match given:
        case str():
            return Address.parse(given)
        case int(port):
            return Address.parse(f"{LOOPBACK}:{port}")
        case (str(host), int(port)):
            return Address.parse(f"{host}:{port}")
    raise ValueError(f'{given!r:.80} is not "HOST:PORT", (host, port) or a port')
