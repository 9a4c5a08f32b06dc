"""The terminal front.

`main` opens a `front`, which holds the session. A line comes from the `prompt` or a `script`. The
`shell` finds its command in the `table` and runs it. The command gives one of the `reports`, which
an `output` shows as JSON, or as the text that `render` makes of it.
"""
