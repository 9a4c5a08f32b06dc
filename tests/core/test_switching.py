import sys
from contextlib import ExitStack

import pytest

from scriptdbg.core import switching
from scriptdbg.core.switching import quick_switches


@pytest.fixture
def theirs():
    interval = sys.getswitchinterval()
    yield interval
    sys.setswitchinterval(interval + 1e-7)


def test_the_interval_comes_back_when_the_first_of_two_users_ends_first(theirs):
    with ExitStack() as second, quick_switches():
        second.enter_context(quick_switches())
        assert sys.getswitchinterval() < theirs
    assert sys.getswitchinterval() == theirs


def test_the_child_of_a_fork_gets_it_back_and_a_programs_own_choice_stays(theirs):
    with quick_switches():
        switching.restore()
        assert sys.getswitchinterval() == theirs
    with quick_switches():
        sys.setswitchinterval(0.25)
    assert sys.getswitchinterval() == pytest.approx(0.25)
