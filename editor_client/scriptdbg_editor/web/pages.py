"""One open page: views go out, and commands come in.

A page says when it has painted a batch, and only then gets the next, made of the newest views. So
nothing queues up for a slow page, and nothing that it misses matters.
"""

from __future__ import annotations

import json
from contextlib import suppress
from functools import partial

import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import Json, Panel, Refusal, Reveal, Tab
from scriptdbg_editor.web.workbench import Workbench

_MOST_ROWS = 1000
_FIRST_ROWS = 200
_STOP_SECONDS = 0.08
_THE_END = -1
"""As a window's first row, it keeps the window on the last rows."""


class Page:
    def __init__(self, bench: Workbench, socket: WebSocket) -> None:
        self._bench = bench
        self._socket = socket
        self._stale = set(bench.panels)
        self._sent: dict[str, str] = {}
        self._windows: dict[str, tuple[int, int]] = {}
        self._revealed: dict[str, Reveal] = {}
        self._answers: list[Json] = []
        self._is_painting = False
        self._may_wait = True

    async def serve(self) -> None:
        bench = self._bench
        await self._socket.accept()
        bench.pages.append(self._stale)
        bench.tabs[self] = bench.console.NAME
        bench.changes.announce()
        try:
            with suppress(WebSocketDisconnect):
                async with in_background(self._keep_sending):
                    while (message := await self._socket.receive())["type"] == "websocket.receive":
                        self._take(message.get("text") or "")
        finally:
            bench.pages[:] = [each for each in bench.pages if each is not self._stale]
            del bench.tabs[self]
            bench.viewport.let_go()
            bench.changes.announce()

    def _take(self, text: str) -> None:
        message = None
        with suppress(ValueError, RecursionError):
            message = json.loads(text)
        match message:
            case {"painted": True}:
                self._is_painting = False
            case {"window": str(name), "first": int(first), "count": int(count)} if (
                name in self._bench.panels
            ):
                self._windows[name] = max(first, _THE_END), min(max(count, 0), _MOST_ROWS)
                self._stale.add(name)
            case {"tab": str(name)}:
                self._bench.tabs[self] = name
                self._stale.add(name)
            case {"id": int(number), "do": str(name), "with": dict(arguments)}:
                self._bench.begin(partial(self._obey, number, name, arguments))
            case _:
                self._answers.append({"error": f"the editor cannot read the message {text!r:.80}"})
        self._bench.changes.announce()

    async def _obey(self, number: int, name: str, arguments: Json) -> None:
        panel, _, command = name.partition(".")
        try:
            if panel not in self._bench.panels:
                raise Refusal(f"there is no command {name:.80}")
            answer = {"result": await self._bench.panels[panel].obey(command, arguments)}
        except ClientError as error:
            answer = {"error": str(error)}
        except Exception as fault:
            self._bench.report_fault(fault)
            answer = {"error": f"a fault in the editor: {fault!r}"}
        self._answers.append({"id": number, **answer})
        self._bench.changed()

    async def _keep_sending(self) -> None:
        while True:
            await self._bench.changes.until(
                lambda: (self._stale or self._answers) and not self._is_painting
            )
            await self._let_stop_be_read()
            stale = [each for name, each in self._bench.panels.items() if name in self._stale]
            self._stale.clear()
            views = ",".join(filter(None, map(self._news_of, filter(self._shows, stale))))
            answers, self._answers = self._answers, []
            if views or answers:
                self._is_painting = True
                await self._socket.send_text(
                    f'{{"views":{{{views}}},"answers":{json.dumps(answers)}}}'
                )

    def _shows(self, panel: Panel) -> bool:
        return not isinstance(panel, Tab) or self._bench.tabs[self] == panel.NAME

    async def _let_stop_be_read(self) -> None:
        """So that a step is painted once, and whole."""
        bench = self._bench
        if self._may_wait and bench.is_amid_stop():
            with trio.move_on_after(_STOP_SECONDS):
                await bench.changes.until(lambda: not bench.is_amid_stop())
        self._may_wait = not bench.is_amid_stop()

    def _news_of(self, panel: Panel) -> str | None:
        name = panel.NAME
        try:
            fields, reveal = self._windowed(panel)
            text = json.dumps(fields, separators=(",", ":"), allow_nan=False)
        except Exception as fault:
            if self._sent.get(name) != repr(fault):
                self._sent[name] = repr(fault)
                self._bench.report_fault(fault)
            return None
        if self._sent.get(name) == text and reveal is None:
            return None
        self._sent[name] = text
        return f'"{name}":[{text},{json.dumps(reveal)}]'

    def _windowed(self, panel: Panel) -> tuple[Json, int | None]:
        """A view with the rows that this page wants, and the row to scroll to, if any."""
        name, view, reveal = panel.NAME, panel.view(), None
        first, count = self._windows.get(name, (0, _FIRST_ROWS))
        if view.reveal and view.reveal is not self._revealed.get(name):
            self._revealed[name], reveal = view.reveal, view.reveal.index
            if not first + count // 4 <= reveal < first + count - count // 4:
                first = max(reveal - count // 2, 0)
                self._windows[name] = first, count
        last_start = max(len(view.items) - count, 0)
        first = last_start if first == _THE_END else min(first, last_start)
        rows = [view.row(each) for each in view.items[first : first + count]]
        return {**view.fields, "total": len(view.items), "first": first, "rows": rows}, reveal
