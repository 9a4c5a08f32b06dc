"""Node graphs: reading `*.graph.json`, and compiling it to the same bytecode as GDScript."""
