"""The line editor, as trio sees it.

prompt_toolkit needs asyncio, so it gets a thread with a loop of its own, and that thread does all
the writing. trio waits for each write as it would for stdout, which keeps the order and holds a
flood back. The editor's thread never waits for trio.
"""

from __future__ import annotations

import asyncio
import os
import textwrap
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import platformdirs
import trio
from prompt_toolkit import PromptSession
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output.vt100 import Vt100_Output

from scriptdbg_editor.terminal.output import leaves_line_open, write_stdout

CONTINUATION = "... "
"""The prompt for the rest of a block."""

_CHOICES_LISTED = 100

_Typed = str | Document | None
"""A line, or one that Tab was pressed in, or nothing at Ctrl-D and at Ctrl-C in a block."""


class LineEditor:
    def __init__(
        self, complete: Callable[[str], Awaitable[Mapping[str, str]]], on_ctrl_c: Callable[[], None]
    ) -> None:
        """Both are called in trio's thread. `complete` gives words, each with what it adds."""
        self._loop = asyncio.new_event_loop()
        self._trio = trio.lowlevel.current_trio_token()
        self._complete = complete
        self._on_ctrl_c = on_ctrl_c
        self._reading: asyncio.Task[_Typed] | None = None
        self._prompt = ""
        self._ended_line = False
        """We ended the last line that was written, to keep the prompt from covering it."""
        keys = KeyBindings()
        keys.add("c-c", eager=True)(self._clear_line)  # Or a dumb terminal's own binding wins.
        keys.add("tab", eager=True)(self._take_tab)
        keys.add("c-z")(lambda event: event.app.suspend_to_background())
        self._session = PromptSession[_Typed](
            lambda: [("bold", self._prompt)],
            history=_open_history(),
            key_bindings=keys,
        )
        if isinstance(self._session.output, Vt100_Output):
            self._session.output.enable_cpr = False  # Only menus need the cursor's position.

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop.run_forever, name="line editor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._loop.close()

    async def read(self) -> str | None:
        """The next line, or None at Ctrl-D."""
        document = Document()
        while isinstance(typed := await self._edit(document), Document):
            document = await self._completed(typed)
        return typed

    def set_prompt(self, prompt: str) -> None:
        self._run(self._redraw("", prompt))

    def write(self, text: str) -> None:
        """Write above the prompt, if there is one."""
        self._run(self._redraw(text, None))

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _edit(self, document: Document) -> _Typed:
        done = trio.Event()
        self._run(self._begin_reading(document, lambda: self._trio.run_sync_soon(done.set)))
        try:
            await done.wait()
        finally:
            self._run(self._end_reading())
        assert self._reading is not None
        return self._reading.result()

    async def _completed(self, document: Document) -> Document:
        """As readline does: add what all the choices share, or else list them."""
        before = document.text_before_cursor
        choices = await self._complete(before)
        shared = os.path.commonprefix([*choices.values()])  # noqa: RUF071 - These are not paths.
        if choices and not shared:
            self.write(_listed(list(choices), self._session.output.get_size().columns))
        return Document(before + shared + document.text_after_cursor, len(before + shared))

    async def _begin_reading(self, document: Document, on_done: Callable[[], None]) -> None:
        self._session.app.erase_when_done = False
        self._reading = asyncio.create_task(self._read(document))
        self._reading.add_done_callback(lambda _: on_done())

    async def _read(self, document: Document) -> _Typed:
        with suppress(EOFError):
            return await self._session.prompt_async(default=document, handle_sigint=False)
        return None

    async def _end_reading(self) -> None:
        if self._reading is not None and not self._reading.done():
            self._session.app.erase_when_done = True
            self._reading.cancel()
            await asyncio.wait([self._reading])  # Until then the terminal is in raw mode.

    async def _redraw(self, text: str, prompt: str | None) -> None:
        self._prompt = prompt or self._prompt
        self._write_above(text)

    def _write_above(self, text: str) -> None:
        # `run_in_terminal` would leave raw mode, where keys typed during a flood get echoed.
        app = self._session.app
        if self._ended_line and (leaves_line_open(text) or "\n" in text):
            start, newline, rest = text.partition("\n")
            text = start + newline * leaves_line_open(start) + rest
            self._ended_line = False
        if self._reading is not None and not self._reading.done() and leaves_line_open(text):
            text, self._ended_line = text + "\n", True
        if app.is_running and not app.is_done:
            app.renderer.erase()
            app.invalidate()
        write_stdout(text)

    def _take_tab(self, event: KeyPressEvent) -> None:
        """Completing needs trio, so the line goes to it. Keys typed meanwhile keep their order."""
        buffer = event.current_buffer
        if self._prompt == CONTINUATION and not buffer.document.text_before_cursor.strip():
            buffer.insert_text("    ")
        else:
            event.app.erase_when_done = True
            event.app.exit(result=buffer.document)

    def _clear_line(self, event: KeyPressEvent) -> None:
        event.current_buffer.reset()
        if self._prompt == CONTINUATION:
            event.app.exit(result=None)
        self._trio.run_sync_soon(self._on_ctrl_c)


def _listed(words: list[str], width: int) -> str:
    more = len(words) - _CHOICES_LISTED
    text = "  ".join(words[:_CHOICES_LISTED]) + (f"  … {more} more" if more > 0 else "")
    return textwrap.fill(text, width - 1, break_on_hyphens=False) + "\n"


def _open_history() -> History:
    try:
        file = platformdirs.user_state_path("scriptdbg", ensure_exists=True) / "history"
        file.touch(0o600)
        file.open("ab").close()
    except OSError:
        return InMemoryHistory()
    return FileHistory(file)
