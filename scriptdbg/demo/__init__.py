"""The GDScript project that `scriptdbg demo` opens."""
