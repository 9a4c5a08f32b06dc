"""Each module has `prepare`, which lends a `Target`."""
