"""What a running program is made of: threads, frames, objects, callables and signals."""
