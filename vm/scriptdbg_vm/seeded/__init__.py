"""Seeded runs: one thread at a time, a clock of their own, and checkpoints to go back to."""
