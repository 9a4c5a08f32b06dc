"""Plays `play.gd` as a mod, while Python's threads call into it and are called back."""

import threading
import time
from concurrent.futures import Future
from pathlib import Path

from scriptdbg_vm import Mods


class Play:
    def __init__(self) -> None:
        self.passes = 0
        self.total = 0
        self.scratch = 0
        self.counting = threading.Lock()
        self.mods = Mods({})
        self.mod = self.mods.load(Path(__file__).with_name("play.gd"))

    def play(self, kind: int) -> object:
        self.total = kind
        callers = [threading.Thread(target=self.call_mod, args=(i,)) for i in range(2)]
        for caller in callers:
            caller.start()
        result = self.mod.call("play", kind)
        while isinstance(result, Future) and not result.done():
            self.mods.frame()
            time.sleep(0.001)  # With no GIL, a spin takes a core from the threads that it awaits.
        for caller in callers:
            caller.join()
        return self.total, result.result() if isinstance(result, Future) else result

    def call_mod(self, token: int) -> None:
        value = self.mod.call("relay", self.call_back, token)
        with self.counting:
            self.total += value

    def call_back(self, token: int) -> int:
        return self.note(token) + int(self.mod.call("note", token))

    def count(self) -> int:
        return self.passes + int(self.mod.get("passes"))

    def mark(self, token: int) -> int:
        return token  # @mark

    def note(self, token: int) -> int:
        with self.counting:
            self.passes += 1
        return self.mark(token)

    # Only clients call the rest.

    def spin(self) -> None:
        self.mod.call("spin")

    def linger(self) -> int:
        time.sleep(0.002)
        return 1
