"""The Debug Adapter Protocol front.

`serving` gives each `editor` a `conversation`. `dispatch` takes its requests in order, and finds
each one's function in `handlers`. Those act on the `debuggee`, which turns the target's events into
the editor's.
"""
