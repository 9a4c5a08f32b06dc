"""Reaching a target that is already running, by address or by its record."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.errors import ConnectError, ConnectionLost, RequestError, Unauthorized
from scriptdbg_protocol import requests
from scriptdbg_protocol.address import LOOPBACK, Address
from scriptdbg_protocol.message import VERSION
from scriptdbg_protocol.tape_names import stem_of
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, read_records

CONNECT_TIMEOUT = 10.0


@asynccontextmanager
async def connect(
    address: str, token: str, *, timeout: float = CONNECT_TIMEOUT
) -> AsyncIterator[Client]:
    """Connect to `HOST:PORT`, or raise `ConnectError`. Leaving the block detaches."""
    deadline = trio.current_time() + timeout
    with trio.move_on_at(deadline) as opening:
        stream = await _open(address)
    if opening.cancelled_caught:
        raise _silence(address, timeout)
    async with _greeted(stream, address, token, deadline, timeout) as client:
        yield client


@asynccontextmanager
async def connect_over(
    stream: trio.abc.Stream, token: str, *, timeout: float = CONNECT_TIMEOUT
) -> AsyncIterator[Client]:
    """As `connect`, over a stream that leads to a target. Leaving the block closes it."""
    deadline = trio.current_time() + timeout
    async with _greeted(stream, "the peer", token, deadline, timeout) as client:
        yield client


@asynccontextmanager
async def attach(
    target: str | int | None = None, *, timeout: float = CONNECT_TIMEOUT
) -> AsyncIterator[Client]:
    """Connect to a target by pid, name or `HOST:PORT`, or to the only one that is running.

    The token comes from the target's record. For an address, `SCRIPTDBG_TOKEN` comes first.
    """
    address, token = locate(None if target is None else str(target))
    async with connect(address, token, timeout=timeout) as client:
        yield client


def running_targets() -> list[TargetRecord]:
    try:
        return read_records()
    except OSError as error:
        raise ConnectError(f"cannot list the targets: {error}") from None


async def _open(address: str) -> trio.SocketStream:
    try:
        return await trio.open_tcp_stream(*Address.parse(address))
    except ValueError as error:
        raise ConnectError(f"cannot connect to {address}: {error}") from None
    except OSError as error:
        cause = error.__cause__ or error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        why = "nothing listens there" if isinstance(cause, ConnectionRefusedError) else cause
        raise ConnectError(f"cannot connect to {address}: {why}") from None


@asynccontextmanager
async def _greeted(
    stream: trio.abc.Stream, peer: str, token: str, deadline: float, timeout: float
) -> AsyncIterator[Client]:
    client = Client(stream)
    async with client._running():
        with trio.move_on_at(deadline) as greeting:
            await _greet(client, peer, token)
        if greeting.cancelled_caught:
            raise _silence(peer, timeout)
        yield client


def _silence(peer: str, timeout: float) -> ConnectError:
    return ConnectError(f"{peer} did not answer within {timeout:g} s")


async def _greet(client: Client, address: str, token: str) -> None:
    try:
        client.hello = await client.request(requests.Hello(protocol=VERSION, token=token))
    except RequestError as error:
        if error.code == "unauthorized":
            raise Unauthorized(f"{address} refused the token") from None
        raise ConnectError(f"{address} refused the connection: {error}") from None
    except ConnectionLost as error:
        raise ConnectError(f"{address} does not answer as a scriptdbg target: {error}") from None
    if client.hello.protocol != VERSION:
        raise ConnectError(f"{address} speaks protocol {client.hello.protocol}, not {VERSION}")


def locate(target: str | None, token: str | None = None) -> tuple[str, str]:
    """The address and token of a target. `token` is for one that has no record."""
    records = running_targets()
    found = [record for record in records if target is None or is_named(record, target)]
    if own := [each for each in found if each.via is None and str(each.pid) == target]:
        found = own  # The others with that pid have a host to go by.
    if len(found) == 1:
        return found[0].address, found[0].token
    if found:
        what = "a pid" if all(each.via is None for each in found) else "an address"
        raise ConnectError(f"several targets match; give {what}: {_listed(found)}")
    if target is None:
        raise ConnectError("no target is running; start one with `scriptdbg run FILE`")
    if ":" in target:
        with suppress(ValueError):
            address = _as_recorded(Address.parse(target), records)
            return address, token or _token_for(address, records)
    running = f"running: {_listed(records)}" if records else "none is running"
    raise ConnectError(f"no target has the pid, name or address {target!r}; {running}")


def is_named(record: TargetRecord, target: str) -> bool:
    """A record has no folder, so of a path only the file's name counts."""
    names = [str(record.pid), record.name, stem_of(record.name)]
    if record.via is not None:
        names += [f"{each}@{_host_of(record)}" for each in names]
    return target in names or os.path.basename(target) == record.name


def label_of(record: TargetRecord) -> str:
    """Its pid, spelled so that it cannot pass for a process of this machine unless it is one."""
    return str(record.pid) if record.via is None else f"{record.pid}@{_host_of(record)}"


def _host_of(record: TargetRecord) -> str | None:
    return record.host or record.via


def _as_recorded(address: Address, records: list[TargetRecord]) -> str:
    """`localhost` is two addresses, and a record's token must go only to the one that it names."""
    if address.host.lower() == "localhost":
        for host in (LOOPBACK, "::1"):
            spelled = str(Address(host, address.port))
            if any(record.address == spelled for record in records):
                return spelled
    return str(address)


def _token_for(address: str, records: list[TargetRecord]) -> str:
    record = next((each for each in records if each.address == address), None)
    if record and record.via is not None:  # The port is a gateway's, and never a tunnel's.
        return record.token
    if token := os.environ.get(TOKEN_VARIABLE) or (record and record.token):
        return token
    raise ConnectError(f"no token is known for {address}; set {TOKEN_VARIABLE}")


def _listed(records: list[TargetRecord]) -> str:
    has_remote = any(each.via for each in records)
    return ", ".join(
        f"{label_of(each)} ({each.name}{f' at {each.address}' * has_remote})" for each in records
    )
