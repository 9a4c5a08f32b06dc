"""The scriptdbg wire protocol: frames, messages and target records. No sockets, no threads.

PYTEST_DONT_REWRITE: we ship a pytest plug-in, and pytest would warn if this were imported first.
"""
