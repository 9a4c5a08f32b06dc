class Failure(Exception):
    """The target did wrong. The text begins with the check that it failed."""
