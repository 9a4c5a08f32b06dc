"""Protocol errors, split by who erred and by whether the connection can go on."""


class LocalProtocolError(Exception):
    """We tried to send something that the protocol cannot carry."""


class RemoteProtocolError(Exception):
    """The peer sent something wrong."""


class BrokenStream(RemoteProtocolError):
    """The next frame cannot be found, so the connection must close."""


class BadMessage(RemoteProtocolError):
    """One frame made no sense. Those after it are unaffected."""


class UnknownMessage(BadMessage):
    """A well-formed frame names a message that this version lacks."""
