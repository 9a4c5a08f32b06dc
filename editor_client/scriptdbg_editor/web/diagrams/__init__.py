"""Turning a target's description of a node graph into boxes with places and sizes."""
