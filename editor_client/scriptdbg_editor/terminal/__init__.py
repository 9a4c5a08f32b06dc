"""The terminal front.

A line comes from the `prompt` or a `script`. The `shell` finds its command in the `table` and runs
it. The command gives one of the `reports`, which an `output` shows as text or as JSON.
"""
