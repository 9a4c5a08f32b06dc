"""The most frequent writes, done on the spot when the container is not one that a probe chose.

A wrapper and then the instruction are two calls, which a loop that fills an array feels. Each
bypass has the effect of its instruction's usual case, and leaves every other to the wrapper.
"""

from __future__ import annotations

from collections.abc import Collection

from scriptdbg_vm.bytecode import access, frequent
from scriptdbg_vm.bytecode.opcode import Linked, Op, Registers
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.probes.accesses import AccessProbe
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.values.containers import Array, Dictionary


class BypassingProbe(AccessProbe):
    """For a probe that chooses its containers, and adds nothing of its own to `wrap`."""

    def wrap_bare(self, site: Site, op: Op) -> Op:
        wrapped = self.wrap(site, op)
        chosen = self.containers  # Read once, since a script's thread may be linking.
        if wrapped is op or chosen is None:
            return wrapped
        return _around(site, chosen, wrapped)


def _around(site: Site, chosen: Collection[int], wrapped: Op) -> Op:
    if site.opcode is access.set_index:
        return _set_index(site.linked, chosen, wrapped)
    if site.opcode is frequent.call_append:
        return _append(site.linked, chosen, wrapped)
    if site.opcode is frequent.call_pop_back:
        return _pop_back(site.linked, chosen, wrapped)
    return wrapped


def _set_index(put: Linked, chosen: Collection[int], wrapped: Op) -> Op:
    base, index, a, stored = put.base, put.index, put.a, put.stored

    def run(r: Registers, context: Context) -> int | None:
        x, key = r[base], r[index]
        if type(x) is Array:
            is_usual = type(key) is int and (x.accepts is None or x.accepts is type(r[a]))
            if is_usual and id(x) not in chosen:
                try:
                    x.items[key] = r[a]
                    return stored
                except IndexError:
                    pass
        elif type(x) is Dictionary and x.accepts is None and x.accepts_key is None:
            is_usual = type(key) is str or type(key) is int
            if is_usual and id(x) not in chosen:
                x.entries[key] = r[a]
                return stored
        return wrapped(r, context)

    return run


def _append(call: Linked, chosen: Collection[int], wrapped: Op) -> Op:
    receiver, a, following = call.receiver, call.a, call.following

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if type(x) is not Array or id(x) in chosen:
            return wrapped(r, context)
        if not (x.accepts is None or x.accepts is type(r[a])):
            return wrapped(r, context)
        x.items.append(r[a])
        return following

    return run


def _pop_back(call: Linked, chosen: Collection[int], wrapped: Op) -> Op:
    to, receiver, following = call.to, call.receiver, call.following

    def run(r: Registers, context: Context) -> int | None:
        x = r[receiver]
        if type(x) is not Array or x.read_only or id(x) in chosen:
            return wrapped(r, context)
        try:
            r[to] = x.items.pop()
        except IndexError:
            return wrapped(r, context)
        return following

    return run
