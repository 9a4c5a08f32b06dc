"""A script that runs in the terminal's process, and looks to the terminal like a child.

The terminal keeps the main thread, the signals and the standard streams. The VM has a thread, and
pipes for what it prints. It cannot be killed, so after `end` the process must go too.
"""

from __future__ import annotations

import os
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TextIO

import click
import trio

from scriptdbg.cli import gdscript
from scriptdbg.cli.options import ProgramOptions
from scriptdbg.core import stderr
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.parking import Parker
from scriptdbg.server.pair import Pair
from scriptdbg_editor.connection.pair_stream import PairStream
from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.launching.program import TAPE_SECONDS, new_token
from scriptdbg_vm.engine.program import Options

_CRASHED = 1


class LocalScript(Child):
    def __init__(self) -> None:
        assert sys.platform != "win32"
        (printed, stdout), (complained, errors) = os.pipe(), os.pipe()
        outputs = {"stdout": printed, "stderr": complained}
        self._pair = Pair()
        self._pair.token = new_token()
        streams = {name: trio.lowlevel.FdStream(each) for name, each in outputs.items()}
        super().__init__(os.getpid(), self._pair.token, TAPE_SECONDS, streams)
        self.save: Callable[[], None] = lambda: None
        """Writes the tape and the profile of a run that is cut short."""
        self._stdout, self._stderr = _text_to(stdout), _text_to(errors)
        self._end = self._pair.connect()
        self.line = PairStream(self._end, self._hang_up)
        self._code: int | None = None
        self._is_dismissed = False
        self._loop = trio.lowlevel.current_trio_token()

    def take_in(self, options: Options, debugger: Debugger) -> Options:
        debugger.before_exit = self._end_and_stay
        return replace(options, stdout=self._stdout, stderr=self._stderr, has_input=False)

    def run(self, program: ProgramOptions) -> None:
        """On the VM's main thread."""
        stderr.redirect(self._stderr.fileno())
        code = _CRASHED
        try:
            code = gdscript.run(program, self._pair, wait=True, local=self)
        except click.ClickException as error:
            error.show(self._stderr)
            code = error.exit_code
        except SystemExit as ending:
            code = int(ending.code or 0)
        except Exception:
            traceback.print_exc(file=self._stderr)
        finally:
            self._pair.shut()
            self._end.peer.close()
            self._note_end(code)

    def has_ended(self) -> bool:
        return self._code is not None

    async def end(self) -> None:
        if not (self._is_dismissed or self.has_ended()):
            self._is_dismissed = True
            with trio.move_on_after(self.patience, shield=True):
                await trio.to_thread.run_sync(self.save, abandon_on_cancel=True)

    def terminate(self) -> None:
        raise NotImplementedError("only `end` ends it")

    kill = abandon = terminate

    def _hang_up(self) -> None:
        """A program that we have done with keeps its client, or it would run on from its stop."""
        if not self._is_dismissed:
            self._end.close()

    def _end_and_stay(self, code: int) -> None:
        self._note_end(code)
        Parker().sleep(None)

    def _note_end(self, code: int) -> None:
        self._code = code & 0xFF  # As the system gives a child's.
        with suppress(trio.RunFinishedError):
            self._loop.run_sync_soon(self._changes.announce)

    async def wait(self) -> int:
        await self._changes.until(self.has_ended)
        self.catch_up()
        assert self._code is not None
        return self._code

    async def _close(self) -> None:
        await self.end()
        await self._close_streams()


@asynccontextmanager
async def open_local_script(program: ProgramOptions) -> AsyncIterator[Child]:
    local = LocalScript()
    threading.Thread(target=local.run, args=[program], name="script", daemon=True).start()
    async with local.tended():
        yield local


def _text_to(descriptor: int) -> TextIO:
    return open(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace")
