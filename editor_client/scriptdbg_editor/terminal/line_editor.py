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
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import platformdirs
import trio
from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, is_done, to_filter
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output.vt100 import Vt100_Output

from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_editor.terminal.output import leaves_line_open, write_stdout

CONTINUATION = "... "
"""The prompt for the rest of a block."""

_CHOICES_LISTED = 100

_Typed = str | Document | None
"""A line, or one that Tab was pressed in, or nothing at Ctrl-D and at Ctrl-C in a block."""


class LineEditor:
    def __init__(
        self,
        complete: Callable[[str], Awaitable[Mapping[str, str]]],
        hint: Callable[[str], Awaitable[Sequence[str]]],
        on_ctrl_c: Callable[[], None],
    ) -> None:
        """All are called in trio's thread, the first two with what is before the cursor. `complete`
        gives words, each with what it makes of that, and `hint` lines to show below the prompt."""
        self._loop = asyncio.new_event_loop()
        self._trio = trio.lowlevel.current_trio_token()
        self._complete = complete
        self._hint = hint
        self._on_ctrl_c = on_ctrl_c
        self._hints: Sequence[str] = ()
        self._typed = ""
        self._typing = Changes()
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
        self._session.default_buffer.on_text_changed += self._note_typing
        self._session.default_buffer.on_cursor_position_changed += self._note_typing
        self._make_room_for_hints()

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
        document, self._typed, self._hints = Document(), "", ()
        async with in_background(self._keep_hinting):
            while isinstance(typed := await self._edit(document), Document):
                document = await self._completed(typed)
                self._set_typed(document.text_before_cursor)
        return typed

    def set_prompt(self, prompt: str) -> None:
        self._run(self._redraw("", prompt))

    def write(self, text: str) -> None:
        """Write above the prompt, if there is one."""
        self._run(self._redraw(text, None))

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _make_room_for_hints(self) -> None:
        """prompt_toolkit's own toolbar would need the cursor's position."""
        app = self._session.app
        line = app.layout.current_window
        line.dont_extend_height = to_filter(True)
        text = FormattedTextControl(lambda: "\n".join(self._hints), style="dim")
        shown = Condition(lambda: bool(self._hints)) & ~is_done
        below = ConditionalContainer(Window(text), shown)
        app.layout = Layout(HSplit([app.layout.container, below]), line)

    def _note_typing(self, buffer: Buffer) -> None:
        self._trio.run_sync_soon(self._set_typed, buffer.document.text_before_cursor)

    def _set_typed(self, text: str) -> None:
        self._typed = text
        self._typing.announce()

    async def _keep_hinting(self) -> None:
        """One question at a time, so keys that come faster than the answers cost nothing."""
        asked = ""
        while True:
            while self._typed == asked:
                await self._typing.wait()
            if (hints := await self._hint(asked := self._typed)) or self._hints:
                self._hints = hints
                self._session.app.invalidate()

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
        if len(choices) != 1 and len(shared) <= len(before):
            shared = before
        if choices and shared == before:
            self.write(_listed(list(choices), self._session.output.get_size().columns))
        return Document(shared + document.text_after_cursor, len(shared))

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
        self._note_typing(event.current_buffer)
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
