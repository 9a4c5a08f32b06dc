"""The instruction set, and the code objects that hold instructions."""
