"""The way in for a target that cannot listen: it calls whoever waits for it."""

from scriptdbg.server.dialing.door import Dialer

__all__ = ["Dialer"]
