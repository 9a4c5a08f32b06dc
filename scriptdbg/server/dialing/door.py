"""Keeps one idle call open to whoever waits, and makes another when a client takes it.

An idle call is the door's own and has no session, so it has no time limit, the program behaves as
undebugged, and exit does not wait for it. The door answers one `identify` on it. Whatever else
comes is the start of a session, which checks the token as it does on any link.
"""

from __future__ import annotations

import math
import os
import socket
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from scriptdbg.server.dialing.call import Call
from scriptdbg.server.dialing.directory import Directory, Place
from scriptdbg.server.links import Door, DoorError, Link, Readiness
from scriptdbg_protocol import admission, replies
from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.calls import IDENTIFY, IDENTITY, NONCE_BYTES, Caller, Challenge
from scriptdbg_protocol.errors import BadMessage, RemoteProtocolError
from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.targets import TargetRecord

FIRST_DELAY_SECONDS = 0.05
MAX_DELAY_SECONDS = 1.0
CONNECT_SECONDS = 5.0
"""The system would go on trying for minutes, ever more seldom."""
MAX_NAME = 200


class Dialer(Door):
    def __init__(self, destination: str, threads: bool = True) -> None:
        try:
            parsed = Destination.parse(destination)
            if not parsed.address.port:
                raise ValueError(f"cannot connect to {destination}: a port cannot be 0")
            self._new_call = _kind_of_call(parsed)
            with socket.socket() as probe:  # The numbers below may be kept for the program.
                self._lowest_descriptor = probe.fileno()
        except ValueError as error:
            raise DoorError(str(error)) from error
        except OSError as error:
            raise DoorError(f"cannot connect to {destination}: {error.strerror}") from error
        self._directory = Directory(parsed.address, threads)
        self._untried: list[Place] = []
        self._call: Call | None = None
        self._refused: dict[Place, Call] = {}
        """Kept for the next attempt. A new socket takes the lowest free descriptor for a moment,
        and the program may want just that one."""
        self._heard = b""
        self._is_identified = False
        self._dialed_at = self._dial_at = -math.inf
        self._delay = FIRST_DELAY_SECONDS
        self._has_new_places = False
        self._is_shut = False

    def begin(self, identity: TargetRecord) -> None:
        self._token = identity.token
        name, host = _for_the_wire(identity.name), _for_the_wire(socket.gethostname())
        self._caller = Caller(pid=identity.pid, name=name, host=host, run=os.urandom(16).hex())

    def admit(self) -> Link | None:
        if self._is_shut:
            return None
        try:
            if call := self._call or self._dial():
                return self._attend(call)
        except BlockingIOError:
            pass
        except OSError:
            self._give_up()
        return None

    def readiness(self) -> Readiness:
        if self._is_shut:
            return Readiness()
        if (call := self._call) is None:
            return Readiness(deadline=self._dial_at)
        if not call.is_connected:
            return Readiness(writable=call.writable, deadline=self._dialed_at + CONNECT_SECONDS)
        if call.unsent:
            return Readiness(writable=call.writable)
        return Readiness(readable=call.readable)

    def shut(self) -> None:
        self._is_shut = True
        self._hang_up()
        self._drop_refused()

    def abandon(self) -> None:
        self._is_shut = True
        if call := self._call:
            call.abandon()
        self._drop_refused()

    def _dial(self) -> Call | None:
        if time.monotonic() < self._dial_at and not self._has_new_places:
            return None
        self._has_new_places = False
        self._dial_at = self._dialed_at = time.monotonic()
        self._untried = self._untried or list(self._directory.places)
        if not self._untried:
            raise ConnectionError("the host has no address yet")
        self._heard, self._is_identified = b"", False
        kept = self._refused.pop(self._untried[0], None)
        self._drop_refused(but=self._directory.places)
        self._call = kept or self._new_call(self._untried[0], self._lowest_descriptor)
        self._call.ring = self.ring
        return self._call

    def _attend(self, call: Call) -> Link | None:
        if not call.is_connected:
            try:
                call.connect()
            except BlockingIOError:
                if time.monotonic() >= self._dialed_at + CONNECT_SECONDS:
                    raise TimeoutError from None
                raise
        call.flush()
        if not (data := call.receive()):
            raise ConnectionResetError
        self._heard += data
        if self._is_identified:  # One byte will do, or a slow client would keep the others out.
            return self._hand_over(call, is_welcome=True)
        decoder = Decoder(admission.MAX_HELLO_BYTES)
        decoder.feed(self._heard)
        try:
            frame = decoder.next_frame()
        except RemoteProtocolError:
            return self._hand_over(call, is_welcome=False)
        if frame is None:
            return None
        if frame.name != IDENTIFY or frame.channel is not Channel.OTHER:
            return self._hand_over(call, is_welcome=not admission.refusal_of(frame, self._token))
        self._identify(call, frame)
        self._heard = self._heard[len(self._heard) - decoder.buffered :]
        if self._heard:
            call.flush()
            return self._hand_over(call, is_welcome=False)
        return None

    def _identify(self, call: Call, frame: Frame) -> None:
        number = frame.fields.get("id")
        envelope = {"re": number} if type(number) is int else {}
        try:
            nonce = Challenge.from_wire(frame.fields, IDENTIFY).nonce
            if len(nonce) not in NONCE_BYTES:
                raise BadMessage(f"a nonce has from {NONCE_BYTES[0]} to {NONCE_BYTES[-1]} bytes")
        except BadMessage as error:
            refusal = replies.Error(code="bad_request", message=str(error))
            call.queue(refusal.to_frame(None, **envelope).encode())
            raise ConnectionError from error
        answer = self._caller.signed(self._token, nonce).to_wire() | envelope
        call.queue(Frame(Channel.OTHER, IDENTITY, answer).encode())
        self._is_identified = True

    def _hand_over(self, call: Call, *, is_welcome: bool) -> Link:
        """Some other service that greets each caller must not be called in a hot loop."""
        self._call = None
        call.put_back(self._heard)
        if is_welcome:
            self._dial_at, self._delay = -math.inf, FIRST_DELAY_SECONDS
        else:
            self._back_off()
        return call

    def _give_up(self) -> None:
        call = self._call
        if call and call.is_connected and time.monotonic() > self._dialed_at + MAX_DELAY_SECONDS:
            # As when the other side renews it. This address works, and the next may be silent.
            self._dial_at, self._delay = -math.inf, FIRST_DELAY_SECONDS
            self._hang_up()
            return
        if call and call.may_try_again:
            self._refused[call.place], self._call = call, None
        self._hang_up()
        self._back_off()

    def _back_off(self) -> None:
        """Try the host's next address at once, or all of them later."""
        del self._untried[:1]
        if not self._untried:
            self._dial_at = time.monotonic() + self._delay
            self._delay = min(2 * self._delay, MAX_DELAY_SECONDS)
            self._directory.refresh(self._dial_soon)

    def _dial_soon(self) -> None:
        """From the thread that looked the host up."""
        self._has_new_places = True
        self.ring()

    def _hang_up(self) -> None:
        if call := self._call:
            call.hang_up()
            self._call = None

    def _drop_refused(self, but: Collection[Place] = ()) -> None:
        for place in self._refused.keys() - but:
            with suppress(OSError):
                self._refused.pop(place).close()


def _kind_of_call(destination: Destination) -> Callable[[Place, int], Call]:
    if destination.path is None:
        return Call
    from scriptdbg.server.dialing.websocket import WebSocketCall

    return partial(WebSocketCall, destination)


def _for_the_wire(name: str) -> str:
    return name[:MAX_NAME].encode(errors="replace").decode()
