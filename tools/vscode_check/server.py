"""A code-server on loopback, with the extension and nothing of its user's."""

from __future__ import annotations

import json
import os
import re
import secrets
import signal
import subprocess
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from scriptdbg_protocol.targets import FOLDER_VARIABLE

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "remote.autoForwardPorts": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


@dataclass(frozen=True)
class Server:
    url: str
    password: str
    """The editor has a terminal, and other users of the machine can reach its port."""


@contextmanager
def serving(code_server: Path, vsix: Path, home: Path) -> Iterator[Server]:
    """Keeps all its files under `home`. It finds this environment's scriptdbg on PATH."""
    settings = home / "data" / "User" / "settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(SETTINGS))
    password = secrets.token_hex()
    folders = [sysconfig.get_path("scripts"), str(code_server.parent), os.environ["PATH"]]
    environment = os.environ | {
        "PATH": os.pathsep.join(folders),
        "VSCODE_CLI": "1",  # Or it takes PATH from a login shell.
        "PASSWORD": password,
        "XDG_CONFIG_HOME": str(home),
        "XDG_DATA_HOME": str(home),
        "EXTENSIONS_GALLERY": "{}",
        FOLDER_VARIABLE: str(home / "targets"),
    }
    command = [str(code_server), "--user-data-dir", str(home / "data")]
    subprocess.run([*command, "--install-extension", str(vsix)], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield Server(_announced_url(process), password)
        finally:
            os.killpg(process.pid, signal.SIGTERM)  # It is a shell script over several servers.


def _announced_url(process: subprocess.Popen[str]) -> str:
    for line in process.stdout or ():
        if found := re.search(r"listening on (http://\S+)", line):
            return found[1]
    raise click.ClickException("code-server ended before it listened")
