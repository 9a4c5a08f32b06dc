"""Reaching a target, and the requests and events that pass between it and us."""
