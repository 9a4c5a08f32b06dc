"""Captures that a program defines: any `PREFIX:NAME`, with a list of plain data."""

from __future__ import annotations

from typing import Any

from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.frames import Channel, Frame


def capture_frame(name: str, data: list[Any], channel: Channel = Channel.MAIN) -> Frame:
    return Frame(channel, name, {"data": data})


def capture_data(frame: Frame) -> list[Any]:
    data = frame.fields.get("data", [])
    if not isinstance(data, list):
        raise BadMessage(f"{frame.name[:80]}.data must be a list")
    return data
