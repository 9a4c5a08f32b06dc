"""GDScript, on our own VM."""

# First, because whoever waits for the VM's import then imports modules of this package, and must
# not find one half loaded.
import scriptdbg_vm  # noqa: F401
