"""Watchpoints and their log, whatever the language. A `Watcher` feeds them for each."""
