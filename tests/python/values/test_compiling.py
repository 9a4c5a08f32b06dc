import __future__

import ast
import gc
import threading
import warnings
from contextlib import suppress

import pytest

from scriptdbg.languages.python.compiling import compile_quietly, parse_quietly

SUSPECT = ["x is 1", r"'\d'", "1if x else 2", "assert (x, 'why')", "[1](2)"]


@pytest.mark.parametrize("action", ["error", "always"])
@pytest.mark.parametrize("source", SUSPECT)
def test_suspect_code_compiles_with_no_warning(source, action):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter(action)
        compile_quietly(source, "a.py", "exec")
        compile_quietly(source.encode(), "a.py", "exec")
        assert compile_quietly(parse_quietly(source, "exec"), "a.py", "exec").co_filename == "a.py"
        assert heard == []
        with suppress(SyntaxError):
            compile(source, "a.py", "exec")
            assert heard


def test_only_the_future_features_asked_for_apply():
    flag = __future__.annotations.compiler_flag
    assert not compile_quietly("x: int", "a.py", "exec").co_flags & flag
    assert compile_quietly("x: int", "a.py", "exec", flag).co_flags & flag
    assert isinstance(parse_quietly("x", "eval"), ast.Expression)


@pytest.fixture(params=[False, True], ids=["no collections", "collections that switch threads"])
def collects(request):
    """On 3.11 the compiler itself may collect, and any callback or finalizer lets go of the GIL."""
    threshold = gc.get_threshold()
    gc.set_threshold(1 if request.param else 0, 1_000_000)
    gc.callbacks.append(callback := lambda phase, info: None)
    yield request.param
    gc.callbacks.remove(callback)
    gc.set_threshold(*threshold)


def test_another_threads_filters_stay_in_force(quick_switches, collects):
    done = threading.Event()

    def compile_until_done():
        while not done.is_set():
            compile_quietly("x is 1", "a.py", "eval")
            with suppress(SyntaxError):
                parse_quietly("x is", "eval")

    thread = threading.Thread(target=compile_until_done)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        before = list(warnings.filters)
        thread.start()
        try:
            for _ in range(5000):
                assert collects or warnings.filters == before
                with pytest.raises(SyntaxWarning):
                    warnings.warn("the program's own", SyntaxWarning, stacklevel=1)
        finally:
            done.set()
            thread.join()
        assert warnings.filters == before
