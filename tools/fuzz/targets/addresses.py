"""An address, as it is typed. None is dialled."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_protocol.address import Address, Destination
from tools.fuzz.target import Target, shown
from tools.fuzz.tokens import Tokens

_SEEDS = b":4000", b"4000", b"localhost:0", b"[::1]:65535", b"ws://localhost:1/a", b"wss://a:1"
_WORDS = "9" * 5000, "x" * 70, "²", "é", "\0", "\x1b", "..", "%", "@"


def _check(data: bytes) -> str | None:
    text, refusals = data.decode(errors="surrogateescape"), []
    for kind in Address, Destination:
        try:
            place = kind.parse(text)
        except ValueError as error:
            assert "HOST:PORT" in str(error), f"the refusal is not ours: {error}"
            refusals.append(shown(error))
            continue
        assert kind.parse(shown(place)) == place, "it changes when it is written"
        address = place.address if isinstance(place, Destination) else place
        address.host.encode("idna")  # As a socket will, which raises no `OSError` for it.
    return refusals[0] if len(refusals) == 2 else None


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    covers = ["protocol/scriptdbg_protocol/address.py"]
    yield Target(_check, _SEEDS, Tokens(_SEEDS, _WORDS).mutate, covers)
