"""Mods: scripts that are guests in a Python program. `scriptdbg_vm` exports what is public."""
