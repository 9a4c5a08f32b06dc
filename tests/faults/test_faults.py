"""Every planted fault that the checks can see is found, and no corrected twin is accused."""

import pytest

from tests.faults import corpus

PROGRAMS = corpus.programs()
BATCHES = 6


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(BATCHES))
def test_each_program_gets_the_verdict_in_its_header(batch):
    results = corpus.check(PROGRAMS[batch::BATCHES])
    wrong = [corpus.report(*result) for result in results if result[2]]
    assert not wrong, "\n".join(wrong)


def test_each_fault_has_a_twin_and_says_what_must_be_found():
    faults = [each for each in PROGRAMS if not each.is_twin]
    twins = [each for each in PROGRAMS if each.is_twin]
    expected = {each.path.with_stem(each.path.stem + corpus.TWIN) for each in faults}
    assert {each.path for each in twins} == expected
    assert all((each.finds, each.header["exit"]) == ([], "0") for each in twins)
    manual = (corpus.FOLDER / "README.md").read_text()
    for fault in faults:
        assert fault.header["kind"] and f"`{fault.path.name}`" in manual, fault.path
        assert ("explore" in fault.header) == (fault.path.suffix == ".gd"), fault.path
        is_seen = fault.names and fault.places
        assert is_seen if fault.finds else "assert" in fault.path.read_text(), fault.path


def test_a_wrong_verdict_is_noticed():
    program = corpus.Program(corpus.FOLDER / "save_file_clash.gd")
    told = " ".join(["scriptdbg: Clash", *program.names, *program.places]) + "\n"
    assert not [*program.complaints(corpus.Outcome("3", told))]
    for code, stderr in [
        ("0", told),
        ("3", ""),
        ("3", told * 2),
        ("3", told.replace("Clash", "Deadlock")),
        ("3", told.replace(program.names[-1], "another")),
        ("3", told.replace(program.places[0], program.places[0] + "0")),
    ]:
        assert [*program.complaints(corpus.Outcome(code, stderr))], (code, stderr)
