"""Tapes that a page has sent. Each is a private file, for as long as it may be launched."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterable

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.launching.child import launch
from scriptdbg_editor.web.panel import Refusal
from scriptdbg_editor.web.program import Program, Reruns
from scriptdbg_protocol.tape_names import SUFFIX

_LONGEST_NAME = 50


class Uploads:
    def __init__(self) -> None:
        self._folder: str | None = None

    async def take(self, name: str, parts: AsyncIterable[bytes], reruns: Reruns) -> Program:
        """Raises `Refusal` unless it can be launched, and then nothing has changed."""
        folder: str | None = None
        try:
            folder = tempfile.mkdtemp(prefix="scriptdbg-")
            path = os.path.join(folder, _file_name(name))
            await _save(parts, path, reruns.most_tape_bytes)
            program = await trio.to_thread.run_sync(reruns.replay, path)
            async with launch(program.trial_command):  # Only this compiles it. No script runs.
                pass
            folder, self._folder = self._folder, folder
            return program
        except OSError as error:
            raise Refusal(f"cannot keep a copy of the tape: {error.strerror}") from None
        except ClientError as error:
            raise Refusal(str(error).replace(os.path.join(folder or "", ""), "")) from None
        finally:
            _remove(folder)

    def clear(self) -> None:
        _remove(self._folder)
        self._folder = None


def _file_name(given: str) -> str:
    """It becomes the target's name, so it stays near to what the user knows."""
    stem = re.sub(r"[^\w .-]", "_", given.removesuffix(SUFFIX))[:_LONGEST_NAME]
    return (stem.strip(". ") or "imported") + SUFFIX


async def _save(parts: AsyncIterable[bytes], path: str, most_bytes: int) -> None:
    size = 0
    async with await trio.open_file(path, "xb") as file:
        async for part in parts:
            if (size := size + len(part)) > most_bytes:
                raise Refusal(f"the file is too large: a tape has at most {most_bytes >> 20} MiB")
            await file.write(part)


def _remove(folder: str | None) -> None:
    if folder is not None:
        shutil.rmtree(folder, ignore_errors=True)
