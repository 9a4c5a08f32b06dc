"""Looking into a replay from outside: its scene, its hashes, and where two runs part."""
