"""The scriptdbg wire protocol: frames, messages and target records. No sockets, no threads."""
