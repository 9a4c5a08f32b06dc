"""A trio client for scriptdbg targets. Everything not listed here is internal.

PYTEST_DONT_REWRITE: we ship a pytest plug-in, and pytest would warn if this were imported first.
"""

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.connection.connecting import attach, connect, connect_over
from scriptdbg_editor.errors import (
    ClientError,
    ConnectError,
    ConnectionLost,
    LaunchError,
    RequestError,
    Unauthorized,
)
from scriptdbg_editor.launching.child import launch

__all__ = [
    "Client",
    "ClientError",
    "ConnectError",
    "ConnectionLost",
    "LaunchError",
    "RequestError",
    "Unauthorized",
    "attach",
    "connect",
    "connect_over",
    "launch",
]
