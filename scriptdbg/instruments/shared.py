"""The instruments of a Python process, which its host, its mods and its debugger all use."""

from scriptdbg.instruments.kit import Instruments

instruments = Instruments()
