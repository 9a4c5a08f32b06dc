"""The wait-for graph: who holds which lock, who waits for what, and what that says about hangs."""

from scriptdbg.analysis.locks.graph import LockGraph
from scriptdbg.analysis.locks.model import Actor, Hold, Lock, Outlook, Waiting, WaitKind

__all__ = ["Actor", "Hold", "Lock", "LockGraph", "Outlook", "WaitKind", "Waiting"]
