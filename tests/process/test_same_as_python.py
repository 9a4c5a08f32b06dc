"""`scriptdbg run` beside the bare Python: whatever a program can see must be the same."""

import signal
import sys
import zipfile

import pytest

from scriptdbg_protocol.targets import read_records, records_folder
from tests.process.support import run, same_as_bare

pytestmark = pytest.mark.slow

OBSERVER = """
    import builtins, os, signal, sys, threading, warnings
    main = sys.modules["__main__"]
    print(sys.argv, sys.orig_argv, sys.executable, sys.prefix, sys.path, sys.flags, sep="\\n")
    print(list(vars(main)), main.__file__, main.__package__, type(main.__loader__))
    print(main.__spec__ and main.__spec__.name, getattr(sys.modules.get("sitecustomize"), "X", 0))
    print(dict(os.environ), os.getcwd(), sys.exc_info(), sys._getframe().f_back is None)
    print(sys.stdin.read(), [(it.encoding, it.errors) for it in (sys.stdin, sys.stdout)])
    print([signal.getsignal(each) for each in sorted(signal.valid_signals())])
    print(signal.pthread_sigmask(signal.SIG_BLOCK, []), signal.set_wakeup_fd(-1))
    print([each.name for each in threading.enumerate()], sys.get_asyncgen_hooks())
    print(sys.gettrace(), sys.getprofile(), sys.getswitchinterval(), sys.getrecursionlimit())
    print(sys.excepthook, sys.unraisablehook, builtins.__import__, warnings.filters)
    print(getattr(sys, "_is_gil_enabled", bool)(), os.times().children_user, os.pipe())
"""


def test_a_file(write):
    write("src/app.py", OBSERVER)
    seen = same_as_bare("src/app.py", "--wait", "-m", "--", "-h", "", input="typed")
    assert seen.stdout.startswith("['src/app.py', '--wait', '-m', '--', '-h', '']")
    assert (seen.code, seen.stderr) == (0, "")
    assert not list(records_folder().glob("*"))


def test_a_module_in_the_c_locale_with_warnings_as_errors(write, monkeypatch):
    for name in ("LC_ALL", "LC_CTYPE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C")
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    monkeypatch.setenv("PYTHONDEVMODE", "1")
    write("tool/__init__.py", "import sys; print(sys.argv)")
    write("tool/__main__.py", OBSERVER.replace("dict(os.environ)", "sorted(os.environ.items())"))
    assert "tool.__main__" in same_as_bare("-m", "tool", "-x").stdout


def test_a_zip_with_a_sitecustomize_of_the_users_own(write, tmp_path, monkeypatch):
    write("extra/sitecustomize.py", "X = 'theirs'")
    monkeypatch.setenv("PYTHONPATH", "extra:")
    with zipfile.ZipFile(tmp_path / "app.pyz", "w") as archive:
        archive.write(write("__main__.py", OBSERVER), "__main__.py")
    assert "theirs" in same_as_bare("app.pyz").stdout


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("import atexit, sys; atexit.register(print, 'last'); sys.exit(7)", 7),
        ("def fail():\n    {}['key']\ntry: fail()\nfinally: 1 / 0", 1),
        ("x = (", 1),
        ("import signal; signal.raise_signal(signal.SIGINT)", -signal.SIGINT),
    ],
)
def test_endings(write, source, code):
    assert same_as_bare(write("app.py", source)).code == code
    assert not read_records()


def test_threads_that_fail_or_outlive_main(write):
    source = """
        import threading
        def late():
            threading.main_thread().join()
            raise ValueError("after main")
        threading.Thread(target=late).start()
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    """
    assert "after main" in same_as_bare(write("app.py", source)).stderr


def test_a_signal_that_the_program_waits_for_does_not_go_to_a_thread_of_ours(write):
    source = """
        import os, signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        os.kill(os.getpid(), signal.SIGUSR1)
        print(signal.sigwait([signal.SIGUSR1]) == signal.SIGUSR1)
    """
    assert run(write("app.py", source)) == (0, "True\n", "")


def test_pytest_gets_its_own_options(write, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write("test_two.py", "def test_a(): assert 1 == 2\ndef test_b(): assert 3 == 4")
    result = run("-mpytest", "-x", "-q")
    assert (result.code, "assert 1 == 2" in result.stdout) == (1, True)
    assert "1 failed in" in result.stdout


def test_a_missing_module_is_pythons_to_report():
    assert same_as_bare("-m", "missing").stderr == f"{sys.executable}: No module named missing\n"


def test_ctrl_c_ends_a_program_that_waits_for_its_start(write, run_in_background):
    debuggee = run_in_background(write("app.py", "print('ran')"), "--wait")
    debuggee.attach()
    debuggee.process.send_signal(signal.SIGINT)
    assert (debuggee.wait(), debuggee.stdout, debuggee.stderr) == (-signal.SIGINT, "", "")
