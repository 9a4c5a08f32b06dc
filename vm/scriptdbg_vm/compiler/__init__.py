"""From syntax trees to classes and bytecode."""
