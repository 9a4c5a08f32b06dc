import sys

import pytest


@pytest.fixture
def quick_switches():
    """Have threads take turns as often as Python allows, so that races show."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)
