"""A launched program's child processes, each in a session of its own."""

import pytest

from scriptdbg_protocol.targets import read_records
from tests.support.wire import until

pytestmark = pytest.mark.slow

PARENT = """
    import multiprocessing, subprocess, sys
    def work(how):
        print("child by", how)  #@work
    if __name__ == "__main__":
        how = sys.argv[1]
        if how == "child":
            work("subprocess")
        elif how == "subprocess":
            subprocess.run([sys.executable, __file__, "child"], check=True)
        else:
            child = multiprocessing.get_context(how).Process(target=work, args=(how,))
            child.start()
            child.join()
"""
OPENS_SESSIONS = {"supportsStartDebuggingRequest": True}


@pytest.mark.parametrize("how", ["fork", "spawn", "subprocess"])
def test_a_child_waits_for_its_session_and_hits_breakpoints(debug_in_editor, editor, how):
    parent = debug_in_editor(PARENT, args=[how], abilities=OPENS_SESSIONS)
    request = parent.reverse_request("startDebugging")
    child = editor()
    child.program = parent.program
    child.begin(request["arguments"]["request"], **request["arguments"]["configuration"])
    parent.answer(request)
    child.set_breakpoints("work")
    child.configuration_done()
    child.stop(reason="breakpoint")
    assert child.locals(child.frame(1)) == {"how": repr(how)}
    child.ask("continue", threadId=1)
    assert (child.exit_code(), child.output()) == (0, "")
    assert (parent.exit_code(), parent.output()) == (0, f"child by {how}\n")


def test_a_child_runs_on_if_the_editor_declines_or_is_not_to_be_asked(debug_in_editor):
    parent = debug_in_editor(PARENT, args=["fork"], abilities=OPENS_SESSIONS)
    parent.answer(parent.reverse_request("startDebugging"), error="too many")
    assert (parent.exit_code(), parent.output()) == (0, "child by fork\n")
    assert "runs undebugged" in parent.output("console")

    parent = debug_in_editor(PARENT, args=["fork"], abilities=OPENS_SESSIONS, subProcess=False)
    assert (parent.exit_code(), parent.output()) == (0, "child by fork\n")
    assert not [each for each in parent.log if each["type"] == "request"]


def test_a_child_that_outlives_its_parent_begins_by_itself_and_can_print(
    debug_in_editor, editor, tmp_path
):
    source = """
        import os, time
        if os.fork():
            while not os.path.exists("go"):
                time.sleep(0.01)
        else:
            print("x" * 200_000)
            open("finished", "w").close()
    """
    parent = debug_in_editor(source, cwd=str(tmp_path), abilities=OPENS_SESSIONS)
    configuration = parent.reverse_request("startDebugging")["arguments"]["configuration"]
    (tmp_path / "go").touch()
    assert parent.exit_code() == 0
    until((tmp_path / "finished").exists)

    until(lambda: not read_records())
    late = editor()
    late.ask("attach", **configuration | {"target": configuration["name"]})
    late.event("terminated")
