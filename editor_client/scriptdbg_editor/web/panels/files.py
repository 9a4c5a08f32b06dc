"""The list of the program's files, and how any file is named on the page."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe, short, spot
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_protocol import requests, structs

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LOOK_SECONDS = 5.0
_MOST_SHARE = 0.02
"""How much of its time the program may spend listing its folder."""


class Files(Panel):
    NAME = "files"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.paths: tuple[str, ...] = ()
        self._root = ""
        self._filter = ""
        self._shown: list[str] = []
        self._names: dict[str, str] = {}

    def view(self) -> View:
        return View({"filter": self._filter}, self._shown, self._row)

    def _row(self, path: str) -> Json:
        folder, name = os.path.split(self.name(path))
        is_open = path == self.bench.source.path
        is_traced = path in self.bench.trace.observed.paths
        return {"key": path, "name": name, "folder": folder, "chosen": is_open, "traced": is_traced}

    def ending_in(self, spelling: str) -> list[str]:
        ending = os.sep + os.path.normpath(spelling)
        return [each for each in self.paths if each.endswith(ending)]

    def name(self, path: str) -> str:
        if path not in self._names:
            self._names[path] = short(path)
        return self._names[path]

    def place(self, frame: structs.StackFrame) -> str:
        return self.position(frame.path, frame.line, frame.anchor)

    def position(self, path: str, line: int, anchor: str | None) -> str:
        return spot(self.name(path), line, anchor and safe(anchor))

    def describe(self, frame: structs.StackFrame) -> Json:
        return {
            "function": frame.function,
            "place": self.place(frame),
            "language": frame.language,
            "library": frame.library,
            "awaiting": frame.awaiting,
        }

    def spot(self, frame: structs.StackFrame | None) -> Json | None:
        """A place that the page can jump to by itself, with no stop."""
        if frame is None:
            return None
        return {
            "function": safe(frame.function),
            "place": safe(self.place(frame)),
            "path": frame.path,
            "line": frame.line,
            "anchor": frame.anchor,
            "library": frame.library,
        }

    def offer(self, path: str) -> None:
        """Show a program's file before it has a target, which it may never get."""
        if path not in self.paths and os.path.isfile(path):
            self._take((path,), os.path.dirname(path))
            self._open_entry(path)

    async def greet(self, session: Session) -> None:
        link, hello = self.bench.link, session.client.hello
        guess = os.path.join(hello.cwd or "", hello.name)
        try:
            await self._list(session)
        finally:  # Another program's breakpoints must not go to this one.
            named = (each for each in self.paths if os.path.basename(each) == hello.name)
            entry = link.program.path if link.program and link.is_ours else next(named, guess)
            self.bench.turn_to(entry)
        if self.paths:
            self._open_entry(entry if entry in self.paths else self.paths[0])

    async def follow(self, session: Session) -> None:
        seconds = _LOOK_SECONDS
        while True:
            await trio.sleep(seconds)
            await self.bench.changes.until(lambda: self.bench.pages)
            began = trio.current_time()
            await self._list(session)
            seconds = max(_LOOK_SECONDS, (trio.current_time() - began) / _MOST_SHARE)

    @command
    async def filter(self, text: str) -> None:
        self._filter = text
        self._arrange()

    @command
    async def open_first(self, text: str) -> None:
        """Open the first file that a filter lets through, and lift the filter."""
        await self.filter(text)
        if not self._shown:
            raise Refusal(f"no file matches {text!r:.80}")
        self.bench.source.show(self._shown[0], 1)
        await self.filter("")

    def _open_entry(self, path: str) -> None:
        if self.bench.source.path is None:
            self.bench.source.show(path, 1)

    async def _list(self, session: Session) -> None:
        found = await session.ask(requests.GetSources(own=True))
        self._take(found.paths, found.root or "")

    def _take(self, paths: tuple[str, ...], root: str) -> None:
        root = root and os.path.join(root, "")
        if (paths, root) != (self.paths, self._root):
            self.paths, self._root = paths, root
            self._names = {each: each.removeprefix(root) for each in paths}
            self._arrange()
            self.bench.changed()

    def _arrange(self) -> None:
        words = self._filter.casefold().split()
        named = ((self.name(each).casefold(), each) for each in self.paths)
        found = [pair for pair in named if all(word in pair[0] for word in words)]
        self._shown = [path for _, path in sorted(found, key=lambda pair: os.path.split(pair[0]))]
