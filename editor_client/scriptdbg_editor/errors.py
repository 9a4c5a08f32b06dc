"""What the client raises. Each message is fit to show to a user."""


class ClientError(Exception):
    """The base of them all."""


class ConnectError(ClientError):
    """There is no such target, nothing listens, or the peer is silent or is no scriptdbg."""


class Unauthorized(ConnectError):
    """The target refused the token."""


class LaunchError(ConnectError):
    """The program ended before it listened. The message is what it wrote to stderr."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class ConnectionLost(ClientError):
    """The connection closed, broke, or carried a garbled frame."""


class RequestError(ClientError):
    """The target answered `error`. The connection is still good."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
