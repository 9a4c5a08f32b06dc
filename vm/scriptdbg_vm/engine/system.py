"""OS, Time and RandomNumberGenerator: what a script can learn from outside itself."""

from __future__ import annotations

import os
import platform
import time
from contextlib import suppress
from functools import partial

from scriptdbg_vm.engine.declaring import add_field
from scriptdbg_vm.engine.roster import MAIN_THREAD_ID
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT, REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values.containers import Dictionary, PackedStringArray
from scriptdbg_vm.values.conversion import new_dictionary
from scriptdbg_vm.values.errors import LoggedError, ScriptError
from scriptdbg_vm.values.random import Pcg32

_STDIN = 0
_ROUNDING = 1e-4  # So that three frames of a seeded run are 50 ms, and never 49.

OS = NativeClass("OS", OBJECT, Object, singleton=True)


def _delay(units_per_second: int, context: Context, _: Object, units: int) -> None:
    if units < 0:
        raise LoggedError(f"Cannot sleep for a negative time ({units}).")
    deadline = context.machine.chance.monotonic() + units / units_per_second
    context.wait(Wait("delay", deadline=deadline), lambda: False)


def _arguments(system: Object) -> PackedStringArray:
    return PackedStringArray(list(engine_of(system.machine).arguments))


def _has_feature(system: Object, tag: str) -> bool:
    if tag in ("threads", "nothreads"):
        return engine_of(system.machine).threads.enabled == (tag == "threads")
    return tag in ("debug", _system_name(system).lower())


def _system_name(system: Object) -> str:
    return system.machine.chance.constant("system", platform.system().replace("Darwin", "macOS"))


OS.methods.add("delay_msec(msec: int) -> void", partial(_delay, 1000), context=True)
OS.methods.add("delay_usec(usec: int) -> void", partial(_delay, 1_000_000), context=True)
OS.methods.add("get_processor_count() -> int", lambda it: it.machine.chance.processors())
OS.methods.add("get_main_thread_id() -> int", lambda _: MAIN_THREAD_ID)
OS.methods.add("get_cmdline_args() -> PackedStringArray", _arguments)
OS.methods.add("get_cmdline_user_args() -> PackedStringArray", _arguments)
OS.methods.add("get_name() -> String", _system_name)
OS.methods.add("has_feature(tag_name: String) -> bool", _has_feature)
OS.methods.add("is_debug_build() -> bool", lambda _: True)


@OS.methods.define("get_thread_caller_id() -> int", context=True)
def _thread_id(context: Context, _: Object) -> int:
    return engine_of(context.machine).threads.id_of(context)


@OS.methods.define("read_string_from_stdin(buffer_size: int = 1024) -> String", context=True)
def _read_line(context: Context, _: Object, limit: int) -> str:
    if context.machine.is_confined:
        raise ScriptError("A mod cannot read the program's input.")
    return context.machine.chance.outside("stdin", partial(_line_of_input, context, limit))


def _line_of_input(context: Context, limit: int) -> str:
    if not context.machine.console.has_input:
        return ""
    # Unbuffered, as Python cannot exit while a thread blocks with the lock of `sys.stdin`.
    line = bytearray()
    with context.host(), suppress(OSError):
        while len(line) < limit and (byte := os.read(_STDIN, 1)) not in (b"", b"\n"):
            line += byte
    return line.decode(errors="replace").removesuffix("\r")


TIME = NativeClass("Time", OBJECT, Object, singleton=True)


def _ticks(units_per_second: int, clock: Object) -> int:
    seconds = clock.machine.chance.ticks() - engine_of(clock.machine).started_at
    return int(seconds * units_per_second + _ROUNDING)


def _now(clock: Object, utc: bool) -> time.struct_time:
    chance = clock.machine.chance
    return time.gmtime(chance.unix_time()) if utc else chance.local_time()


def _now_as_text(layout: str, clock: Object, utc: bool) -> str:
    return time.strftime(layout, _now(clock, utc))


def _now_as_fields(names: tuple[str, ...], clock: Object, utc: bool) -> Dictionary:
    now = _now(clock, utc)
    fields = dict(zip(("year", "month", "day", "hour", "minute", "second"), now, strict=False))
    fields |= {"weekday": (now.tm_wday + 1) % 7, "dst": now.tm_isdst > 0}
    return new_dictionary([(name, fields[name]) for name in names])


_DATE_FIELDS = ("year", "month", "day", "weekday")
_TIME_FIELDS = ("hour", "minute", "second")

TIME.methods.add("get_ticks_msec() -> int", partial(_ticks, 1000))
TIME.methods.add("get_ticks_usec() -> int", partial(_ticks, 1_000_000))
TIME.methods.add("get_unix_time_from_system() -> float", lambda it: it.machine.chance.unix_time())
TIME.methods.add(
    "get_datetime_string_from_system(utc: bool = false, use_space: bool = false) -> String",
    lambda clock, utc, space: _now_as_text(f"%Y-%m-%d{' ' if space else 'T'}%H:%M:%S", clock, utc),
)
for _part, _layout in (("date", "%Y-%m-%d"), ("time", "%H:%M:%S")):
    TIME.methods.add(
        f"get_{_part}_string_from_system(utc: bool = false) -> String",
        partial(_now_as_text, _layout),
    )
for _part, _names in (
    ("date", _DATE_FIELDS),
    ("time", _TIME_FIELDS),
    ("datetime", (*_DATE_FIELDS, *_TIME_FIELDS, "dst")),
):
    TIME.methods.add(
        f"get_{_part}_dict_from_system(utc: bool = false) -> Dictionary",
        partial(_now_as_fields, _names),
    )


class RandomNumberGenerator(RefCounted, Pcg32):
    def __init__(self, machine: Machine) -> None:
        RefCounted.__init__(self, machine)
        Pcg32.__init__(self, machine.chance.entropy())

    def randi(self) -> int:
        if self.machine.scheduler is not None:
            self.machine.apart.borrow(self)
        return Pcg32.randi(self)

    def randomize(self) -> None:
        self.seed = self.machine.chance.entropy()


RANDOM = NativeClass("RandomNumberGenerator", REF_COUNTED, RandomNumberGenerator)
add_field(RANDOM, "seed: int")
add_field(RANDOM, "state: int")
for _signature in (
    "randomize() -> void",
    "randi() -> int",
    "randf() -> float",
    "randi_range(from: int, to: int) -> int",
    "randf_range(from: float, to: float) -> float",
    "randfn(mean: float = 0.0, deviation: float = 1.0) -> float",
):
    RANDOM.methods.add(_signature, getattr(RandomNumberGenerator, _signature.partition("(")[0]))
RANDOM.methods.add(
    "rand_weighted(weights: PackedFloat32Array) -> int",
    lambda generator, weights: generator.rand_weighted(weights.items),
)
