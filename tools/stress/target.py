"""The debugged process: what it prints, and what it uses. Measuring needs Linux's /proc."""

from __future__ import annotations

import json
import os
import shutil
import socket
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from scriptdbg_protocol.targets import FOLDER_VARIABLE, TOKEN_VARIABLE
from tools.stress.failure import Failure
from tools.stress.growth import Usage
from tools.stress.subjects import KINDS_OF_ROUND, PROGRAMS, Subject

SLOW_SECONDS = 30
"""For what is not under test: a start, an undebugged run, the agent's answer."""

_RUN = (sys.executable, "-P", "-m", "scriptdbg", "run")


class Target:
    def __init__(self, subject: Subject, folder: Path, planted: str) -> None:
        """`planted` is Python code that the target runs as it starts."""
        self.rounds = 0
        self.rests = 0
        self._project, self._records = folder / "project", folder / "targets"
        self._project.mkdir()
        for name in subject.files:
            shutil.copy(PROGRAMS / name, self._project)
        self._words = subject.main, subject.plays[0]
        self._results = self._run_undebugged(subject)
        agent = Path(__file__).with_name("agent.py").read_text()
        (folder / "sitecustomize.py").write_text(agent + planted)
        self._agent, theirs = socket.socketpair()
        self._agent.settimeout(SLOW_SECONDS)
        self._stderr = folder / "stderr"
        self._partial_line = b""
        paths = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
        environment = {k: v for k, v in os.environ.items() if k != TOKEN_VARIABLE}
        environment |= {FOLDER_VARIABLE: str(self._records), "PYTHONPATH": paths}
        python = ("--python", sys.executable) if subject.is_python else ()
        with theirs, self._stderr.open("wb") as stderr:
            self._process = subprocess.Popen(
                [*_RUN, *python, *self._words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self._project,
                env=environment | {"STRESS_AGENT": str(theirs.fileno())},
                pass_fds=[theirs.fileno()],
                bufsize=0,
            )
        self._proc = Path("/proc", str(self._process.pid))

    def fileno(self) -> int:
        assert self._process.stdout
        return self._process.stdout.fileno()

    def read(self) -> None:
        """Take in what it has printed."""
        data = os.read(self.fileno(), 1 << 16)
        if not data:
            raise Failure(f"crash: the program ended with {self._process.wait(SLOW_SECONDS)}")
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        for line in lines:
            if line == b"rest":
                self.rests += 1
            elif line == (wanted := self._results[self.rounds % KINDS_OF_ROUND]):
                self.rounds += 1
            else:
                raise Failure(f"changed result: it printed {line!r}, and undebugged {wanted!r}")

    def type(self, line: str) -> None:
        assert self._process.stdin
        self._process.stdin.write(f"{line}\n".encode())

    def door(self) -> tuple[str, str]:
        """Its address and token, once it has come to rest."""
        (path,) = self._records.glob("*.json")
        record = json.loads(path.read_text())
        return record["address"], record["token"]

    def sockets(self) -> int:
        count = 0
        for path in (self._proc / "fd").iterdir():
            with suppress(FileNotFoundError):
                count += os.readlink(path).startswith("socket:")
        return count

    def usage(self) -> Usage:
        blocks, pooled, objects = self._ask("census")
        return Usage(
            resident=int((self._proc / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE"),
            blocks=blocks,
            threads=len(os.listdir(self._proc / "task")) - pooled,
            pooled=pooled,
            descriptors=len(os.listdir(self._proc / "fd")),
            objects=Counter(objects),
        )

    def stacks(self) -> str:
        """Those of the interpreter, the debugger's own threads included."""
        try:
            return str(self._ask("stacks"))
        except Failure as failure:
            return str(failure)

    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def check_stderr(self) -> None:
        if self.stderr():
            raise Failure("changed result: it wrote to stderr")

    def finish(self) -> None:
        self.type("quit")
        try:
            code = self._process.wait(SLOW_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure("hang: the program did not end") from None
        if code:
            raise Failure(f"changed result: the exit code is {code}")
        self.check_stderr()

    def close(self) -> None:
        with self._process, self._agent:
            self._process.kill()

    def _ask(self, question: str) -> Any:
        try:
            self._agent.sendall(f"{question}\n".encode())
            with self._agent.makefile() as answers:
                return json.loads(answers.readline())
        except (OSError, ValueError) as error:
            raise Failure(f"hang: no {question} came from the process ({error})") from None

    def _run_undebugged(self, subject: Subject) -> list[bytes]:
        """What each kind of round prints."""
        runner = (sys.executable,) if subject.is_python else (*_RUN, "--no-listen")
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*runner, *self._words], stdin=pipe, stdout=pipe, cwd=self._project, bufsize=0
        ) as process:
            assert process.stdin and process.stdout
            try:
                process.stdin.write(b"play\n")
                _, *lines = (process.stdout.readline().strip() for _ in range(1 + KINDS_OF_ROUND))
            finally:
                process.kill()
        if not all(line.startswith(b"round ") for line in lines):
            raise RuntimeError(f"the program fails with no debugger: it printed {lines}")
        return lines
