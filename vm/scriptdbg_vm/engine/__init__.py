"""A small headless engine: threads, a scene tree and the loop that runs them."""
