"""The file mailbox, as both a target and a waiting client speak it.

This file imports nothing, since a target with no marker loads it and no more.
"""

MARKER = "debug"
"""The file whose presence switches a target's mailbox on."""
