import pytest

from scriptdbg_vm.runtime.turns import has_gil
from tests.support.programs import Journal, run_program

CROWD = """
    var arrived := []
    func go(count: int):
        arrived.resize(count)
        var workers := []
        for id in count:
            workers.append(Thread.new())
            workers[id].start(spin_until_all_have_run.bind(id))
        for worker in workers:
            worker.wait_to_finish()
        print("all ran")
    func spin_until_all_have_run(id):
        arrived[id] = true
        while arrived.has(null):
            pass
"""


@pytest.mark.parametrize(("count", "is_crowded"), [(3, False), (12, True)])
def test_only_a_crowd_waits_in_line_and_nobody_starves(tmp_path, count, is_crowded):
    waits = set()
    journal = Journal(on_wait=lambda context, wait: waits.add(wait.kind))
    finished = run_program(tmp_path, CROWD, call="go", args=[str(count)], hooks=journal)
    assert finished.output == ["all ran"]
    assert ("turn" in waits) == (is_crowded and has_gil())
